file(GLOB sources CONFIGURE_DEPENDS *.c)
target_sources(command_try PRIVATE ${sources})

# What `try` links a user's loops with, to make a plug-in that needs nothing else.
file(GLOB sources CONFIGURE_DEPENDS runtime/*.c)
set(borrowed workloads/builtin.c io/dtype.c support/memory.c support/quantity.c support/text.c)
list(TRANSFORM borrowed PREPEND ${PROJECT_SOURCE_DIR}/bench/)
add_library(breakeven_loops STATIC ${sources} ${borrowed})
target_link_libraries(breakeven_loops PRIVATE c_flags)
set_target_properties(breakeven_loops PROPERTIES C_VISIBILITY_PRESET hidden
                      ARCHIVE_OUTPUT_DIRECTORY ${PROJECT_BINARY_DIR})
add_dependencies(breakeven breakeven_loops)
install(TARGETS breakeven_loops DESTINATION lib/breakeven)
install(DIRECTORY include DESTINATION ${RESOURCES}/bench/commands/try/function)
