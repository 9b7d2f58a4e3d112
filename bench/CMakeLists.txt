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

# All but the clock and the device, which the tests replace, and main.
file(GLOB sources CONFIGURE_DEPENDS support/*.c inputs/*.c models/*.c workloads/*.c machine/*.c
     measure/*.c plan/*.c results/*.c analysis/*.c report/*.c jobs/*.c watch/*.c cli/*.c)
list(FILTER sources EXCLUDE REGEX "/(support/(clock|error|files|text)|cli/main)\\.c$")

# The part of `try` that the build uses too, for the plain rungs, and so need not wait for the rest.
file(GLOB translating CONFIGURE_DEPENDS loops/*.c)
list(FILTER translating EXCLUDE REGEX "/(compile|toolchain)\\.c$")
add_library(translator STATIC ${translating} support/error.c support/files.c support/text.c)
add_dependencies(translator build_facts)
target_include_directories(translator PUBLIC ${CMAKE_CURRENT_BINARY_DIR})
target_link_libraries(translator PUBLIC c_flags)

# The sandbox knows the system calls and registers of two kinds of processor.
add_library(sandbox STATIC sandbox/sandbox.c)
target_link_libraries(sandbox PUBLIC translator)
if(CMAKE_SYSTEM_PROCESSOR MATCHES "x86_64|AMD64|aarch64|arm64")
  file(GLOB sandbox_sources CONFIGURE_DEPENDS sandbox/*.c)
  target_sources(sandbox PRIVATE ${sandbox_sources})
  target_compile_definitions(sandbox PRIVATE HAVE_SANDBOX)
endif()

add_library(harness STATIC ${sources} loops/compile.c loops/toolchain.c)
add_dependencies(harness build_facts)
target_include_directories(harness PUBLIC ${PROJECT_SOURCE_DIR}/kernels ${CMAKE_CURRENT_BINARY_DIR})
target_link_libraries(harness PUBLIC cpu sandbox translator file_formats)

# What `try` links a user's loops with, to make a plug-in that needs nothing else.
file(GLOB runtime_sources CONFIGURE_DEPENDS loops/runtime/*.c)
add_library(breakeven_loops STATIC ${runtime_sources} workloads/builtin.c support/dtype.c
            support/memory.c support/quantity.c support/text.c)
target_link_libraries(breakeven_loops PRIVATE c_flags)
set_target_properties(breakeven_loops PROPERTIES C_VISIBILITY_PRESET hidden
                      ARCHIVE_OUTPUT_DIRECTORY ${PROJECT_BINARY_DIR})

if(HAVE_CUDA)
  add_executable(plain_rungs loops/tool/plain_rungs.c)
  target_link_libraries(plain_rungs PRIVATE translator)
endif()

add_executable(breakeven cli/main.c support/clock.c)
target_link_libraries(breakeven PRIVATE harness device)
add_dependencies(breakeven breakeven_loops)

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

# What `watch` puts into a program, and what it tries that on. Neither may have the sanitizers or
# OpenMP, and so neither has c_flags.
if(CMAKE_SYSTEM_PROCESSOR MATCHES "x86_64|AMD64|aarch64|arm64")
  file(GLOB probe_sources CONFIGURE_DEPENDS watch/probe/*.c)
  add_library(breakeven_probe MODULE ${probe_sources} watch/routines.c)
  add_executable(breakeven_trial watch/trial/trial.c)
  target_include_directories(breakeven_probe PRIVATE .)
  target_compile_definitions(breakeven_probe PRIVATE _GNU_SOURCE)
  target_compile_options(breakeven_probe PRIVATE ${warnings} -Wno-overlength-strings -fplt)
  target_link_libraries(breakeven_probe PRIVATE ${CMAKE_DL_LIBS})
  target_link_options(breakeven_probe PRIVATE LINKER:-z,lazy) # for probe/binding.c
  set_target_properties(breakeven_probe PROPERTIES C_VISIBILITY_PRESET hidden
                        LIBRARY_OUTPUT_DIRECTORY ${PROJECT_BINARY_DIR})
  add_dependencies(breakeven breakeven_probe breakeven_trial)
endif()

# The harness as a library, for the peer benchmark.
add_library(peer_bridge MODULE peers/bridge.c support/clock.c)
target_link_libraries(peer_bridge PRIVATE harness device)
target_link_options(peer_bridge PRIVATE LINKER:--exclude-libs,ALL)
set_target_properties(peer_bridge PROPERTIES LIBRARY_OUTPUT_DIRECTORY ${PROJECT_BINARY_DIR})

# A second opinion on the harness's times, built on request.
if(HAVE_CUDA)
  add_executable(standalone EXCLUDE_FROM_ALL peers/standalone.cu support/clock.c)
  target_include_directories(standalone PRIVATE . ../cpu ../kernels)
  target_compile_definitions(standalone PRIVATE _GNU_SOURCE)
  target_compile_options(standalone PRIVATE
      $<$<COMPILE_LANGUAGE:CUDA>:--default-stream=per-thread -Xcompiler=${OpenMP_C_FLAGS}>)
  target_link_libraries(standalone PRIVATE $<LINK_ONLY:harness> device CUDA::cublas)
endif()
