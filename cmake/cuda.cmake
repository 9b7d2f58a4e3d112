# Looks for nvcc, chooses the GPU architectures, and sets HAVE_CUDA.
# check_language() is not used: it caches a miss, so a later `module load cuda` would go unnoticed.
include(${CMAKE_CURRENT_LIST_DIR}/architectures.cmake)

# The nvcc that CUDACXX or CUDAToolkit_ROOT names, or "" if neither is set.
function(find_named_nvcc result)
  if(NOT "$ENV{CUDACXX}" STREQUAL "")
    set(wish "CUDACXX is $ENV{CUDACXX}")
    get_filename_component(nvcc "$ENV{CUDACXX}" PROGRAM)
  elseif(NOT "${CUDAToolkit_ROOT}" STREQUAL "")
    set(wish "CUDAToolkit_ROOT is ${CUDAToolkit_ROOT}")
    set(nvcc "${CUDAToolkit_ROOT}/bin/nvcc")
  elseif(NOT "$ENV{CUDAToolkit_ROOT}" STREQUAL "")
    set(wish "CUDAToolkit_ROOT is $ENV{CUDAToolkit_ROOT}")
    set(nvcc "$ENV{CUDAToolkit_ROOT}/bin/nvcc")
  else()
    set(${result} "" PARENT_SCOPE)
    return()
  endif()
  if(NOT EXISTS "${nvcc}" OR IS_DIRECTORY "${nvcc}")
    message(FATAL_ERROR "${wish}, but no nvcc is there")
  endif()
  set(${result} "${nvcc}" PARENT_SCOPE)
endfunction()

# CMake keeps a build folder's first compiler, whatever is asked for later.
function(refuse_another_toolkit nvcc)
  get_filename_component(wanted "${nvcc}" REALPATH)
  get_filename_component(kept "${CMAKE_CUDA_COMPILER}" PROGRAM)
  get_filename_component(kept "${kept}" REALPATH)
  if(NOT wanted STREQUAL kept)
    message(FATAL_ERROR "This folder builds with ${CMAKE_CUDA_COMPILER}. For ${nvcc}, use another "
                        "build folder: cmake -B DIR, or make BUILD=DIR")
  endif()
endfunction()

function(refuse_old_toolkit nvcc)
  execute_process(COMMAND ${nvcc} --version OUTPUT_VARIABLE about ERROR_QUIET)
  if(about MATCHES "release ([0-9]+\\.[0-9]+)" AND CMAKE_MATCH_1 VERSION_LESS 11.4)
    message(FATAL_ERROR "${nvcc} is of CUDA ${CMAKE_MATCH_1}, and 11.4 or newer is needed. Name "
                        "another in CUDACXX, or build the CPU side alone: -DBREAKEVEN_CUDA=OFF")
  endif()
endfunction()

set(HAVE_CUDA OFF)
if(NOT BREAKEVEN_CUDA STREQUAL "OFF")
  find_named_nvcc(nvcc)
  if(CMAKE_CUDA_COMPILER)
    if(nvcc)
      refuse_another_toolkit(${nvcc})
    endif()
    set(nvcc ${CMAKE_CUDA_COMPILER})
  elseif(NOT nvcc)
    find_program(NVCC nvcc PATHS /usr/local/cuda/bin)
    set(nvcc ${NVCC})
    unset(NVCC CACHE)
  endif()
  if(nvcc)
    set(HAVE_CUDA ON)
  elseif(BREAKEVEN_CUDA STREQUAL "ON")
    message(FATAL_ERROR "BREAKEVEN_CUDA is ON, but there is no nvcc on the PATH or in CUDACXX")
  endif()
endif()

if(NOT HAVE_CUDA)
  message(STATUS "GPU side: not built (no nvcc was found, or BREAKEVEN_CUDA is OFF)")
  return()
endif()

refuse_old_toolkit(${nvcc})

# `make run` asks only for what this machine can run. With no GPU here, the GPU side is put off until
# the folder is next configured, unless something asks for it or it has been built before.
if(DEFINED ENV{BREAKEVEN_RUN_HERE} AND BREAKEVEN_CUDA STREQUAL "AUTO" AND NOT BREAKEVEN_ALL_GPUS AND
   NOT CMAKE_CUDA_COMPILER AND NOT CMAKE_CUDA_ARCHITECTURES AND "$ENV{CUDAARCHS}" STREQUAL "")
  execute_process(COMMAND nvidia-smi -L RESULT_VARIABLE no_gpu OUTPUT_QUIET ERROR_QUIET)
  if(no_gpu)
    set(HAVE_CUDA OFF)
    set(GPU_SIDE_PUT_OFF ON)
    message(STATUS "GPU side: put off, as there is no GPU here (`make build` builds it)")
    return()
  endif()
endif()

set(CMAKE_CUDA_COMPILER ${nvcc} CACHE FILEPATH "The CUDA compiler")
if(NOT CMAKE_CUDA_ARCHITECTURES AND NOT "$ENV{CUDAARCHS}" STREQUAL "")
  set(CMAKE_CUDA_ARCHITECTURES "$ENV{CUDAARCHS}" CACHE STRING "GPU architectures to build for" FORCE)
elseif(NOT CMAKE_CUDA_ARCHITECTURES)
  choose_architectures(${nvcc} CMAKE_CUDA_ARCHITECTURES)
endif()
set(CMAKE_CUDA_STANDARD 17)
enable_language(CXX)
enable_language(CUDA)
find_package(CUDAToolkit REQUIRED)

# CMake leaves a toolkit's own folder out of the run path. With it in, built or installed, the
# program finds the libraries that it was built for and needs no module loaded. The new tags let
# LD_LIBRARY_PATH come first.
get_filename_component(cublas_folder "${CUDA_cublas_LIBRARY}" REALPATH)
get_filename_component(cublas_folder "${cublas_folder}" DIRECTORY)
if(NOT cublas_folder IN_LIST CMAKE_PLATFORM_IMPLICIT_LINK_DIRECTORIES AND
   NOT cublas_folder MATCHES "^/usr/lib/${CMAKE_LIBRARY_ARCHITECTURE}$|/stubs$")
  list(APPEND CMAKE_BUILD_RPATH ${cublas_folder})
  list(APPEND CMAKE_INSTALL_RPATH ${cublas_folder})
  string(APPEND CMAKE_EXE_LINKER_FLAGS " -Wl,--enable-new-dtags")
endif()

string(REPLACE ";" " " architectures "${CMAKE_CUDA_ARCHITECTURES}")
set(BUILD_CUDA "nvcc ${CMAKE_CUDA_COMPILER_VERSION} for ${architectures}")
message(STATUS "GPU side: ${BUILD_CUDA} (${CMAKE_CUDA_COMPILER})")
