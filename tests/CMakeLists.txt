find_package(GTest REQUIRED)
find_package(rapidcheck REQUIRED)
include(GoogleTest)

file(GLOB support_sources CONFIGURE_DEPENDS support/*.cpp)
add_library(test_support STATIC ${support_sources})
target_include_directories(test_support PUBLIC ${CMAKE_CURRENT_SOURCE_DIR})
target_compile_definitions(test_support PUBLIC TICKTRAIL_BINARY="$<TARGET_FILE:ticktrail>"
                                               TICKTRAIL_SOURCE="${PROJECT_SOURCE_DIR}")
target_link_libraries(test_support PUBLIC ticktrail_write GTest::gmock GTest::gtest_main rapidcheck)
# Tests are rebuilt far more often than they run long.
target_compile_options(test_support PUBLIC -O0)

# The quick tests build no firmware and start no emulator. This target builds and runs only those.
set(quick_folders timeline io symbols read write analyze recorder)
add_custom_target(quick_test USES_TERMINAL
                  COMMAND ${CMAKE_CTEST_COMMAND} --label-regex own_quick --no-tests=error --output-on-failure --progress)

# One program a folder. Those that need Perfetto, Chromium or rp2040js carry the label "oracle",
# and those that need the Windows build "wine".
function(ticktrail_tests folder label)
  file(GLOB_RECURSE sources CONFIGURE_DEPENDS ${folder}/*_test.cpp)
  add_executable(${folder}_tests ${sources})
  target_link_libraries(${folder}_tests PRIVATE test_support ${ARGN})
  add_dependencies(${folder}_tests ticktrail)
  if(folder IN_LIST quick_folders)
    set(label own_quick)
    add_dependencies(quick_test ${folder}_tests)
  endif()
  gtest_discover_tests(${folder}_tests DISCOVERY_MODE PRE_TEST
                       PROPERTIES LABELS ${label} TIMEOUT 600 ENVIRONMENT RC_PARAMS=seed=1)
endfunction()

ticktrail_tests(timeline own)
ticktrail_tests(io own ticktrail_io)
ticktrail_tests(gdb own)
ticktrail_tests(symbols own ticktrail_symbols)
ticktrail_tests(read own ticktrail_read)
ticktrail_tests(limits own ticktrail_read)
ticktrail_tests(analyze own ticktrail_analyze)
ticktrail_tests(watch own ticktrail_watch)
ticktrail_tests(write own ticktrail_read)
add_dependencies(write_tests generate_trace)
target_compile_definitions(write_tests PRIVATE TICKTRAIL_GENERATE_TRACE="$<TARGET_FILE:generate_trace>")
ticktrail_tests(freertos own)
ticktrail_tests(threadx own)
ticktrail_tests(zephyr own ticktrail_symbols)
ticktrail_tests(docs own)
ticktrail_tests(stored own)
ticktrail_tests(capture own ticktrail_capture ticktrail::recorder)
target_include_directories(capture_tests PRIVATE recorder)
ticktrail_tests(install own)
add_dependencies(install_tests installed_files)
ticktrail_tests(windows wine)
ticktrail_tests(rp2040 oracle)
ticktrail_tests(oracle oracle ticktrail_view)

if(TARGET ticktrail_record)
  add_subdirectory(linux)
  add_subdirectory(threads EXCLUDE_FROM_ALL)

  # Always compiled, so that it cannot rot. scripts/fuzz links it with the commands and libFuzzer.
  file(GLOB fuzz_sources CONFIGURE_DEPENDS fuzz/*.cpp)
  add_library(fuzz_targets OBJECT ${fuzz_sources})
  target_link_libraries(fuzz_targets PUBLIC ticktrail_capture ticktrail_record ticktrail_watch)
  target_compile_options(fuzz_targets PRIVATE -O0)
  if(CMAKE_CXX_FLAGS MATCHES fuzzer-no-link)
    add_executable(fuzzer "$<FILTER:$<TARGET_OBJECTS:ticktrail>,EXCLUDE,/(main|manual|open)[.]cpp>")
    target_link_libraries(fuzzer PRIVATE fuzz_targets -fsanitize=fuzzer)
    # Optimising what only follows the parsers would take longer than it saves.
    foreach(target ticktrail ticktrail_analyze ticktrail_capture ticktrail_record ticktrail_view
                   ticktrail_watch ticktrail_write)
      target_compile_options(${target} PRIVATE -O0)
    endforeach()
  endif()
endif()
ticktrail_tests(firmware own)
ticktrail_tests(recorder own ticktrail_capture ticktrail::recorder)
target_include_directories(recorder_tests PRIVATE recorder)
ticktrail_tests(cores own ticktrail_read ticktrail::recorder)
target_include_directories(cores_tests PRIVATE cores)
ticktrail_tests(history own ticktrail_capture ticktrail::recorder)
target_include_directories(history_tests PRIVATE recorder)
target_compile_definitions(history_tests PRIVATE TICKTRAIL_LONG_HISTORY=1)
