/* Ends a wait on each kind of object in each way that it can end. `guide` gives the more urgent
 * `worker` one call at a time to make. The program exits with 1 if a call's status is not the one
 * that is named here, so the trace can be held against this text. */
#include <ticktrail/threadx_api.h>

#include "trace_link.h"

enum { HELPER = 3, WORKER = 5, GUIDE = 9, SENSOR_IRQ = 8 };
enum Call { GET, RECEIVE, SEND, SEND_TO_FRONT, LOCK, WAIT_FOR_FLAGS, GET_BLOCK, GET_BYTES };

static uint32_t trace_memory[2048];
static TX_THREAD guide, worker, helper;
static TX_SEMAPHORE bell;
static TX_QUEUE jobs;
static TX_MUTEX spi;
static TX_EVENT_FLAGS_GROUP flags;
static TX_BLOCK_POOL blocks;
static TX_BYTE_POOL bytes;
static TX_TIMER beat;
static ULONG word;
static void* memory;
static volatile struct {
  enum Call call;
  ULONG wait;
  UINT status;
} order;

static void expect(UINT status, UINT wanted) {
  if (status != wanted) board_exit(1);
}

static UINT make(enum Call call, ULONG wait) {
  switch (call) {
    case GET: return tx_semaphore_get(&bell, wait);
    case RECEIVE: return tx_queue_receive(&jobs, &word, wait);
    case SEND: return tx_queue_send(&jobs, &word, wait);
    case SEND_TO_FRONT: return tx_queue_front_send(&jobs, &word, wait);
    case LOCK: return tx_mutex_get(&spi, wait);
    case WAIT_FOR_FLAGS: return tx_event_flags_get(&flags, 0x6, TX_AND_CLEAR, &word, wait);
    case GET_BLOCK: return tx_block_allocate(&blocks, &memory, wait);
    default: return tx_byte_allocate(&bytes, &memory, 160, wait);
  }
}

static void work(ULONG unused) {
  (void)unused;
  for (;; tx_thread_suspend(&worker)) order.status = make(order.call, order.wait);
}

static void begin(enum Call call, ULONG wait) {
  order.call = call;
  order.wait = wait;
  order.status = TX_NOT_DONE;
  tx_thread_resume(&worker);
}

/* The call times out, is aborted, and is then left waiting. */
static void fail_twice(enum Call call, UINT timed_out) {
  begin(call, 1);
  tx_thread_sleep(2);
  expect(order.status, timed_out);
  begin(call, TX_WAIT_FOREVER);
  tx_thread_wait_abort(&worker);
  expect(order.status, TX_WAIT_ABORTED);
  begin(call, TX_WAIT_FOREVER);
}

void Sensor_Handler(void) {
  TRAIL_IRQ();
  tx_semaphore_put(&bell);
}

static void visit_semaphore(void) {
  TRAIL_ZONE("semaphore");
  expect(make(GET, TX_NO_WAIT), TX_NO_INSTANCE);
  fail_twice(GET, TX_NO_INSTANCE);
  REGISTER(0xE000E200) = 1u << SENSOR_IRQ;
  tx_thread_sleep(1);
  expect(order.status, TX_SUCCESS);
  begin(GET, TX_WAIT_FOREVER);
  tx_thread_suspend(&worker);
  tx_semaphore_put(&bell);
  tx_thread_resume(&worker);
  expect(order.status, TX_SUCCESS);
  expect(tx_semaphore_ceiling_put(&bell, 1), TX_SUCCESS);
  expect(tx_semaphore_ceiling_put(&bell, 1), TX_CEILING_EXCEEDED);
  expect(make(GET, TX_NO_WAIT), TX_SUCCESS);
  begin(GET, TX_WAIT_FOREVER);
  tx_semaphore_delete(&bell);
  expect(order.status, TX_DELETED);
}

static void visit_queue(void) {
  TRAIL_ZONE("queue");
  fail_twice(RECEIVE, TX_QUEUE_EMPTY);
  make(SEND, TX_NO_WAIT);
  expect(order.status, TX_SUCCESS);
  make(SEND, TX_NO_WAIT);
  make(SEND_TO_FRONT, TX_NO_WAIT);
  expect(make(SEND, TX_NO_WAIT), TX_QUEUE_FULL);
  fail_twice(SEND, TX_QUEUE_FULL);
  make(RECEIVE, TX_NO_WAIT);
  expect(order.status, TX_SUCCESS);
  begin(SEND_TO_FRONT, TX_WAIT_FOREVER);
  make(RECEIVE, TX_NO_WAIT);
  expect(order.status, TX_SUCCESS);
  tx_queue_flush(&jobs);
}

/* Waits for the mutex while its holder sleeps. */
static void help(ULONG unused) {
  (void)unused;
  tx_thread_sleep(1);
  expect(make(LOCK, TX_WAIT_FOREVER), TX_SUCCESS);
}

static void visit_mutex(void) {
  TRAIL_ZONE("mutex");
  make(LOCK, TX_NO_WAIT);
  make(LOCK, TX_NO_WAIT);
  tx_thread_resume(&helper);
  tx_thread_sleep(2);
  tx_mutex_put(&spi);
  tx_mutex_put(&spi); /* The helper ends with the mutex, and the kernel frees it. */
  tx_thread_delete(&helper);

  expect(make(LOCK, TX_NO_WAIT), TX_SUCCESS);
  begin(LOCK, 1);
  tx_thread_sleep(2);
  expect(order.status, TX_NOT_AVAILABLE);
  begin(LOCK, TX_WAIT_FOREVER);
  tx_mutex_put(&spi);
  expect(order.status, TX_SUCCESS);
  expect(tx_mutex_put(&spi), TX_NOT_OWNED);
  tx_mutex_delete(&spi);
}

static void visit_flags(void) {
  TRAIL_ZONE("flags");
  fail_twice(WAIT_FOR_FLAGS, TX_NO_EVENTS);
  tx_event_flags_set(&flags, 0x3, TX_OR);
  expect(make(WAIT_FOR_FLAGS, TX_NO_WAIT), TX_NO_EVENTS);
  tx_event_flags_set(&flags, 0x4, TX_OR);
  expect(order.status, TX_SUCCESS);
  expect(tx_event_flags_get(&flags, 0x9, TX_OR, &word, TX_NO_WAIT), TX_SUCCESS);
  tx_event_flags_set(&flags, ~0x1ul, TX_AND);
}

/* The pool has room for one allocation. */
static void visit_pool(enum Call call, UINT (*release)(void*)) {
  TRAIL_ZONE("pool");
  expect(make(call, TX_NO_WAIT), TX_SUCCESS);
  void* const first = memory;
  expect(make(call, TX_NO_WAIT), TX_NO_MEMORY);
  fail_twice(call, TX_NO_MEMORY);
  release(first);
  expect(order.status, TX_SUCCESS);
  release(memory);
}

static void on_beat(ULONG microseconds) { board_wait_us(microseconds); }

static void lead(ULONG unused) {
  (void)unused;
  visit_semaphore();
  visit_queue();
  visit_mutex();
  visit_flags();
  visit_pool(GET_BLOCK, tx_block_release);
  visit_pool(GET_BYTES, tx_byte_release);

  tx_timer_activate(&beat);
  tx_thread_sleep(7);
  tx_timer_deactivate(&beat);

  UINT before;
  tx_thread_priority_change(&worker, WORKER + 1, &before);
  begin(RECEIVE, TX_WAIT_FOREVER);
  tx_thread_terminate(&worker);

  tx_thread_sleep(100); /* Each stack has its turn to be measured. */
  const ULONG* unused_word = worker.tx_thread_stack_start;
  while (*unused_word == 0xEFEFEFEF) ++unused_word;
  TRAIL_COUNTER("worker's headroom",
                (uintptr_t)unused_word - (uintptr_t)worker.tx_thread_stack_start);
  ticktrail_stop();
  tx_thread_sleep(50); /* The sender sends the rest. */
  board_exit(0);
}

static void start(TX_THREAD* thread, CHAR* name, void (*entry)(ULONG), UINT priority) {
  static uint64_t stacks[3][128];
  static size_t count;
  tx_thread_create(thread, name, entry, 0, stacks[count++], sizeof stacks[0], priority, priority,
                   TX_NO_TIME_SLICE, thread == &guide);
}

void tx_application_define(void* unused_memory) {
  (void)unused_memory;
  static ULONG job_memory[2];
  static ULONG block_memory[9];
  static ULONG byte_memory[64];
  tx_semaphore_create(&bell, "bell", 0);
  tx_queue_create(&jobs, "jobs", TX_1_ULONG, job_memory, sizeof job_memory);
  tx_mutex_create(&spi, "spi", TX_INHERIT);
  tx_event_flags_create(&flags, "flags");
  tx_block_pool_create(&blocks, "blocks", 32, block_memory, sizeof block_memory);
  tx_byte_pool_create(&bytes, "bytes", byte_memory, sizeof byte_memory);
  tx_timer_create(&beat, "beat", on_beat, 100, 2, 2, TX_NO_ACTIVATE);
  start(&guide, "guide", lead, GUIDE);
  start(&worker, "worker", work, WORKER);
  start(&helper, "helper", help, HELPER);
  ticktrail_threadx_start_sender(board_write, TX_MAX_PRIORITIES - 1);
  REGISTER(0xE000E400 + SENSOR_IRQ) = 0x80;
  REGISTER(0xE000E100) = 1u << SENSOR_IRQ;
}

int main(void) {
  ticktrail_start(trace_memory, sizeof trace_memory, TICKTRAIL_STREAM, BOARD_HZ);
  tx_kernel_enter();
  return 1;
}
