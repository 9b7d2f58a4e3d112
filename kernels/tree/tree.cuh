// A forest of decision trees on the GPU. Its twin is cpu/tree/, and workloads/tree/forest.h has the
// layout.
//
// plain: a thread for each row. A warp's 32 rows lie in 32 different cache lines, so each step is
//        32 separate reads; and few rows leave most of the GPU idle.
// tuned: with many rows, the trees are in shared memory, and a lane has either a tree of its own
//        (tree_per_lane.cu) or a row of its own (row_per_lane.cu). With few rows, a block takes one
//        row and its threads take the trees.
#pragma once

#include "../common.cuh"
#include "workloads/tree/forest.h"

struct Scoring {
    Forest forest;
    const void *rows; // [count x features]
    float *margins;   // [count x outputs]
    size_t count;
};

// Kahan's sum: what one addition rounds away goes in with the next. The CPU adds in f64 instead,
// which most GPUs do 32 or 64 times slower than f32.
struct KahanSum {
    float total, compensation;

    __device__ void add(float term) {
        float corrected = term + compensation, before = total;
        total += corrected;
        compensation = corrected - (total - before);
    }
};

// One load for the whole node: its value's bits, then its slot and its left child.
__device__ inline TreeNode load_node(const TreeNode *node) {
    uint2 words = *reinterpret_cast<const uint2 *>(node);
    return {__uint_as_float(words.x), static_cast<uint16_t>(words.y),
            static_cast<uint16_t>(words.y >> 16)};
}

// Where the nodes of tree t end.
__device__ inline unsigned end_of_tree(const Forest &forest, unsigned t) {
    return t + 1 < forest.sizes.tree_count ? forest.trees[t + 1].root : forest.sizes.node_count;
}

// The scratch that launch_tree_per_lane needs.
size_t tree_per_lane_scratch_bytes(const BeCall *call);
// False, with nothing queued, if the rows are too few or they or a tree do not fit.
bool launch_tree_per_lane(const BeCall *call, const Scoring &job);
bool launch_row_per_lane(const BeCall *call, const Scoring &job);
