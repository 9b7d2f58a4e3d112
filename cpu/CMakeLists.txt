# One source, built once for each instruction set and element width. builds.c picks at run time.
workload_sources(sources_32 c 32)
workload_sources(sources_64 c 64)

# The baseline is SSE2 on x86-64, and NEON on AArch64.
set(isas baseline)
if(CMAKE_SYSTEM_PROCESSOR MATCHES "x86_64|AMD64")
  list(APPEND isas avx2 avx512)
  set(x86_64_v3 -mavx2 -mfma -mbmi -mbmi2 -mpopcnt)
  set(flags_avx2 ${x86_64_v3} -mtune=haswell)
  set(flags_avx512 ${x86_64_v3} -mavx512f -mavx512vl -mavx512bw -mavx512dq
      -mtune=skylake-avx512 -mprefer-vector-width=512)
endif()

add_library(cpu STATIC builds.c blas.c libraries.c)
target_include_directories(cpu INTERFACE .)
target_link_libraries(cpu PUBLIC c_flags)
foreach(isa IN LISTS isas)
  foreach(bits 32 64)
    add_library(cpu_${isa}_${bits} OBJECT variants.c ceilings.c ${sources_${bits}})
    target_compile_definitions(cpu_${isa}_${bits} PRIVATE CPU_ISA=${isa} ELEMENT_BITS=${bits})
    target_compile_options(cpu_${isa}_${bits} PRIVATE ${flags_${isa}} -fno-semantic-interposition)
    target_link_libraries(cpu_${isa}_${bits} PRIVATE c_flags)
    target_sources(cpu PRIVATE $<TARGET_OBJECTS:cpu_${isa}_${bits}>)
  endforeach()
endforeach()
