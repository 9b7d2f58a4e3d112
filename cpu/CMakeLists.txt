# One source, built once for each instruction set and element width. builds.c picks at run time.
set(sources_64 variants.c ceilings.c dot.c
    matmul/matmul.c matmul/partition.c matmul/blocked.c matmul/microkernel.c matmul/narrow.c
    sort/sort.c sort/samplesort.c sort/nearly.c sort/quicksort.c sort/network.c)
set(sources_32 ${sources_64} intensity.c branch.c
    tree/tree.c tree/columns.c tree/interleaved.c tree/masked.c tree/gathered.c
    mlp/mlp.c mlp/plain.c mlp/tuned.c)

# The baseline is SSE2 on x86-64, and NEON on AArch64.
set(isas baseline)
if(CMAKE_SYSTEM_PROCESSOR MATCHES "x86_64|AMD64")
  list(APPEND isas avx2 avx512)
  set(x86_64_v3 -mavx2 -mfma -mbmi -mbmi2 -mpopcnt)
  set(flags_avx2 ${x86_64_v3} -mtune=haswell)
  set(flags_avx512 ${x86_64_v3} -mavx512f -mavx512vl -mavx512bw -mavx512dq
      -mtune=skylake-avx512 -mprefer-vector-width=512)
endif()

add_library(cpu STATIC builds.c blas.c)
target_include_directories(cpu INTERFACE .)
target_link_libraries(cpu PUBLIC c_flags)
foreach(isa IN LISTS isas)
  foreach(bits 32 64)
    add_library(cpu_${isa}_${bits} OBJECT ${sources_${bits}})
    target_compile_definitions(cpu_${isa}_${bits} PRIVATE CPU_ISA=${isa} ELEMENT_BITS=${bits})
    target_compile_options(cpu_${isa}_${bits} PRIVATE ${flags_${isa}} -fno-semantic-interposition)
    target_link_libraries(cpu_${isa}_${bits} PRIVATE c_flags)
    target_sources(cpu PRIVATE $<TARGET_OBJECTS:cpu_${isa}_${bits}>)
  endforeach()
endforeach()
