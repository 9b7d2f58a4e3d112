/* Rows of values become rows of words: word j takes value j from each row of a group. Converting
 * and interleaving are one pass, as AMX multiplies a small product faster than two would pack
 * it. */
#include "narrow.h"

typedef Words WordsInPlace __attribute__((may_alias));

/* As bf16_from. */
SPECIALISED Words rounded_to_bf16(Words bits) {
    Words is_nan = (Words)((bits & 0x7FFFFFFF) > 0x7F800000);
    return (is_nan & 0x7FC0) | (~is_nan & (bits + 0x7FFF + (bits >> 16 & 1)) >> 16);
}

/* Each value lies in its word's low bits. */
SPECIALISED Words load_in_form(BeDtype dtype, Form form, const char *from) {
    if (dtype == BE_F32)
        return rounded_to_bf16((Words)load((const real *)from)) << (form == FORM_F32 ? 16 : 0);
    if (form == FORM_F32)
        return (Words)load_widened(dtype, from);
    Words bits = load_spread(be_dtype_bytes(dtype), from);
    if (form == FORM_I16)
        return ((bits ^ 0x80) - 0x80) & 0xFFFF;
    return form == FORM_I8_PLUS_128 ? bits ^ 0x80 : bits;
}

SPECIALISED Words interleave_vector(BeDtype dtype, Form form, const char *from,
                                    size_t stride_bytes) {
    Words words = {0};
    UNROLLED for (size_t g = 0; g < group_of(form); g++) {
        words |= load_in_form(dtype, form, from + g * stride_bytes) << g * 32 / group_of(form);
    }
    return words;
}

/* What lies at an edge is first copied among zeros. */
static void pad(char to[][VECTOR_BYTES], const char *from, size_t stride_bytes, size_t rows,
                size_t bytes) {
    memset(to, 0, sizeof(Word) * VECTOR_BYTES);
    for (size_t row = 0; row < rows && bytes > 0; row++)
        memcpy(to[row], from + row * stride_bytes, bytes);
}

SPECIALISED void interleave_as(BeDtype dtype, Form form, Interleaving job) {
    const size_t group = group_of(form), bytes = be_dtype_bytes(dtype);
    _Alignas(VECTOR_BYTES) char padded[sizeof(Word)][VECTOR_BYTES];
    for (size_t word = 0; word < job.words; word++) {
        size_t first = smaller(word * group, job.depth), rows = smaller(group, job.depth - first);
        const char *from = job.from + smaller(first, job.depth - 1) * job.stride_bytes;
        for (size_t tile = 0; tile < job.count; tile += job.width) {
            WordsInPlace *to = (WordsInPlace *)(job.to + tile * job.words + word * job.width);
            for (size_t j = tile; j < tile + job.width; j += LANES, to++) {
                if (rows == group && j + LANES <= job.count) {
                    UNROLLED for (size_t g = 0; g < group; g++) {
                        prefetch_to_l2((const void *)from,
                                       ((8 + g) * job.stride_bytes + j * bytes) / sizeof(real));
                    }
                    *to = interleave_vector(dtype, form, from + j * bytes, job.stride_bytes);
                    continue;
                }
                size_t at = smaller(j, job.count);
                pad(padded, from + at * bytes, job.stride_bytes, rows,
                    smaller(LANES, job.count - at) * bytes);
                *to = interleave_vector(dtype, form, padded[0], VECTOR_BYTES);
            }
        }
    }
}

void narrow_interleave(BeDtype dtype, Form form, Interleaving job) {
    if (dtype == BE_F32 && form == FORM_F32)
        interleave_as(BE_F32, FORM_F32, job);
    else if (dtype == BE_F32)
        interleave_as(BE_F32, FORM_BF16, job);
    else if (dtype == BE_BF16 && form == FORM_F32)
        interleave_as(BE_BF16, FORM_F32, job);
    else if (form == FORM_F32)
        interleave_as(BE_F16, FORM_F32, job);
    else if (form == FORM_I16)
        interleave_as(BE_I8, FORM_I16, job);
    else if (form == FORM_I8)
        interleave_as(BE_I8, FORM_I8, job);
    else if (form == FORM_I8_PLUS_128)
        interleave_as(BE_I8, FORM_I8_PLUS_128, job);
    else /* halves, which stay as they are */
        interleave_as(BE_BF16, FORM_BF16, job);
}
