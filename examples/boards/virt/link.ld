/* QEMU puts its device tree at the start of RAM. */
MEMORY {
  RAM (rwx) : ORIGIN = 0x40100000, LENGTH = 4M
}
INCLUDE cortex_ar/sections.ld
