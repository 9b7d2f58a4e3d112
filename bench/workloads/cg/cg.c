/* The reference is the same iteration in f64. On the generated grid a variant must match it,
 * element by element. On the user's matrix rounding can delay convergence a lot, so there the
 * energy, x A x / 2 - b x, need only have fallen as far as the reference's had after a quarter of
 * the steps. */
#include "cg.h"

#include "workloads/csr_source.h"
#include "workloads/rounding.h"

typedef struct {
    double energy, last_move, largest;
    double x[];
} Expected;

/* The iteration sums r r and p A p. */
static const char *check_squares(const BeRequest *request, const BeProblem *problem) {
    const CsrSource *source = problem->shape;
    long double square = (long double)source->largest_factor * source->largest_factor;
    RETURN_IF_FAILED(check_magnitude(request, problem->dtype, square * source->shape.rows));
    return check_magnitude(request, problem->dtype,
                           square * source->largest_entry * source->shape.entries);
}

/* The solution has an element of about b over each diagonal value, so every row counts. */
static const char *check_diagonal(const BeProblem *problem) {
    const CsrSource *source = problem->shape;
    for (size_t row = 0; source->table && row < problem->items; row++) {
        double size = fabs(csr_diagonal(source, row));
        if (size > 0 && size < dtype_of(problem->dtype)->least_normal)
            return check_in_range(source->table->name,
                                  short_string("row %zu's diagonal value is", row + 1).text,
                                  problem->dtype, size);
    }
    return NULL;
}

static const char *describe(const BeRequest *request, BeProblem *problem) {
    RETURN_IF_FAILED(csr_describe(request, MATRIX_GRID, problem));
    CsrShape *shape = problem->shape;
    if (shape->rows != shape->columns)
        return refuse("%s is %d x %d, and cg needs a square matrix", request->inputs[0]->name,
                      shape->rows, shape->columns);
    RETURN_IF_FAILED(check_squares(request, problem));
    RETURN_IF_FAILED(check_diagonal(problem));
    shape->steps = 50;
    RETURN_IF_FAILED(count_option(request, "steps", 1, 1 << 24, &shape->steps));
    APPEND(problem->params, " steps=%zu", shape->steps);
    double steps = (double)shape->steps;
    problem->work = steps * (2.0 * shape->entries + 10.0 * shape->rows);
    problem->launches = 3 * steps;
    problem->traffic_bytes =
        steps * (csr_bytes(problem) + 9.0 * (double)be_buffer_bytes(problem, CSR_OUT));
    problem->reference_bytes = sizeof(Expected) + problem->items * sizeof(double);
    return NULL;
}

/* Returns x A x, and gives A x if there is room for it, and the sum of the terms' sizes. */
static double multiply(const BeProblem *problem, void *const *buffers, const void *x,
                       BeDtype x_dtype, double *product, double *sizes) {
    const int *starts = buffers[CSR_STARTS], *columns = buffers[CSR_COLUMNS];
    double total = 0, all_sizes = 0;
#pragma omp parallel for reduction(+ : total, all_sizes) if (problem->items >= PARALLEL_ITEMS / 16)
    for (size_t row = 0; row < problem->items; row++) {
        double sum = 0, size = 0, own = number_at(x, x_dtype, row);
        for (int k = starts[row]; k < starts[row + 1]; k++) {
            double term = number_at(buffers[CSR_VALUES], problem->dtype, (size_t)k) *
                          number_at(x, x_dtype, (size_t)columns[k]);
            sum += term;
            size += fabs(term);
        }
        if (product)
            product[row] = sum;
        total += own * sum;
        all_sizes += fabs(own) * size;
    }
    *sizes = all_sizes;
    return total;
}

static bool is_symmetric(const BeProblem *problem, void *const *buffers, double *room) {
    size_t n = problem->items;
    double *u = room, *v = room + n, *product = room + 2 * n, sizes[2], gap = 0;
    fill_uniform(room, BE_F64, 2 * n, 1);
    multiply(problem, buffers, u, BE_F64, product, &sizes[0]);
    for (size_t i = 0; i < n; i++)
        gap += v[i] * product[i];
    multiply(problem, buffers, v, BE_F64, product, &sizes[1]);
    for (size_t i = 0; i < n; i++)
        gap -= u[i] * product[i];
    return fabs(gap) <= 1e-5 * (sizes[0] + sizes[1]) / sqrt((double)n);
}

static const char overflows[] =
    "is so badly scaled that cg overflows in this precision; scale its rows and columns";

static const char *iterate(const BeProblem *problem, void *const *buffers, Expected *expected,
                           double *room) {
    size_t n = problem->items, steps = ((const CsrShape *)problem->shape)->steps;
    double *x = expected->x, *r = room, *p = room + n, *q = room + 2 * n, rr = 0, sizes = 0;
    for (size_t i = 0; i < n; i++) {
        x[i] = 0;
        r[i] = p[i] = number_at(buffers[CSR_IN], problem->dtype, i);
        rr += r[i] * r[i];
    }
    expected->energy = expected->last_move = 0;
    double negligible = cg_negligible(BE_F64, rr), last = cg_negligible(problem->dtype, rr);
    const Dtype *type = dtype_of(problem->dtype);
    for (size_t step = 0; step < steps && rr > negligible; step++) {
        double pq = multiply(problem, buffers, p, BE_F64, q, &sizes), alpha = rr / pq, next = 0;
        if (!isfinite(sizes))
            return overflows;
        if (!(pq > 0))
            return "is not positive definite, which cg needs";
        /* p A p would underflow to zero before the residual is negligible. */
        if (rr > last && last / alpha / type->roundoff < type->least_normal)
            return "has values too small for cg in this precision; scale the data";
        if (rr > last && !(2 * fmax(fmax(rr, alpha), sizes) <= type->largest))
            return overflows;
        expected->energy -= step <= steps / 4 ? alpha * rr / 2 : 0;
        expected->last_move = step + 1 == steps ? alpha * max_abs(p, BE_F64, n) : 0;
#pragma omp parallel for simd reduction(+ : next) if (parallel : n >= PARALLEL_ITEMS / 4)
        for (size_t i = 0; i < n; i++) {
            x[i] += alpha * p[i];
            r[i] -= alpha * q[i];
            next += r[i] * r[i];
        }
#pragma omp parallel for simd if (parallel : n >= PARALLEL_ITEMS / 4)
        for (size_t i = 0; i < n; i++)
            p[i] = r[i] + next / rr * p[i];
        rr = next;
    }
    expected->largest = max_abs(x, BE_F64, n);
    return 2 * expected->largest <= type->largest ? NULL : overflows;
}

static const char *expect(const BeProblem *problem, void *const *buffers, void *reference) {
    CsrSource *source = problem->shape;
    double *room = malloc(3 * problem->items * sizeof *room);
    if (!room)
        return "out of memory";
    source->fault = source->table && !is_symmetric(problem, buffers, room)
                        ? "is not symmetric, which cg needs"
                        : iterate(problem, buffers, reference, room);
    free(room);
    return source->fault;
}

static double verify_energy(const BeProblem *problem, void *const *buffers,
                            const Expected *expected) {
    double sizes = 0,
           energy = multiply(problem, buffers, buffers[CSR_OUT], problem->dtype, NULL, &sizes) / 2;
    for (size_t i = 0; i < problem->items; i++)
        energy -= number_at(buffers[CSR_IN], problem->dtype, i) *
                  number_at(buffers[CSR_OUT], problem->dtype, i);
    double allowed = fmin(64 * dtype_of(problem->dtype)->roundoff * sizes, -expected->energy / 4);
    return energy <= expected->energy ? 0 : excess(energy - expected->energy, allowed);
}

static double verify(const BeProblem *problem, void *const *buffers, const void *reference) {
    const Expected *expected = reference;
    double roundoff = dtype_of(problem->dtype)->roundoff, worst = 0;
    double allowed = expected->last_move / 4 +
                     (64 + 8 * pow((double)problem->items, 1.0 / 3)) * roundoff * expected->largest;
    if (((const CsrSource *)problem->shape)->table)
        return verify_energy(problem, buffers, expected);
#pragma omp parallel for reduction(max : worst) if (problem->items >= PARALLEL_ITEMS)
    for (size_t i = 0; i < problem->items; i++) {
        double ratio =
            excess(number_at(buffers[CSR_OUT], problem->dtype, i) - expected->x[i], allowed);
        worst = ratio > worst ? ratio : worst;
    }
    return worst;
}

static const char *fault_of(const BeProblem *problem) {
    return ((const CsrSource *)problem->shape)->fault;
}

static const Option options[] = {{"steps", "N", .help = "iterations (50)"}, {.name = NULL}};

const Workload cg_workloads[] = {
    {.base = {.name = "cg",
              .summary = "conjugate-gradient iterations on a sparse system",
              .size_unit = "rows",
              .traits = BE_TAKES_INPUT,
              .dtypes = REALS,
              .usual_size = 1 << 16,
              .smallest = 1 << 8,
              .largest = 1 << 22,
              .series = BOTH_PRECISIONS,
              .awkward_sizes = (const size_t[]){1, 5, 1021, 0},
              .awkward_options = (const char *const[]){"steps=1", "steps=30", "size=300 steps=300",
                                                       "size=140009 steps=3", NULL},
              .describe = describe,
              .generate = csr_generate,
              .expect = expect,
              .verify = verify},
     .suite = SUITE_PATTERNS,
     .needs_columns = first_is_matrix,
     .traits = TRAIT_SIZE_IS_EDGE,
     .options = options,
     .takes_sparse = true,
     .input_fault = fault_of,
     .steps_option = "steps",
     .model_noun = "the matrix",
     .caveat = {"scalar",
                "In every iteration the host waits for a scalar, the residual, to test for "
                "convergence. That wait and three launches cost the same at any size."},
     .synonyms = "conjugate-gradient krylov iterative gmres bicgstab"},
    {.base.name = NULL},
};
