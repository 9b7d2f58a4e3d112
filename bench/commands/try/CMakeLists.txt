file(GLOB sources CONFIGURE_DEPENDS
  *.c program/build/*.c program/output/*.c program/measure/*.c program/report/*.c)
target_sources(command_try PRIVATE ${sources})

add_subdirectory(function)
include(program/engine.cmake)
