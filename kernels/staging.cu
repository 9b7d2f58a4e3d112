// Copies between a staging slot and the GPU's memory.
//
// The copy engines run at half their rate on lines that lie in a core's own cache, as a short chunk
// does just after the host has copied it. A kernel that reads or writes the slot does not slow
// down, and one launch moves the pieces of several buffers.
#include "device.cuh"

namespace {

// For small copies cudaMemcpyAsync is faster than a launch. Large ones have left the cores' caches,
// and the copy engines then keep the multiprocessors free for the work.
constexpr size_t MIN_BYTES = (64 << 10) + 1, MAX_BYTES = 8 << 20;
constexpr int THREADS = 256, MAX_BLOCKS = 64;

struct Pieces {
    Piece of[BE_MAX_BUFFERS];
};

// Copies whole packets if source and destination are equally aligned, and single bytes before and
// after those.
__global__ void copy_pieces(Pieces pieces) {
    auto *to = static_cast<char *>(pieces.of[blockIdx.y].to);
    auto *from = static_cast<const char *>(pieces.of[blockIdx.y].from);
    size_t bytes = pieces.of[blockIdx.y].bytes, before = -reinterpret_cast<uintptr_t>(to) % 16;
    if (before > bytes || before != -reinterpret_cast<uintptr_t>(from) % 16)
        before = bytes;
    size_t packets = (bytes - before) / 16, first = blockIdx.x * THREADS + threadIdx.x;
    for (size_t i = first; i < packets; i += gridDim.x * THREADS)
        reinterpret_cast<uint4 *>(to + before)[i] =
            reinterpret_cast<const uint4 *>(from + before)[i];
    for (size_t i = first; i < bytes - 16 * packets; i += gridDim.x * THREADS) {
        size_t at = i < before ? i : i + 16 * packets;
        to[at] = from[at];
    }
}

} // namespace

const char *queue_pieces(Device *device, Stream stream, const Piece *pieces, size_t count) {
    auto cuda_stream = static_cast<cudaStream_t>(device->streams[stream]);
    Pieces all{};
    size_t bytes = 0;
    for (size_t i = 0; i < count; i++)
        bytes += (all.of[i] = pieces[i]).bytes;
    if (bytes >= MIN_BYTES && bytes <= MAX_BYTES) {
        dim3 blocks(std::min<unsigned>(MAX_BLOCKS, blocks_for(bytes, 16 * THREADS)),
                    static_cast<unsigned>(count));
        copy_pieces<<<blocks, THREADS, 0, cuda_stream>>>(all);
        return launch_failure();
    }
    for (const Piece *piece = pieces; piece < pieces + count; piece++)
        if (cudaError_t error = cudaMemcpyAsync(piece->to, piece->from, piece->bytes,
                                                cudaMemcpyDefault, cuda_stream))
            return cause(error);
    return nullptr;
}
