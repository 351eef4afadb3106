# Zig carries Clang, a linker for Mach-O, libc++ and the headers of macOS's C library.
set(CMAKE_SYSTEM_NAME Darwin)
set(CMAKE_SYSTEM_PROCESSOR arm64)
find_program(zig zig REQUIRED)
set(CMAKE_C_COMPILER ${zig} cc)
set(CMAKE_CXX_COMPILER ${zig} c++)
set(CMAKE_AR ${zig} CACHE FILEPATH "")
find_program(CMAKE_INSTALL_NAME_TOOL false) # CMake asks for it, but nothing here needs it.
foreach(language C CXX)
  set(CMAKE_${language}_FLAGS_INIT "-target aarch64-macos.13.3 -fno-sanitize=undefined -g0")
  set(CMAKE_${language}_CREATE_STATIC_LIBRARY "<CMAKE_AR> ar rcs <TARGET> <OBJECTS>")
endforeach()
