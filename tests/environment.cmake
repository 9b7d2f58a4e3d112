# ctest reads this before it starts any test. It clears what a module system, a scheduler or make
# may have set, so that a test meets only the settings that it gives itself. What finds the tools,
# the libraries and the GPU stays: the search paths, CUDACXX, CUDAHOSTCXX and CUDA_VISIBLE_DEVICES.

set(cleared
    CC CXX FC "(C|CPP|CXX|F|FC|LD|CUDA)FLAGS" LDLIBS CMAKE_BUILD_TYPE CMAKE_GENERATOR
    MAKEFLAGS MAKELEVEL MFLAGS BASH_ENV "LD_(PRELOAD|AUDIT|BIND_NOW)" GLIBC_TUNABLES
    "(OMP|GOMP|KMP|MKL|OPENBLAS|GOTO|BLIS)_.*" "FLEXIBLAS(_.*)?"
    "(CUBLAS|CUDA_LAUNCH|CUDA_MODULE|NVIDIA_TF32)_.*"
    "(SLURM|SBATCH|SINFO|SQUEUE|_CONDOR|PBS|LSB)_.*" NSLOTS NCPUS "(BREAKEVEN|FAKE)_.*")
string(REPLACE ";" "|" cleared "${cleared}")

execute_process(COMMAND "@CMAKE_COMMAND@" -E environment OUTPUT_VARIABLE settings)
string(REGEX MATCHALL "\n[A-Z0-9_]+=" names "\n${settings}")
string(REGEX REPLACE "[\n=]" "" names "${names}")
foreach(name IN LISTS names)
  # MKL_FILE is addressed to the tests.
  if(name MATCHES "^(${cleared})$" AND NOT name STREQUAL "MKL_FILE")
    unset(ENV{${name}})
  endif()
endforeach()

# Tests share the cores, so the idle threads of one must not spin beside another.
set(ENV{OMP_WAIT_POLICY} passive)
set(ENV{XDG_CACHE_HOME} "@CMAKE_CURRENT_BINARY_DIR@/cache")
