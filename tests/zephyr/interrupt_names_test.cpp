#include <gmock/gmock.h>

#include "support/shell.h"
#include "symbols/firmware.h"

namespace ticktrail::test {
namespace {

constexpr std::string_view kProgram = R"(
  volatile int calls;
  void z_irq_spurious(void) { calls = 1; }
  void button_isr(void) { calls = 2; }
  void uart_isr(void) { calls = 3; }
  void nrfx_isr(void) { calls = 4; }
  void radio_handler(void) { calls = 5; }
  const struct { const char* name; } __device_dts_ord_1 = {"uart@1"}, __device_dts_ord_2 = {"uart@2"};
  const struct { const void* argument; void (*handler)(void); } _sw_isr_table[] = {
    {0, z_irq_spurious}, {(void*)&calls, button_isr}, {&__device_dts_ord_1, uart_isr},
    {&__device_dts_ord_2, uart_isr}, {&__device_dts_ord_2, uart_isr}, {radio_handler, nrfx_isr}};
)";

std::vector<std::string> names(const std::string& compiler, std::uint32_t first) {
  const Shell shell;
  shell.write("a.c", kProgram);
  shell.output_of(compiler + " -nostdlib -e button_isr a.c -o a.elf");
  Input input(shell.path("a.elf").string());
  const Firmware firmware{ElfFile(input)};
  std::vector<std::string> found(7);
  for (std::uint32_t line = 0; line < found.size(); ++line)
    found[line] = firmware.interrupt_name(first + line);
  return found;
}

TEST(ZephyrInterrupts, AreNamedByHandlerAndDevice) {
  const auto expected =
      testing::ElementsAre("", "button_isr", "uart_isr (uart@1)", "uart_isr (uart@2) IRQ 3",
                           "uart_isr (uart@2) IRQ 4", "radio_handler", "");
  EXPECT_THAT(names("arm-none-eabi-gcc -mcpu=cortex-m4 -mthumb", 16), expected);
  EXPECT_THAT(names("riscv64-unknown-elf-gcc", 0), expected);
}

}  // namespace
}  // namespace ticktrail::test
