# The tool and the recorded programs with TSan, for scripts/sanitize. Only the code that starts
# threads or shares data with them is compiled again; it takes the place of that in the libraries.
set(CMAKE_RUNTIME_OUTPUT_DIRECTORY ${CMAKE_CURRENT_BINARY_DIR}/bin)
add_compile_options(-O0 -g1 -fsanitize=thread $<$<CXX_COMPILER_ID:GNU>:-Wno-tsan>)
add_link_options(-fsanitize=thread)
set(CMAKE_EXPORT_COMPILE_COMMANDS OFF) # Or the linter would take each file twice.

set(host ${PROJECT_SOURCE_DIR}/host)
file(GLOB threaded CONFIGURE_DEPENDS ${host}/cli/progress.cpp ${host}/cli/trace.cpp
     ${host}/io/input.cpp ${host}/model/batch.cpp ${host}/model/catalog.cpp ${host}/read/ahead/*.cpp
     ${host}/record/*.cpp ${host}/view/*.cpp ${host}/write/deflate.cpp ${host}/write/perfetto/*.cpp)
add_library(threaded_host OBJECT ${threaded})
target_link_libraries(threaded_host PUBLIC $<TARGET_PROPERTY:ticktrail,LINK_LIBRARIES>)
add_executable(threaded_ticktrail $<TARGET_OBJECTS:threaded_host>
               "$<FILTER:$<TARGET_OBJECTS:ticktrail>,EXCLUDE,/(progress|trace)[.]cpp>")
target_link_libraries(threaded_ticktrail PRIVATE $<TARGET_PROPERTY:ticktrail,LINK_LIBRARIES>)

add_library(threaded_recorder STATIC)
target_link_libraries(threaded_recorder PRIVATE ticktrail::recorder PUBLIC ticktrail::headers)
add_executable(threaded_linux_example ${PROJECT_SOURCE_DIR}/examples/linux/pipeline.cpp)
add_executable(threaded_linux_subject ../linux/subject.c)
target_link_libraries(threaded_linux_example PRIVATE threaded_recorder)
target_link_libraries(threaded_linux_subject PRIVATE threaded_recorder ${CMAKE_DL_LIBS})

add_custom_target(threaded_programs)
foreach(program ticktrail linux_example linux_subject)
  set_target_properties(threaded_${program} PROPERTIES OUTPUT_NAME ${program})
  add_dependencies(threaded_programs threaded_${program})
endforeach()
