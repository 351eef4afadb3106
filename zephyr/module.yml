name: ticktrail
build:
  cmake: zephyr
  kconfig: zephyr/Kconfig
