file(GLOB sources CONFIGURE_DEPENDS *.c)
target_sources(command_try PRIVATE ${sources})

add_subdirectory(function)
