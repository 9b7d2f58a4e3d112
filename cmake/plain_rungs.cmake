# Translates bench/workloads/*_plain.h for the GPU, for each type of real, and names the results.
function(translate_plain_rungs result)
  file(GLOB rungs CONFIGURE_DEPENDS ${PROJECT_SOURCE_DIR}/bench/workloads/*_plain.h)
  file(GLOB headers ${PROJECT_SOURCE_DIR}/bench/workloads/*.h ${PROJECT_SOURCE_DIR}/bench/breakeven.h)
  list(TRANSFORM rungs REPLACE ".+" "#include \"\\0\"\n" OUTPUT_VARIABLE includes)
  list(JOIN includes "" includes)
  set(real_32 float)
  set(real_64 double)
  set(sources "") # or it would start as the caller's
  foreach(bits 32 64)
    set(stem ${CMAKE_CURRENT_BINARY_DIR}/plain_${bits})
    file(GENERATE OUTPUT ${stem}.h CONTENT "typedef ${real_${bits}} real;\n${includes}")
    add_custom_command(OUTPUT ${stem}_host.c ${stem}.cu VERBATIM
        COMMAND ${CMAKE_C_COMPILER} -std=c11 -E -dD -dI -I${PROJECT_SOURCE_DIR}/bench -x c ${stem}.h -o ${stem}.i
        COMMAND plain_rungs ${stem}.i ${bits} ${stem}_host.c ${stem}.cu
        DEPENDS plain_rungs ${stem}.h ${headers})
    list(APPEND sources ${stem}_host.c ${stem}.cu)
  endforeach()
  # What is written so is not for reading, and not held to our warnings.
  set_source_files_properties(${sources} PROPERTIES COMPILE_OPTIONS -w
                              INCLUDE_DIRECTORIES "${PROJECT_SOURCE_DIR}/bench/loops/include;${CMAKE_CURRENT_SOURCE_DIR}")
  set(${result} ${sources} PARENT_SCOPE)
endfunction()
