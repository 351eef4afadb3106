# For a Pico SDK project: gives the INTERFACE library ticktrail::recorder. Include it anywhere after
# pico_sdk_import.cmake. A copy of this file finds ticktrail by TICKTRAIL_PATH, in CMake or in the
# environment: a checkout, or an installed share/ticktrail.
if(NOT TICKTRAIL_PATH AND DEFINED ENV{TICKTRAIL_PATH})
  set(TICKTRAIL_PATH $ENV{TICKTRAIL_PATH})
endif()

if(TICKTRAIL_PATH)
  set(TICKTRAIL_PATH ${TICKTRAIL_PATH} CACHE PATH "Where ticktrail is")
  get_filename_component(ticktrail_folder ${TICKTRAIL_PATH}/recorder ABSOLUTE BASE_DIR ${CMAKE_BINARY_DIR})
else()
  set(ticktrail_folder ${CMAKE_CURRENT_LIST_DIR})
endif()
if(NOT EXISTS ${ticktrail_folder}/include/ticktrail/ticktrail.h)
  message(FATAL_ERROR "ticktrail's recorder is not in ${ticktrail_folder}. "
                      "Set TICKTRAIL_PATH to a checkout of ticktrail, or to an installed share/ticktrail.")
endif()

if(TARGET ticktrail::recorder)
  return()
elseif(TARGET pico_stdlib)
  add_subdirectory(${ticktrail_folder} ${CMAKE_BINARY_DIR}/ticktrail)
elseif(NOT ticktrail_folder IN_LIST PICO_SDK_POST_LIST_DIRS)
  list(APPEND PICO_SDK_POST_LIST_DIRS ${ticktrail_folder}) # pico_sdk_init() adds these.
endif()
