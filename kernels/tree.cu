// A forest of decision trees on the GPU. Its twin is cpu/tree/.
//
// plain: a thread for each row. A warp's 32 rows lie in 32 different cache lines, so each step is
//        32 separate reads; and few rows leave most of the GPU idle.
// tuned: with many rows, a block keeps its rows in shared memory, each in a bank of its own, and
//        every thread walks several trees at once to fill the waits. With few rows, a block takes
//        one row and its threads take the trees.
#include "common.cuh"

namespace {

struct Job {
    const float *rows; // [count x features]
    const Tree *trees;
    const TreeNode *nodes;
    float *margins;
    size_t count;
    unsigned tree_count, features;
};

Job job_of(const BeCall *call) {
    const TreeShape &shape = shape_of<TreeShape>(call);
    const Tree *trees = buffer<Tree>(call, TREE_FOREST);
    return {buffer<float>(call, TREE_ROWS) + call->first * shape.features,
            trees,
            reinterpret_cast<const TreeNode *>(trees + shape.trees),
            buffer<float>(call, TREE_MARGINS) + call->first,
            call->count,
            shape.trees,
            shape.features};
}

// One load for the whole node: x is its value's bits, y its feature and its left child.
__device__ TreeNode load_node(const TreeNode *node) {
    uint2 words = __ldg(reinterpret_cast<const uint2 *>(node));
    return {__uint_as_float(words.x), static_cast<uint16_t>(words.y),
            static_cast<uint16_t>(words.y >> 16)};
}

__device__ float walk(const Job &job, unsigned tree, const float *row) {
    const TreeNode *root = job.nodes + job.trees[tree].root;
    TreeNode node = load_node(root);
    while (node.feature != job.features)
        node = load_node(root + (row[node.feature] < node.value ? node.left : node.left + 1));
    return node.value;
}

constexpr int THREADS = 256;

__global__ void thread_a_row(Job job) {
    size_t i = size_t{blockIdx.x} * blockDim.x + threadIdx.x;
    if (i >= job.count)
        return;
    float margin = 0;
    for (unsigned tree = 0; tree < job.tree_count; tree++)
        margin += walk(job, tree, job.rows + i * job.features);
    job.margins[i] = margin;
}

const char *run_plain(const BeCall *call) {
    thread_a_row<<<blocks_for(call->count, THREADS), THREADS, 0, stream_of(call)>>>(job_of(call));
    return launch_failure();
}

constexpr int TREE_THREADS = 128;

__global__ void block_a_row(Job job) {
    __shared__ float warp_sums[TREE_THREADS / WARP];
    float margin = 0;
    for (unsigned tree = threadIdx.x; tree < job.tree_count; tree += TREE_THREADS)
        margin += walk(job, tree, job.rows + size_t{blockIdx.x} * job.features);
    margin = warp_sum(margin);
    if (threadIdx.x % WARP == 0)
        warp_sums[threadIdx.x / WARP] = margin;
    __syncthreads();
    if (threadIdx.x == 0) {
        for (int warp = 1; warp < TREE_THREADS / WARP; warp++)
            margin += warp_sums[warp];
        job.margins[blockIdx.x] = margin;
    }
}

#ifndef TREE_WALKS
#define TREE_WALKS 4
#endif
constexpr int WALKS = TREE_WALKS;

// The sum of one row's leaves in COUNT trees. The row's features lie ROWS apart.
template <int COUNT, int ROWS>
__device__ float walk_together(const Job &job, unsigned first_tree, const float *row) {
    const TreeNode *roots[COUNT];
    TreeNode nodes[COUNT];
    unsigned depth = 0;
    for (int w = 0; w < COUNT; w++) {
        Tree tree = job.trees[first_tree + w];
        roots[w] = job.nodes + tree.root;
        nodes[w] = load_node(roots[w]);
        depth = max(depth, tree.depth);
    }
    for (unsigned level = 0; level < depth; level++) {
#pragma unroll
        for (int w = 0; w < COUNT; w++) {
            unsigned right = row[nodes[w].feature * ROWS] >= nodes[w].value;
            nodes[w] = load_node(roots[w] + (nodes[w].left + right));
        }
    }
    float sum = 0;
    for (const TreeNode &node : nodes)
        sum += node.value;
    return sum;
}

// A block has ROWS rows, and THREADS / ROWS teams of threads that share out the trees.
template <int ROWS>
__global__ void __launch_bounds__(THREADS) rows_in_shared_memory(Job job) {
    constexpr int TEAMS = THREADS / ROWS;
    extern __shared__ float columns[]; // [(features + 1) x ROWS]
    __shared__ float margins[THREADS];
    unsigned lane = threadIdx.x % ROWS, team = threadIdx.x / ROWS;
    size_t i = size_t{blockIdx.x} * ROWS + lane;
    const float *row = job.rows + min(i, job.count - 1) * job.features;
    for (unsigned feature = team; feature <= job.features; feature += TEAMS)
        columns[feature * ROWS + lane] = feature < job.features ? row[feature] : nanf("");
    __syncthreads();
    float margin = 0;
    unsigned grouped = job.tree_count / WALKS * WALKS;
    for (unsigned tree = team * WALKS; tree < grouped; tree += TEAMS * WALKS)
        margin += walk_together<WALKS, ROWS>(job, tree, columns + lane);
    for (unsigned tree = grouped + team; tree < job.tree_count; tree += TEAMS)
        margin += walk_together<1, ROWS>(job, tree, columns + lane);
    margins[threadIdx.x] = margin;
    __syncthreads();
    if (team == 0 && i < job.count) {
        for (int other = 1; other < TEAMS; other++)
            margin += margins[other * ROWS + lane];
        job.margins[i] = margin;
    }
}

template <int ROWS>
bool launch_shared(const Job &job, size_t fewest_blocks, cudaStream_t stream) {
    constexpr size_t MOST_BYTES = 47 << 10;
    size_t bytes = (job.features + 1) * ROWS * sizeof(float);
    if (bytes > MOST_BYTES || job.count < fewest_blocks * ROWS)
        return false;
    rows_in_shared_memory<ROWS><<<blocks_for(job.count, ROWS), THREADS, bytes, stream>>>(job);
    return true;
}

#ifndef TREE_ROWS_A_BLOCK
#define TREE_ROWS_A_BLOCK 128
#endif
const char *run_tuned(const BeCall *call) {
    Job job = job_of(call);
    size_t multiprocessors = device_limits().multiprocessors;
    if (!launch_shared<TREE_ROWS_A_BLOCK>(job, 8 * multiprocessors, stream_of(call)) &&
        !launch_shared<WARP>(job, multiprocessors, stream_of(call)))
        block_a_row<<<blocks_for(job.count, 1), TREE_THREADS, 0, stream_of(call)>>>(job);
    return launch_failure();
}

} // namespace

void tree_register(BeRegistrar *registrar) {
    static const BeVariant variants[] = {
        {sizeof(BeVariant), "tree", "plain", BE_GPU, BE_F32, BE_PLAIN, "a thread a row", nullptr,
         run_plain, nullptr},
        {sizeof(BeVariant), "tree", "tuned", BE_GPU, BE_F32, 0,
         "rows in shared memory; a block a row when they are few", nullptr, run_tuned, nullptr},
    };
    add_variants(registrar, variants);
}
