/* launch
blocks = 4096
size, local = (16 * blocks,), (16,)
args = [zeros(256 * blocks), reals(256 * blocks) + np.tile(16 * np.eye(16, dtype="f4").ravel(), blocks)]
*/
// The LU decomposition of one small matrix a group, in local memory.
#define N 16
kernel void lu_blocks(global float *factors, global const float *matrices) {
    local float block[N * N];
    int lane = get_local_id(0), base = get_group_id(0) * N * N;
    for (int row = 0; row < N; row++)
        block[row * N + lane] = matrices[base + row * N + lane];
    barrier(CLK_LOCAL_MEM_FENCE);
    for (int pivot = 0; pivot < N - 1; pivot++) {
        if (lane > pivot) {
            for (int k = 0; k < pivot; k++)
                block[lane * N + pivot] -= block[lane * N + k] * block[k * N + pivot];
            block[lane * N + pivot] /= block[pivot * N + pivot];
        }
        barrier(CLK_LOCAL_MEM_FENCE);
        if (lane > pivot)
            for (int k = 0; k <= pivot; k++)
                block[(pivot + 1) * N + lane] -= block[(pivot + 1) * N + k] * block[k * N + lane];
        barrier(CLK_LOCAL_MEM_FENCE);
    }
    for (int row = 0; row < N; row++)
        factors[base + row * N + lane] = block[row * N + lane];
}
