/* The library functions that a parallel region may call, in terms of team.h. `try` builds this for
 * the host, and inlines it into both the kernel and the traced version. A program's own function of
 * the same name comes first. Maths is not here, but in offload/maths.c. */
#include "team.h"

/* NOLINTBEGIN(*-reserved-identifier,cert-dcl*,*-macro-parentheses,misc-unused-parameters) */
#pragma clang diagnostic ignored "-Wmissing-prototypes"
#pragma clang diagnostic ignored "-Wunused-parameter"
#define LIBRARY __attribute__((weak))
#define ALSO_NAMED(name, original) __typeof__(original) name __attribute__((weak, alias(#original)))

/* libomp's interface to the compiler. offload/loops.c replaces the calls that share out loops. */

LIBRARY int32_t __kmpc_global_thread_num(void *place) {
    return 0;
}

LIBRARY void __kmpc_barrier(void *place, int32_t thread) {
    be_barrier();
}

LIBRARY void __kmpc_flush(void *place) {
    be_fence();
}

LIBRARY int32_t __kmpc_master(void *place, int32_t thread) {
    return be_is_first_thread();
}
ALSO_NAMED(__kmpc_single, __kmpc_master);

LIBRARY int32_t __kmpc_masked(void *place, int32_t thread, int32_t chosen) {
    return be_thread_number() == chosen;
}

LIBRARY void __kmpc_end_master(void *place, int32_t thread) {}
ALSO_NAMED(__kmpc_end_single, __kmpc_end_master);
ALSO_NAMED(__kmpc_end_masked, __kmpc_end_master);
ALSO_NAMED(__kmpc_dispatch_deinit, __kmpc_end_master);

LIBRARY void __kmpc_push_proc_bind(void *place, int32_t thread, int32_t value) {}
ALSO_NAMED(be_push_num_threads, __kmpc_push_proc_bind);

LIBRARY void be_serialized_parallel(void *place, int32_t thread) {
    be_nest(1);
}

LIBRARY void __kmpc_end_serialized_parallel(void *place, int32_t thread) {
    be_nest(-1);
}

LIBRARY void __kmpc_critical(void *place, int32_t thread, void *lock) {
    be_critical_begin();
}

LIBRARY void __kmpc_critical_with_hint(void *place, int32_t thread, void *lock, uint32_t hint) {
    be_critical_begin();
}

LIBRARY void __kmpc_end_critical(void *place, int32_t thread, void *lock) {
    be_critical_end();
}

/* offload/reductions.c turns this into be_reduce. */
bool be_reduce_list(int32_t count, void **list, void (*combine)(void **, void **));

/* It never returns 2, which would ask each thread for an atomic update. */
LIBRARY int32_t __kmpc_reduce(void *place, int32_t thread, int32_t count, size_t bytes, void **list,
                              void (*combine)(void **, void **), void *lock) {
    return be_reduce_list(count, list, combine);
}
ALSO_NAMED(__kmpc_reduce_nowait, __kmpc_reduce);

LIBRARY void __kmpc_end_reduce(void *place, int32_t thread, void *lock) {
    be_reduce_end();
}
ALSO_NAMED(__kmpc_end_reduce_nowait, __kmpc_end_reduce);

/* OpenMP's interface to the user. An underscore ends the names that Fortran gives. */

LIBRARY int omp_get_thread_num(void) {
    return be_thread_number();
}
ALSO_NAMED(omp_get_thread_num_, omp_get_thread_num);

LIBRARY int omp_get_num_threads(void) {
    return be_team_size();
}
ALSO_NAMED(omp_get_num_threads_, omp_get_num_threads);

LIBRARY int omp_get_max_threads(void) {
    return be_max_threads();
}
ALSO_NAMED(omp_get_max_threads_, omp_get_max_threads);

LIBRARY int omp_in_parallel(void) {
    return 1;
}

LIBRARY void omp_set_lock(void *lock) {
    be_set_lock(lock);
}
ALSO_NAMED(omp_set_lock_, omp_set_lock);

LIBRARY void omp_unset_lock(void *lock) {
    be_unset_lock(lock);
}
ALSO_NAMED(omp_unset_lock_, omp_unset_lock);

LIBRARY int omp_test_lock(void *lock) {
    return be_test_lock(lock);
}
ALSO_NAMED(omp_test_lock_, omp_test_lock);

/* Clocks. The two words are a struct timespec or timeval. */

enum { BILLION = 1000000000, LINUX_CLOCK_REALTIME = 0 };

LIBRARY double omp_get_wtime(void) {
    return 1e-9 * (double)be_clock_ns(OPENMP_CLOCK);
}
ALSO_NAMED(omp_get_wtime_, omp_get_wtime);
ALSO_NAMED(MPI_Wtime, omp_get_wtime);
ALSO_NAMED(mpi_wtime_, omp_get_wtime);

LIBRARY int clock_gettime(int clock, int64_t now[2]) {
    int64_t ns = be_clock_ns(clock == LINUX_CLOCK_REALTIME ? WALL_CLOCK : STEADY_CLOCK);
    now[0] = ns / BILLION;
    now[1] = ns % BILLION;
    return 0;
}

LIBRARY int gettimeofday(int64_t now[2], void *zone) {
    int64_t ns = be_clock_ns(WALL_CLOCK);
    now[0] = ns / BILLION;
    now[1] = ns % BILLION / 1000;
    return 0;
}

LIBRARY int64_t time(int64_t *copy) {
    int64_t now = be_clock_ns(WALL_CLOCK) / BILLION;
    return copy ? *copy = now : now;
}

/* std::chrono::steady_clock::now() and system_clock::now() */
LIBRARY int64_t _ZNSt6chrono3_V212steady_clock3nowEv(void) {
    return be_clock_ns(STEADY_CLOCK);
}

LIBRARY int64_t _ZNSt6chrono3_V212system_clock3nowEv(void) {
    return be_clock_ns(WALL_CLOCK);
}

/* Memory, with C++'s new and delete by their mangled names. */

LIBRARY void *malloc(size_t bytes) {
    return be_allocate(bytes);
}
ALSO_NAMED(_Znwm, malloc);
ALSO_NAMED(_Znam, malloc);

LIBRARY void *calloc(size_t count, size_t bytes) {
    return __builtin_memset(be_allocate(count * bytes), 0, count * bytes);
}

LIBRARY void free(void *block) {
    be_free(block);
}
ALSO_NAMED(_ZdlPv, free);
ALSO_NAMED(_ZdaPv, free);

LIBRARY void _ZdlPvm(void *block, size_t bytes) {
    be_free(block);
}
ALSO_NAMED(_ZdaPvm, _ZdlPvm);

LIBRARY int memcmp(const void *a, const void *b, size_t bytes) {
    const unsigned char *first = a, *second = b;
    for (size_t i = 0; i < bytes; i++)
        if (first[i] != second[i])
            return first[i] - second[i];
    return 0;
}
ALSO_NAMED(bcmp, memcmp);

LIBRARY size_t strlen(const char *text) {
    size_t length = 0;
    while (text[length])
        length++;
    return length;
}

LIBRARY int strcmp(const char *a, const char *b) {
    return memcmp(a, b, strlen(a) + 1);
}

/* libstdc++'s std::string::compare(const char *), which is behind `mode == "fast"`. */
typedef struct {
    const char *text;
    size_t length;
} String;

LIBRARY int _ZNKSt7__cxx1112basic_stringIcSt11char_traitsIcESaIcEE7compareEPKc(const String *string,
                                                                               const char *text) {
    size_t length = strlen(text);
    int order = memcmp(string->text, text, length < string->length ? length : string->length);
    return order != 0 ? order : (int)(string->length - length);
}

/* libstdc++'s steps to the next and the previous element of a std::map or std::set. The root's
 * parent is the end, which is red, and has the last element to its right. */
typedef struct TreeNode {
    enum { RED, BLACK } colour;
    struct TreeNode *parent, *left, *right;
} TreeNode;

LIBRARY TreeNode *_ZSt18_Rb_tree_incrementPSt18_Rb_tree_node_base(TreeNode *node) {
    if (node->right) {
        for (node = node->right; node->left;)
            node = node->left;
        return node;
    }
    TreeNode *parent = node->parent;
    for (; node == parent->right; parent = parent->parent)
        node = parent;
    return node->right == parent ? node : parent;
}
ALSO_NAMED(_ZSt18_Rb_tree_incrementPKSt18_Rb_tree_node_base,
           _ZSt18_Rb_tree_incrementPSt18_Rb_tree_node_base);

LIBRARY TreeNode *_ZSt18_Rb_tree_decrementPSt18_Rb_tree_node_base(TreeNode *node) {
    if (node->colour == RED && node->parent->parent == node)
        return node->right;
    if (node->left) {
        for (node = node->left; node->right;)
            node = node->right;
        return node;
    }
    while (node == node->parent->left)
        node = node->parent;
    return node->parent;
}
ALSO_NAMED(_ZSt18_Rb_tree_decrementPKSt18_Rb_tree_node_base,
           _ZSt18_Rb_tree_decrementPSt18_Rb_tree_node_base);

/* The random numbers that threads can draw side by side. They must be the same as glibc's. */

LIBRARY int rand_r(unsigned *seed) {
    unsigned result = 0;
    for (int part = 0; part < 3; part++) {
        *seed = *seed * 1103515245 + 12345;
        result = result << 10 ^ (*seed >> 16) % (part == 0 ? 2048 : 1024);
    }
    return (int)result;
}

LIBRARY double erand48(unsigned short state[3]) {
    uint64_t x = state[0] | (uint64_t)state[1] << 16 | (uint64_t)state[2] << 32;
    x = (x * 0x5DEECE66D + 11) % ((uint64_t)1 << 48);
    for (int i = 0; i < 3; i++)
        state[i] = (unsigned short)(x >> 16 * i);
    return (double)x * 0x1p-48;
}

/* Complex numbers. The compiler calls the first of these only to recover an infinity from a NaN.
 * The division is Smith's, which does not overflow needlessly. */
#define COMPLEX_FUNCTIONS(Real, multiply, divide, suffix)                                          \
    LIBRARY Real _Complex multiply(Real a, Real b, Real c, Real d) {                               \
        return __builtin_complex(a * c - b * d, a * d + b * c);                                    \
    }                                                                                              \
    LIBRARY Real _Complex divide(Real a, Real b, Real c, Real d) {                                 \
        if (__builtin_fabs##suffix(c) < __builtin_fabs##suffix(d))                                 \
            return __builtin_complex((a * (c / d) + b) / (c * (c / d) + d),                        \
                                     (b * (c / d) - a) / (c * (c / d) + d));                       \
        return __builtin_complex((a + b * (d / c)) / (c + d * (d / c)),                            \
                                 (b - a * (d / c)) / (c + d * (d / c)));                           \
    }                                                                                              \
    LIBRARY Real cabs##suffix(Real _Complex z) {                                                   \
        return __builtin_hypot##suffix(__real__ z, __imag__ z);                                    \
    }                                                                                              \
    LIBRARY Real _Complex cexp##suffix(Real _Complex z) {                                          \
        Real size = __builtin_exp##suffix(__real__ z);                                             \
        return __builtin_complex(size * __builtin_cos##suffix(__imag__ z),                         \
                                 size * __builtin_sin##suffix(__imag__ z));                        \
    }                                                                                              \
    LIBRARY Real carg##suffix(Real _Complex z) {                                                   \
        return __builtin_atan2##suffix(__imag__ z, __real__ z);                                    \
    }                                                                                              \
    LIBRARY Real _Complex clog##suffix(Real _Complex z) {                                          \
        return __builtin_complex(__builtin_log##suffix(cabs##suffix(z)), carg##suffix(z));         \
    }                                                                                              \
    LIBRARY Real _Complex cpow##suffix(Real _Complex z, Real _Complex power) {                     \
        return z == 0 ? power == 0 : cexp##suffix(power * clog##suffix(z));                        \
    }                                                                                              \
    LIBRARY Real _Complex csqrt##suffix(Real _Complex z) {                                         \
        Real x = __real__ z, y = __imag__ z;                                                       \
        Real large = __builtin_sqrt##suffix((cabs##suffix(z) + __builtin_fabs##suffix(x)) / 2);    \
        Real small = large == 0 ? 0 : __builtin_fabs##suffix(y) / (2 * large);                     \
        return __builtin_complex(x < 0 ? small : large,                                            \
                                 __builtin_copysign##suffix(x < 0 ? large : small, y));            \
    }                                                                                              \
    LIBRARY Real _Complex csin##suffix(Real _Complex z) {                                          \
        Real x = __real__ z, y = __imag__ z;                                                       \
        return __builtin_complex(__builtin_sin##suffix(x) * __builtin_cosh##suffix(y),             \
                                 __builtin_cos##suffix(x) * __builtin_sinh##suffix(y));            \
    }                                                                                              \
    LIBRARY Real _Complex ccos##suffix(Real _Complex z) {                                          \
        Real x = __real__ z, y = __imag__ z;                                                       \
        return __builtin_complex(__builtin_cos##suffix(x) * __builtin_cosh##suffix(y),             \
                                 -__builtin_sin##suffix(x) * __builtin_sinh##suffix(y));           \
    }
COMPLEX_FUNCTIONS(double, __muldc3, __divdc3, )
COMPLEX_FUNCTIONS(float, __mulsc3, __divsc3, f)
/* NOLINTEND(*-reserved-identifier,cert-dcl*,*-macro-parentheses,misc-unused-parameters) */
