# A test that needs what this machine lacks is skipped, and never passed.

configure_file(environment.cmake environment.cmake @ONLY)
set_property(DIRECTORY PROPERTY TEST_INCLUDE_FILES ${CMAKE_CURRENT_BINARY_DIR}/environment.cmake)

set(FIXTURES ${CMAKE_CURRENT_SOURCE_DIR}/fixtures)
include_directories(.)
add_library(real_clock OBJECT ${PROJECT_SOURCE_DIR}/bench/support/clock.c)
target_link_libraries(real_clock PRIVATE c_flags)

include(python_tests.cmake)
set(PYTHON_TEST_ENVIRONMENT
    "BUILD=${PROJECT_BINARY_DIR};NVCC=${CMAKE_CUDA_COMPILER};SANITIZED=$<$<BOOL:${BREAKEVEN_SANITIZE}>:1>")

add_subdirectory(fakes)
add_subdirectory(unit)
add_subdirectory(cli)
foreach(script compat/test_promises.py test_structure.py)
  add_python_test(${CMAKE_CURRENT_SOURCE_DIR}/${script} "${PYTHON_TEST_ENVIRONMENT}")
endforeach()
