# Translates bench/workloads/*/plain.h for the GPU, for each type of real, and adds the result to the
# library `device`. This is the one place where a command gives anything to the code below it.
add_executable(plain_rungs plain_rungs.c)
target_link_libraries(plain_rungs PRIVATE translator)

set(bench ${PROJECT_SOURCE_DIR}/bench)
file(GLOB rungs CONFIGURE_DEPENDS ${bench}/workloads/*/plain.h)
file(GLOB_RECURSE headers ${bench}/workloads/*.h ${bench}/include/*.h)
list(TRANSFORM rungs REPLACE ".+" "#include \"\\0\"\n" OUTPUT_VARIABLE includes)
list(JOIN includes "" includes)
set(real_32 float)
set(real_64 double)
set(translated "")
foreach(bits 32 64)
  set(stem ${CMAKE_CURRENT_BINARY_DIR}/plain_${bits})
  file(GENERATE OUTPUT ${stem}.h CONTENT "typedef ${real_${bits}} real;\n${includes}")
  add_custom_command(OUTPUT ${stem}_host.c ${stem}.cu VERBATIM
      COMMAND ${CMAKE_C_COMPILER} -std=c11 -E -dD -dI -I${bench} -I${bench}/include -x c ${stem}.h -o ${stem}.i
      COMMAND plain_rungs ${stem}.i ${bits} ${stem}_host.c ${stem}.cu
      DEPENDS plain_rungs ${stem}.h ${headers})
  list(APPEND translated ${stem}_host.c ${stem}.cu)
endforeach()
# What is written so is not for reading, and not held to our warnings.
set_source_files_properties(${translated} PROPERTIES COMPILE_OPTIONS -w
    INCLUDE_DIRECTORIES "${CMAKE_CURRENT_SOURCE_DIR}/../include;${CMAKE_CURRENT_SOURCE_DIR}")

add_library(plain_on_gpu OBJECT ${translated} plain_run.c ../runtime/on_gpu.c)
target_link_libraries(plain_on_gpu PRIVATE c_flags)
target_compile_options(plain_on_gpu PRIVATE
    $<$<COMPILE_LANGUAGE:CUDA>:-Wno-deprecated-gpu-targets --threads=0>)
target_sources(device PRIVATE $<TARGET_OBJECTS:plain_on_gpu>)
target_compile_definitions(device PRIVATE HAVE_PLAIN_RUNGS)
