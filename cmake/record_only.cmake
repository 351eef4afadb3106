# A static `ticktrail` with no command but `record`, to copy to a board. It takes only the files
# that it needs, so that a sysroot need not have the libraries of the others.
set(host ${PROJECT_SOURCE_DIR}/host)
set(CMAKE_FIND_LIBRARY_SUFFIXES .a)
find_library(dw dw REQUIRED)
find_library(elf elf REQUIRED)
find_library(zlib z REQUIRED)
find_library(zstd zstd REQUIRED)

file(GLOB sources CONFIGURE_DEPENDS ${host}/model/*.cpp ${host}/os/*.cpp ${host}/os/posix/*.cpp
                                    ${host}/record/*.cpp ${host}/symbols/*.cpp)
foreach(name cli/main cli/manual cli/record cli/warnings io/input io/line_reader io/output
             io/scratch_file read/tracks/drawn_tracks read/tracks/drawn_triggers read/text/printf read/tracks/processes
             write/trail)
  list(APPEND sources ${host}/${name}.cpp)
endforeach()
foreach(name arguments frames handles interpreter samples symbol_table)
  list(APPEND sources ${host}/read/formats/recorder/${name}.cpp)
endforeach()
foreach(name callbacks event_format kernel_events markers printk record_decoder ring_page
             tracepoints)
  list(APPEND sources ${host}/read/formats/ftrace/${name}.cpp)
endforeach()

add_executable(ticktrail ${sources})
target_include_directories(ticktrail PRIVATE ${host} ${PROJECT_SOURCE_DIR}/recorder)
target_compile_definitions(ticktrail PRIVATE TICKTRAIL_VERSION="${PROJECT_VERSION}"
                           TICKTRAIL_RECORD_ONLY FMT_HEADER_ONLY _FILE_OFFSET_BITS=64)
target_compile_options(ticktrail PRIVATE -ffunction-sections -fdata-sections -Wno-psabi -Wno-error)
if(CMAKE_SIZEOF_VOID_P EQUAL 4)
  target_compile_options(ticktrail PRIVATE -Wno-conversion) # Sizes in files have 64 bits.
endif()
target_link_options(ticktrail PRIVATE -static -Wl,--gc-sections $<$<CONFIG:MinSizeRel,Release>:-s>)
# Abseil's own targets may name shared libraries.
find_library(absl_base absl_base REQUIRED)
cmake_path(GET absl_base PARENT_PATH absl_folder)
file(GLOB absl_archives ${absl_folder}/libabsl_*.a)
target_link_libraries(ticktrail PRIVATE -Wl,--start-group ${absl_archives} -Wl,--end-group
                                        ${dw} ${elf} ${zlib} ${zstd} -pthread)
