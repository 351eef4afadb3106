/* QEMU loads all of it into RAM, with .bss cleared. */
ENTRY(_start)

SECTIONS {
  .text : { KEEP(*(.vectors)) *(.text*) } > RAM
  .rodata : { *(.rodata*) } > RAM
  .ARM.exidx : { *(.ARM.exidx*) } > RAM
  .data : ALIGN(4096) { *(.data*) } > RAM
  .bss : { *(.bss*) *(COMMON) } > RAM
  _estack = ORIGIN(RAM) + LENGTH(RAM);
}
