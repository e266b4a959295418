/* launch
n, steps = 1 << 18, 8
size, local = (n,), (256,)
args = [zeros(n, "i4"), ints(n * (steps + 1), 0, 10), i32(n), i32(steps), Local(1024), Local(1024)]
*/
// Cheapest paths down a grid, several rows at a time.
kernel void pathfinder(global int *best, global const int *wall, int n, int steps, local int *now, local int *next) {
    int lane = get_local_id(0), x = get_global_id(0), last = get_local_size(0) - 1;
    now[lane] = wall[x];
    barrier(CLK_LOCAL_MEM_FENCE);
    for (int row = 1; row <= steps; row++) {
        int left = lane > 0 ? lane - 1 : 0, right = lane < last ? lane + 1 : last;
        next[lane] = min(min(now[left], now[right]), now[lane]) + wall[row * n + x];
        barrier(CLK_LOCAL_MEM_FENCE);
        now[lane] = next[lane];
        barrier(CLK_LOCAL_MEM_FENCE);
    }
    best[x] = now[lane];
}
