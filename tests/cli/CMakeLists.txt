# These drive the program as a user does.

foreach(isa baseline avx2 avx512)
  add_test(NAME variants-${isa} COMMAND breakeven check --cpu-only --isa ${isa})
  set_tests_properties(variants-${isa} PROPERTIES SKIP_REGULAR_EXPRESSION "this processor runs"
                       ENVIRONMENT OMP_WAIT_POLICY=passive) # it has more threads than CPUs
endforeach()
add_test(NAME variants-gpu COMMAND breakeven check --require-gpu)
set_tests_properties(variants-gpu PROPERTIES SKIP_RETURN_CODE 3)

add_executable(sandboxed sandboxed.c)
target_link_libraries(sandboxed PRIVATE sandbox)

file(GLOB scripts CONFIGURE_DEPENDS test_*.py)
foreach(script IN LISTS scripts)
  add_python_test(${script} "${PYTHON_TEST_ENVIRONMENT}")
endforeach()
