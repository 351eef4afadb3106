/* Zephyr generates the system call from this file, and names what it generates after it. */
#ifndef TICKTRAIL_RTOS_ZEPHYR_SYSTEM_CALL_H
#define TICKTRAIL_RTOS_ZEPHYR_SYSTEM_CALL_H

#include <zephyr/kernel.h>

__syscall uint32_t ticktrail_submit(uint32_t tag, const uint32_t* words);

#if __has_include(<zephyr/syscalls/ticktrail_submit.h>)
#include <zephyr/syscalls/ticktrail_submit.h>
#else
#include <syscalls/ticktrail_submit.h>
#endif

#endif
