/* The few functions of LLVM's OpenMP library that the runtime calls itself. */
#ifndef TRY_PROGRAM_RUNTIME_LIBOMP_H
#define TRY_PROGRAM_RUNTIME_LIBOMP_H

#include "../tables.h"

/* NOLINTBEGIN(*-reserved-identifier,cert-dcl*) */
typedef struct {
    int32_t reserved, flags, more_reserved[2];
    const char *text;
} SourcePlace;

static const SourcePlace no_place = {.flags = 2, .text = ";unknown;unknown;0;0;;"};

int32_t __kmpc_global_thread_num(const SourcePlace *place);
void __kmpc_push_num_threads(const SourcePlace *place, int32_t thread, int32_t count);
void __kmpc_fork_call(const SourcePlace *place, int32_t argument_count, RegionEntry *entry, ...);
void __kmpc_serialized_parallel(const SourcePlace *place, int32_t thread);
void __kmpc_barrier(const SourcePlace *place, int32_t thread);
void __kmpc_dispatch_deinit(const SourcePlace *place, int32_t thread);
int omp_get_thread_num(void);
int omp_get_num_threads(void);
int omp_get_max_threads(void);
int omp_get_level(void);
void omp_set_lock(void *lock);
int omp_test_lock(void *lock);
void omp_unset_lock(void *lock);
void kmp_set_blocktime(int milliseconds);

/* A team of 0 is the usual one. */
static inline void fork_team(RegionEntry *entry, void *argument, int team) {
    if (team > 0)
        __kmpc_push_num_threads(&no_place, __kmpc_global_thread_num(&no_place), team);
    __kmpc_fork_call(&no_place, 1, entry, argument);
}
/* NOLINTEND(*-reserved-identifier,cert-dcl*) */

#endif
