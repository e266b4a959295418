/* launch
cities, tours = 200, 128
orders = np.argsort(reals(tours * cities).reshape(tours, cities), axis=1).astype("u2").ravel()
table = ints(cities * cities, 1, 5000).reshape(cities, cities)
size, local = (tours * 64,), (64,)
args = [zeros(tours, "i4"), zeros(tours, "i4"), orders, (table + table.T).ravel(), Local(2 * (cities + 1)),
        i32(cities)]
*/
// The best exchange of two edges in each travelling salesman's tour, with a group for each tour.
kernel void two_opt(global int *gains, global int *moves, global const ushort *tours, global const int *costs,
                    local ushort *tour, int cities) {
    local int best_gain, best_move;
    int id = get_local_id(0), items = get_local_size(0), group = get_group_id(0);
    for (int i = id; i <= cities; i += items) tour[i] = tours[group * cities + (i == cities ? 0 : i)];
    if (id == 0) {
        best_gain = 0;
        best_move = INT_MAX;
    }
    barrier(CLK_LOCAL_MEM_FENCE);
    int gain = 0, move = INT_MAX;
    for (int i = id; i < cities - 2; i += items) {
        int a = tour[i], b = tour[i + 1], removed = costs[a * cities + b];
        for (int j = i + 2; j < cities; j++) {
            int c = tour[j], d = tour[j + 1];
            int saved = removed + costs[c * cities + d] - costs[a * cities + c] - costs[b * cities + d];
            if (saved > gain) {
                gain = saved;
                move = i << 16 | j;
            }
        }
    }
    atomic_max(&best_gain, gain);
    barrier(CLK_LOCAL_MEM_FENCE);
    if (gain == best_gain) atomic_min(&best_move, move);
    barrier(CLK_LOCAL_MEM_FENCE);
    if (id == 0) {
        gains[group] = best_gain;
        moves[group] = best_move;
    }
}
