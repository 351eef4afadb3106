// The manual's examples compile, its commands have the options it gives them, and its links lead
// somewhere.
#include <absl/strings/ascii.h>
#include <absl/strings/str_split.h>
#include <gmock/gmock.h>

#include <algorithm>
#include <regex>

#include "support/shell.h"

namespace ticktrail::test {
namespace {

namespace fs = std::filesystem;

std::vector<fs::path> pages() {
  std::vector<fs::path> found = {fs::path(TICKTRAIL_SOURCE) / "README.md"};
  for (const auto& entry : fs::recursive_directory_iterator(TICKTRAIL_SOURCE "/docs")) {
    if (entry.path().extension() == ".md") found.push_back(entry.path());
  }
  return found;
}

std::vector<std::string> examples_in(const fs::path& page, const std::string& language) {
  const std::vector<std::string> parts = absl::StrSplit(read_file(page), "```");
  std::vector<std::string> found;
  for (std::size_t index = 1; index < parts.size(); index += 2) {
    if (parts[index].starts_with(language + "\n"))
      found.push_back(parts[index].substr(language.size()));
  }
  return found;
}

/// The first group of each match in each line.
std::vector<std::string> matches(const std::string& text, const char* pattern) {
  const std::regex expression(pattern);
  std::vector<std::string> found;
  for (const std::string& line : std::vector<std::string>(absl::StrSplit(text, '\n'))) {
    found.insert(found.end(), std::sregex_token_iterator(line.begin(), line.end(), expression, 1),
                 {});
  }
  return found;
}

/// The anchors that GitHub gives a page's headings.
std::vector<std::string> anchors_of(const fs::path& page) {
  std::vector<std::string> anchors = matches(read_file(page), "^#+ (.*)");
  for (std::string& anchor : anchors) {
    anchor = std::regex_replace(absl::AsciiStrToLower(anchor), std::regex(R"([^\w -])"), "");
    std::ranges::replace(anchor, ' ', '-');
  }
  return anchors;
}

const std::string kCompiler =
    R"(arm-none-eabi-gcc -mcpu=cortex-m4 -mthumb -Wall -Wextra -Werror -c -I. )"
    R"(-I"$SOURCE"/recorder/include -include "$SOURCE"/tests/docs/context.h )";

TEST(Manual, ExamplesInCCompile) {
  const Shell shell;
  shell.output_of(
      R"(cp "$SOURCE"/tests/freertos/{FreeRTOS,task}.h "$SOURCE"/tests/threadx/tx_api.h .)");
  // context.h has what the examples use of these.
  shell.output_of(
      "mkdir pico hardware driver && touch driver/uart.h pico/stdlib.h hardware/clocks.h nrf.h");
  int count = 0;
  for (const fs::path& page : pages()) {
    for (const std::string& example : examples_in(page, "c")) {
      const bool statements = example.find("\nif (") != std::string::npos;
      const bool is_config = example.starts_with("\n#define TICKTRAIL_");
      shell.write("ticktrail_config.h", is_config ? example : "");
      shell.write("example.c", is_config    ? ""
                               : statements ? "void example(void) {" + example + "}"
                                            : example);
      const Outcome outcome = shell.run(kCompiler + "example.c");
      EXPECT_EQ(outcome.status, 0) << page << '\n' << outcome.err;
      ++count;
    }
  }
  EXPECT_GE(count, 5);
}

TEST(Manual, ThePortIsAllThatTheRecorderNeeds) {
  const Shell shell;
  shell.write("my_port.h", examples_in(TICKTRAIL_SOURCE "/docs/porting.md", "cpp").at(0));
  const Outcome outcome =
      shell.run(kCompiler + R"(-DTICKTRAIL_PORT='"my_port.h"' -DTICKTRAIL_CORES=2 )"
                            R"('-DTICKTRAIL_CORE_ID()=1' '-DTICKTRAIL_CLOCK()=SystemCoreClock' )"
                            R"("$SOURCE"/recorder/src/*.cpp)");
  EXPECT_EQ(outcome.status, 0) << outcome.err;
}

TEST(Manual, BudgetsAreAccepted) {
  const Shell shell;
  shell.write("budgets.toml", examples_in(TICKTRAIL_SOURCE "/docs/budgets.md", "toml").at(0));
  const Outcome outcome = shell.run(
      R"(ticktrail check "$SOURCE"/examples/freertos/inversion.trail --budgets budgets.toml)");
  EXPECT_EQ(outcome.status, 1) << outcome.err;
  EXPECT_THAT(outcome.out, testing::HasSubstr("control_step"));
}

TEST(Manual, CommandsHaveTheOptionsShown) {
  const Shell shell;
  int count = 0;
  for (const fs::path& page : pages()) {
    for (const std::string& line :
         matches(read_file(page), R"((?:^ *|\$ |`|\| )ticktrail ([a-z]+ [^`|#]*-[^`|#]*))")) {
      const std::string arguments = line.substr(0, line.find(" -- "));
      const std::string help =
          shell.output_of("ticktrail " + line.substr(0, line.find(' ')) + " --help");
      for (const std::string& option : matches(arguments, " (--[a-z-]+)")) {
        EXPECT_THAT(help, testing::ContainsRegex(option + "[^a-z-]")) << page << ": " << line;
        ++count;
      }
    }
  }
  EXPECT_GE(count, 20);
}

TEST(Manual, LinksLeadToFilesAndHeadings) {
  int count = 0;
  for (const fs::path& page : pages()) {
    for (const std::string& link : matches(read_file(page), R"(\]\((?!https?:)([^)]+))")) {
      const auto [file, anchor] = std::pair<std::string, std::string>(absl::StrSplit(link, '#'));
      const fs::path target = file.empty() ? page : page.parent_path() / file;
      ASSERT_TRUE(fs::exists(target)) << page << ": " << link;
      if (!anchor.empty()) {
        EXPECT_THAT(anchors_of(target), testing::Contains(anchor)) << page << ": " << link;
      }
      ++count;
    }
  }
  EXPECT_GE(count, 20);
}

}  // namespace
}  // namespace ticktrail::test
