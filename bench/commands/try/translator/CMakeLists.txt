file(GLOB sources CONFIGURE_DEPENDS *.c)
target_sources(command_try PRIVATE ${sources})

# What `try` links a user's loops with, to make a plug-in that needs nothing else.
file(GLOB sources CONFIGURE_DEPENDS runtime/*.c)
set(borrowed workloads/builtin.c io/dtype.c support/memory.c support/quantity.c support/text.c)
list(TRANSFORM borrowed PREPEND ${PROJECT_SOURCE_DIR}/bench/)
add_library(breakeven_translated STATIC ${sources} ${borrowed})
target_link_libraries(breakeven_translated PRIVATE c_flags)
set_target_properties(breakeven_translated PROPERTIES C_VISIBILITY_PRESET hidden
                      ARCHIVE_OUTPUT_DIRECTORY ${PROJECT_BINARY_DIR})
add_dependencies(breakeven breakeven_translated)
install(TARGETS breakeven_translated DESTINATION lib/breakeven)
install(DIRECTORY include DESTINATION ${RESOURCES}/bench/commands/try/translator)
