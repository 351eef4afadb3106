#include "io/input.h"

#include <gmock/gmock.h>

#include <filesystem>

#include "model/error.h"
#include "support/shell.h"

namespace ticktrail::test {
namespace {

TEST(Input, ReadsAFileOfTheKernelsThatStatesNoSize) {
  ASSERT_EQ(std::filesystem::file_size("/proc/self/status"), 0);
  Input input("/proc/self/status");
  EXPECT_THAT(std::string(Cursor(input).peek(5)), testing::StartsWith("Name:"));
}

TEST(Input, RefusesAFileThatShrinksWhileItIsRead) {
  const Shell shell;
  shell.write("trace", std::string(100'000, 'x'));
  Input input(shell.path("trace").string());
  std::filesystem::resize_file(shell.path("trace"), 50'000);
  EXPECT_THROW(Cursor(input).peek(100'000), Error);
}

}  // namespace
}  // namespace ticktrail::test
