# A newer compiler's new warning must not stop someone who only installs. A build folder keeps its
# first choice, so that adding the tests to it does not rebuild the tool.
option(TICKTRAIL_WERROR "Make warnings errors" ${BUILD_TESTING})
set(TICKTRAIL_WARNINGS -Wall -Wextra -Wpedantic -Wshadow -Wconversion -Wno-sign-conversion
                       $<$<BOOL:${TICKTRAIL_WERROR}>:-Werror>)
add_compile_options(${TICKTRAIL_WARNINGS} -Wno-missing-field-initializers)
