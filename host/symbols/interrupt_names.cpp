#include "symbols/interrupt_names.h"

#include <fmt/format.h>

#include <initializer_list>

#include "format/memory.h"

namespace ticktrail {
namespace {

std::string_view pick(std::uint32_t index, std::initializer_list<const char*> names) {
  return index < names.size() ? names.begin()[index] : "";
}

}  // namespace

std::string_view riscv_interrupt_name(std::uint32_t number) {
  switch (number) {
    case 3: return "machine software";
    case 7: return "machine timer";
    case 11: return "machine external";
    default: return {};
  }
}

std::string_view cortex_m_exception_name(std::uint32_t number) {
  return pick(number,
              {"", "", "NMI", "HardFault", "MemManage", "BusFault", "UsageFault", "SecureFault", "",
               "", "", "SVCall", "DebugMonitor", "", "PendSV", "SysTick"});
}

std::string_view cortex_ar_exception_name(std::uint32_t number) {
  return pick(number - TICKTRAIL_ARM_IRQ, {"IRQ", "FIQ", "fault"});
}

std::string gic_interrupt_name(std::uint32_t number, bool has_generic_timer) {
  if (number < 16) return fmt::format("SGI {}", number);
  if (!has_generic_timer) return {};
  // As Arm's Base System Architecture has them. What 28 is depends on the core.
  return std::string(pick(number - 26, {"hypervisor timer", "virtual timer", "",
                                        "secure physical timer", "physical timer"}));
}

std::string_view rp2040_interrupt_name(std::uint32_t number) {
  return pick(number - kFirstChipInterrupt,
              {"TIMER_IRQ_0",   "TIMER_IRQ_1",   "TIMER_IRQ_2",  "TIMER_IRQ_3",  "PWM_IRQ_WRAP",
               "USBCTRL_IRQ",   "XIP_IRQ",       "PIO0_IRQ_0",   "PIO0_IRQ_1",   "PIO1_IRQ_0",
               "PIO1_IRQ_1",    "DMA_IRQ_0",     "DMA_IRQ_1",    "IO_IRQ_BANK0", "IO_IRQ_QSPI",
               "SIO_IRQ_PROC0", "SIO_IRQ_PROC1", "CLOCKS_IRQ",   "SPI0_IRQ",     "SPI1_IRQ",
               "UART0_IRQ",     "UART1_IRQ",     "ADC_IRQ_FIFO", "I2C0_IRQ",     "I2C1_IRQ",
               "RTC_IRQ"});
}

std::string_view rp2350_interrupt_name(std::uint32_t number) {
  return pick(
      number - kFirstChipInterrupt,
      {"TIMER0_IRQ_0",    "TIMER0_IRQ_1",  "TIMER0_IRQ_2",    "TIMER0_IRQ_3",    "TIMER1_IRQ_0",
       "TIMER1_IRQ_1",    "TIMER1_IRQ_2",  "TIMER1_IRQ_3",    "PWM_IRQ_WRAP_0",  "PWM_IRQ_WRAP_1",
       "DMA_IRQ_0",       "DMA_IRQ_1",     "DMA_IRQ_2",       "DMA_IRQ_3",       "USBCTRL_IRQ",
       "PIO0_IRQ_0",      "PIO0_IRQ_1",    "PIO1_IRQ_0",      "PIO1_IRQ_1",      "PIO2_IRQ_0",
       "PIO2_IRQ_1",      "IO_IRQ_BANK0",  "IO_IRQ_BANK0_NS", "IO_IRQ_QSPI",     "IO_IRQ_QSPI_NS",
       "SIO_IRQ_FIFO",    "SIO_IRQ_BELL",  "SIO_IRQ_FIFO_NS", "SIO_IRQ_BELL_NS", "SIO_IRQ_MTIMECMP",
       "CLOCKS_IRQ",      "SPI0_IRQ",      "SPI1_IRQ",        "UART0_IRQ",       "UART1_IRQ",
       "ADC_IRQ_FIFO",    "I2C0_IRQ",      "I2C1_IRQ",        "OTP_IRQ",         "TRNG_IRQ",
       "PROC0_IRQ_CTI",   "PROC1_IRQ_CTI", "PLL_SYS_IRQ",     "PLL_USB_IRQ",     "POWMAN_IRQ_POW",
       "POWMAN_IRQ_TIMER"});
}

}  // namespace ticktrail
