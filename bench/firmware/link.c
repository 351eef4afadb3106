/* The whole cost of an event for firmware that streams: its link bytes, and the instructions to
 * record, pack and frame it. */
#include "loads.h"

static uint32_t link_bytes, read_bytes = 256;
static uint8_t bytes[256];

static void read_all(void) {
  for (size_t size; (size = ticktrail_read(bytes, read_bytes)) != 0;) link_bytes += size;
}

static uint64_t run(void (*load)(void)) {
  seed = 1;
  link_bytes = events = 0;
  /* Whatever the recorder takes its time from, the load's time is the same. */
  ticktrail_start(memory, sizeof memory, TICKTRAIL_STREAM, 168000000);
  const uint64_t instructions = instructions_in(load);
  ticktrail_stop();
  read_all();
  return instructions;
}

static void print_load(const char* name, void (*traced)(void), void (*bare)(void)) {
  const uint64_t without = run(bare);
  print_ratio(name, run(traced) - without, EVENTS);
  board_print("bytes_");
  print_ratio(name, link_bytes, EVENTS);
}
#define PRINT(name, load) print_load(name, load##_traced, load##_bare)

int main(void) {
  zones = 16;
  jitter = 64;
  PRINT("jitter64", periodic);
  PRINT("kernel64", round_trips);
  PRINT("values64", with_values);
  jitter = 256;
  PRINT("jitter256", periodic);
  jitter = 1024;
  PRINT("jitter1024", periodic);
  PRINT("kernel1024", round_trips);
  read_bytes = 64;
  PRINT("small_reads", periodic);
  read_bytes = 256;
  reads_every = 10;
  PRINT("frequent_reads", periodic);
  reads_every = 150;
  jitter = 16384;
  PRINT("jitter16384", periodic);
  zones = 2;
  jitter = 64;
  PRINT("short_loop", periodic);
  zones = 64;
  PRINT("random", at_random);
  return 0;
}
