// A block keeps its rows in shared memory, transposed, so that each thread's row has a bank to
// itself. The forest passes through shared memory too, a few trees at a time. As on the CPU, walks
// go on past their leaves without a branch, and a thread runs several side by side.
#include "tree.cuh"

namespace {

// LANES threads hold different rows, WALKS rows each. There are TEAMS sets of such threads, which
// share out the trees. NODES nodes fit at a time.
template <int LANES_, int WALKS_, int TEAMS_, int NODES_>
struct Layout {
    static constexpr int LANES = LANES_, WALKS = WALKS_, TEAMS = TEAMS_, NODES = NODES_;
    static constexpr int ROWS = LANES * WALKS, THREADS = LANES * TEAMS;
    static_assert(2 * NODES >= THREADS * WALKS, "the nodes' room later holds the teams' sums");
};

// `columns` is [slots x ROWS].
template <typename L>
__device__ void load_rows(const Scoring &job, float *columns) {
    const ForestSizes &sizes = job.forest.sizes;
    bool in_packets =
        sizes.direct && sizes.features % 4 == 0 && reinterpret_cast<uintptr_t>(job.rows) % 16 == 0;
    unsigned team = threadIdx.y, packed = in_packets ? sizes.features : 0;
    for (unsigned r = threadIdx.x; r < L::ROWS; r += L::LANES) {
        size_t i = min(size_t{blockIdx.x} * L::ROWS + r, job.count - 1);
        const float *row = static_cast<const float *>(job.rows) + i * sizes.features;
#pragma unroll 8
        for (unsigned f = 4 * team; f < packed; f += 4 * L::TEAMS) {
            Packet<float> packet = *reinterpret_cast<const Packet<float> *>(row + f);
            for (int j = 0; j < 4; j++)
                columns[(f + j) * L::ROWS + r] = packet.values[j];
        }
        for (unsigned s = packed + team; s < sizes.slot_count; s += L::TEAMS)
            columns[s * L::ROWS + r] = slot_value(&job.forest, job.forest.slots[s], job.rows, i);
    }
}

// How many of the trees [first, end) fit together. The lanes of a warp each try one more.
template <typename L>
__device__ unsigned trees_that_fit(const Forest &forest, unsigned first, unsigned end,
                                   unsigned &end_node) {
    unsigned last = first + threadIdx.x % WARP, my_end = end_of_tree(forest, last);
    bool fits = last < end && my_end - forest.trees[first].root <= L::NODES;
    unsigned count = __popc(__ballot_sync(WHOLE_WARP, fits));
    end_node = __shfl_sync(WHOLE_WARP, my_end, count - 1);
    return count;
}

template <typename L, bool CATEGORIES>
__device__ void walk(const Forest &forest, const TreeNode *root, unsigned depth,
                     const float *columns, KahanSum (&margins)[L::WALKS]) {
    TreeNode nodes[L::WALKS];
    for (TreeNode &node : nodes)
        node = load_node(root);
    auto child = [&](int w) {
        bool right = goes_right(&forest, CATEGORIES, nodes[w],
                                columns[nodes[w].slot * L::ROWS + w * L::LANES]);
        return (right ? root + 1 : root) + nodes[w].left;
    };
#pragma unroll 1
    for (unsigned level = 1; level < depth; level++) {
        bool done = level >= BLIND_STEPS;
        for (int w = 0; w < L::WALKS; w++)
            nodes[w] = load_node(child(w));
        for (int w = 0; w < L::WALKS && done; w++)
            done = nodes[w].slot == forest.sizes.leaf_slot;
        if (done)
            break;
    }
    for (int w = 0; w < L::WALKS; w++)
        margins[w].add(child(w)->value);
}

template <typename L>
__device__ void add_up_teams(const Scoring &job, const KahanSum (&margins)[L::WALKS],
                             unsigned output, float *sums) {
    for (int w = 0; w < L::WALKS; w++)
        sums[threadIdx.y * L::ROWS + w * L::LANES + threadIdx.x] = margins[w].total;
    __syncthreads();
    for (unsigned r = threadIdx.y * L::LANES + threadIdx.x; r < L::ROWS; r += L::THREADS) {
        KahanSum margin = {};
        for (int team = 0; team < L::TEAMS; team++)
            margin.add(sums[team * L::ROWS + r]);
        if (size_t{blockIdx.x} * L::ROWS + r < job.count)
            job.margins[(size_t{blockIdx.x} * L::ROWS + r) * job.forest.sizes.outputs + output] =
                margin.total;
    }
    __syncthreads();
}

template <typename L, bool CATEGORIES>
__device__ void walk_trees(const Forest &forest, unsigned first, unsigned last, TreeNode *nodes,
                           const float *columns, KahanSum (&margins)[L::WALKS]) {
    while (first < last) {
        unsigned first_node = forest.trees[first].root, end_node = 0;
        unsigned end = first + trees_that_fit<L>(forest, first, last, end_node);
#pragma unroll 8
        for (unsigned i = threadIdx.y * L::LANES + threadIdx.x; i < end_node - first_node;
             i += L::THREADS)
            nodes[i] = forest.nodes[first_node + i];
        __syncthreads();
        for (unsigned t = first + threadIdx.y; t < end; t += L::TEAMS)
            walk<L, CATEGORIES>(forest, nodes + (forest.trees[t].root - first_node),
                                forest.trees[t].depth, columns + threadIdx.x, margins);
        __syncthreads();
        first = end;
    }
}

template <typename L, bool CATEGORIES>
__global__ void __launch_bounds__(L::THREADS) score(Scoring job) {
    extern __shared__ TreeNode nodes[];
    float *columns = reinterpret_cast<float *>(nodes + L::NODES);
    const Forest &forest = job.forest;
    load_rows<L>(job, columns);
    for (unsigned output = 0; output < forest.sizes.outputs; output++) {
        KahanSum margins[L::WALKS] = {};
        walk_trees<L, CATEGORIES>(forest, forest.first_trees[output],
                                  forest.first_trees[output + 1], nodes, columns, margins);
        add_up_teams<L>(job, margins, output, reinterpret_cast<float *>(nodes));
    }
}

template <typename L>
bool launch(const BeCall *call, const Scoring &job) {
    const ForestSizes &sizes = job.forest.sizes;
    size_t bytes = L::NODES * sizeof(TreeNode) + size_t{sizes.slot_count} * L::ROWS * sizeof(float);
    size_t fewest_blocks = gpu_of(call).multiprocessors / 2;
    if (bytes > gpu_of(call).shared_bytes || sizes.largest_tree_nodes > L::NODES ||
        job.count < fewest_blocks * L::ROWS ||
        !allow_all_shared_memory<score<L, false>>(gpu_of(call)) ||
        !allow_all_shared_memory<score<L, true>>(gpu_of(call)))
        return false;
    auto kernel = has_categories(&job.forest) ? score<L, true> : score<L, false>;
    kernel<<<blocks_for(job.count, L::ROWS), dim3(L::LANES, L::TEAMS), bytes, stream_of(call)>>>(
        job);
    return true;
}

} // namespace

// Tall blocks copy the forest least often, but there must be enough to go round.
bool launch_row_per_lane(const BeCall *call, const Scoring &job) {
    return launch<Layout<128, 4, 4, 4096>>(call, job) ||
           launch<Layout<128, 2, 8, 4096>>(call, job) ||
           launch<Layout<WARP, 2, 16, 4096>>(call, job);
}
