# The targets of cmake/libraries.cmake, for Windows and macOS. Debian has almost none built for those,
# so they are made from the sources and headers that scripts/cross unpacks in TICKTRAIL_LIBRARIES.
set(from ${TICKTRAIL_LIBRARIES})
set_directory_properties(PROPERTIES COMPILE_OPTIONS -w)

function(library name alias)
  cmake_parse_arguments(its "" "" "SOURCES;INCLUDES;DEFINES" ${ARGN})
  add_library(${name} INTERFACE)
  add_library(${alias} ALIAS ${name})
  target_include_directories(${name} SYSTEM INTERFACE ${from}/usr/include ${its_INCLUDES})
  target_compile_definitions(${name} INTERFACE ${its_DEFINES})
  if(its_SOURCES)
    file(GLOB sources ${its_SOURCES})
    add_library(${name}_code STATIC ${sources})
    target_include_directories(${name}_code PRIVATE ${from}/usr/include ${its_INCLUDES})
    target_compile_definitions(${name}_code PRIVATE ${its_DEFINES})
    target_link_libraries(${name} INTERFACE ${name}_code)
  endif()
endfunction()

set(ABSL_PROPAGATE_CXX_STD ON)
set(BUILD_TESTING OFF)
add_subdirectory(${from}/abseil abseil EXCLUDE_FROM_ALL SYSTEM)

library(cli11 CLI11::CLI11)
library(toml tomlplusplus::tomlplusplus)
library(httplib httplib::httplib INCLUDES ${from}/cpp-httplib)
library(fmt fmt::fmt INCLUDES ${from}/fmtlib/include SOURCES ${from}/fmtlib/src/format.cc)

if(APPLE)
  library(zlib ZLIB::ZLIB INCLUDES ${from}/zlib SOURCES ${from}/zlib/[a-fh-z]*.c) # not gz*.c
  target_compile_definitions(zlib_code PRIVATE fdopen=fdopen) # or it takes this for Mac OS 9
else()
  find_package(ZLIB REQUIRED GLOBAL)
endif()

set(zstd ${from}/libzstd/lib)
library(zstd PkgConfig::zstd INCLUDES ${zstd}
        SOURCES ${zstd}/common/*.c ${zstd}/compress/*.c ${zstd}/decompress/*.c)
target_compile_definitions(zstd_code PRIVATE ZSTD_DISABLE_ASM)

set(CREATE_XZ_SYMLINKS OFF)
set(CREATE_LZMA_SYMLINKS OFF)
add_subdirectory(${from}/xz-utils xz-utils EXCLUDE_FROM_ALL SYSTEM)
library(lzma PkgConfig::lzma INCLUDES ${from}/xz-utils/src/liblzma/api)
target_link_libraries(lzma INTERFACE liblzma)

set(isal ${CMAKE_CURRENT_BINARY_DIR}/isal)
file(COPY ${from}/libisal/include/ DESTINATION ${isal}/isa-l)
if(WIN32)
  set(isal_target host_cpu=x86_64 arch=mingw CC=${CMAKE_C_COMPILER} AS=nasm)
else()
  set(isal_target host_cpu=base_aliases "CC=${zig} cc ${CMAKE_C_FLAGS}" "AR=${zig} ar")
endif()
add_custom_command(OUTPUT ${isal}/isa-l.a WORKING_DIRECTORY ${from}/libisal
  COMMAND make -s -f Makefile.unx ${isal}/isa-l.a lib_name=${isal}/isa-l.a O=${isal}/objects
          "units=igzip crc" ${isal_target} DEBUG= DEBUG_nasm=
  VERBATIM)
add_custom_target(isal_code DEPENDS ${isal}/isa-l.a)
library(isal PkgConfig::isal INCLUDES ${isal})
add_dependencies(isal isal_code)
target_link_libraries(isal INTERFACE ${isal}/isa-l.a)

# Only what reads an image in memory. config.h stands in for the headers of Unix.
set(elf ${from}/elfutils/libelf)
set(parts elf_begin elf_compress elf_end elf_error elf_getdata elf_getscn elf_getshdrnum
          elf_getshdrstrndx elf_memory elf_nextscn elf_readall elf_strptr elf_version elf32_getshdr
          elf64_getshdr elf32_xlatetof elf64_xlatetof gelf_fsize gelf_getchdr gelf_getclass
          gelf_getehdr gelf_getshdr gelf_getsym gelf_xlate gelf_xlatetof elf32_getchdr elf64_getchdr
          elf_getphdrnum elf32_getphdr elf64_getphdr gelf_getphdr elf_kind elf_getident elf_ndxscn
          elf_rawfile elf_rawdata elf_getdata_rawchunk elf_compress_gnu elf64_xlatetom gelf_getdyn
          gelf_offscn elf32_offscn elf64_offscn)
list(TRANSFORM parts REPLACE .+ ${elf}/\\0.c)
set(dw ${from}/elfutils/libdw)
file(GLOB dw_parts ${dw}/*.c)
list(FILTER dw_parts EXCLUDE REGEX "/(dwarf_begin|dwarf_getalt|libdw_find_split_unit)[.]c$")
file(COPY ${dw}/libdw.h DESTINATION include/elfutils)
library(elf PkgConfig::elf INCLUDES ${elf} ${dw} ${CMAKE_CURRENT_BINARY_DIR}/include
        SOURCES ${parts} ${dw_parts} ${CMAKE_CURRENT_SOURCE_DIR}/libelf/unix.c
        DEFINES $<$<PLATFORM_ID:Windows>:uid_t=int> $<$<PLATFORM_ID:Windows>:gid_t=int>)
foreach(header ar.h byteswap.h endian.h error.h libintl.h sys/mman.h)
  file(CONFIGURE OUTPUT unix/${header} CONTENT "")
endforeach()
target_include_directories(elf_code PRIVATE libelf ${CMAKE_CURRENT_BINARY_DIR}/unix
                           ${from}/elfutils/lib ${from}/elfutils/libebl ${from}/elfutils/libdwelf)
target_compile_definitions(elf_code PRIVATE HAVE_CONFIG_H)
target_link_libraries(elf_code PRIVATE ZLIB::ZLIB)
