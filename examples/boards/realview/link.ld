MEMORY {
  RAM (rwx) : ORIGIN = 0, LENGTH = 4M
}
INCLUDE cortex_ar/sections.ld
