/* The few instructions that multiply narrow types, and whether this processor has them.
 *
 * They are in assembly, since compilers' intrinsics need flags that would let the compiler use them
 * anywhere, and do not say that a tile's load reads memory. tests/fakes/instructions_in_c.h takes
 * this file's place, so that the engines are tested on any processor. */
#ifndef CPU_NARROW_INSTRUCTIONS_H
#define CPU_NARROW_INSTRUCTIONS_H

#if defined(__AVX512F__) && defined(ASSEMBLES_AMX)
#define HAVE_NARROW_INSTRUCTIONS

#include "../../simd.h"

#include <cpuid.h>
#include <sys/syscall.h>
#include <unistd.h>

/* CPUID's leaf 7 has their bits. */
static inline bool cpuid_has(unsigned subleaf, char in_register, unsigned bit) {
    unsigned words[4] = {0};
    return __get_cpuid_count(7, subleaf, &words[0], &words[1], &words[2], &words[3]) &&
           words[in_register - 'a'] >> bit & 1;
}

static inline bool has_dot_products(BeDtype dtype) {
    return dtype == BE_BF16 ? cpuid_has(1, 'a', 5) : dtype == BE_I8 && cpuid_has(0, 'c', 11);
}

static inline bool has_tiles(BeDtype dtype) {
#if defined(ASSEMBLES_AMX_FP16)
    if (dtype == BE_F16)
        return cpuid_has(1, 'a', 21);
#endif
    return dtype == BE_BF16 ? cpuid_has(0, 'd', 22) : dtype == BE_I8 && cpuid_has(0, 'd', 25);
}

/* Linux saves the tile registers only for a process that has asked. */
static inline bool tiles_permitted(void) {
    enum { REQUEST_PERMISSION = 0x1023, TILE_DATA = 18 };
    return syscall(SYS_arch_prctl, REQUEST_PERMISSION, TILE_DATA) == 0;
}

/* Each lane's sum gains the dot product of its word of `a` and its word of `b`. */
static inline Vector dot_bf16(Vector sums, Vector a, Vector b) {
    __asm__("vdpbf16ps %2, %1, %0" : "+v"(sums) : "v"(a), "v"(b));
    return sums;
}

/* The bytes of `b` are unsigned. */
static inline Words dot_i8_u8(Words sums, Words a, Words b) {
    __asm__("vpdpbusd %1, %2, %0" : "+v"(sums) : "v"(a), "v"(b));
    return sums;
}

static inline void tiles_configure(const void *configuration) {
    __asm__ volatile("ldtilecfg (%0)" : : "r"(configuration) : "memory");
}

static inline void tiles_release(void) {
    __asm__ volatile("tilerelease");
}

/* A tile register's number is part of the instruction. Strides are in bytes. */
#define TILE_ZERO(tile) __asm__ volatile("tilezero %tmm" #tile)
#define TILE_LOAD(tile, from, stride)                                                              \
    __asm__ volatile("tileloadd (%0,%1,1), %%tmm" #tile : : "r"(from), "r"(stride) : "memory")
#define TILE_STORE(tile, to, stride)                                                               \
    __asm__ volatile("tilestored %%tmm" #tile ", (%0,%1,1)" : : "r"(to), "r"(stride) : "memory")
#define TILE_DOT(name, c, a, b) __asm__ volatile(name " %tmm" #b ", %tmm" #a ", %tmm" #c)
#define TILE_DOT_BF16(c, a, b) TILE_DOT("tdpbf16ps", c, a, b)
#define TILE_DOT_I8(c, a, b) TILE_DOT("tdpbssd", c, a, b)
#if defined(ASSEMBLES_AMX_FP16)
#define TILE_DOT_F16(c, a, b) TILE_DOT("tdpfp16ps", c, a, b)
#else
#define TILE_DOT_F16(c, a, b) __builtin_trap()
#endif

#endif
#endif
