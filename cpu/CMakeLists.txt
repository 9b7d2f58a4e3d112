# One source, built once for each instruction set and element width. builds.c picks at run time.
workload_sources(sources_32 c 32)
workload_sources(sources_64 c 64)
file(GLOB narrow_sources CONFIGURE_DEPENDS matmul/narrow/*.c)
list(APPEND sources_32 ${narrow_sources})

# The baseline is SSE2 on x86-64, and NEON on AArch64.
set(isas baseline)
if(CMAKE_SYSTEM_PROCESSOR MATCHES "x86_64|AMD64")
  list(APPEND isas avx2 avx512)
  set(x86_64_v3 -mavx2 -mfma -mbmi -mbmi2 -mpopcnt -mf16c)
  set(flags_avx2 ${x86_64_v3} -mtune=haswell)
  set(flags_avx512 ${x86_64_v3} -mavx512f -mavx512vl -mavx512bw -mavx512dq
      -mtune=skylake-avx512 -mprefer-vector-width=512)
  # These are written in assembly and chosen at run time, so only the assembler need know them.
  include(CheckCSourceCompiles)
  foreach(pair AMX:tdpbf16ps AMX_FP16:tdpfp16ps)
    string(REPLACE ":" ";" pair ${pair})
    list(GET pair 0 name)
    list(GET pair 1 instruction)
    check_c_source_compiles("int main(void) { __asm__(\"${instruction} %tmm2, %tmm1, %tmm0\"); }"
                            ASSEMBLES_${name})
    list(APPEND flags_avx512 $<$<BOOL:${ASSEMBLES_${name}}>:-DASSEMBLES_${name}>)
  endforeach()
endif()

add_library(cpu STATIC builds.c isa.c blas.c blas_file.c blas_kernel.c libraries.c wisdom.c)
target_include_directories(cpu INTERFACE .)
target_link_libraries(cpu PUBLIC support)
foreach(isa IN LISTS isas)
  foreach(bits 32 64)
    add_library(cpu_${isa}_${bits} OBJECT variants.c ceilings.c ${sources_${bits}})
    target_compile_definitions(cpu_${isa}_${bits} PRIVATE CPU_ISA=${isa} ELEMENT_BITS=${bits})
    target_compile_options(cpu_${isa}_${bits} PRIVATE ${flags_${isa}} -fno-semantic-interposition)
    target_link_libraries(cpu_${isa}_${bits} PRIVATE c_flags)
    target_sources(cpu PRIVATE $<TARGET_OBJECTS:cpu_${isa}_${bits}>)
  endforeach()
endforeach()
