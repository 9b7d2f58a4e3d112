/* The built-in workloads. CMake reads this list too.
 *
 * WORKLOAD(NAME, BITS) stands for the folder NAME here, and for NAME's source or folder in cpu/ and
 * kernels/. With BITS at 64, its CPU code is built a second time, for 64-bit elements. */
WORKLOAD(matmul, 64)
WORKLOAD(dot, 64)
WORKLOAD(sort, 64)
WORKLOAD(tree, 32)
WORKLOAD(mlp, 32)
WORKLOAD(intensity, 32)
WORKLOAD(branch, 32)
WORKLOAD(map, 64)
WORKLOAD(reduce, 64)
WORKLOAD(scan, 64)
WORKLOAD(histogram, 64)
WORKLOAD(stencil, 64)
WORKLOAD(spmv, 64)
WORKLOAD(cg, 64)
WORKLOAD(fft, 64)
WORKLOAD(dense, 64)
WORKLOAD(conv, 64)
