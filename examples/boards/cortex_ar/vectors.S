/* The vectors and the first instructions. A kernel may bring its own handlers. */
.section .vectors, "ax"
.globl _start
.weak IRQ_Handler, SVC_Handler

#ifdef __aarch64__

/* Both IRQ and FIQ go to one handler. */
.balign 2048
vectors:
.irp handler, SVC_Handler, IRQ_Handler, IRQ_Handler, fault, SVC_Handler, IRQ_Handler, IRQ_Handler, fault
  .balign 128
  b \handler
.endr

_start:
  adr x0, vectors
  msr vbar_el1, x0
  mov x0, #3 << 20  /* Allows floating point. */
  msr cpacr_el1, x0
  ldr x0, =_estack
  mov sp, x0
  b start

IRQ_Handler:
.irp number, 0, 1, 2, 3, 4, 5, 6, 7, 8, 9, 10, 11, 12, 13, 14, 15, 16, 17, 18, 30
  str x\number, [sp, #-16]!
.endr
  bl take_interrupt
.irp number, 30, 18, 17, 16, 15, 14, 13, 12, 11, 10, 9, 8, 7, 6, 5, 4, 3, 2, 1, 0
  ldr x\number, [sp], #16
.endr
  eret

SVC_Handler:
fault:
  mov x0, #99
  b board_exit

/* PSCI's CPU_ON hands its last argument to the new core. */
.globl board_start_second_core
board_start_second_core:
  mov x3, x0
  ldr x0, =0xC4000003
  mov x1, #1
  adr x2, 1f
  hvc #0
  ret
1:
  ldr x1, =_estack - 0x10000
  mov sp, x1
  br x0

/* There is no C library here, and the compiler copies structures with this. */
.globl memcpy
memcpy:
  cbz x2, 1f
  sub x2, x2, #1
  ldrb w3, [x1, x2]
  strb w3, [x0, x2]
  b memcpy
1:
  ret

#else

.arm
.balign 32
vectors:
.irp handler, _start, fault, SVC_Handler, fault, fault, fault, IRQ_Handler, IRQ_Handler
  b \handler
.endr

_start:
#if __ARM_ARCH_PROFILE == 'A'
  adr r0, vectors
  mcr p15, 0, r0, c12, c0, 0  /* VBAR */
#endif
#ifdef __ARM_FP
  mov r0, #0xF << 20  /* Allows floating point. */
  mcr p15, 0, r0, c1, c0, 2
  isb
  mov r0, #1 << 30
  vmsr fpexc, r0
#endif
  ldr r0, =_estack
.irp mode, 0x11, 0x12, 0x17, 0x1B, 0x1F, 0x13  /* FIQ, IRQ, Abort, Undefined, System, Supervisor */
  cps #\mode
  mov sp, r0
  sub r0, #0x2000
.endr
  bl start

IRQ_Handler:
  sub lr, #4
  push {r0-r3, r12, lr}
  bl take_interrupt
  ldm sp!, {r0-r3, r12, pc}^

SVC_Handler:
fault:
  mov r0, #99
  bl board_exit

#endif
