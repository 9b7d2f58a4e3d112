/* Sorting on the CPU. Its GPU twin is kernels/sort.cu.
 *
 * plain: the C library's qsort: one thread, a call for each comparison, and a branch on its result
 *        that cannot be predicted.
 * tuned: a vectorised quicksort inside a parallel sample sort; see sort.h. */
#include "sort.h"
#include "workloads/sort/sort.h"

#include <math.h>
#include <stdlib.h>

#if ELEMENT_BITS == 32
enum { FLOAT_KEYS = BE_F32, UNSIGNED_KEYS = BE_U32, SIGNED_KEYS = BE_I32, MANTISSA_BITS = 23 };
#else
enum { FLOAT_KEYS = BE_F64, UNSIGNED_KEYS = BE_U64, SIGNED_KEYS = BE_I64, MANTISSA_BITS = 52 };
#endif

enum { MIN_KEYS_FOR_NEARLY = 8192 }; /* fewer are not tested for being nearly in order */

static int compare_unsigned(const void *left, const void *right) {
    KeyBits a = *(const KeyBits *)left, b = *(const KeyBits *)right;
    return (a > b) - (a < b);
}

static int compare_signed(const void *left, const void *right) {
    Key a = *(const Key *)left, b = *(const Key *)right;
    return (a > b) - (a < b);
}

static int compare_floats(const void *left, const void *right) {
    real a = *(const real *)left, b = *(const real *)right;
    return isunordered(a, b) ? !isnan(b) - !isnan(a) : (a > b) - (a < b);
}

static const char *run_plain(const BeCall *call) {
    unsigned dtype = call->problem->dtype;
    memcpy(call->buffers[SORT_SORTED], call->buffers[SORT_KEYS], call->count * sizeof(Key));
    qsort(call->buffers[SORT_SORTED], call->count, sizeof(Key),
          dtype == FLOAT_KEYS    ? compare_floats
          : dtype == SIGNED_KEYS ? compare_signed
                                 : compare_unsigned);
    return NULL;
}

static Coding coding_of(unsigned dtype) {
    if (dtype == FLOAT_KEYS)
        return (Coding){.magnitude_flip = KEY_MAX, .rotation = ((KeyBits)1 << MANTISSA_BITS) - 1};
    return (Coding){.sign_flip = dtype == UNSIGNED_KEYS ? ~KEY_MAX : 0};
}

/* One thread gains from buckets only once the keys have outgrown its cache. */
static bool uses_buckets(const BeCall *call) {
    size_t bytes = call->problem->items * sizeof(Key);
    return bytes >= (call->threads > 1 ? 8192 : 4 << 20);
}

static const char *open_tuned(BeCall *call) {
    size_t count = call->problem->items;
    size_t usual_bytes =
        uses_buckets(call) ? sort_sample_scratch_bytes(count, call->threads) : count * sizeof(Key);
    size_t nearly_bytes =
        count >= MIN_KEYS_FOR_NEARLY ? sort_nearly_scratch_bytes(count, call->threads) : 0;
    call->scratch_bytes = usual_bytes > nearly_bytes ? usual_bytes : nearly_bytes;
    return NULL;
}

static const char *run_tuned(const BeCall *call) {
    const Key *raw = call->buffers[SORT_KEYS];
    Key *sorted = call->buffers[SORT_SORTED];
    Coding coding = coding_of(call->problem->dtype);
    if (call->count >= MIN_KEYS_FOR_NEARLY &&
        sort_nearly(raw, sorted, call->count, &coding, call->threads, call->scratch))
        return NULL;
    if (uses_buckets(call)) {
        sort_sample(raw, sorted, call->count, &coding, call->threads, call->scratch);
    } else {
        sort_encode(raw, sorted, call->count, &coding);
        sort_quick(sorted, call->scratch, sorted, call->count, &coding);
    }
    return NULL;
}

void PER_BUILD(sort_register)(BeRegistrar *registrar) {
    enum { DTYPES = FLOAT_KEYS | UNSIGNED_KEYS | SIGNED_KEYS };
    static const BeVariant variants[] = {
        {sizeof(BeVariant), "sort", "plain", BE_CPU, DTYPES, BE_PLAIN | BE_SERIAL, "qsort", NULL,
         run_plain, NULL},
        {sizeof(BeVariant), "sort", "tuned", BE_CPU, DTYPES, 0,
         "a vectorised quicksort inside a parallel sample sort", open_tuned, run_tuned, NULL},
    };
    sort_prepare();
    registrar->add_variants(registrar, variants, sizeof variants / sizeof *variants);
}
