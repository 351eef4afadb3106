/* What the kernel's hooks call, and what the files of this folder share. */
#ifndef TICKTRAIL_RTOS_ZEPHYR_SUPPORT_H
#define TICKTRAIL_RTOS_ZEPHYR_SUPPORT_H

#include <ticktrail/zephyr.h>
#include <zephyr/kernel.h>

/* start.c */

/* Expires every CONFIG_TICKTRAIL_PERIOD_MS. It is left out of the trace. */
extern struct k_timer ticktrail_zephyr_timer;

/* threads.c */

void ticktrail_zephyr_thread_created(struct k_thread* thread);
void ticktrail_zephyr_thread_named(struct k_thread* thread);
void ticktrail_zephyr_thread_ready(struct k_thread* thread);
/* On one core, with interrupts locked: the kernel is about to give `thread` what it waits for. */
void ticktrail_zephyr_hand_over(struct k_thread* thread, const void* object);
void ticktrail_zephyr_thread_suspended(struct k_thread* thread);
void ticktrail_zephyr_thread_aborted(struct k_thread* thread);
void ticktrail_zephyr_switched_in(void);
/* A waiting thread only knows its wait queue, which most objects begin with. For the others, this
 * says whose it is. Call it with interrupts locked, just before the running thread waits. */
void ticktrail_zephyr_will_wait(const _wait_q_t* wait_queue, const void* object);

/* objects.c */

/* Gives the trace the kind and capacity of each object that a K_*_DEFINE has made. */
void ticktrail_zephyr_add_static_objects(void);
void ticktrail_zephyr_created(enum ticktrail_object kind, const void* object, const char* name,
                              uint32_t value);
/* The items in a locked queue, plus `change`; TICKTRAIL_NO_LEVEL if there are too many to count. */
size_t ticktrail_zephyr_queue_level(struct k_queue* queue, int change);
void ticktrail_zephyr_queue_inserted(struct k_queue* queue, bool at_back);
void ticktrail_zephyr_queue_list_appended(struct k_queue* queue, void* head, void* tail);
void ticktrail_zephyr_run_timer(struct k_timer* timer);
void ticktrail_zephyr_run_work(k_work_handler_t run, struct k_work* work);
/* Stands for what a thread in k_poll waits for. */
extern const char ticktrail_zephyr_poll;

/* stacks.c */

#ifdef CONFIG_TICKTRAIL_STACKS
/* Measures the stack of the thread whose turn it is. */
void ticktrail_zephyr_measure_stack(void);
void ticktrail_zephyr_forget_stack(struct k_thread* thread);
#else
static inline void ticktrail_zephyr_measure_stack(void) {}
static inline void ticktrail_zephyr_forget_stack(struct k_thread* thread) { ARG_UNUSED(thread); }
#endif

#endif
