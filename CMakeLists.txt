cmake_minimum_required(VERSION 3.18)
project(breakeven VERSION 0.3.0 LANGUAGES C
        DESCRIPTION "from what size does the GPU beat the CPU?")

set(BREAKEVEN_CUDA AUTO CACHE STRING "Build the GPU side: AUTO (if nvcc is found), ON or OFF")
set_property(CACHE BREAKEVEN_CUDA PROPERTY STRINGS AUTO ON OFF)
option(BREAKEVEN_ALL_GPUS "Build for every GPU that the toolkit supports, not just those here" OFF)
option(BREAKEVEN_WERROR "Treat compiler warnings as errors" OFF)
option(BREAKEVEN_SANITIZE "Build with AddressSanitizer and UndefinedBehaviorSanitizer" OFF)
option(BUILD_TESTING "Build the tests" ON)

# CMake's default is no optimisation, which would make every verdict false.
if(NOT CMAKE_BUILD_TYPE)
  set(CMAKE_BUILD_TYPE Release CACHE STRING "" FORCE)
endif()
set(CMAKE_C_STANDARD 11)
set(CMAKE_C_EXTENSIONS OFF)
set(CMAKE_POSITION_INDEPENDENT_CODE ON)
set(CMAKE_EXPORT_COMPILE_COMMANDS ON)
set(CMAKE_RUNTIME_OUTPUT_DIRECTORY ${PROJECT_BINARY_DIR})
# One run path, built or installed. To change it later, CMake would pad it with an empty entry, which
# makes the loader look for libraries in the current folder.
set(CMAKE_INSTALL_RPATH_USE_LINK_PATH ON)
set(CMAKE_BUILD_WITH_INSTALL_RPATH ON)

include(GNUInstallDirs)
set(RESOURCES ${CMAKE_INSTALL_DATADIR}/breakeven)

find_package(OpenMP REQUIRED COMPONENTS C)
include(cmake/flags.cmake)
include(cmake/cuda.cmake)
include(cmake/libraries.cmake)
include(cmake/workloads.cmake)

# This must come before anything is installed.
if(GPU_SIDE_PUT_OFF)
  install(CODE [[message(FATAL_ERROR "`make run` left the GPU side out; run `make build` first")]])
endif()

add_subdirectory(cpu)
add_subdirectory(kernels)
add_subdirectory(bench)
include(cmake/install.cmake)
if(BUILD_TESTING)
  enable_testing()
  add_subdirectory(tests)
endif()
