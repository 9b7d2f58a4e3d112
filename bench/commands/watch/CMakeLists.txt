file(GLOB sources CONFIGURE_DEPENDS *.c record/*.c analysis/*.c report/*.c)
target_sources(command_watch PRIVATE ${sources})

# What `watch` puts into a program, and what it tries that on. Neither may have the sanitizers or
# OpenMP, and so neither has c_flags.
if(CMAKE_SYSTEM_PROCESSOR MATCHES "x86_64|AMD64|aarch64|arm64")
  file(GLOB sources CONFIGURE_DEPENDS interposer/*.c)
  add_library(breakeven_probe MODULE ${sources} routines.c)
  add_executable(breakeven_trial self_test/self_test.c)
  target_include_directories(breakeven_probe PRIVATE ${PROJECT_SOURCE_DIR}/bench
                             ${PROJECT_SOURCE_DIR}/bench/include)
  target_compile_definitions(breakeven_probe PRIVATE _GNU_SOURCE)
  target_compile_options(breakeven_probe PRIVATE ${warnings} -Wno-overlength-strings -fplt)
  target_link_libraries(breakeven_probe PRIVATE ${CMAKE_DL_LIBS})
  target_link_options(breakeven_probe PRIVATE LINKER:-z,lazy) # for interposer/binding.c
  set_target_properties(breakeven_probe PROPERTIES C_VISIBILITY_PRESET hidden
                        LIBRARY_OUTPUT_DIRECTORY ${PROJECT_BINARY_DIR})
  add_dependencies(breakeven breakeven_probe breakeven_trial)
  install(TARGETS breakeven_probe breakeven_trial DESTINATION lib/breakeven)
endif()
