// The walks that read global memory, and the choice among them. tree.cuh gives the ideas.
#include "tree.cuh"

namespace {

Scoring job_of(const BeCall *call) {
    ForestSizes sizes = shape_of<TreeShape>(call).sizes;
    return {forest_in(sizes, call->buffers[TREE_FOREST]),
            buffer<char>(call, TREE_ROWS) + call->first * call->problem->buffer_bytes[TREE_ROWS],
            buffer<float>(call, TREE_MARGINS) + call->first * sizes.outputs, call->count};
}

template <typename GoesRight>
__device__ float walk(const Forest &forest, unsigned tree, GoesRight right) {
    const TreeNode *root = forest.nodes + forest.trees[tree].root;
    TreeNode node = load_node(root);
    while (node.slot != forest.sizes.leaf_slot)
        node = load_node(root + (right(node) ? node.left + 1 : node.left));
    return node.value;
}

constexpr int THREADS = 256;

// The grid's second dimension is the outputs.
template <bool DIRECT>
__global__ void thread_per_row(Scoring job) {
    const Forest &forest = job.forest;
    size_t i = size_t{blockIdx.x} * blockDim.x + threadIdx.x;
    if (i >= job.count)
        return;
    const float *row = static_cast<const float *>(job.rows) + i * forest.sizes.features;
    KahanSum margin = {};
    for (unsigned tree = forest.first_trees[blockIdx.y]; tree < forest.first_trees[blockIdx.y + 1];
         tree++)
        margin.add(walk(forest, tree, [&](TreeNode node) {
            return DIRECT ? row[node.slot] >= node.value
                          : row_goes_right(&forest, node, job.rows, i);
        }));
    job.margins[i * gridDim.y + blockIdx.y] = margin.total;
}

const char *run_plain(const BeCall *call) {
    Scoring job = job_of(call);
    dim3 grid(blocks_for(job.count, THREADS), job.forest.sizes.outputs);
    (job.forest.sizes.direct ? thread_per_row<true>
                             : thread_per_row<false>)<<<grid, THREADS, 0, stream_of(call)>>>(job);
    return launch_failure();
}

constexpr size_t MAX_TREE_THREADS = 512, MAX_ROW_BYTES = 47 << 10;

// A row that is its own slots is read where it lies, which saves a barrier.
template <bool DIRECT, bool CATEGORIES>
__global__ void __launch_bounds__(MAX_TREE_THREADS) block_per_row(Scoring job) {
    extern __shared__ float converted[];
    __shared__ float warp_sums[MAX_TREE_THREADS / WARP];
    const Forest &forest = job.forest;
    const float *slots =
        DIRECT ? static_cast<const float *>(job.rows) + size_t{blockIdx.x} * forest.sizes.features
               : converted;
    bool single = gridDim.y == 1;
    unsigned first = single ? 0 : forest.first_trees[blockIdx.y],
             end = single ? forest.sizes.tree_count : forest.first_trees[blockIdx.y + 1];
    if (!DIRECT) {
        for (unsigned s = threadIdx.x; s < forest.sizes.slot_count; s += blockDim.x)
            converted[s] = slot_value(&forest, forest.slots[s], job.rows, blockIdx.x);
        __syncthreads();
    }
    KahanSum mine = {};
    for (unsigned tree = first + threadIdx.x; tree < end; tree += blockDim.x)
        mine.add(walk(forest, tree, [&](TreeNode node) {
            return goes_right(&forest, CATEGORIES, node, slots[node.slot]);
        }));
    KahanSum margin = {warp_sum(mine.total), 0};
    if (threadIdx.x % WARP == 0)
        warp_sums[threadIdx.x / WARP] = margin.total;
    __syncthreads();
    if (threadIdx.x == 0) {
        for (unsigned warp = 1; warp < blockDim.x / WARP; warp++)
            margin.add(warp_sums[warp]);
        job.margins[size_t{blockIdx.x} * gridDim.y + blockIdx.y] = margin.total;
    }
}

// A thread for each tree, while the blocks are too few to fill the GPU anyway.
bool launch_block_per_row(const BeCall *call, const Scoring &job) {
    ForestSizes sizes = job.forest.sizes;
    size_t bytes = sizes.direct ? 0 : sizes.slot_count * sizeof(float);
    bool few = job.count * sizes.outputs <= size_t{4} * gpu_of(call).multiprocessors;
    size_t threads = std::min<size_t>(divide_up(sizes.tree_count / sizes.outputs, WARP) * WARP,
                                      few ? MAX_TREE_THREADS : 128);
    if (bytes > MAX_ROW_BYTES || job.count > INT32_MAX)
        return false;
    auto kernel = sizes.direct                  ? block_per_row<true, false>
                  : has_categories(&job.forest) ? block_per_row<false, true>
                                                : block_per_row<false, false>;
    kernel<<<dim3(blocks_for(job.count, 1), sizes.outputs), threads, bytes, stream_of(call)>>>(job);
    return true;
}

const char *open_tuned(BeCall *call) {
    call->scratch_bytes = tree_per_lane_scratch_bytes(call);
    return nullptr;
}

const char *run_tuned(const BeCall *call) {
    Scoring job = job_of(call);
    return launch_tree_per_lane(call, job) || launch_row_per_lane(call, job) ||
                   launch_block_per_row(call, job)
               ? launch_failure()
               : run_plain(call);
}

} // namespace

void tree_register(BeRegistrar *registrar) {
    static const BeVariant variants[] = {
        {sizeof(BeVariant), "tree", "plain", BE_GPU, BE_F32 | BE_F64, BE_PLAIN, "a thread a row",
         nullptr, run_plain, nullptr},
        {sizeof(BeVariant), "tree", "tuned", BE_GPU, BE_F32 | BE_F64, 0,
         "rows and trees in shared memory; a block a row when rows are few", open_tuned, run_tuned,
         nullptr},
    };
    add_variants(registrar, variants);
}
