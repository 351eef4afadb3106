/* QEMU loads all of it into RAM, with .bss cleared. */
ENTRY(_start)

SECTIONS {
  . = 0x50000000;
  .text : {
    KEEP(*(.reset))
    . = 0x30; /* the vector for an interrupt of level 1 */
    KEEP(*(.vector))
    *(.literal* .text*)
  }
  . = 0x60000000;
  .rodata : { *(.rodata*) }
  . = ALIGN(4096);
  .data : { *(.data*) }
  .bss : { *(.bss*) *(COMMON) }
  _estack = ALIGN(16) + 0x8000;
}
