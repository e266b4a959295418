/* launch
n = 1 << 21
size, local, options = (n,), (256,), "-cl-std=CL3.0"
args = [zeros(n // 256), zeros(n // 256, "i4"), reals(n)]
*/
// The least value of each group, and where it first stands.
kernel void group_argmin(global float *values, global int *places, global const float *in) {
    int i = get_global_id(0);
    float least = work_group_reduce_min(in[i]);
    int place = work_group_reduce_min(in[i] == least ? i : INT_MAX);
    if (get_local_id(0) == 0)
        values[get_group_id(0)] = least, places[get_group_id(0)] = place;
}
