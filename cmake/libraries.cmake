# The host tool's libraries. Asio, protozero, RapidJSON and UTF8-CPP are only headers, on the
# compiler's own path.
find_package(Threads REQUIRED)
if(TICKTRAIL_LIBRARIES)
  add_subdirectory(cmake/from_source)
  return()
endif()

find_package(ZLIB REQUIRED)
find_package(absl REQUIRED)
find_package(CLI11 REQUIRED)
find_package(fmt REQUIRED)
find_package(tomlplusplus REQUIRED)

find_package(PkgConfig REQUIRED)
pkg_check_modules(elf REQUIRED IMPORTED_TARGET libdw libelf)
pkg_check_modules(isal REQUIRED IMPORTED_TARGET libisal)
pkg_check_modules(lzma REQUIRED IMPORTED_TARGET liblzma)
pkg_check_modules(zstd REQUIRED IMPORTED_TARGET libzstd)

# cpp-httplib installs a CMake package, but Debian builds it with Meson, which gives only a .pc file.
find_package(httplib QUIET CONFIG)
if(NOT httplib_FOUND)
  pkg_check_modules(httplib REQUIRED IMPORTED_TARGET GLOBAL cpp-httplib)
  add_library(httplib::httplib ALIAS PkgConfig::httplib)
endif()
