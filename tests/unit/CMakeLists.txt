# C programs that call the code directly.

function(add_c_test name)
  add_executable(test_${name} test_${name}.c)
  target_link_libraries(test_${name} PRIVATE ${ARGN})
endfunction()

foreach(name units dtypes input verifiers sort network properties halves)
  add_c_test(${name} real_clock harness device)
endforeach()
foreach(name harness brackets placement managed)
  add_c_test(${name} fake_device)
endforeach()
foreach(name units dtypes properties input verifiers sort harness brackets managed)
  add_test(NAME ${name} COMMAND test_${name})
endforeach()

set(recorded ${PROJECT_SOURCE_DIR}/data/machines)
add_test(NAME halves COMMAND test_halves ${recorded}/h100 ${recorded}/h200 ${recorded}/h200/all
                                ${recorded}/h200/examples)
add_c_test(default_run replay fake_device)
add_test(NAME default-run COMMAND test_default_run ${recorded}/h200)
add_c_test(question replay fake_device)
add_test(NAME question COMMAND test_question ${recorded}/h200)

set_tests_properties(brackets PROPERTIES COST 15) # the longest start first
set_tests_properties(verifiers PROPERTIES SKIP_RETURN_CODE 77) # without FFTW or a LAPACK

# One more build of the CPU's products, in which the AMX and dot-product instructions are C.
set(cpu ${PROJECT_SOURCE_DIR}/cpu)
file(GLOB sources CONFIGURE_DEPENDS ${cpu}/matmul/*.c ${cpu}/matmul/narrow/*.c ${cpu}/mlp/*.c)
add_library(cpu_in_c OBJECT ${sources})
target_compile_definitions(cpu_in_c PRIVATE CPU_ISA=in_c ELEMENT_BITS=32)
target_compile_options(cpu_in_c PRIVATE -include ${PROJECT_SOURCE_DIR}/tests/fakes/instructions_in_c.h)
target_include_directories(cpu_in_c PRIVATE ${cpu})
target_link_libraries(cpu_in_c PRIVATE c_flags)
add_c_test(narrow cpu_in_c real_clock harness device)
add_test(NAME narrow COMMAND test_narrow)

add_c_test(compiling real_clock harness device)
add_test(NAME compiling COMMAND test_compiling ${PROJECT_SOURCE_DIR}/data/inputs/digits-lightgbm.txt)

set(machines ${PROJECT_SOURCE_DIR}/data/machines)
file(GLOB_RECURSE recorded CONFIGURE_DEPENDS ${machines}/timings.csv)
list(TRANSFORM recorded REPLACE "/timings.csv$" "")
add_c_test(recorded_estimates real_clock harness device)
add_test(NAME recorded-estimates COMMAND test_recorded_estimates ${recorded})
if(TARGET command_ask)
  add_c_test(stored_answers real_clock command_ask harness device)
  add_test(NAME stored-answers COMMAND test_stored_answers ${machines}/h100 ${machines}/h200
                                       ${machines}/h200/all)
endif()
if(TARGET command_info)
  add_c_test(inventory real_clock command_info harness device)
  add_test(NAME inventory COMMAND test_inventory ${FIXTURES}/gpus.csv)
endif()
if(TARGET command_try)
  file(GLOB sources CONFIGURE_DEPENDS ${PROJECT_SOURCE_DIR}/bench/commands/try/program/output/*.c)
  add_c_test(run_output real_clock support)
  target_sources(test_run_output PRIVATE ${sources})
  add_test(NAME run_output COMMAND test_run_output)
endif()
if(TARGET command_try)
  add_c_test(program_verdict real_clock command_try harness device)
  add_test(NAME program-verdict COMMAND test_program_verdict)
endif()
if(TARGET command_jobs)
  add_c_test(condor real_clock command_jobs harness device)
  add_test(NAME condor COMMAND test_condor)
endif()

foreach(side cpu gpu)
  add_test(NAME network-${side}
           COMMAND test_network ${side} ${PROJECT_SOURCE_DIR}/data/inputs/digits.csv)
  set_tests_properties(network-${side} PROPERTIES SKIP_RETURN_CODE 77)
endforeach()
set_tests_properties(network-gpu PROPERTIES RESOURCE_LOCK gpu)

add_subdirectory(arrays)
add_subdirectory(models)
