/* The network on our matrix product. A block of rows goes through all the layers, and back, before
 * the next block starts, so its activations never leave the cache.
 *
 * A team of threads shares each product of a block. With many rows, every thread is a team of one
 * with blocks and a gradient of its own, and never waits. With few rows, all threads form one team,
 * so that each reads only its own part of the weights.
 *
 * In bf16 the call's state is an engine of ../matmul/narrow/. Units and deltas are kept in f32, and
 * rounded as that packs them. */
#include "../matmul/narrow/narrow.h"
#include "network.h"

#include <omp.h>

enum {
    ROWS_PER_THREAD = 192, /* in a block: enough to repay a pass over the gradient */
    FORWARD_ROWS = 96,
    NARROW_ROWS = 384,            /* in either pass: enough to repay the packing of the weights */
    MIN_ROWS_ALONE = 24,          /* for a thread to work as a team of one */
    MIN_ROWS_TRAINING_ALONE = 48, /* which must also repay the sum of the gradients */
    PRIVATE_GRADIENT_BYTES = 64 << 20, /* all threads' own gradients together */
};

typedef struct {
    const BeCall *call;
    const MlpShape *shape;
    const Engine *engine; /* NULL in f32 */
    Values parameters;
    size_t member, members;
    float *pack;       /* this thread's own */
    float *units;      /* each layer's outputs, [rows x outputs], one layer after another */
    float *deltas;     /* the loss's derivative by each of those, before the ReLU */
    float *transposed; /* the weights as [outputs x inputs], from the second layer on */
    float *gradient;
    bool accumulate; /* whether `gradient` already holds earlier rows */
    double loss;     /* of this thread's rows */
    Range rows;      /* the present block */
} Team;

static void team_barrier(const Team *team) {
    if (team->members > 1) {
#pragma omp barrier
    }
}

static Block multiply_share_in_f32(const Team *team, const NarrowProduct *p) {
    Product product = {p->m,        p->n,     p->k, p->a.values, p->a.row,     p->a.step,
                       p->b.values, p->b.row, p->c, p->c_row,    p->accumulate};
    Block block = gemm_grid_block(&product, gemm_grid(&product, team->members), team->member);
    gemm_block(&product, block, team->pack);
    return block;
}

static Block multiply_share(const Team *team, const NarrowProduct *product) {
    if (!team->engine)
        return multiply_share_in_f32(team, product);
    Block block = narrow_part(team->engine, product, team->member, team->members);
    narrow_block(team->engine, product, block, team->pack);
    return block;
}

static float *of_layer(const Team *team, float *values, size_t l) {
    return values + team->shape->layers[l].units_before * team->rows.count;
}

static Values in_f32(const float *values) {
    return (Values){values, false};
}

static Values inputs_of(const Team *team, size_t l) {
    return l > 0 ? in_f32(of_layer(team, team->units, l - 1))
                 : values_from(values_of(team->call, MLP_INPUTS),
                               team->rows.first * team->shape->layers[0].inputs);
}

static NarrowProduct dense_product(size_t m, size_t n, size_t k, Values a, Values b, float *c) {
    Factor left = {a.values, a.is_bf16 ? BE_BF16 : BE_F32, k, 1},
           right = {b.values, b.is_bf16 ? BE_BF16 : BE_F32, n, 1};
    return (NarrowProduct){m, n, k, left, right, c, n, false};
}

/* units = relu(inputs x weights + biases); the last layer has no ReLU. */
static void forward_layer(const Team *team, size_t l) {
    MlpLayer layer = team->shape->layers[l];
    float *units = of_layer(team, team->units, l);
    NarrowProduct product =
        dense_product(team->rows.count, layer.outputs, layer.inputs, inputs_of(team, l),
                      values_from(team->parameters, layer.weights), units);
    Block block = multiply_share(team, &product);
    Values biases = values_from(team->parameters, layer.biases + block.columns.first);
    float floor = l + 1 < team->shape->layer_count ? 0 : -INFINITY;
    for (size_t i = block.rows.first; i < block.rows.first + block.rows.count; i++) {
        float *out = units + i * layer.outputs + block.columns.first;
        for (size_t j = 0; j < block.columns.count; j++) {
            float unit = out[j] + value_at(biases, j);
            out[j] = unit < floor ? floor : unit;
        }
    }
    team_barrier(team);
}

static void finish_rows(Team *team) {
    size_t last = team->shape->layer_count - 1, width = team->shape->layers[last].outputs;
    Range mine = share_of(team->rows.count, 1, team->member, team->members);
    for (size_t i = mine.first; i < mine.first + mine.count; i++) {
        float *delta = team->shape->train ? of_layer(team, team->deltas, last) + i * width : NULL;
        team->loss += finish_row(team->call, team->rows.first + i,
                                 of_layer(team, team->units, last) + i * width, delta);
    }
}

/* The layer below's deltas = (deltas x transposed weights), where its ReLU was active. */
static void backward_layer(const Team *team, size_t l) {
    MlpLayer layer = team->shape->layers[l];
    const float *units = of_layer(team, team->units, l - 1);
    float *deltas = of_layer(team, team->deltas, l - 1);
    NarrowProduct product = dense_product(
        team->rows.count, layer.inputs, layer.outputs, in_f32(of_layer(team, team->deltas, l)),
        in_f32(team->transposed + layer.weights - team->shape->layers[1].weights), deltas);
    Block block = multiply_share(team, &product);
    for (size_t i = block.rows.first; i < block.rows.first + block.rows.count; i++) {
        const float *in = units + i * layer.inputs + block.columns.first;
        float *delta = deltas + i * layer.inputs + block.columns.first;
        for (size_t j = 0; j < block.columns.count; j++)
            delta[j] = in[j] > 0 ? delta[j] : 0;
    }
    team_barrier(team);
}

/* The weights' gradient = transposed inputs x deltas; the biases' = a row of ones x deltas. */
static void add_gradient(const Team *team, size_t l) {
    static const float one = 1;
    MlpLayer layer = team->shape->layers[l];
    NarrowProduct product =
        dense_product(layer.inputs, layer.outputs, team->rows.count, inputs_of(team, l),
                      in_f32(of_layer(team, team->deltas, l)), team->gradient + layer.weights);
    product.a.row = 1;
    product.a.step = layer.inputs;
    product.accumulate = team->accumulate;
    multiply_share(team, &product);
    product.m = 1;
    product.a = (Factor){&one, BE_F32, 1, 0};
    product.c = team->gradient + layer.biases;
    multiply_share_in_f32(team, &product);
}

static void pass_block(Team *team) {
    size_t layers = team->shape->layer_count;
    for (size_t l = 0; l < layers; l++)
        forward_layer(team, l);
    finish_rows(team);
    if (!team->shape->train)
        return;
    team_barrier(team);
    for (size_t l = layers - 1; l > 0; l--)
        backward_layer(team, l);
    for (size_t l = 0; l < layers; l++)
        add_gradient(team, l);
    team->accumulate = true;
}

static void transpose_weights(const Team *team, size_t thread, size_t threads) {
    for (size_t l = 1; l < team->shape->layer_count; l++) {
        MlpLayer layer = team->shape->layers[l];
        Values from = values_from(team->parameters, layer.weights);
        float *to = team->transposed + layer.weights - team->shape->layers[1].weights;
        Range mine = share_of(layer.inputs, LINE_REALS, thread, threads);
        for (size_t band = mine.first; band < mine.first + mine.count; band += LINE_REALS)
            for (size_t j = 0; j < layer.outputs; j++)
                for (size_t i = band; i < smaller(band + LINE_REALS, layer.inputs); i++)
                    to[j * layer.inputs + i] = value_at(from, i * layer.outputs + j);
    }
}

/* The scratch, in floats: packs, then units, deltas and gradients, for each thread in turn, and
 * last the transposed weights. One team of all threads joins their units, and their deltas. */
typedef struct {
    size_t thread_pack, thread_units, thread_gradient;
    size_t units, deltas, gradients, transposed, total;
} Layout;

static bool threads_work_alone(const BeCall *call, size_t rows) {
    const MlpShape *shape = call->problem->shape;
    size_t threads = (size_t)call->threads;
    if (!shape->train)
        return rows >= MIN_ROWS_ALONE * threads;
    return rows >= MIN_ROWS_TRAINING_ALONE * threads &&
           threads * shape->parameters * sizeof(float) <= PRIVATE_GRADIENT_BYTES;
}

static size_t block_rows(const BeCall *call) {
    const MlpShape *shape = call->problem->shape;
    return call->state ? NARROW_ROWS : shape->train ? ROWS_PER_THREAD : FORWARD_ROWS;
}

static Layout lay_out(const BeCall *call) {
    const MlpShape *shape = call->problem->shape;
    size_t threads = (size_t)call->threads, items = call->problem->items;
    size_t rows = smaller(call->state ? NARROW_ROWS : ROWS_PER_THREAD, divide_up(items, threads));
    Layout layout = {.thread_pack = call->state ? NARROW_PACK_BYTES / sizeof(float) : PACK_REALS,
                     .thread_units = round_up(rows * shape->units, LINE_REALS)};
    if (shape->train && threads_work_alone(call, items))
        layout.thread_gradient = round_up(shape->parameters, LINE_REALS);
    layout.units = threads * layout.thread_pack;
    layout.deltas = layout.units + threads * layout.thread_units;
    layout.gradients = layout.deltas + (shape->train ? threads * layout.thread_units : 0);
    layout.transposed = layout.gradients + (threads - 1) * layout.thread_gradient;
    size_t later_layers = shape->parameters - shape->layers[0].biases;
    layout.total = layout.transposed + (shape->train ? later_layers : 0);
    return layout;
}

const char *mlp_open_tuned(BeCall *call) {
    call->scratch_bytes = lay_out(call).total * sizeof(float);
    return NULL;
}

static Team team_of(const BeCall *call, const Layout *layout, size_t thread, bool alone) {
    const MlpShape *shape = call->problem->shape;
    float *scratch = call->scratch;
    size_t number = alone ? thread : 0;
    return (Team){.call = call,
                  .shape = shape,
                  .engine = call->state,
                  .parameters = values_of(call, MLP_PARAMETERS),
                  .member = alone ? 0 : thread,
                  .members = alone ? 1 : (size_t)call->threads,
                  .pack = scratch + thread * layout->thread_pack,
                  .units = scratch + layout->units + number * layout->thread_units,
                  .deltas = scratch + layout->deltas + number * layout->thread_units,
                  .transposed = scratch + layout->transposed,
                  .gradient = number == 0 ? call->buffers[MLP_OUTPUT]
                                          : scratch + layout->gradients +
                                                (number - 1) * layout->thread_gradient,
                  .accumulate = number == 0 && call->first > 0};
}

static void add_private_gradients(const BeCall *call, const Layout *layout, size_t thread) {
    const MlpShape *shape = call->problem->shape;
    const size_t stretch = 2048; /* of the total, which stays in the L1 cache meanwhile */
    const float *others = (const float *)call->scratch + layout->gradients;
    float *total = call->buffers[MLP_OUTPUT];
    Range mine = share_of(shape->parameters, LINE_REALS, thread, (size_t)call->threads);
    for (size_t first = mine.first, end = first + mine.count; first < end; first += stretch)
        for (size_t other = 0; other + 1 < (size_t)call->threads; other++)
            for (size_t i = first; i < smaller(first + stretch, end); i++)
                total[i] += others[other * layout->thread_gradient + i];
}

/* Returns the loss of this thread's rows. `next_block` hands out blocks to threads that work alone:
 * each has one to start with, so that each gradient gets written. */
static double work(const BeCall *call, size_t thread, size_t *next_block) {
    size_t threads = (size_t)call->threads;
    bool alone = threads_work_alone(call, call->count);
    Layout layout = lay_out(call);
    Team team = team_of(call, &layout, thread, alone);
    if (team.shape->train) {
        transpose_weights(&team, thread, threads);
        if (alone && threads > 1) {
#pragma omp barrier
        }
    }
    size_t blocks = divide_up(call->count, threads * block_rows(call)) * (alone ? threads : 1);
    /* Halving the last blocks lets threads finish together, but costs passes over a gradient. */
    size_t halved = alone && threads > 1 && blocks > threads && !team.shape->train ? threads : 0;
    size_t whole = blocks - halved, parts = blocks + halved;
    for (size_t part = alone ? thread : 0; part < parts;) {
        team.rows = part < whole ? share_of(call->count, 1, part, blocks)
                                 : share_of(call->count, 1, whole + part, 2 * blocks);
        team.rows.first += call->first;
        pass_block(&team);
        part = alone ? next_part(next_block, parts, threads) : part + 1;
        if (part < parts)
            team_barrier(&team);
    }
    if (team.shape->train && alone && threads > 1) {
#pragma omp barrier
        add_private_gradients(call, &layout, thread);
    }
    return team.loss;
}

/* The scratch has room for the team that was asked for, or for one thread, but not for every team
 * in between. So if OpenMP gives fewer threads, the first does it all. */
static double work_in_team(const BeCall *call, size_t *next_block) {
    size_t thread = (size_t)omp_get_thread_num();
    if (team_size() == (size_t)call->threads)
        return work(call, thread, next_block);
    BeCall serial = *call;
    serial.threads = 1;
    return thread == 0 ? work(&serial, 0, next_block) : 0;
}

const char *mlp_run_tuned(const BeCall *call) {
    const MlpShape *shape = call->problem->shape;
    size_t next_block = 0;
    double loss = 0;
    if (call->threads == 1) {
        loss = work(call, 0, &next_block);
    } else {
#pragma omp parallel num_threads(call->threads) reduction(+ : loss)
        loss += work_in_team(call, &next_block);
    }
    if (shape->train) {
        float *mean_loss = (float *)call->buffers[MLP_OUTPUT] + shape->parameters;
        *mean_loss = (float)loss + (call->first > 0 ? *mean_loss : 0);
    }
    return NULL;
}
