set(recorder ${ZEPHYR_CURRENT_MODULE_DIR}/recorder)
set(support ${recorder}/rtos/zephyr)

# Trace points compile in every configuration, to nothing without CONFIG_TICKTRAIL.
zephyr_include_directories(${recorder}/include ${support}/config)
if(NOT CONFIG_TICKTRAIL)
  return()
endif()

if(NOT CONFIG_TRACING_NONE)
  message(FATAL_ERROR "ticktrail: Zephyr takes one tracer at a time. Switch off CONFIG_TICKTRAIL, "
                      "or the other one, such as CONFIG_SEGGER_SYSTEMVIEW or CONFIG_TRACING_CTF.")
endif()
if(CONFIG_TICKTRAIL_RAM)
  message(STATUS "ticktrail: the trace stays in RAM. To send it, choose a ticktrail,uart in the "
                 "devicetree, or set CONFIG_TICKTRAIL_UART or CONFIG_TICKTRAIL_RTT.")
endif()

if(CONFIG_TICKTRAIL_CONFIG_FILE)
  get_filename_component(config_file ${CONFIG_TICKTRAIL_CONFIG_FILE} ABSOLUTE
                         BASE_DIR ${APPLICATION_SOURCE_DIR})
  zephyr_compile_definitions(TICKTRAIL_ZEPHYR_CONFIG_FILE="${config_file}")
endif()

zephyr_library_named(ticktrail)
file(GLOB sources CONFIGURE_DEPENDS ${recorder}/src/*.cpp)
list(FILTER sources EXCLUDE REGEX "/(freertos|threadx)[^/]*$")
zephyr_library_sources(${sources} ${support}/objects.c ${support}/start.c ${support}/threads.c)
zephyr_library_sources_ifdef(CONFIG_TICKTRAIL_CONSOLE ${support}/console.c)
zephyr_library_sources_ifdef(CONFIG_TICKTRAIL_STACKS ${support}/stacks.c)
zephyr_library_sources_ifdef(CONFIG_TICKTRAIL_THREAD ${support}/sender.c)
zephyr_library_sources_ifdef(CONFIG_TICKTRAIL_UART ${support}/uart.c)
zephyr_library_sources_ifdef(CONFIG_TICKTRAIL_RTT ${support}/rtt.c)
zephyr_library_compile_options("$<$<COMPILE_LANGUAGE:CXX>:-fno-exceptions;-fno-rtti>")
zephyr_linker_sources(SECTIONS sections.ld)

# Calls of each function then go to its __wrap_ version.
function(ticktrail_wrap)
  foreach(function IN LISTS ARGN)
    zephyr_link_libraries(-Wl,--wrap=${function})
  endforeach()
endfunction()

if(CONFIG_TRACING_ISR)
  zephyr_library_sources(${support}/interrupts.c)
  ticktrail_wrap(sys_trace_isr_enter sys_trace_isr_exit)
  if(CONFIG_CORTEX_M_SYSTICK)
    ticktrail_wrap(sys_clock_isr)
  endif()
endif()

if(CONFIG_TRACING_HEAP)
  zephyr_library_sources(${support}/heaps.c)
  ticktrail_wrap(sys_heap_alloc sys_heap_aligned_alloc sys_heap_noalign_alloc sys_heap_realloc
                 sys_heap_aligned_realloc sys_heap_free)
endif()

if(CONFIG_USERSPACE)
  zephyr_library_sources(${support}/system_call/submit.c)
  zephyr_include_directories(${support}/system_call)
  zephyr_syscall_header(${support}/system_call/ticktrail_submit.h)
endif()

# Only the kernel's own files get the hooks. Zephyr defines their target after its modules.
function(ticktrail_hook_kernel support)
  target_compile_options(kernel PRIVATE "SHELL:-include \"${support}/kernel_hooks.h\"")
  math(EXPR version "${KERNEL_VERSION_MAJOR} * 100 + ${KERNEL_VERSION_MINOR}")
  target_compile_definitions(kernel PRIVATE TICKTRAIL_ZEPHYR_VERSION=${version})
  foreach(file timer work)
    string(TOUPPER ${file} name)
    set_property(SOURCE ${ZEPHYR_BASE}/kernel/${file}.c TARGET_DIRECTORY kernel
                 APPEND PROPERTY COMPILE_DEFINITIONS TICKTRAIL_IN_${name}_C)
  endforeach()
endfunction()
cmake_language(EVAL CODE "cmake_language(DEFER DIRECTORY [[${ZEPHYR_BASE}]]
                                         CALL ticktrail_hook_kernel [[${support}]])")
