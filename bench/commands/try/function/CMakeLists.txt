file(GLOB sources CONFIGURE_DEPENDS *.c)
target_sources(command_try PRIVATE ${sources})

# What `try` links a user's function with, to make a plug-in that needs nothing else.
file(GLOB sources CONFIGURE_DEPENDS runtime/*.c)
if(CMAKE_C_COMPILER_ID MATCHES Clang)
  list(FILTER sources EXCLUDE REGEX /kmpc.c$)  # the program has libomp itself
endif()
set(borrowed workloads/builtin.c io/dtype.c support/memory.c support/quantity.c support/text.c)
list(TRANSFORM borrowed PREPEND ${PROJECT_SOURCE_DIR}/bench/)
add_library(breakeven_loops STATIC ${sources} ${borrowed} $<TARGET_OBJECTS:engine_for_plugins>)
target_link_libraries(breakeven_loops PRIVATE c_flags)
set_target_properties(breakeven_loops PROPERTIES C_VISIBILITY_PRESET hidden
                      ARCHIVE_OUTPUT_DIRECTORY ${PROJECT_BINARY_DIR})

# The engine's runtime, without what starts and times a whole program. A plug-in must not replace
# free for the whole process, and has little room for thread-local variables of the fast kind.
file(GLOB sources CONFIGURE_DEPENDS ../program/runtime/*.c)
list(FILTER sources EXCLUDE REGEX "/(fork|clocks|fortran_random|tuned)\\.c$")
add_library(engine_for_plugins OBJECT ${sources})
target_compile_definitions(engine_for_plugins PRIVATE _GNU_SOURCE
                           free=be_own_free realloc=be_own_realloc __real_realloc=be_own_realloc)
target_compile_options(engine_for_plugins PRIVATE ${warnings} -ffunction-sections)
set_target_properties(engine_for_plugins PROPERTIES C_VISIBILITY_PRESET hidden)

add_dependencies(breakeven breakeven_loops)
install(TARGETS breakeven_loops DESTINATION lib/breakeven)
install(DIRECTORY include DESTINATION ${RESOURCES}/bench/commands/try/function)
