/* matmul's variants for the narrow types. Those that this processor cannot run are left out.
 *
 * plain:         the three loops of the definition
 * tuned:         packed and widened, on any processor
 * avx512-dot:    packed, with AVX-512's BF16 or VNNI instructions
 * amx:           packed, in tile registers */
#include "../../blas.h"
#include "narrow.h"
#include "workloads/matmul/matmul.h"

static NarrowProduct product_of(const BeCall *call) {
    const BeMatmulShape *shape = call->problem->shape;
    BeDtype dtype = call->problem->dtype;
    const char *a = call->buffers[MATMUL_A];
    return (NarrowProduct){
        .m = call->count,
        .n = shape->n,
        .k = shape->k,
        .a = {a + call->first * shape->k * be_dtype_bytes(dtype), dtype, shape->k, 1},
        .b = {call->buffers[MATMUL_B], dtype, shape->n, 1},
        .c = (Word *)call->buffers[MATMUL_C] + call->first * shape->n,
        .c_row = shape->n};
}

SPECIALISED void multiply_row(BeDtype dtype, const NarrowProduct *product, size_t i) {
    const size_t n = product->n, k = product->k;
    const void *a = product->a.values, *b = product->b.values;
    for (size_t j = 0; j < n; j++) {
        float sum = 0;
        int32_t whole_sum = 0;
        for (size_t p = 0; p < k; p++) {
            if (dtype == BE_I8)
                whole_sum += ((const int8_t *)a)[i * k + p] * ((const int8_t *)b)[p * n + j];
            else
                sum += (float)be_number_at(a, dtype, i * k + p) *
                       (float)be_number_at(b, dtype, p * n + j);
        }
        if (dtype == BE_I8)
            ((int32_t *)product->c)[i * n + j] = whole_sum;
        else
            ((float *)product->c)[i * n + j] = sum;
    }
}

static const char *run_plain(const BeCall *call) {
    const NarrowProduct product = product_of(call);
#pragma omp parallel for num_threads(call->threads)
    for (size_t i = 0; i < product.m; i++) {
        if (product.a.dtype == BE_BF16)
            multiply_row(BE_BF16, &product, i);
        else if (product.a.dtype == BE_F16)
            multiply_row(BE_F16, &product, i);
        else
            multiply_row(BE_I8, &product, i);
    }
    return NULL;
}

/* Each thread has its pack, room for a small C, and a count in a cache line of its own. */
enum {
    PARTIAL_WORDS = 64 * 64,
    THREAD_BYTES = NARROW_PACK_BYTES + PARTIAL_WORDS * sizeof(Word) + CACHE_LINE_BYTES
};

static char *pack_of(const BeCall *call, size_t thread) {
    return (char *)call->scratch + thread * THREAD_BYTES;
}

/* How many slices of this thread's block have been taken. */
static size_t *taken_of(const BeCall *call, size_t thread) {
    return (size_t *)(void *)(pack_of(call, thread + 1) - CACHE_LINE_BYTES);
}

/* Slices of columns pack no part of B twice, so rows are cut only where those are too few. */
static Block slice_of(const Engine *engine, Block block, size_t index, size_t slices) {
    bool is_wide = block.columns.count >= slices * engine->columns;
    Range *cut = is_wide ? &block.columns : &block.rows;
    Range share = share_of(cut->count, is_wide ? engine->columns : engine->rows, index, slices);
    *cut = (Range){cut->first + share.first, share.count};
    return block;
}

/* Work stealing: a thread does the slices of its own block, whose rows of A are in its cache, and
 * then takes those that others have not begun. */
static void multiply_by_slices(const BeCall *call, const Engine *engine,
                               const NarrowProduct *product, size_t slices) {
    size_t threads = (size_t)call->threads;
    for (size_t thread = 0; thread < threads; thread++)
        *taken_of(call, thread) = 0;
#pragma omp parallel num_threads(call->threads)
    for (size_t turn = 0, thread = (size_t)omp_get_thread_num(); turn < threads; turn++) {
        size_t owner = (thread + turn) % threads, *taken = taken_of(call, owner);
        while (__atomic_load_n(taken, __ATOMIC_RELAXED) < slices) {
            size_t index = __atomic_fetch_add(taken, 1, __ATOMIC_RELAXED);
            if (index >= slices)
                break;
            Block block = narrow_part(engine, product, owner, threads);
            narrow_block(engine, product, slice_of(engine, block, index, slices),
                         pack_of(call, thread));
        }
    }
}

/* Other work on a core can slow its AMX fivefold, so there even a short block is sliced. */
static void multiply_by_blocks(const BeCall *call, const Engine *engine,
                               const NarrowProduct *product) {
    const double slice_cycles = engine->begin ? 1e4 : 2e6;
    size_t threads = (size_t)call->threads;
    double cycles = (double)product->m * (double)product->n * (double)product->k /
                    (double)(threads * engine->products_per_cycle);
    if (threads == 1) {
        narrow_block(engine, product, (Block){{0, product->m}, {0, product->n}}, call->scratch);
    } else if (cycles >= slice_cycles) {
        multiply_by_slices(call, engine, product, smaller(4, 1 + (size_t)(cycles / slice_cycles)));
    } else {
#pragma omp parallel for num_threads(call->threads)
        for (size_t part = 0; part < threads; part++)
            narrow_block(engine, product, narrow_part(engine, product, part, threads),
                         pack_of(call, (size_t)omp_get_thread_num()));
    }
}

static void add_partial(BeDtype dtype, void *sums, const void *partial, Range cells) {
    for (size_t i = cells.first; i < cells.first + cells.count; i++) {
        if (dtype == BE_I8)
            ((Word *)sums)[i] += ((const Word *)partial)[i];
        else
            ((float *)sums)[i] += ((const float *)partial)[i];
    }
}

/* A small C has too few tiles to go round, so each thread takes a stretch of k. */
static void multiply_by_depth(const BeCall *call, const Engine *engine,
                              const NarrowProduct *product) {
#pragma omp parallel num_threads(call->threads)
    {
        size_t thread = (size_t)omp_get_thread_num(), team = team_size();
        Range depth = share_of(product->k, CACHE_LINE_BYTES, thread, team);
        NarrowProduct part = *product;
        part.k = depth.count;
        part.a.values = address_in(product->a, 0, depth.first);
        part.b.values = address_in(product->b, depth.first, 0);
        part.c = thread == 0 ? product->c : pack_of(call, thread) + NARROW_PACK_BYTES;
        narrow_block(engine, &part, (Block){{0, part.m}, {0, part.n}}, pack_of(call, thread));
#pragma omp barrier
        for (size_t other = 1; other < team; other++)
            add_partial(part.a.dtype, product->c, pack_of(call, other) + NARROW_PACK_BYTES,
                        share_of(part.m * part.n, LINE_REALS, thread, team));
    }
}

static const char *run_packed(const BeCall *call) {
    NarrowProduct product = product_of(call);
    bool is_deep = call->threads > 1 && product.m * product.n <= PARTIAL_WORDS &&
                   product.k >= 256 * (size_t)call->threads;
    (is_deep ? multiply_by_depth : multiply_by_blocks)(call, call->state, &product);
    return NULL;
}

static const char *open_packed(BeCall *call, EngineKind kind) {
    call->scratch_bytes = (size_t)call->threads * THREAD_BYTES;
    return narrow_open(call, kind);
}

static const char *open_widening(BeCall *call) {
    return open_packed(call, ENGINE_WIDENING);
}

static const char *open_dot_products(BeCall *call) {
    return open_packed(call, ENGINE_DOT_PRODUCTS);
}

static const char *open_amx(BeCall *call) {
    return open_packed(call, ENGINE_AMX);
}

static const char *run_blas(const BeCall *call) {
    NarrowProduct product = product_of(call);
    int m = (int)product.m, n = (int)product.n, k = (int)product.k;
    HalfGemm *gemm = product.a.dtype == BE_BF16 ? blas.bf16_gemm : blas.f16_gemm;
    gemm(ROW_MAJOR, NO_TRANSPOSE, NO_TRANSPOSE, m, n, k, 1, product.a.values, k, product.b.values,
         n, 0, product.c, n);
    return NULL;
}

static unsigned dtypes_with(EngineKind kind) {
    return (engine_for(kind, BE_BF16) ? BE_BF16 : 0U) | (engine_for(kind, BE_F16) ? BE_F16 : 0U) |
           (engine_for(kind, BE_I8) ? BE_I8 : 0U);
}

void gemm_register_narrow(BeRegistrar *registrar) {
    const BeVariant variants[] = {
        {sizeof(BeVariant), "matmul", "plain", BE_CPU, BE_BF16 | BE_F16 | BE_I8, BE_PLAIN,
         "three nested loops", NULL, run_plain, NULL},
        {sizeof(BeVariant), "matmul", "tuned", BE_CPU, dtypes_with(ENGINE_WIDENING), 0,
         "packed panels, widened to f32 or i16", open_widening, run_packed, NULL},
        {sizeof(BeVariant), "matmul", "avx512-dot", BE_CPU, dtypes_with(ENGINE_DOT_PRODUCTS), 0,
         "packed panels and AVX-512's BF16 or VNNI", open_dot_products, run_packed, NULL},
        {sizeof(BeVariant), "matmul", "amx", BE_CPU, dtypes_with(ENGINE_AMX), 0,
         "packed panels and AMX's tiles", open_amx, run_packed, NULL},
        {sizeof(BeVariant), "matmul", "blas", BE_CPU,
         (blas.bf16_gemm ? BE_BF16 : 0U) | (blas.f16_gemm ? BE_F16 : 0U), BLAS_TRAITS,
         "the installed CBLAS", blas_open_product, run_blas, NULL},
    };
    for (size_t i = 0; i < sizeof variants / sizeof *variants; i++)
        if (variants[i].dtypes)
            registrar->add_variants(registrar, &variants[i], 1);
}
