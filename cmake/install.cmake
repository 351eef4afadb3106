# What is installed beside the Linux library. Each part finds the others from its own place, so an
# installed tree can be moved.
include(CMakePackageConfigHelpers)
set(made ${PROJECT_BINARY_DIR}/generated)
set(data ${CMAKE_INSTALL_DATADIR})

install(TARGETS ticktrail)
install(FILES tools/ticktrail-gdb.py DESTINATION ${data}/ticktrail)
install(DIRECTORY recorder zephyr DESTINATION ${data}/ticktrail
        PATTERN *.in EXCLUDE REGEX ports/linux/CMakeLists.txt EXCLUDE)
install(FILES LICENSE DESTINATION ${data}/ticktrail/recorder)
install(FILES README.md CHANGELOG.md CONTRIBUTING.md LICENSE TYPE DOC)
install(DIRECTORY docs examples TYPE DOC USE_SOURCE_PERMISSIONS PATTERN *.trail EXCLUDE
        PATTERN node_modules EXCLUDE)

set(here ${CMAKE_INSTALL_FULL_DATADIR}/ticktrail/cmake)
file(RELATIVE_PATH to_libraries ${here} ${CMAKE_INSTALL_FULL_LIBDIR})
file(RELATIVE_PATH to_headers ${here} ${CMAKE_INSTALL_FULL_INCLUDEDIR})
configure_file(cmake/ticktrail-config.cmake.in ${made}/ticktrail-config.cmake @ONLY)
write_basic_package_version_file(${made}/ticktrail-config-version.cmake
                                 COMPATIBILITY SameMinorVersion ARCH_INDEPENDENT)
install(FILES ${made}/ticktrail-config.cmake ${made}/ticktrail-config-version.cmake
        DESTINATION ${data}/ticktrail/cmake)

add_custom_target(installed_files ALL DEPENDS ticktrail $<TARGET_NAME_IF_EXISTS:ticktrail_library>)

# The tool writes these itself, so it must be able to run here.
function(install_generated kind file folder)
  add_custom_command(OUTPUT ${made}/${file} DEPENDS ticktrail
                     COMMAND ticktrail --generate ${kind} > ${made}/${file})
  target_sources(installed_files PRIVATE ${made}/${file})
  install(FILES ${made}/${file} DESTINATION ${folder})
endfunction()
if(UNIX AND NOT CMAKE_CROSSCOMPILING)
  install_generated(man ticktrail.1 ${CMAKE_INSTALL_MANDIR}/man1)
  install_generated(bash ticktrail.bash ${data}/bash-completion/completions)
  install_generated(zsh _ticktrail ${data}/zsh/site-functions)
  install_generated(fish ticktrail.fish ${data}/fish/vendor_completions.d)
endif()

if(WIN32)
  set(CPACK_GENERATOR ZIP)
elseif(NOT TICKTRAIL_RECORD_ONLY)
  set(CPACK_GENERATOR DEB TGZ)
  set(CPACK_PRE_BUILD_SCRIPTS ${PROJECT_SOURCE_DIR}/cmake/finish_package.cmake)
  # Where the tarball keeps its libraries. Unlike a RUNPATH, an RPATH serves theirs too.
  set_target_properties(ticktrail PROPERTIES INSTALL_RPATH $ORIGIN/../lib/ticktrail)
  target_link_options(ticktrail PRIVATE $<$<PLATFORM_ID:Linux>:LINKER:--disable-new-dtags>)
endif()
string(TOLOWER ticktrail-${PROJECT_VERSION}-${CMAKE_SYSTEM_NAME}-${CMAKE_SYSTEM_PROCESSOR}
       CPACK_PACKAGE_FILE_NAME)
set(CPACK_PACKAGE_CONTACT "The ticktrail project")
set(CPACK_PACKAGE_DESCRIPTION "Records what firmware or a Linux program does, shows it in Perfetto,
and says why something was late. It includes the recorder's sources.")
set(CPACK_STRIP_FILES ON)
set(CPACK_DEBIAN_FILE_NAME DEB-DEFAULT)
set(CPACK_DEBIAN_PACKAGE_SHLIBDEPS ON)
include(CPack)
