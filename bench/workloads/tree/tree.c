/* Rows scored by the user's model, or by a random one. Each margin is checked against a walk of the
 * model itself, in f64, so the compiling of the forest is checked along with the variants. */
#include "parts.h"
#include "support/memory.h"
#include "support/settings.h"
#include "workloads/builtin.h"
#include "workloads/columns.h"

#include <float.h>

enum {
    MAX_DEPTH = 20,
    MAX_TREES = 100000,
    MAX_FEATURES = 32768,
    MAX_OUTPUTS = 1000,
    MAX_NODES = 1 << 26,
    USUAL_WALKS = 1 << 23,
    DISTINCT_WALKS = 1 << 21,
    MIN_DISTINCT_ROWS = 1024
};

typedef struct {
    TreeShape shape; /* first, as that is all that the variants see */
    size_t forest_bytes;
    const Model *model; /* the user's, or `grown` */
    const Model *grown;
    bool mixed;
    Columns rows;
    size_t distinct_rows; /* the rest repeat these */
} Scoring;

static const Option options[] = {
    {"trees", "N", .help = "how many (100)"},
    {"depth", "N", .help = "their greatest depth (8)", .growth = 2},
    {"features", "N", .help = "the numbers in a row (32)"},
    {"outputs", "N", .help = "the margins of a row (1)"},
    {"splits", "KIND", .help = "numeric; or mixed, with categories and missing values"},
    {.name = NULL},
};

static const char *read_spec(const BeRequest *request, ForestSpec *spec) {
    static const char *const splits[] = {"numeric", "mixed", NULL};
    size_t mixed = 0;
    RETURN_IF_FAILED(count_option(request, "trees", 1, MAX_TREES, &spec->trees));
    RETURN_IF_FAILED(count_option(request, "depth", 0, MAX_DEPTH, &spec->depth));
    RETURN_IF_FAILED(count_option(request, "features", 1, MAX_FEATURES, &spec->features));
    RETURN_IF_FAILED(count_option(request, "outputs", 1, MAX_OUTPUTS, &spec->outputs));
    RETURN_IF_FAILED(choice_option(request, "splits", splits, &mixed));
    spec->mixed = mixed;
    if (spec->trees << (spec->depth + 1) > MAX_NODES)
        return refuse("%zu trees of depth %zu could pass the limit of 2^26 nodes", spec->trees,
                      spec->depth);
    return NULL;
}

/* So that random trees split the user's rows where those lie. */
static double *spans_of(const BeTable *table) {
    Columns columns = columns_without(table, table->label_column);
    double *spans = malloc(2 * columns.width * sizeof *spans);
    for (size_t i = 0; i < columns.width && spans; i++) {
        double least = NAN, greatest = NAN;
        for (size_t row = 0; row < table->rows; row += table->rows / 1000 + 1) {
            double x = columns_value(columns, row * columns.width + i);
            least = isfinite(x) ? fmin(least, x) : least;
            greatest = isfinite(x) ? fmax(greatest, x) : greatest;
        }
        spans[2 * i] = isnan(least) ? 0 : least;
        spans[2 * i + 1] = isnan(least) ? 0 : greatest;
    }
    return spans;
}

static const char *grow(const BeRequest *request, BeProblem *problem, Scoring *scoring) {
    const BeTable *table = request->input_count ? request->inputs[0] : NULL;
    size_t width = table ? columns_without(table, table->label_column).width : 32;
    ForestSpec spec = {
        .trees = 100, .depth = 8, .features = width, .outputs = 1, .seed = request->seed};
    RETURN_IF_FAILED(read_spec(request, &spec));
    double *spans = table && spec.features == width ? spans_of(table) : NULL;
    spec.spans = spans;
    scoring->model = scoring->grown = tree_acquire_grown(&spec);
    free(spans);
    scoring->mixed = spec.mixed;
    APPEND(problem->params, " trees=%zu depth=%zu features=%zu", spec.trees, spec.depth,
           spec.features);
    if (be_option(request, "outputs", NULL))
        APPEND(problem->params, " outputs=%zu", spec.outputs);
    APPEND(problem->params, "%s", spec.mixed ? " splits=mixed" : "");
    return scoring->grown ? NULL : "out of memory";
}

static const char *take_model(const BeRequest *request, BeProblem *problem, Scoring *scoring) {
    const Model *model = scoring->model = request->model;
    for (const Option *option = options; option->name; option++)
        if (be_option(request, option->name, NULL))
            return refuse("--model settles the %s, so that cannot be chosen or swept",
                          option->name);
    /* Unless a size is given, a large model gets fewer rows, so that its answer comes as soon. */
    while (!be_option(request, "size", NULL) && request->input_count == 0 && problem->items > 1 &&
           problem->items * model->tree_count > USUAL_WALKS)
        problem->items /= 2;
    const char *slash = strrchr(model->path, '/');
    ShortString name = without_blanks(slash ? slash + 1 : model->path);
    APPEND(problem->params, " model=%s trees=%zu features=%zu", name.text, model->tree_count,
           model->features);
    if (model->outputs > 1)
        APPEND(problem->params, " outputs=%zu", model->outputs);
    return NULL;
}

static const char *refuse_width(const BeTable *table, size_t features) {
    bool labelled = table->label_column < table->columns;
    ShortString remedy = {""};
    if (labelled && table->columns == features)
        remedy = short_string("; if the label is one of them, give --label none");
    else if (!labelled && table->columns == features + 1)
        remedy = short_string("; if the last is the label, give --label %zu",
                              place_of_column(table, features));
    else if (table->columns > features)
        remedy = short_string("; choose them with --columns");
    return refuse("%s has %zu columns%s, and the trees take %zu features%s", table->name,
                  table->columns - labelled, labelled ? " beside the label" : "", features,
                  remedy.text);
}

/* Text and whole numbers have no float type of their own: they get the one that the model's
 * library would score them in. */
static const char *take_rows(const BeRequest *request, BeProblem *problem, Scoring *scoring) {
    const BeTable *table = request->inputs[0];
    size_t features = scoring->model->features;
    if (request->input_count > 1)
        return "tree takes one --input, its rows";
    scoring->rows = columns_without(table, table->label_column);
    if (scoring->rows.width != features)
        return refuse_width(table, features);
    bool typed = !table->lines && table->dtype & (BE_F32 | BE_F64);
    if (!be_option(request, "dtype", NULL))
        problem->dtype = typed                                              ? table->dtype
                         : request->model && !request->model->rounds_to_f32 ? BE_F64
                                                                            : BE_F32;
    return columns_check(scoring->rows,
                         (problem->items < table->rows ? problem->items : table->rows) * features,
                         problem->dtype, ANY_VALUES);
}

/* The reference walks ten times as slowly as the variants. So generated rows repeat, after far more
 * branches than a predictor can learn, and at an odd distance, which no block of rows shares. */
static size_t count_distinct_rows(const Scoring *scoring, size_t items) {
    size_t generated = DISTINCT_WALKS / (scoring->model->tree_count + 1) + MIN_DISTINCT_ROWS;
    size_t period = scoring->rows.table ? scoring->rows.table->rows : generated | 1;
    return period < items ? period : items;
}

/* A row's reference is its margins, and then for each the sum of its leaves' absolute values. */
static const char *describe(const BeRequest *request, BeProblem *problem) {
    Scoring *scoring = problem->shape = calloc(1, sizeof *scoring);
    if (!scoring)
        return "out of memory";
    RETURN_IF_FAILED((request->model ? take_model : grow)(request, problem, scoring));
    if (request->input_count > 0)
        RETURN_IF_FAILED(take_rows(request, problem, scoring));
    RETURN_IF_FAILED(
        tree_compile(scoring->model, problem->dtype, &scoring->shape, &scoring->forest_bytes));
    const Model *model = scoring->model;
    if ((double)problem->items * (double)model->outputs > 0x1p56)
        return "that size is larger than any memory";
    problem->work = (double)problem->items * fmax(1, (double)model->tree_count);
    scoring->distinct_rows = count_distinct_rows(scoring, problem->items);
    problem->reference_bytes = scoring->distinct_rows * 2 * model->outputs * sizeof(double);
    problem->result_columns = model->outputs > 1 ? model->outputs : 0;
    be_add_array(problem, BE_IN | BE_PER_ITEM, problem->dtype, model->features);
    be_add_buffer(problem, BE_IN | BE_MODEL, scoring->forest_bytes);
    be_add_array(problem, BE_OUT | BE_PER_ITEM, BE_F32, model->outputs);
    return NULL;
}

static void release(BeProblem *problem) {
    Scoring *scoring = problem->shape;
    tree_release_grown(scoring->grown);
}

/* Missing values, zeros, and categories that include some unknown to the trees. */
static void mix_rows(const BeProblem *problem, size_t features, void *rows, uint64_t seed) {
    const Scoring *scoring = problem->shape;
    for (size_t i = 0; i < scoring->distinct_rows * features; i++) {
        uint64_t choice = random_bits(~seed, i) % 16;
        if (choice < 2)
            set_number(rows, problem->dtype, i, choice ? 0 : NAN);
        else if ((i % features + 1) % CATEGORY_SPACING == 0)
            set_number(rows, problem->dtype, i,
                       (GROWN_CATEGORIES + 6) * random_fraction(seed, i) - 3);
    }
}

static void draw_rows(const BeProblem *problem, void *rows, uint64_t seed) {
    const Scoring *scoring = problem->shape;
    const Model *model = scoring->model;
    if (model->path && model_draw_rows(model, problem->dtype, scoring->distinct_rows, seed, rows))
        return;
    fill_uniform(rows, problem->dtype, scoring->distinct_rows * model->features, seed);
    if (scoring->mixed)
        mix_rows(problem, model->features, rows, seed);
}

static void generate(const BeProblem *problem, size_t buffer, void *data, uint64_t seed) {
    const Scoring *scoring = problem->shape;
    size_t features = scoring->model->features,
           row_bytes = features * be_dtype_bytes(problem->dtype);
    if (buffer == TREE_FOREST) {
        memcpy(data, scoring->shape.block, scoring->forest_bytes);
    } else if (scoring->rows.table) {
        columns_copy(scoring->rows, problem->items * features, problem->dtype, data);
    } else {
        draw_rows(problem, data, seed);
        memory_repeat(data, scoring->distinct_rows * row_bytes, problem->items * row_bytes);
    }
}

static const char *expect(const BeProblem *problem, void *const *buffers, void *reference) {
    const Scoring *scoring = problem->shape;
    const Model *model = scoring->model;
    bool out_of_memory = false;
#pragma omp parallel reduction(| : out_of_memory) if (problem->work >= PARALLEL_ITEMS / 8.0)
    {
        double *row = malloc(model->features * sizeof *row);
        out_of_memory = !row;
#pragma omp for
        for (size_t i = 0; i < scoring->distinct_rows; i++) {
            double *margins = (double *)reference + 2 * i * model->outputs;
            for (size_t feature = 0; feature < model->features && row; feature++)
                row[feature] =
                    number_at(buffers[TREE_ROWS], problem->dtype, i * model->features + feature);
            if (row)
                model_score(model, row, margins, margins + model->outputs);
        }
        free(row);
    }
    return out_of_memory ? "out of memory" : NULL;
}

/* Only the order of the additions is free, and their errors add like a random walk. */
static double verify(const BeProblem *problem, void *const *buffers, const void *reference) {
    const Scoring *scoring = problem->shape;
    const Model *model = scoring->model;
    const float *margins = buffers[TREE_MARGINS];
    size_t outputs = model->outputs;
    double noise = FLT_EPSILON * (1 + sqrt((double)model->tree_count)), worst = 0;
#pragma omp parallel for reduction(max : worst) if (problem->items >= PARALLEL_ITEMS)
    for (size_t i = 0; i < problem->items; i++) {
        const double *expected =
            (const double *)reference + 2 * (i % scoring->distinct_rows) * outputs;
        for (size_t k = 0; k < outputs; k++)
            worst = fmax(worst, excess(margins[i * outputs + k] - expected[k],
                                       noise * (expected[outputs + k] + FLT_MIN)));
    }
    return worst;
}

const Workload tree_workloads[] = {
    {.base = {.name = "tree",
              .summary = "rows scored by a forest of irregular decision trees",
              .size_unit = "rows",
              .work_unit = "walk",
              .traits = BE_SLICEABLE | BE_BRANCHY | BE_TAKES_INPUT,
              .dtypes = BE_F32 | BE_F64,
              .usual_size = 1 << 16,
              .smallest = 1,
              .largest = 1 << 20,
              .awkward_sizes = (const size_t[]){1, 7, 9, 15, 17, 127, 129, 1021, 0},
              .awkward_options =
                  (const char *const[]){
                      "", "trees=23 outputs=3 splits=mixed", "size=131 trees=1 depth=0 features=1",
                      "size=131 trees=131 depth=12 features=5",
                      "size=4507 trees=37 depth=8 features=101",
                      "size=6007 trees=3 depth=4 features=401",
                      "size=301 trees=1 depth=18 features=12",
                      "size=35003 trees=57 depth=4 features=7",
                      "size=35003 trees=5 depth=5 features=8",
                      "size=35003 trees=27 depth=9 features=3 splits=mixed",
                      "size=35003 trees=7 depth=11 features=9 outputs=2 splits=mixed",
                      "size=9001 trees=2 outputs=3 features=99 splits=mixed", NULL},
              .describe = describe,
              .release = release,
              .generate = generate,
              .expect = expect,
              .verify = verify},
     .suite = SUITE_CLASSIC,
     .takes_gaps = true,
     .traits = TRAIT_TAKES_MODEL | TRAIT_GATHERS | TRAIT_SERVES_MODEL,
     .options = options,
     .takes_labels = true},
    {.base.name = NULL},
};
