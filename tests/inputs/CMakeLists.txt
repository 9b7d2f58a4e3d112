add_c_test(output real_clock harness device)
add_test(NAME output COMMAND test_output)

add_c_test(own_data real_clock harness device)
foreach(side cpu gpu)
  add_test(NAME own-data-${side} COMMAND test_own_data ${side})
  set_tests_properties(own-data-${side} PROPERTIES SKIP_RETURN_CODE 77)
endforeach()

add_executable(replay_inputs replay.c fuzz_input.c)
target_link_libraries(replay_inputs PRIVATE real_clock harness device)
file(GLOB corpus CONFIGURE_DEPENDS corpus/*/*)
add_test(NAME input-corpus COMMAND replay_inputs ${corpus})
