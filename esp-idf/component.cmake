# Makes the repository an ESP-IDF component. docs/esp-idf.md is the manual.
idf_build_get_property(target IDF_TARGET)
if(NOT target STREQUAL linux)
  set(chip_sources ${COMPONENT_DIR}/esp-idf/*.c)
  set(requires esp_timer spi_flash)
endif()
if(CONFIG_TICKTRAIL)
  file(GLOB sources ${COMPONENT_DIR}/recorder/src/*.cpp ${chip_sources})
  # Components that do not depend on this one call it, so its place on the link line must not matter.
  set(linking WHOLE_ARCHIVE LDFRAGMENTS ${COMPONENT_DIR}/esp-idf/linker.lf)
endif()
idf_component_register(SRCS ${sources} INCLUDE_DIRS ${COMPONENT_DIR}/recorder/include
                       PRIV_REQUIRES ${requires} KCONFIG ${COMPONENT_DIR}/esp-idf/Kconfig ${linking})

if(NOT CONFIG_TICKTRAIL)
  idf_build_set_property(COMPILE_DEFINITIONS TICKTRAIL_ENABLED=0 APPEND)
  return()
endif()

if(NOT COMPONENT_NAME STREQUAL ticktrail)
  message(FATAL_ERROR "ticktrail: rename the folder '${COMPONENT_NAME}' to 'ticktrail', which is "
                      "the name by which the linker puts the recorder in RAM")
endif()
if("${IDF_VERSION_MAJOR}.${IDF_VERSION_MINOR}" VERSION_LESS 5.3)
  message(FATAL_ERROR "ticktrail: ESP-IDF 5.3 or later is needed")
endif()
# Another kernel, another tracer's hooks, and user mode, in which the recorder cannot mask.
foreach(option FREERTOS_SMP APPTRACE_SV_ENABLE ESP_TRACE_ENABLE SECURE_ENABLE_TEE)
  if(CONFIG_${option})
    message(FATAL_ERROR "ticktrail: turn off either CONFIG_${option} or CONFIG_TICKTRAIL")
  endif()
endforeach()

# Every component must find the same ticktrail_config.h.
idf_build_get_property(project_dir PROJECT_DIR)
idf_component_get_property(kernel freertos COMPONENT_LIB)
target_compile_options(${COMPONENT_LIB} PUBLIC -idirafter${project_dir}/main)
target_compile_options(${kernel} PRIVATE -idirafter${project_dir}/main
  $<$<COMPILE_LANGUAGE:C>:-include${COMPONENT_DIR}/recorder/rtos/freertos/esp_idf.h>)

if(chip_sources)
  target_compile_options(${COMPONENT_LIB} PRIVATE -Os)  # IRAM is scarce, even in a debug build.
  foreach(function
          multi_heap_malloc multi_heap_aligned_alloc_offs multi_heap_realloc multi_heap_free
          esp_rom_route_intr_matrix intr_handler_set xt_set_interrupt_handler esp_light_sleep_start)
    target_link_libraries(${COMPONENT_LIB} INTERFACE -Wl,--wrap=${function})
  endforeach()
  if(CONFIG_FREERTOS_SYSTICK_USES_CCOUNT)
    target_link_libraries(${COMPONENT_LIB} INTERFACE -Wl,--wrap=xPortSysTickHandler)
  endif()
endif()
