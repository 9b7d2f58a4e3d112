// A block keeps its rows in shared memory, turned on their side so that each thread's row has a
// bank to itself. The forest passes through shared memory too, a few trees at a time. As on the
// CPU, walks take a tree's full depth without a branch, and a thread runs several side by side.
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

// `columns` is [(features + 1) x ROWS]. The last is the NaN that keeps a walk at its leaf.
template <typename L>
__device__ void load_rows(const Scoring &job, float *columns) {
    bool in_packets = job.features % 4 == 0 && reinterpret_cast<uintptr_t>(job.rows) % 16 == 0;
    unsigned team = threadIdx.y;
    for (unsigned r = threadIdx.x; r < L::ROWS; r += L::LANES) {
        const float *row =
            job.rows + min(size_t{blockIdx.x} * L::ROWS + r, job.count - 1) * job.features;
#pragma unroll 8
        for (unsigned f = 4 * team; f < job.features && in_packets; f += 4 * L::TEAMS) {
            Packet<float> packet = *reinterpret_cast<const Packet<float> *>(row + f);
            for (int j = 0; j < 4; j++)
                columns[(f + j) * L::ROWS + r] = packet.values[j];
        }
        for (unsigned f = team; f < job.features && !in_packets; f += L::TEAMS)
            columns[f * L::ROWS + r] = row[f];
        if (team == 0)
            columns[job.features * L::ROWS + r] = nanf("");
    }
}

// How many trees from `first` fit together. The lanes of a warp each try one more.
template <typename L>
__device__ unsigned trees_that_fit(const Scoring &job, unsigned first, unsigned &end_node) {
    unsigned next = first + 1 + threadIdx.x % WARP;
    unsigned end = next < job.tree_count ? job.trees[next].root : job.node_count;
    bool fits = next <= job.tree_count && end - job.trees[first].root <= L::NODES;
    unsigned count = __popc(__ballot_sync(WHOLE_WARP, fits));
    end_node = __shfl_sync(WHOLE_WARP, end, count - 1);
    return count;
}

template <typename L>
__device__ void walk(const TreeNode *root, unsigned depth, const float *columns,
                     float (&margins)[L::WALKS]) {
    TreeNode nodes[L::WALKS];
    for (TreeNode &node : nodes)
        node = load_node(root);
    auto child = [&](int w) {
        bool right = columns[nodes[w].feature * L::ROWS + w * L::LANES] >= nodes[w].value;
        return (right ? root + 1 : root) + nodes[w].left;
    };
#pragma unroll 1
    for (unsigned level = 1; level < depth; level++)
        for (int w = 0; w < L::WALKS; w++)
            nodes[w] = load_node(child(w));
    for (int w = 0; w < L::WALKS; w++)
        margins[w] += child(w)->value;
}

template <typename L>
__device__ void add_up_teams(const Scoring &job, const float (&margins)[L::WALKS], float *sums) {
    for (int w = 0; w < L::WALKS; w++)
        sums[threadIdx.y * L::ROWS + w * L::LANES + threadIdx.x] = margins[w];
    __syncthreads();
    for (unsigned r = threadIdx.y * L::LANES + threadIdx.x; r < L::ROWS; r += L::THREADS) {
        float margin = 0;
        for (int team = 0; team < L::TEAMS; team++)
            margin += sums[team * L::ROWS + r];
        if (size_t{blockIdx.x} * L::ROWS + r < job.count)
            job.margins[size_t{blockIdx.x} * L::ROWS + r] = margin;
    }
}

template <typename L>
__global__ void __launch_bounds__(L::THREADS) score(Scoring job) {
    extern __shared__ TreeNode nodes[];
    float *columns = reinterpret_cast<float *>(nodes + L::NODES);
    float margins[L::WALKS] = {};
    load_rows<L>(job, columns);
    for (unsigned first = 0; first < job.tree_count;) {
        unsigned first_node = job.trees[first].root, end_node = 0;
        unsigned end = first + trees_that_fit<L>(job, first, end_node);
#pragma unroll 8
        for (unsigned i = threadIdx.y * L::LANES + threadIdx.x; i < end_node - first_node;
             i += L::THREADS)
            nodes[i] = job.nodes[first_node + i];
        __syncthreads();
        for (unsigned t = first + threadIdx.y; t < end; t += L::TEAMS)
            walk<L>(nodes + (job.trees[t].root - first_node), job.trees[t].depth,
                    columns + threadIdx.x, margins);
        __syncthreads();
        first = end;
    }
    add_up_teams<L>(job, margins, reinterpret_cast<float *>(nodes));
}

template <typename L>
bool launch(const Scoring &job, size_t largest_tree_nodes, size_t fewest_blocks,
            cudaStream_t stream) {
    size_t bytes = L::NODES * sizeof(TreeNode) + size_t{job.features + 1} * L::ROWS * sizeof(float);
    if (bytes > device_limits().shared_bytes || largest_tree_nodes > L::NODES ||
        job.count < fewest_blocks * L::ROWS || !allow_all_shared_memory<score<L>>())
        return false;
    score<L><<<blocks_for(job.count, L::ROWS), dim3(L::LANES, L::TEAMS), bytes, stream>>>(job);
    return true;
}

} // namespace

// Tall blocks copy the forest least often, but there must be enough to go round.
bool launch_row_a_lane(const Scoring &job, size_t largest_tree_nodes, cudaStream_t stream) {
    size_t multiprocessors = device_limits().multiprocessors;
    return launch<Layout<128, 4, 4, 4096>>(job, largest_tree_nodes, multiprocessors / 2, stream) ||
           launch<Layout<WARP, 2, 16, 4096>>(job, largest_tree_nodes, multiprocessors / 2, stream);
}
