# Each line of commands.h becomes the library command_NAME, and `commands` is all of them. A folder
# with a CMakeLists.txt adds its own sources to that library; any other is built whole.
set_property(DIRECTORY APPEND PROPERTY CMAKE_CONFIGURE_DEPENDS commands.h)
file(STRINGS commands.h names REGEX "^COMMAND\\(")
list(TRANSFORM names REPLACE "^COMMAND\\(([a-z_]+).*" "\\1")

add_library(commands INTERFACE)
foreach(name IN LISTS names)
  add_library(command_${name} STATIC)
  target_link_libraries(command_${name} PUBLIC harness)
  target_link_libraries(commands INTERFACE command_${name})
  target_link_libraries(breakeven PRIVATE command_${name}) # ahead of the device, which it may call
  if(EXISTS ${CMAKE_CURRENT_SOURCE_DIR}/${name}/CMakeLists.txt)
    add_subdirectory(${name})
  else()
    file(GLOB_RECURSE sources CONFIGURE_DEPENDS ${name}/*.c)
    target_sources(command_${name} PRIVATE ${sources})
  endif()
endforeach()
