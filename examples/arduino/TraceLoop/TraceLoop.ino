// Traces loop(), and sends the trace over Serial. Close the Serial Monitor, choose
// Sketch > Export Compiled Binary to get the ELF, and run:
//
//   ticktrail capture serial:/dev/ttyACM0@115200 --symbols TraceLoop.ino.elf -o run.trail
//   ticktrail report run.trail
#include <ticktrail.h>

static uint32_t memory[1024];

// The default clock needs a call from SysTick's handler, which the core owns. An RP2040 or RP2350
// uses its timer, and needs none.
#if defined(ARDUINO_ARCH_SAMD) || defined(ARDUINO_ARCH_SAM)
extern "C" int sysTickHook() {
  ticktrail_tick();
  return 0;
}
#elif defined(ARDUINO_ARCH_STM32)
extern "C" void osSystickHandler() { ticktrail_tick(); }
#endif

static void readSensor() {
  TRAIL_ZONE("readSensor");
  TRAIL_COUNTER("A0", analogRead(A0));
}

static void sendTrace() {
  uint8_t bytes[256];
  for (size_t size; (size = ticktrail_read(bytes, sizeof bytes)) != 0;) Serial.write(bytes, size);
}

void setup() {
  Serial.begin(115200);
  ticktrail_start(memory, sizeof memory, TICKTRAIL_STREAM, F_CPU);
}

void loop() {
  readSensor();
  sendTrace();
  delay(10);
}
