/* The tuned sort, from the inside out:
 *
 *   network.c     sorts up to 16 vectors of keys in registers, without a branch
 *   quicksort.c   splits keys about pivots, a vector at a time, until the network can take them
 *   samplesort.c  deals the keys into buckets, and gives each thread whole buckets to quicksort
 *   nearly.c      takes over when a few samples show that the keys are nearly in order */
#ifndef CPU_SORT_H
#define CPU_SORT_H

#include "keys.h"

enum { NETWORK_VECTORS = 16, NETWORK_KEYS = NETWORK_VECTORS * KEY_LANES };

#define sort_network PER_BUILD(sort_network)
#define sort_median PER_BUILD(sort_median)
#define sort_prepare PER_BUILD(sort_prepare)
#define sort_encode PER_BUILD(sort_encode)
#define sort_fill PER_BUILD(sort_fill)
#define sort_partition PER_BUILD(sort_partition)
#define sort_quick PER_BUILD(sort_quick)
#define sort_sample_scratch_bytes PER_BUILD(sort_sample_scratch_bytes)
#define sort_nearly_scratch_bytes PER_BUILD(sort_nearly_scratch_bytes)
#define sort_nearly PER_BUILD(sort_nearly)
#define sort_sample PER_BUILD(sort_sample)

/* Sorts at most NETWORK_KEYS encoded keys and writes them decoded. `to` may be `from`. */
void sort_network(const Key *from, Key *to, size_t count, const Coding *coding);
Key sort_median(Keys keys);

/* Call once, before any of the following. */
void sort_prepare(void);
void sort_encode(const Key *raw, Key *to, size_t count, const Coding *coding);
/* Writes one encoded key `count` times, decoded. */
void sort_fill(Key *to, size_t count, Key key, const Coding *coding);
/* Copies the keys, those below the pivot first, and returns how many those are. */
size_t sort_partition(const Key *from, Key *to, size_t count, Key pivot);
/* Sorts encoded keys into `sorted`, decoded. `sorted` is either `keys` or `spare`. */
void sort_quick(Key *keys, Key *spare, Key *sorted, size_t count, const Coding *coding);

size_t sort_sample_scratch_bytes(size_t count, int threads);
void sort_sample(const Key *raw, Key *sorted, size_t count, const Coding *coding, int threads,
                 void *scratch);

size_t sort_nearly_scratch_bytes(size_t count, int threads);
/* For 1,024 keys or more. False if too many are out of place, and then nothing is sorted. */
bool sort_nearly(const Key *raw, Key *sorted, size_t count, const Coding *coding, int threads,
                 void *scratch);

#endif
