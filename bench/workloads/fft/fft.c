/* Each transform must keep its energy, and match direct sums at two frequencies. A direct sum of
 * the inverse at one point reads every output, so one wrong element shows too. */
#include "fft.h"

#include "workloads/patterns.h"
#include "workloads/rounding.h"

#include <complex.h>

enum { FREQUENCIES = 2, RUN = 256 };

typedef struct {
    FftShape shape;
    Columns numbers;
} Fft;

typedef struct {
    double complex sum;
    double energy;
} DirectSum;

static const char *take_file(const BeRequest *request, BeProblem *problem, Fft *fft) {
    size_t points = fft->shape.points;
    fft->numbers = all_columns(request->inputs[0]);
    RETURN_IF_FAILED(columns_check(fft->numbers, points, problem->dtype, FINITE_VALUES));
    double largest = largest_of(fft->numbers) * (double)points;
    /* The verifier sums the energy in f64. */
    RETURN_IF_FAILED(check_sum(request, problem, largest));
    return check_magnitude(request, BE_F64, (long double)largest * largest * (long double)points);
}

static const char *describe(const BeRequest *request, BeProblem *problem) {
    Fft fft = {0};
    FftShape *shape = &fft.shape;
    if (request->input_count > 1)
        return refuse_input_count(request, "it", "one real signal, image or volume");
    RETURN_IF_FAILED(take_extents(request, 1, problem, shape->extents, &shape->dims));
    shape->points = shape->extents[0] * shape->extents[1] * shape->extents[2];
    if (request->input_count)
        RETURN_IF_FAILED(take_file(request, problem, &fft));
    shape->batch = 1;
    RETURN_IF_FAILED(count_option(request, "batch", 1, 1 << 30, &shape->batch));
    if (be_option(request, "batch", NULL))
        APPEND(problem->params, " batch=%zu", shape->batch);
    double numbers = (double)shape->points * (double)shape->batch;
    if (shape->points > INT32_MAX || numbers > 0x1p48)
        return "a transform may have up to 2^31 points, and all must fit in memory";
    problem->work = 5 * numbers * fmax(1, log2((double)shape->points)); /* the customary count */
    problem->reference_bytes = shape->batch * FREQUENCIES * sizeof(DirectSum);
    problem->result_columns = 2;
    for (unsigned role = BE_IN; role <= BE_OUT; role++)
        be_add_array(problem, role | BE_PER_ITEM, problem->dtype,
                     2 * (size_t)numbers / problem->items);
    return keep_shape(problem, &fft, sizeof fft);
}

static void generate(const BeProblem *problem, size_t buffer, void *data, uint64_t seed) {
    const Fft *fft = problem->shape;
    size_t count = fft->shape.points * fft->shape.batch;
    (void)buffer;
    if (!fft->numbers.table)
        fill_uniform(data, problem->dtype, 2 * count, seed);
    for (size_t i = 0; fft->numbers.table && i < count; i++) {
        set_number(
            data, problem->dtype, 2 * i,
            columns_value(fft->numbers, i % fft->shape.points % columns_count(fft->numbers)));
        set_number(data, problem->dtype, 2 * i + 1, 0);
    }
}

/* The pseudo-random frequency or point that check number `index` looks at. */
static size_t sampled_index(const FftShape *shape, size_t index) {
    return random_bits(7, index) % shape->points;
}

/* e^(sign 2 pi i (a . b)), for two places as vectors of fractions of the extents. */
static double complex twiddle(const FftShape *shape, size_t a, size_t b, int sign) {
    double turns = 0;
    for (size_t d = shape->dims; d-- > 0; a /= shape->extents[d], b /= shape->extents[d])
        turns += (double)(a % shape->extents[d] * (b % shape->extents[d]) % shape->extents[d]) /
                 (double)shape->extents[d];
    return cos(2 * M_PI * turns) + sign * sin(2 * M_PI * turns) * I;
}

typedef struct {
    const BeProblem *problem;
    size_t place, width, runs_per_row;
    int sign;
    double cosines[RUN], sines[RUN]; /* along a run of the last dimension */
} Twiddles;

static Twiddles twiddles_for(const BeProblem *problem, size_t place, int sign) {
    const FftShape *shape = problem->shape;
    size_t width = shape->extents[shape->dims - 1];
    Twiddles twiddles = {problem, place, width, (width + RUN - 1) / RUN, .sign = sign};
    for (size_t j = 0; j < RUN && j < width; j++) {
        twiddles.cosines[j] = creal(twiddle(shape, j, place, sign));
        twiddles.sines[j] = cimag(twiddle(shape, j, place, sign));
    }
    return twiddles;
}

static DirectSum sum_directly(const Twiddles *twiddles, const void *data, size_t transform) {
    const FftShape *shape = twiddles->problem->shape;
    BeDtype dtype = twiddles->problem->dtype;
    double real = 0, imaginary = 0, energy = 0;
#pragma omp parallel for reduction(+ : real, imaginary, energy) if (shape->points >= PARALLEL_ITEMS)
    for (size_t run = 0; run < shape->points / twiddles->width * twiddles->runs_per_row; run++) {
        size_t along = run % twiddles->runs_per_row * RUN,
               first = run / twiddles->runs_per_row * twiddles->width + along;
        size_t count = twiddles->width - along < RUN ? twiddles->width - along : RUN;
        double re = 0, im = 0, squares = 0;
#pragma omp simd reduction(+ : re, im, squares)
        for (size_t j = 0; j < count; j++) {
            size_t at = 2 * (transform * shape->points + first + j);
            double x = number_at(data, dtype, at), y = number_at(data, dtype, at + 1);
            re += x * twiddles->cosines[j] - y * twiddles->sines[j];
            im += x * twiddles->sines[j] + y * twiddles->cosines[j];
            squares += x * x + y * y;
        }
        double complex phase = first ? twiddle(shape, first, twiddles->place, twiddles->sign) : 1;
        real += re * creal(phase) - im * cimag(phase);
        imaginary += re * cimag(phase) + im * creal(phase);
        energy += squares;
    }
    return (DirectSum){real + imaginary * I, energy};
}

/* Otherwise each transform's sum is parallel. The serial loops over the batch are written apart,
 * since a region nested in an `if (false)` one would start new threads for every transform. */
static bool is_parallel_over_batch(const FftShape *shape) {
    return shape->points < PARALLEL_ITEMS && shape->points * shape->batch >= PARALLEL_ITEMS;
}

static const char *expect(const BeProblem *problem, void *const *buffers, void *reference) {
    const FftShape *shape = problem->shape;
    for (size_t f = 0; f < FREQUENCIES; f++) {
        Twiddles twiddles = twiddles_for(problem, sampled_index(shape, f), -1);
        DirectSum *expected = (DirectSum *)reference + f * shape->batch;
        if (!is_parallel_over_batch(shape)) {
            for (size_t t = 0; t < shape->batch; t++)
                expected[t] = sum_directly(&twiddles, buffers[FFT_IN], t);
            continue;
        }
#pragma omp parallel for
        for (size_t t = 0; t < shape->batch; t++)
            expected[t] = sum_directly(&twiddles, buffers[FFT_IN], t);
    }
    return NULL;
}

static double distance_at(const BeProblem *problem, const void *data, size_t place,
                          double complex right) {
    return hypot(number_at(data, problem->dtype, 2 * place) - creal(right),
                 number_at(data, problem->dtype, 2 * place + 1) - cimag(right));
}

/* An output's usual size is the root of the input's energy, and its error a few roundings of that
 * for each stage. The check's own sums in f64 round too. */
static double verify_one(const Twiddles *inverse, void *const *buffers, const DirectSum *expected,
                         size_t t) {
    const BeProblem *problem = inverse->problem;
    const FftShape *shape = problem->shape;
    const Dtype *type = dtype_of(problem->dtype);
    double points = (double)shape->points,
           root = sqrt(expected[t].energy) + type->least_normal * points;
    double share = 8 * type->roundoff * (4 + log2(points)) + 0x1p-50 * sqrt(points / RUN);
    DirectSum back = sum_directly(inverse, buffers[FFT_OUT], t);
    double worst = excess(sqrt(back.energy / points) - sqrt(expected[t].energy), share * root);
    size_t first = t * shape->points;
    double point_error =
        distance_at(problem, buffers[FFT_IN], first + inverse->place, back.sum / points);
    double point_size = distance_at(problem, buffers[FFT_IN], first + inverse->place, 0);
    worst = fmax(worst, excess(point_error, share * (root / sqrt(points) + point_size)));
    for (size_t f = 0; f < FREQUENCIES; f++) {
        double complex right = expected[f * shape->batch + t].sum;
        worst = fmax(worst, excess(distance_at(problem, buffers[FFT_OUT],
                                               first + sampled_index(shape, f), right),
                                   share * (root + cabs(right))));
    }
    return worst;
}

static double verify(const BeProblem *problem, void *const *buffers, const void *reference) {
    const FftShape *shape = problem->shape;
    Twiddles inverse = twiddles_for(problem, sampled_index(shape, FREQUENCIES), 1);
    double worst = 0;
    if (!is_parallel_over_batch(shape)) {
        for (size_t t = 0; t < shape->batch; t++)
            worst = fmax(worst, verify_one(&inverse, buffers, reference, t));
        return worst;
    }
#pragma omp parallel for reduction(max : worst)
    for (size_t t = 0; t < shape->batch; t++)
        worst = fmax(worst, verify_one(&inverse, buffers, reference, t));
    return worst;
}

/* A length with a large prime factor is padded, and transformed three times. */
static double workspace_bytes(const BeProblem *problem) {
    size_t points = ((const FftShape *)problem->shape)->points;
    return (points & (points - 1) ? 4 : 1) * (double)be_buffer_bytes(problem, FFT_OUT);
}

static const Option options[] = {
    {"shape", "HxW", .help = "one to three extents, of any length", .reshaping = OPTION_SETS_SIZE},
    {"dims", "N", .yields_to = "shape", .help = "1 to 3, with the size along each (1)"},
    {"batch", "N", .help = "transforms in a call (1)"},
    {.name = NULL},
};

const Workload fft_workloads[] = {
    {.base = {.name = "fft",
              .summary = "Fourier transforms of complex numbers",
              .size_unit = "points on an edge",
              .traits = BE_TAKES_INPUT,
              .dtypes = REALS,
              .usual_size = 1 << 16,
              .smallest = 1 << 6,
              .largest = 1 << 24,
              .series = (const char *const[]){"dtype=f32", "dtype=f64", "dtype=f32 dims=2", NULL},
              .awkward_sizes = (const size_t[]){1, 2, 1021, 0},
              .awkward_options = (const char *const[]){"", "size=30 batch=7", "shape=12x301",
                                                       "shape=5x6x7 batch=2", NULL},
              .describe = describe,
              .generate = generate,
              .expect = expect,
              .verify = verify},
     .suite = SUITE_PATTERNS,
     .traits = TRAIT_SIZE_IS_EDGE,
     .options = options,
     .workspace_bytes = workspace_bytes,
     .operation = OPERATION_FFT,
     .synonyms = "fourier dft fft2 fftn spectrum"},
    {.base.name = NULL},
};
