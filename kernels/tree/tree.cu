// The walks that read global memory, and the choice among them. tree.cuh gives the ideas.
#include "tree.cuh"

namespace {

Scoring job_of(const BeCall *call) {
    const TreeShape &shape = shape_of<TreeShape>(call);
    const Tree *trees = buffer<Tree>(call, TREE_FOREST);
    return {buffer<float>(call, TREE_ROWS) + call->first * shape.features,
            trees,
            reinterpret_cast<const TreeNode *>(trees + shape.trees),
            buffer<float>(call, TREE_MARGINS) + call->first,
            call->count,
            shape.trees,
            shape.nodes,
            shape.features};
}

__device__ float walk(const Scoring &job, unsigned tree, const float *row) {
    const TreeNode *root = job.nodes + job.trees[tree].root;
    TreeNode node = load_node(root);
    while (node.feature != job.features)
        node = load_node(root + (row[node.feature] < node.value ? node.left : node.left + 1));
    return node.value;
}

constexpr int THREADS = 256;

__global__ void thread_a_row(Scoring job) {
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

__global__ void block_a_row(Scoring job) {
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

// The state is just a number: the nodes of the largest tree.
const char *open_tuned(BeCall *call) {
    const TreeShape &shape = shape_of<TreeShape>(call);
    uintptr_t largest = 0;
    for (uint32_t t = 0; t < shape.trees; t++) {
        uint32_t end = t + 1 < shape.trees ? shape.forest[t + 1].root : shape.nodes;
        largest = std::max<uintptr_t>(largest, end - shape.forest[t].root);
    }
    call->state = reinterpret_cast<void *>(largest);
    return nullptr;
}

const char *run_tuned(const BeCall *call) {
    Scoring job = job_of(call);
    auto largest = reinterpret_cast<uintptr_t>(call->state);
    if (!launch_tree_a_lane(job, largest, stream_of(call)) &&
        !launch_row_a_lane(job, largest, stream_of(call)))
        block_a_row<<<blocks_for(job.count, 1), TREE_THREADS, 0, stream_of(call)>>>(job);
    return launch_failure();
}

} // namespace

void tree_register(BeRegistrar *registrar) {
    static const BeVariant variants[] = {
        {sizeof(BeVariant), "tree", "plain", BE_GPU, BE_F32, BE_PLAIN, "a thread a row", nullptr,
         run_plain, nullptr},
        {sizeof(BeVariant), "tree", "tuned", BE_GPU, BE_F32, 0,
         "rows and trees in shared memory; a block a row when rows are few", open_tuned, run_tuned,
         nullptr},
    };
    add_variants(registrar, variants);
}
