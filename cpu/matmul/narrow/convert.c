/* A run of values, from the type that they are stored in to the form that an engine packs. */
#include "io/halves.h"
#include "narrow.h"

static void copy_bytes(void *restrict to, const void *restrict from, size_t count) {
    memcpy(to, from, count);
}

static void copy_halves(void *restrict to, const void *restrict from, size_t count) {
    memcpy(to, from, 2 * count);
}

static void widen_bf16(void *restrict to, const void *restrict from, size_t count) {
    for (size_t i = 0; i < count; i++)
        ((Word *)to)[i] = (uint32_t)((const uint16_t *)from)[i] << 16;
}

static void widen_f16(void *restrict to, const void *restrict from, size_t count) {
    const uint16_t *halves = from;
    size_t i = 0;
#if defined(__AVX2__)
    for (; i + LANES <= count; i += LANES)
        store((float *)to + i, load_widened(BE_F16, (const char *)(halves + i)));
#endif
    for (; i < count; i++)
        ((Word *)to)[i] = bits_of_float(be_f16_value(halves[i]));
}

static void widen_i8(void *restrict to, const void *restrict from, size_t count) {
    for (size_t i = 0; i < count; i++)
        ((uint16_t *)to)[i] = (uint16_t)((const int8_t *)from)[i];
}

static void add_128(void *restrict to, const void *restrict from, size_t count) {
    for (size_t i = 0; i < count; i++)
        ((uint8_t *)to)[i] = ((const uint8_t *)from)[i] ^ 0x80;
}

static void narrow_f32(void *restrict to, const void *restrict from, size_t count) {
    for (size_t i = 0; i < count; i++)
        ((uint16_t *)to)[i] = bf16_from(((const float *)from)[i]);
}

static void round_f32(void *restrict to, const void *restrict from, size_t count) {
    for (size_t i = 0; i < count; i++)
        ((Word *)to)[i] = (uint32_t)bf16_from(((const float *)from)[i]) << 16;
}

Convert *narrow_converter(BeDtype from, Form to) {
    switch (to) {
    case FORM_F32:
        return from == BE_BF16 ? widen_bf16 : from == BE_F16 ? widen_f16 : round_f32;
    case FORM_BF16:
    case FORM_F16:
        return from == BE_F32 ? narrow_f32 : copy_halves;
    case FORM_I16:
        return widen_i8;
    case FORM_I8:
        return copy_bytes;
    case FORM_I8_PLUS_128:
        return add_128;
    }
    return NULL;
}
