/* launch
n = 1024
size = (n, n)
args = [zeros(n * n), reals(n * n), reals(n), i32(n), i32(20)]
*/
// One step of Gaussian elimination, with the rows along the first dimension.
kernel void eliminate(global float *out, global const float *a, global const float *factor, int n, int pivot) {
    int row = get_global_id(0), column = get_global_id(1);
    if (row > pivot && column >= pivot)
        out[row * n + column] = a[row * n + column] - factor[row] * a[pivot * n + column];
}
