# The optional libraries, through the interface library `file_formats`. Without one, the program
# names its package when a file needs it.
add_library(file_formats INTERFACE)

function(use_if_found name header library package feature)
  option(BREAKEVEN_${name} "Use ${library}, if it is found, for ${feature}" ON)
  find_path(${name}_INCLUDE_DIR ${header})
  find_library(${name}_LIBRARY ${library})
  if(BREAKEVEN_${name} AND ${name}_INCLUDE_DIR AND ${name}_LIBRARY)
    target_compile_definitions(file_formats INTERFACE HAVE_${name})
    target_include_directories(file_formats SYSTEM INTERFACE ${${name}_INCLUDE_DIR})
    target_link_libraries(file_formats INTERFACE ${${name}_LIBRARY})
  else()
    message(STATUS "Without ${feature}: that needs ${package}")
  endif()
endfunction()

use_if_found(JSON_C json-c/json.h json-c libjson-c-dev "XGBoost's JSON models")
use_if_found(ZLIB zlib.h z zlib1g-dev "gzipped inputs")
