/* The GPU, through CUDA's driver alone. That is loaded as the program runs, so neither building nor
 * running needs the toolkit. A failure that is no kernel's fault ends the run. */
#ifndef TRY_PROGRAM_RUNTIME_CUDA_H
#define TRY_PROGRAM_RUNTIME_CUDA_H

#include "pool.h"

typedef struct CudaFunction *Kernel;

/* Pins the static data and the stack, and makes the pool take managed memory. */
void be_cuda_start(void);
int be_cuda_multiprocessors(void);

/* Compiles a kernel's PTX for this GPU, unless an earlier run has. NULL if that fails. With 0
 * `registers`, the driver chooses how many a thread gets. */
Kernel be_cuda_load(const char *name, unsigned registers, char *cause, size_t cause_bytes);
/* How many blocks of this size the GPU can hold at once. */
unsigned be_cuda_resident_blocks(Kernel kernel, unsigned block_threads);

/* In the GPU's own memory, and zeroed. NULL if there is not enough. */
void *be_cuda_allocate(size_t bytes);
void be_cuda_free(void *block, size_t bytes);

/* NULL for the usual one. */
void be_cuda_use_stream(void *stream);

/* These five only queue their work. The parameters end with NULL. */
void be_cuda_copy(void *to, const void *from, size_t bytes); /* wherever each lies */
void be_cuda_upload(void *to, const void *from, size_t bytes);
void be_cuda_download(void *to, const void *from, size_t bytes);
void be_cuda_prefetch(Extent managed, bool to_gpu);
void be_cuda_launch(Kernel kernel, unsigned blocks, unsigned block_threads, bool needs_all_resident,
                    void **parameters);

bool be_cuda_has_queued_all(void);

typedef enum { WAIT_DONE, WAIT_FAILED, WAIT_TOO_LONG } WaitOutcome;
/* On failure, be_cuda_error says why. */
WaitOutcome be_cuda_wait(double limit_s);
const char *be_cuda_error(void);
/* Waits for copies and prefetches, whose failure ends the run. */
void be_cuda_wait_for_moves(void);

#endif
