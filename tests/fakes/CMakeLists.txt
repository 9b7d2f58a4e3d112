# What stands in for a GPU, a clock and a BLAS.

add_library(fake_device OBJECT fake_device.c fake_variants.c)
target_link_libraries(fake_device PUBLIC harness)

# A recorded machine, played back on the fake device's clock.
add_library(replay OBJECT replay.c)
target_link_libraries(replay PUBLIC harness)
foreach(function problem_data_fill measure_trial energy_is_readable energy_measure host_free_bytes)
  target_link_options(replay INTERFACE LINKER:--wrap=${function})
endforeach()

# The whole program, on the fake device.
add_executable(breakeven_on_fake ${PROJECT_SOURCE_DIR}/bench/commands/main.c fake_main.c)
target_link_libraries(breakeven_on_fake PRIVATE fake_device commands)
target_link_options(breakeven_on_fake PRIVATE LINKER:--wrap=ceilings_measure)
set_target_properties(breakeven_on_fake PROPERTIES ENABLE_EXPORTS ON)
add_library(bad_blas MODULE bad_blas.c)
set_target_properties(bad_blas PROPERTIES LIBRARY_OUTPUT_DIRECTORY ${PROJECT_BINARY_DIR})

# A whole program under `try` finds this through LD_LIBRARY_PATH. It has no sanitizers, as that has none.
add_library(fake_cuda SHARED fake_cuda/driver.c fake_cuda/grid.c)
target_compile_definitions(fake_cuda PRIVATE _GNU_SOURCE)
target_compile_options(fake_cuda PRIVATE ${warnings})
target_include_directories(fake_cuda PRIVATE ${PROJECT_SOURCE_DIR}/bench)
target_link_libraries(fake_cuda PRIVATE ${CMAKE_DL_LIBS} pthread)
target_link_options(fake_cuda PRIVATE LINKER:-Bsymbolic)  # breakeven_on_fake exports like names
set_target_properties(fake_cuda PROPERTIES OUTPUT_NAME cuda SOVERSION 1
                      LIBRARY_OUTPUT_DIRECTORY ${PROJECT_BINARY_DIR}/fake_cuda)
