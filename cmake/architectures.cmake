# Which GPUs to build for. CMake's `native` fails on a login node, and its `all-major` knows only
# the toolkits older than itself.

function(numbers_in text result)
  string(REGEX MATCHALL "[0-9]+" numbers "${text}")
  list(REMOVE_DUPLICATES numbers)
  list(SORT numbers COMPARE NATURAL)
  set(${result} "${numbers}" PARENT_SCOPE)
endfunction()

# This machine's GPUs; none if the toolkit lacks any of them.
function(present_architectures supported result)
  execute_process(COMMAND nvidia-smi --query-gpu=compute_cap --format=csv,noheader
                  OUTPUT_VARIABLE text RESULT_VARIABLE failed ERROR_QUIET)
  string(REPLACE "." "" text "${text}")
  numbers_in("${text}" present)
  foreach(architecture IN LISTS present)
    if(NOT architecture IN_LIST supported)
      set(failed ON)
    endif()
  endforeach()
  if(failed)
    set(present "")
  endif()
  set(${result} "${present}" PARENT_SCOPE)
endfunction()

# Machine code runs on the later GPUs of its generation, so the first of each will do. 7.5 and 8.6
# differ enough from theirs to be worth their own.
function(covering_architectures supported result)
  set(chosen "")
  set(covered 0)
  foreach(architecture IN LISTS supported)
    math(EXPR generation "${architecture} / 10")
    if(generation GREATER covered OR architecture MATCHES "^(75|86)$")
      list(APPEND chosen ${architecture})
      set(covered ${generation})
    endif()
  endforeach()
  set(${result} "${chosen}" PARENT_SCOPE)
endfunction()

# The driver compiles PTX for a GPU with no machine code: the newest serves GPUs still to come, and
# the oldest the Jetsons, which share no machine code with their generation.
function(choose_architectures nvcc result)
  execute_process(COMMAND ${nvcc} --list-gpu-arch OUTPUT_VARIABLE text ERROR_QUIET)
  numbers_in("${text}" supported)
  if(NOT supported)
    message(FATAL_ERROR "`${nvcc} --list-gpu-arch` lists nothing; name the GPUs in CUDAARCHS")
  endif()
  # Asked once, so that a login node's build stays whole if make is later run on one GPU's node.
  if(NOT DEFINED PRESENT_ARCHITECTURES)
    present_architectures("${supported}" present)
    set(PRESENT_ARCHITECTURES "${present}" CACHE INTERNAL "")
  endif()
  set(chosen ${PRESENT_ARCHITECTURES})
  if(BREAKEVEN_ALL_GPUS OR NOT chosen)
    covering_architectures("${supported}" chosen)
  endif()
  list(GET chosen 0 -1 as_ptx)
  list(REMOVE_DUPLICATES as_ptx)
  list(TRANSFORM chosen APPEND -real)
  list(TRANSFORM as_ptx APPEND -virtual)
  set(${result} ${chosen} ${as_ptx} PARENT_SCOPE)
endfunction()
