# The sources in this folder of the built-in workloads that are built for elements of that many bits.
function(workload_sources result ending bits)
  set(list ${PROJECT_SOURCE_DIR}/bench/workloads/list.h)
  set_property(DIRECTORY APPEND PROPERTY CMAKE_CONFIGURE_DEPENDS ${list})
  file(STRINGS ${list} lines REGEX "^WORKLOAD\\([a-z0-9_]+, (${bits}|64)\\)")
  list(TRANSFORM lines REPLACE "^WORKLOAD\\(([a-z0-9_]+).*" "\\1.${ending};\\1/*.${ending}")
  file(GLOB sources CONFIGURE_DEPENDS ${lines})
  set(${result} ${sources} PARENT_SCOPE)
endfunction()
