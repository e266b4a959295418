/* launch
rows, j, k, rank = 8192, 2000, 3000, 32
start = np.concatenate([[0], np.cumsum(ints(rows, 1, 60))]).astype("u4")
nnz = int(start[-1])
size = (rank, rows)
args = [zeros(rows * rank), start, np.stack([ints(nnz, 0, j, "u4"), ints(nnz, 0, k, "u4")], axis=1).ravel(), reals(nnz), reals(j * rank), reals(k * rank)]
*/
// A sparse three-way tensor times a Khatri-Rao product, the core of a CP decomposition.
kernel void tensor_times_factors(global float *M, global const uint *sliceStart, global const uint2 *coords, global const float *values,
                                 global const float *B, global const float *C) {
    const uint r = get_global_id(0), i = get_global_id(1), R = get_global_size(0);
    float sum = 0.0f;
    for (uint z = sliceStart[i]; z < sliceStart[i + 1]; z++) {
        uint2 jk = coords[z];
        sum += values[z] * B[jk.x * R + r] * C[jk.y * R + r];
    }
    M[i * R + r] = sum;
}
