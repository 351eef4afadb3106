# Each program here is a Zephyr application. Choose one with -DPROGRAM=tour.
cmake_minimum_required(VERSION 3.20)
set(PROGRAM inversion CACHE STRING "inversion, tour or round_trip")
find_package(Zephyr REQUIRED HINTS $ENV{ZEPHYR_BASE})
project(ticktrail_example)
target_sources(app PRIVATE ${PROGRAM}.c)
