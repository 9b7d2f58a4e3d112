if(NOT HAVE_CUDA)
  add_library(device STATIC device_none.c)
  target_link_libraries(device PRIVATE c_flags)
  target_compile_definitions(device PRIVATE PUT_OFF=$<BOOL:${GPU_SIDE_PUT_OFF}>)
  return()
endif()

# sort.cu comes first, as it takes longest to compile.
add_library(device STATIC sort.cu device.cu inventory.cu cublas.cu ceilings.cu
    dot.cu intensity.cu branch.cu
    tree/tree.cu tree/tree_a_lane.cu tree/row_a_lane.cu
    matmul/matmul.cu matmul/plain.cu matmul/coalesced.cu matmul/shared_tiles.cu
    matmul/register_tiles.cu matmul/double_buffered.cu matmul/library.cu
    mlp/mlp.cu mlp/layered.cu mlp/steps.cu mlp/fused.cu mlp/head.cu mlp/tuned.cu)
target_include_directories(device PRIVATE ${PROJECT_SOURCE_DIR}/bench)
target_compile_options(device PRIVATE --default-stream=per-thread -Wno-deprecated-gpu-targets
    --threads=0 -Xcompiler=-Wall)
# nvcc hands clang one merged file, in which a header's unused inline functions look like mistakes.
target_compile_options(device PRIVATE -Xcompiler=-Wno-unused-function)
if(BREAKEVEN_WERROR)
  target_compile_options(device PRIVATE --Werror=all-warnings -Xcompiler=-Werror)
endif()
target_link_libraries(device PRIVATE CUDA::cublas)
