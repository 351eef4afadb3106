/* The functions that the port calls at a switch, an interrupt and a tick. They need the kernel's
 * types, so they are defined where tx_initialize_kernel_enter.c expands TX_PORT_SPECIFIC_DATA. */
#ifndef TICKTRAIL_RTOS_THREADX_EXECUTION_H
#define TICKTRAIL_RTOS_THREADX_EXECUTION_H

#include "../../include/ticktrail/hooks.h"

#define TICKTRAIL_THREADX_DEFINE(name) \
  void name(void);                     \
  __attribute__((used)) TICKTRAIL_UNTRACED void name(void)
#define TICKTRAIL_THREADX_WEAK(signature) \
  signature;                              \
  __attribute__((used, weak)) TICKTRAIL_UNTRACED signature

/* Where the port's routine has kept its name, it replaces the weak one below. This reference then
 * makes the link fail, with a name that says why. */
TICKTRAIL_API void TICKTRAIL_THREADX_PORT_TICK(void);
#define TX_INITIALIZE_KERNEL_ENTER_EXTENSION __asm volatile("" ::"r"(TICKTRAIL_THREADX_PORT_TICK));

#if TICKTRAIL_ENABLED

#include "threads.h"

/* The next thing that the kernel does is to start SysTick. With TrustZone the port needs this macro
 * itself. */
#if __ARM_ARCH < 8 || defined(TX_SINGLE_MODE_SECURE) || defined(TX_SINGLE_MODE_NON_SECURE)
#define TX_PORT_SPECIFIC_PRE_INITIALIZATION ticktrail_kernel_starting();
#endif

/* The first switch is recorded while interrupts are still masked, since a tick may be pending. */
#define TX_PORT_SPECIFIC_PRE_SCHEDULER_INITIALIZATION \
  _tx_execution_initialize();                         \
  _tx_execution_thread_exit();

/* The port calls `exit` with interrupts masked, while the thread that leaves is still the current
 * one, so the switch is recorded there. `enter` has work only if an interrupt has since chosen
 * another thread, which is also how an idle core gets one. */
#define TICKTRAIL_THREADX_SWITCHES                                                            \
  static TICKTRAIL_INLINE void ticktrail_threadx_run(                                         \
      const TX_THREAD* next, enum ticktrail_wait why, const void* object) {                   \
    if (next != NULL)                                                                         \
      ticktrail_stack_switched(next->tx_thread_stack_start,                                   \
                               (const char*)next->tx_thread_stack_end + 1);                   \
    ticktrail_task_switched(next, why, object);                                               \
  }                                                                                           \
  TICKTRAIL_THREADX_DEFINE(_tx_execution_thread_exit) {                                       \
    const TX_THREAD* const next = _tx_thread_execute_ptr;                                     \
    const TX_THREAD* const last = _tx_thread_current_ptr;                                     \
    if (ticktrail_handle(next) == ticktrail_tasks.running[0]) return;                         \
    if (last == NULL || last->tx_thread_state == TX_READY) {                                  \
      ticktrail_threadx_run(next, TICKTRAIL_PREEMPTED, NULL);                                 \
    } else if (last->tx_thread_state > TX_SLEEP) {                                            \
      ticktrail_threadx_run(next, TICKTRAIL_BLOCKED, last->tx_thread_suspend_control_block);  \
    } else {                                                                                  \
      ticktrail_threadx_run(                                                                  \
          next, last->tx_thread_state == TX_SLEEP ? TICKTRAIL_SLEEPING : TICKTRAIL_SUSPENDED, \
          NULL);                                                                              \
    }                                                                                         \
  }                                                                                           \
  TICKTRAIL_THREADX_DEFINE(_tx_execution_thread_enter) {                                      \
    if (ticktrail_handle(_tx_thread_current_ptr) == ticktrail_tasks.running[0]) return;       \
    ticktrail_threadx_run(_tx_thread_current_ptr, TICKTRAIL_PREEMPTED, NULL);                 \
  }

/* Names what was created before the recorder started, from the kernel's ring of each type. No
 * thread may run meanwhile. */
#define TICKTRAIL_THREADX_NAME_EACH(type, first, next)                                      \
  for (const TX_##type* it = first; it != NULL; it = it->next != first ? it->next : NULL) { \
    TICKTRAIL_THREADX_##type(ticktrail_existed, it);                                        \
  }
#define TICKTRAIL_THREADX_NAMES                                                                  \
  extern TX_MUTEX* _tx_mutex_created_ptr;                                                        \
  extern TX_QUEUE* _tx_queue_created_ptr;                                                        \
  extern TX_SEMAPHORE* _tx_semaphore_created_ptr;                                                \
  extern TX_EVENT_FLAGS_GROUP* _tx_event_flags_created_ptr;                                      \
  extern TX_BYTE_POOL* _tx_byte_pool_created_ptr;                                                \
  extern TX_BLOCK_POOL* _tx_block_pool_created_ptr;                                              \
  TICKTRAIL_THREADX_DEFINE(_tx_execution_initialize) {                                           \
    if (!ticktrail_threadx.names_pending || !ticktrail_has_started()) return;                    \
    ticktrail_threadx.names_pending = false;                                                     \
    TICKTRAIL_THREADX_NAME_EACH(THREAD, _tx_thread_created_ptr, tx_thread_created_next)          \
    TICKTRAIL_THREADX_NAME_EACH(MUTEX, _tx_mutex_created_ptr, tx_mutex_created_next)             \
    TICKTRAIL_THREADX_NAME_EACH(QUEUE, _tx_queue_created_ptr, tx_queue_created_next)             \
    TICKTRAIL_THREADX_NAME_EACH(SEMAPHORE, _tx_semaphore_created_ptr, tx_semaphore_created_next) \
    TICKTRAIL_THREADX_NAME_EACH(EVENT_FLAGS_GROUP, _tx_event_flags_created_ptr,                  \
                                tx_event_flags_group_created_next)                               \
    TICKTRAIL_THREADX_NAME_EACH(TIMER, _tx_timer_created_ptr, tx_timer_created_next)             \
    TICKTRAIL_THREADX_NAME_EACH(BYTE_POOL, _tx_byte_pool_created_ptr, tx_byte_pool_created_next) \
    TICKTRAIL_THREADX_NAME_EACH(BLOCK_POOL, _tx_block_pool_created_ptr,                          \
                                tx_block_pool_created_next)                                      \
  }

/* True unless the option is defined, even below the line that includes this. */
#define TICKTRAIL_THREADX_LACKS(option) (sizeof(TICKTRAIL_SPELL(option)) == sizeof(#option))

/* Threads take turns in the order of their creation. TX_STACK_FILL may read `thread_ptr`. */
#define TICKTRAIL_THREADX_STACKS                                                                   \
  static TICKTRAIL_INLINE void ticktrail_threadx_measure_stacks(void) {                            \
    TX_THREAD* thread_ptr = (TX_THREAD*)ticktrail_threadx.measured;                                \
    if (!TICKTRAIL_THREADX_LACKS(TX_DISABLE_STACK_FILLING) || !ticktrail_measure_stack()) return;  \
    thread_ptr = thread_ptr != NULL ? thread_ptr->tx_thread_created_next : _tx_thread_created_ptr; \
    ticktrail_threadx.measured = thread_ptr;                                                       \
    if (thread_ptr == NULL) return;                                                                \
    ticktrail_choose_stack(                                                                        \
        thread_ptr, (const void*)(((uintptr_t)thread_ptr->tx_thread_stack_start + 3) & ~3u),       \
        TX_STACK_FILL);                                                                            \
  }

/* A handler that has read tx_user.h calls the two `isr` functions, and the port's tick between
 * them. Any other calls _tx_timer_interrupt. The core is idle with a thread still recorded as
 * running if an interrupt has suspended that one in the middle of the switch to it. */
#define TICKTRAIL_THREADX_IN_SYSTICK() (ticktrail_active_interrupt() == 15)
#define TICKTRAIL_THREADX_INTERRUPTS                                                       \
  static TICKTRAIL_UNTRACED void ticktrail_threadx_tick(void) {                            \
    ticktrail_kernel_tick();                                                               \
    _tx_execution_initialize();                                                            \
    ticktrail_threadx_measure_stacks();                                                    \
    if (_tx_thread_current_ptr == NULL && _tx_thread_execute_ptr == NULL)                  \
      _tx_execution_thread_enter();                                                        \
  }                                                                                        \
  TICKTRAIL_THREADX_DEFINE(_tx_execution_isr_enter) {                                      \
    if (TICKTRAIL_THREADX_IN_SYSTICK() && ticktrail_threadx.tick_depth++ != 0) return;     \
    ticktrail_irq_enter();                                                                 \
    if (TICKTRAIL_THREADX_IN_SYSTICK()) ticktrail_threadx_tick();                          \
  }                                                                                        \
  TICKTRAIL_THREADX_DEFINE(_tx_execution_isr_exit) {                                       \
    if (TICKTRAIL_THREADX_IN_SYSTICK() && --ticktrail_threadx.tick_depth != 0) return;     \
    ticktrail_irq_exit();                                                                  \
  }                                                                                        \
  TICKTRAIL_THREADX_WEAK(void _tx_timer_interrupt(void)) {                                 \
    TICKTRAIL_THREADX_IN_SYSTICK() ? _tx_execution_isr_enter() : ticktrail_threadx_tick(); \
    TICKTRAIL_THREADX_PORT_TICK();                                                         \
    if (TICKTRAIL_THREADX_IN_SYSTICK()) _tx_execution_isr_exit();                          \
  }

/* TX_ENABLE_EVENT_TRACE needs these from the kernel's tx_trace_*.c, which STM32CubeMX leaves out.
 */
#define TICKTRAIL_THREADX_TRACE_STAND_INS                                                     \
  TICKTRAIL_THREADX_WEAK(void _tx_trace_initialize(void)) {}                                  \
  TICKTRAIL_THREADX_WEAK(void _tx_trace_object_unregister(void* object)) { (void)object; }    \
  TICKTRAIL_THREADX_WEAK(void _tx_trace_object_register(UCHAR type, void* object, CHAR* name, \
                                                        ULONG first, ULONG second)) {         \
    (void)type, (void)object, (void)name, (void)first, (void)second;                          \
  }                                                                                           \
  TICKTRAIL_THREADX_WEAK(UINT _tx_trace_interrupt_control(UINT posture)) {                    \
    return _tx_thread_interrupt_control(posture);                                             \
  }                                                                                           \
  __attribute__((weak)) struct TX_TRACE_BUFFER_ENTRY_STRUCT* _tx_trace_buffer_current_ptr;

#define TX_PORT_SPECIFIC_DATA                                                 \
  TICKTRAIL_THREADX_TRACE_STAND_INS                                           \
  TICKTRAIL_THREADX_SWITCHES TICKTRAIL_THREADX_NAMES TICKTRAIL_THREADX_STACKS \
      TICKTRAIL_THREADX_INTERRUPTS

#else

/* The assembler cannot read the recorder's options, so the port still calls these. */
#define TX_PORT_SPECIFIC_DATA                             \
  TICKTRAIL_THREADX_DEFINE(_tx_execution_initialize) {}   \
  TICKTRAIL_THREADX_DEFINE(_tx_execution_thread_exit) {}  \
  TICKTRAIL_THREADX_DEFINE(_tx_execution_thread_enter) {} \
  TICKTRAIL_THREADX_DEFINE(_tx_execution_isr_enter) {}    \
  TICKTRAIL_THREADX_DEFINE(_tx_execution_isr_exit) {}     \
  TICKTRAIL_THREADX_WEAK(void _tx_timer_interrupt(void)) { TICKTRAIL_THREADX_PORT_TICK(); }

#endif
#endif
