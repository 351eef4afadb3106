/* Takes each way through the recorder, for the longest run with interrupts masked. */
#include TRACER

#ifdef TICKTRAIL_ENABLED
static void use_the_rest(int round) {
  static char objects[64];
  static const char text[] = "a text of more than thirty-one letters, and a long name";
  static uint8_t bytes[256];
  FORCE_SYNC();
  TRAIL_LOG("%s %s %s %d", text, text, text, round);
  static const uint32_t longest[TICKTRAIL_MAX_WORDS];
  ticktrail_record(TICKTRAIL_TAG(TICKTRAIL_RECORD_STACK_WORDS, TICKTRAIL_MAX_WORDS), longest);
  TRAIL_LOG("%s", text + round % 32 + 24);
  ticktrail_print(text, sizeof text);
  ticktrail_task_created(&objects[round % 64], text + round % 50, 1);
  ticktrail_named(&objects[round % 64], text + round % 31);
  if (round % 3 != 0) ticktrail_deleted(&objects[round % 64]);
  ticktrail_stop();
  ticktrail_resume();
  ticktrail_tick();
  if (round % 5 == 0) ticktrail_read(bytes, sizeof bytes);
  if (round == 350) start_in(TICKTRAIL_STREAM);
#ifdef USE_PORT_CLOCK
  if (round % 4 == 0) board_start_ticks(2000 + (uint32_t)round % 3);
#endif
}
#else
static void use_the_rest(int round) { (void)round; }
#endif

int main(void) {
  static char task;
  START();
  for (int round = 0; round < 500; ++round) {
    ZONE(SWITCH(&task));
    COUNTER(round);
    LOG(round, round);
    if (round % 7 == 0) use_the_rest(round);
  }
  return 0;
}
