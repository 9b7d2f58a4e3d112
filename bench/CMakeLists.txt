string(TOUPPER ${CMAKE_BUILD_TYPE} type)
string(JOIN " " flags ${CMAKE_C_FLAGS} ${CMAKE_C_FLAGS_${type}} ${BREAKEVEN_C_FLAGS} ${sanitizers})
# The program finds its resources by this path once installed, and by this file until then.
file(RELATIVE_PATH resources ${CMAKE_INSTALL_FULL_BINDIR} ${CMAKE_INSTALL_FULL_DATADIR}/breakeven)
file(RELATIVE_PATH companions ${CMAKE_INSTALL_FULL_BINDIR} ${CMAKE_INSTALL_PREFIX}/lib/breakeven)
file(WRITE ${PROJECT_BINARY_DIR}/source-tree.txt "${PROJECT_SOURCE_DIR}")
add_custom_target(build_facts
    COMMAND ${CMAKE_COMMAND} -DSOURCE=${PROJECT_SOURCE_DIR} -DHEADER=build_facts.h
            -DVERSION=${PROJECT_VERSION} "-DCOMPILER=${CMAKE_C_COMPILER_ID} ${CMAKE_C_COMPILER_VERSION}"
            "-DFLAGS=${flags}" "-DCUDA=${BUILD_CUDA}" -DRESOURCES=${resources}
            -DCOMPANIONS=${companions}
            -DPUT_OFF=$<BOOL:${GPU_SIDE_PUT_OFF}>
            -P ${PROJECT_SOURCE_DIR}/cmake/build_facts.cmake
    BYPRODUCTS build_facts.h VERBATIM)

# All but the clock, which the tests replace.
file(GLOB sources CONFIGURE_DEPENDS support/*.c)
list(FILTER sources EXCLUDE REGEX "/support/clock\\.c$")
add_library(support STATIC ${sources})
add_dependencies(support build_facts)
target_include_directories(support PUBLIC ${CMAKE_CURRENT_BINARY_DIR})
target_link_libraries(support PUBLIC c_flags)

# The sandbox knows the system calls and registers of two kinds of processor.
list(APPEND portable sandbox confined_run work_folder supervisor crash current_callback)
list(TRANSFORM portable REPLACE ".+" "core/sandbox/\\0.c")
add_library(sandbox STATIC ${portable})
target_link_libraries(sandbox PUBLIC support)
if(CMAKE_SYSTEM_PROCESSOR MATCHES "x86_64|AMD64|aarch64|arm64")
  file(GLOB sources CONFIGURE_DEPENDS core/sandbox/*.c)
  target_sources(sandbox PRIVATE ${sources})
  target_compile_definitions(sandbox PRIVATE HAVE_SANDBOX)
endif()

# Everything else below the commands. It leaves the device open, as the tests replace that too.
file(GLOB_RECURSE sources CONFIGURE_DEPENDS io/*.c workloads/*.c core/*.c report/*.c cli/*.c)
list(FILTER sources EXCLUDE REGEX "/core/sandbox/[^/]+$")
add_library(harness STATIC ${sources})
target_include_directories(harness PUBLIC ${PROJECT_SOURCE_DIR}/kernels)
target_link_libraries(harness PUBLIC cpu sandbox support file_formats)

add_executable(breakeven commands/main.c support/clock.c)
add_subdirectory(commands)
target_link_libraries(breakeven PRIVATE harness device)

if(CMAKE_CROSSCOMPILING AND NOT CMAKE_CROSSCOMPILING_EMULATOR)
  message(STATUS "Without the man page: that needs CMAKE_CROSSCOMPILING_EMULATOR")
else()
  set(program ${CMAKE_CROSSCOMPILING_EMULATOR} $<TARGET_FILE:breakeven>)
  add_custom_command(TARGET breakeven POST_BUILD VERBATIM
      COMMAND ${CMAKE_COMMAND} "-DPROGRAM=${program}" -DPAGE=${PROJECT_BINARY_DIR}/breakeven.1
              -DVERSION=${PROJECT_VERSION} -DRESOURCES=${RESOURCES}
              -P ${PROJECT_SOURCE_DIR}/cmake/man_page.cmake)
  set_property(TARGET breakeven PROPERTY LINK_DEPENDS ${PROJECT_SOURCE_DIR}/cmake/man_page.cmake
               ${PROJECT_SOURCE_DIR}/cmake/breakeven.1.in)
endif()

# The harness as a library, for the peer benchmark.
add_library(peer_bridge MODULE peers/bridge.c support/clock.c)
target_link_libraries(peer_bridge PRIVATE harness device)
target_link_options(peer_bridge PRIVATE LINKER:--exclude-libs,ALL)
set_target_properties(peer_bridge PROPERTIES LIBRARY_OUTPUT_DIRECTORY ${PROJECT_BINARY_DIR})

# A second opinion on the harness's times, built on request.
if(HAVE_CUDA)
  add_executable(standalone EXCLUDE_FROM_ALL peers/standalone.cu support/clock.c)
  target_include_directories(standalone PRIVATE . include ../cpu ../kernels)
  target_compile_definitions(standalone PRIVATE _GNU_SOURCE)
  target_compile_options(standalone PRIVATE
      $<$<COMPILE_LANGUAGE:CUDA>:--default-stream=per-thread -Xcompiler=${OpenMP_C_FLAGS}>)
  target_link_libraries(standalone PRIVATE $<LINK_ONLY:harness> device CUDA::cublas)
endif()
