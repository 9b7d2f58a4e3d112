# A test that needs what this machine lacks is skipped, and never passed.

configure_file(environment.cmake environment.cmake @ONLY)
set_property(DIRECTORY PROPERTY TEST_INCLUDE_FILES ${CMAKE_CURRENT_BINARY_DIR}/environment.cmake)

function(add_c_test name)
  add_executable(test_${name} test_${name}.c)
  target_link_libraries(test_${name} PRIVATE ${ARGN})
endfunction()

add_library(real_clock OBJECT ${PROJECT_SOURCE_DIR}/bench/support/clock.c)
target_link_libraries(real_clock PRIVATE c_flags)
add_library(fake_device OBJECT fake_device.c fake_variants.c)
target_link_libraries(fake_device PUBLIC harness)

foreach(name units dtypes input verifiers sort network inventory properties steadying condor)
  add_c_test(${name} real_clock harness device)
endforeach()
foreach(name harness brackets placement)
  add_c_test(${name} fake_device)
endforeach()
foreach(name units dtypes properties steadying input verifiers sort condor harness brackets)
  add_test(NAME ${name} COMMAND test_${name})
endforeach()

set_tests_properties(verifiers PROPERTIES SKIP_RETURN_CODE 77) # without FFTW or a LAPACK

# One more build of the CPU's products, in which the AMX and dot-product instructions are C.
file(GLOB sources CONFIGURE_DEPENDS ../cpu/matmul/*.c ../cpu/matmul/narrow/*.c ../cpu/mlp/*.c)
add_library(cpu_in_c OBJECT ${sources})
target_compile_definitions(cpu_in_c PRIVATE CPU_ISA=in_c ELEMENT_BITS=32)
target_compile_options(cpu_in_c PRIVATE -include ${CMAKE_CURRENT_SOURCE_DIR}/instructions_in_c.h)
target_include_directories(cpu_in_c PRIVATE ../cpu)
target_link_libraries(cpu_in_c PRIVATE c_flags)
add_c_test(narrow cpu_in_c real_clock harness device)
add_test(NAME narrow COMMAND test_narrow)

add_c_test(compiling real_clock harness device)
add_test(NAME compiling COMMAND test_compiling ${PROJECT_SOURCE_DIR}/data/inputs/digits-lightgbm.txt)

add_test(NAME inventory COMMAND test_inventory ${CMAKE_CURRENT_SOURCE_DIR}/gpus.csv)

foreach(side cpu gpu)
  add_test(NAME network-${side}
           COMMAND test_network ${side} ${PROJECT_SOURCE_DIR}/data/inputs/digits.csv)
  set_tests_properties(network-${side} PROPERTIES SKIP_RETURN_CODE 77)
endforeach()

foreach(isa baseline avx2 avx512)
  add_test(NAME variants-${isa} COMMAND breakeven check --cpu-only --isa ${isa})
  set_tests_properties(variants-${isa} PROPERTIES SKIP_REGULAR_EXPRESSION "this processor runs"
                       ENVIRONMENT OMP_WAIT_POLICY=passive) # it has more threads than CPUs
endforeach()
add_test(NAME variants-gpu COMMAND breakeven check --require-gpu)
set_tests_properties(variants-gpu PROPERTIES SKIP_RETURN_CODE 3)

# The black-box tests drive the program as a user does.
add_executable(breakeven_on_fake ${PROJECT_SOURCE_DIR}/bench/cli/main.c fake_main.c)
target_link_libraries(breakeven_on_fake PRIVATE fake_device)
set_target_properties(breakeven_on_fake PROPERTIES ENABLE_EXPORTS ON)
add_library(bad_blas MODULE bad_blas.c)
set_target_properties(bad_blas PROPERTIES LIBRARY_OUTPUT_DIRECTORY ${PROJECT_BINARY_DIR})

add_executable(sandboxed sandboxed.c)
target_link_libraries(sandboxed PRIVATE sandbox)

include(python_tests.cmake)
file(GLOB scripts CONFIGURE_DEPENDS test_*.py)
foreach(script IN LISTS scripts)
  add_python_test(${script}
      "BUILD=${PROJECT_BINARY_DIR};NVCC=${CMAKE_CUDA_COMPILER};SANITIZED=$<$<BOOL:${BREAKEVEN_SANITIZE}>:1>")
endforeach()

add_subdirectory(inputs)
add_subdirectory(models)
