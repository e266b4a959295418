/* launch
states, sequences = 64, 64
size, local = (states * sequences,), (states,)
args = [zeros(states * sequences), reals(states * states), reals(states * 16), ints(sequences * 100, 0, 16, "u1"), i32(100)]
*/
// Viterbi's recurrence: a group for each sequence, and a work-item for each state.
kernel void best_paths(global float *out, global const float *moves, global const float *emissions, global const uchar *symbols, int length) {
    local float scores[64];
    int state = get_local_id(0), states = get_local_size(0);
    float score = 0;
    for (int t = 0; t < length; t++) {
        scores[state] = score;
        barrier(CLK_LOCAL_MEM_FENCE);
        score = -FLT_MAX;
        for (int from = 0; from < states; from++) score = fmax(score, scores[from] + moves[state * states + from]);
        score += emissions[symbols[get_group_id(0) * length + t] * states + state];
        barrier(CLK_LOCAL_MEM_FENCE);
    }
    out[get_global_id(0)] = score;
}
