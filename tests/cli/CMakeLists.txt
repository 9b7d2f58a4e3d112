# These drive the program as a user does.

foreach(isa baseline avx2 avx512)
  add_test(NAME variants-${isa} COMMAND breakeven check --cpu-only --isa ${isa})
  set_tests_properties(variants-${isa} PROPERTIES SKIP_REGULAR_EXPRESSION "this processor runs" COST 10)
endforeach()
add_test(NAME variants-gpu COMMAND breakeven check --require-gpu)
set_tests_properties(variants-gpu PROPERTIES SKIP_RETURN_CODE 3)

add_executable(sandboxed sandboxed.c)
target_link_libraries(sandboxed PRIVATE sandbox)

file(GLOB scripts CONFIGURE_DEPENDS test_*.py)
foreach(script IN LISTS scripts)
  add_python_test(${script} "${PYTHON_TEST_ENVIRONMENT}")
endforeach()

# The longest start first. A cost is in seconds, and ctest learns the others' in its first run.
# Only one of the first few uses `try`, or each would build its engine.
set_tests_properties(try_gpu PROPERTIES COST 45)
set_tests_properties(browser plugin_faults slurm watch_surroundings PROPERTIES COST 25)
set_tests_properties(resume teams try try_building try_mistakes try_program try_regions
                     PROPERTIES COST 20)
set_tests_properties(commands gate manual patterns plugins sandbox PROPERTIES COST 10)

# Those that give a real GPU much work take turns with it.
set_tests_properties(try_gpu.on_a_real_gpu variants-gpu PROPERTIES RESOURCE_LOCK gpu COST 30)
set_tests_properties(forests PROPERTIES COST 30)
# These measure large cases on both sides within the usual budget, so they need the whole machine.
set_tests_properties(questions.on_a_gpu questions.libraries_on_a_gpu PROPERTIES RUN_SERIAL ON)
# BLIS's threads spin at their barriers, so beside other tests this takes twenty times as long.
set_tests_properties(blas.blis_gets_its_threads_under_any_name PROPERTIES RUN_SERIAL ON)
