if(NOT HAVE_CUDA)
  add_library(device STATIC device_none.c)
  target_link_libraries(device PRIVATE c_flags)
  target_compile_definitions(device PRIVATE PUT_OFF=$<BOOL:${GPU_SIDE_PUT_OFF}>)
  return()
endif()

workload_sources(sources cu 32)
add_library(device STATIC ${sources}
            device.cu staging.cu inventory.cu cublas.cu libraries.cu rows.cu ceilings.cu)
target_include_directories(device PRIVATE ${PROJECT_SOURCE_DIR}/bench ${PROJECT_SOURCE_DIR}/bench/include)
target_compile_options(device PRIVATE --default-stream=per-thread -Wno-deprecated-gpu-targets
    --threads=0 -Xcompiler=-Wall)
# nvcc hands clang one merged file, in which a header's unused inline functions look like mistakes.
target_compile_options(device PRIVATE -Xcompiler=-Wno-unused-function)
if(BREAKEVEN_WERROR)
  target_compile_options(device PRIVATE --Werror=all-warnings -Xcompiler=-Werror)
endif()
target_link_libraries(device PRIVATE ${CMAKE_DL_LIBS})
