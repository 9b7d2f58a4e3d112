# What `try` links into a user's whole program. It cannot have the sanitizers or OpenMP, and so has
# no c_flags. offload/ and device/ are built by `try` itself, with the LLVM that it finds.
if(NOT CMAKE_SYSTEM_PROCESSOR MATCHES "x86_64|AMD64|aarch64|arm64")
  return()
endif()

file(GLOB sources CONFIGURE_DEPENDS ${CMAKE_CURRENT_LIST_DIR}/runtime/*.c)
add_library(breakeven_program STATIC ${sources})
target_compile_definitions(breakeven_program PRIVATE _GNU_SOURCE)
target_compile_options(breakeven_program PRIVATE ${warnings} -ftls-model=initial-exec)
set_target_properties(breakeven_program PROPERTIES ARCHIVE_OUTPUT_DIRECTORY ${PROJECT_BINARY_DIR})
add_dependencies(breakeven breakeven_program)

# NAME.link holds the linker's flags for one build: its first function, and the functions that the
# given files replace with __wrap_ ones.
function(write_link_flags name start)
  set(flags "-Wl,-u,${start}\n-Wl,-u,__wrap_malloc\n")
  foreach(file IN LISTS ARGN)
    set(file ${CMAKE_CURRENT_FUNCTION_LIST_DIR}/runtime/${file})
    set_property(DIRECTORY APPEND PROPERTY CMAKE_CONFIGURE_DEPENDS ${file})
    file(READ ${file} source)
    string(REGEX REPLACE "\nTIMED(_LOOP)?\\(" "\n__wrap_" source "${source}")
    string(REGEX MATCHALL "__wrap_[A-Za-z0-9_]+" wrappers "${source}")
    list(REMOVE_DUPLICATES wrappers)
    list(TRANSFORM wrappers REPLACE "^__wrap_(.+)$" "-Wl,--wrap=\\1\n")
    string(APPEND flags ${wrappers})
  endforeach()
  file(GENERATE OUTPUT ${PROJECT_BINARY_DIR}/${name}.link CONTENT "${flags}")
endfunction()
write_link_flags(tuned be_tuned_start allocation.c tuned.c)
write_link_flags(offload be_offload_start allocation.c clocks.c fork.c fortran_random.c)

# Where LLVM's headers are found, this target gives offload/ our warnings, and the linter its flags.
file(GLOB llvm_folders /usr/lib/llvm-19 /usr/lib/llvm-[2-9][0-9])
find_path(LLVM_C_HEADERS llvm-c/Transforms/PassBuilder.h PATHS ${llvm_folders} PATH_SUFFIXES include NO_DEFAULT_PATH)
if(LLVM_C_HEADERS)
  file(GLOB sources CONFIGURE_DEPENDS ${CMAKE_CURRENT_LIST_DIR}/offload/*.c)
  add_library(offload_sources OBJECT ${sources})
  target_compile_definitions(offload_sources PRIVATE _GNU_SOURCE)
  target_compile_options(offload_sources PRIVATE ${warnings} -O1)
  target_include_directories(offload_sources SYSTEM PRIVATE ${LLVM_C_HEADERS})
endif()
