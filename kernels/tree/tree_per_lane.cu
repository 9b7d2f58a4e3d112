// The other way round: a warp takes one row down 32 trees at once. Each lane's tree has banks of
// shared memory to itself, so no load of a node ever conflicts; and a row of up to 32 slots
// lives in the warp's registers, one in each lane, where a shuffle fetches it.
#include "tree.cuh"

namespace {

constexpr int WARPS = 32, WALKS = 8;

// Nodes are interleaved: node i of lane l's tree is at [i * WARP + l], so 256 * i bytes in. `links`
// has the slot in its low bits, where a shuffle looks, and then the two children as such byte
// offsets. Both of a leaf's are itself.
struct alignas(8) Node {
    float value;
    uint32_t links;
};
constexpr uint32_t MAX_NODES = 1024, LEFT_SHIFT = 8, RIGHT_SHIFT = 20;
static_assert(sizeof(Node) * WARP == 1 << LEFT_SHIFT, "an index in place is a byte offset");

// Returns the depth of the deepest. A lane without a tree gets a single leaf worth nothing.
__device__ unsigned load_trees(const Scoring &job, unsigned first, Node *nodes) {
    unsigned t = first + threadIdx.x, depth = 0;
    const Forest &forest = job.forest;
    if (t < forest.sizes.tree_count) {
        unsigned root = forest.trees[t].root, count = end_of_tree(forest, t) - root;
        depth = forest.trees[t].depth;
#pragma unroll 4
        for (unsigned i = threadIdx.y; i < count; i += WARPS) {
            TreeNode node = load_node(forest.nodes + root + i);
            uint32_t right = node.left + (node.slot != forest.sizes.leaf_slot);
            nodes[i * WARP + threadIdx.x] = {
                node.value, node.slot % WARP | node.left << LEFT_SHIFT | right << RIGHT_SHIFT};
        }
    } else if (threadIdx.y == 0) {
        nodes[threadIdx.x] = {0, 0};
    }
    for (int distance = WARP / 2; distance > 0; distance /= 2)
        depth = max(depth, __shfl_xor_sync(WHOLE_WARP, depth, distance));
    return depth;
}

__device__ bool turns_right(const Node &node, float my_slot) {
    return __shfl_sync(WHOLE_WARP, my_slot, node.links) >= node.value;
}

__device__ const Node &child_of(const Node &node, bool right, const Node *my_tree) {
    uint32_t links = right ? node.links >> (RIGHT_SHIFT - LEFT_SHIFT) : node.links;
    return *reinterpret_cast<const Node *>(reinterpret_cast<const char *>(my_tree) +
                                           (links & (MAX_NODES - 1) << LEFT_SHIFT));
}

// The top of a lane's tree is the same for every row, so it stays in registers.
struct Top {
    Node root, left, right;
};

// Gives each group of WARP / WALKS lanes one row's sum over the warp's trees.
__device__ float walk_rows(const float (&slots)[WALKS], const Node *my_tree, const Top &top,
                           unsigned depth) {
    Node nodes[WALKS];
    float leaves[WALKS];
    for (int w = 0; w < WALKS; w++)
        nodes[w] = turns_right(top.root, slots[w]) ? top.right : top.left;
#pragma unroll 1
    for (unsigned level = 2; level < depth; level++)
        for (int w = 0; w < WALKS; w++)
            nodes[w] = child_of(nodes[w], turns_right(nodes[w], slots[w]), my_tree);
    for (int w = 0; w < WALKS; w++)
        leaves[w] = child_of(nodes[w], turns_right(nodes[w], slots[w]), my_tree).value;
    return warp_sums(leaves, threadIdx.x);
}

// A thread meets the same rows with every 32 trees, so it can add to their margins undisturbed.
// Meanwhile `compensation` keeps the other half of each row's KahanSum.
template <bool DIRECT>
__global__ void __launch_bounds__(WARPS *WARP) score(Scoring job, float *compensation) {
    extern __shared__ Node trees[];
    const ForestSizes &sizes = job.forest.sizes;
    unsigned lane = threadIdx.x, my_slot = min(lane, sizes.leaf_slot - 1);
    Slot slot = job.forest.slots[my_slot];
    for (unsigned first_tree = 0; first_tree < sizes.tree_count; first_tree += WARP) {
        unsigned depth = load_trees(job, first_tree, trees);
        __syncthreads();
        Top top{trees[lane], child_of(trees[lane], false, trees + lane),
                child_of(trees[lane], true, trees + lane)};
        for (size_t first = (blockIdx.x * WARPS + threadIdx.y) * WALKS; first < job.count;
             first += gridDim.x * WARPS * WALKS) {
            float slots[WALKS];
            for (int w = 0; w < WALKS; w++) {
                size_t row = min(first + w, job.count - 1);
                slots[w] =
                    DIRECT ? static_cast<const float *>(job.rows)[row * sizes.features + my_slot]
                           : slot_value(&job.forest, slot, job.rows, row);
            }
            size_t mine = first + lane / (WARP / WALKS);
            bool writes = lane % (WARP / WALKS) == 0 && mine < job.count;
            KahanSum margin = writes && first_tree > 0
                                  ? KahanSum{job.margins[mine], compensation[mine]}
                                  : KahanSum{};
            margin.add(walk_rows(slots, trees + lane, top, depth));
            if (writes) {
                job.margins[mine] = margin.total;
                compensation[mine] = margin.compensation;
            }
        }
        __syncthreads();
    }
}

size_t shared_bytes_for(const ForestSizes &sizes) {
    return size_t{sizes.largest_tree_nodes} * WARP * sizeof(Node);
}

// Lanes without a tree idle, so most of them must have one. Rows are read again for every 32 trees,
// which is too often to rank them.
bool suits(const BeCall *call, size_t rows) {
    const ForestSizes &sizes = shape_of<TreeShape>(call).sizes;
    bool simple =
        sizes.outputs == 1 && sizes.cut_count == 0 && sizes.slot_count == sizes.leaf_slot + 1;
    bool fits = sizes.leaf_slot > 0 && sizes.leaf_slot <= WARP &&
                sizes.largest_tree_nodes <= MAX_NODES &&
                shared_bytes_for(sizes) <= gpu_of(call).shared_bytes;
    bool fills_lanes = 4 * size_t{sizes.tree_count} >= 3 * divide_up(sizes.tree_count, WARP) * WARP;
    size_t blocks = gpu_of(call).multiprocessors;
    return simple && fits && fills_lanes && rows >= blocks * WARPS * WALKS;
}

} // namespace

size_t tree_per_lane_scratch_bytes(const BeCall *call) {
    size_t rows = call->problem->items;
    return suits(call, rows) ? rows * sizeof(float) : 0;
}

bool launch_tree_per_lane(const BeCall *call, const Scoring &job) {
    if (!suits(call, job.count) || !allow_all_shared_memory<score<true>>(gpu_of(call)) ||
        !allow_all_shared_memory<score<false>>(gpu_of(call)))
        return false;
    const ForestSizes &sizes = job.forest.sizes;
    auto kernel = sizes.direct ? score<true> : score<false>;
    kernel<<<gpu_of(call).multiprocessors, dim3(WARP, WARPS), shared_bytes_for(sizes),
             stream_of(call)>>>(job, static_cast<float *>(call->scratch) + call->first);
    return true;
}
