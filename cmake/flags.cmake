# The C flags that every target gets, through the interface library `c_flags`.

# Strict C11 turns fused multiply-add off, and gcc vectorises little below -O3.
set(BREAKEVEN_C_FLAGS -ffp-contract=fast -fno-math-errno)
set(warnings -Wall -Wextra -Wpedantic -Wshadow -Wconversion -Wstrict-prototypes
    -Wmissing-prototypes -Wformat=2 -Werror=switch)
if(CMAKE_C_COMPILER_ID MATCHES Clang)
  # It does not unroll all of the sorting network, and says so. That costs speed alone.
  list(APPEND warnings -Wno-pass-failed)
endif()
if(BREAKEVEN_WERROR)
  list(APPEND warnings -Werror)
endif()

add_library(c_flags INTERFACE)
target_compile_options(c_flags INTERFACE "$<$<COMPILE_LANGUAGE:C>:${BREAKEVEN_C_FLAGS};${warnings}>")
target_compile_definitions(c_flags INTERFACE _GNU_SOURCE)
target_include_directories(c_flags INTERFACE ${PROJECT_SOURCE_DIR}/bench
                           ${PROJECT_SOURCE_DIR}/bench/include)
target_link_libraries(c_flags INTERFACE OpenMP::OpenMP_C m ${CMAKE_DL_LIBS})

if(BREAKEVEN_SANITIZE)
  add_compile_definitions(BREAKEVEN_SANITIZE)
  set(sanitizers -fsanitize=address,undefined,float-cast-overflow -fno-sanitize-recover=all)
  target_compile_options(c_flags INTERFACE ${sanitizers} -g1 -O1)
  target_link_options(c_flags INTERFACE ${sanitizers})
endif()

include(CheckSymbolExists)
set(CMAKE_REQUIRED_LIBRARIES OpenMP::OpenMP_C)
check_symbol_exists(omp_pause_resource_all omp.h HAVE_OMP_PAUSE)
unset(CMAKE_REQUIRED_LIBRARIES)
if(HAVE_OMP_PAUSE)
  target_compile_definitions(c_flags INTERFACE HAVE_OMP_PAUSE)
endif()
