/* launch
frames, checks, bits = 256, 1536, 3072
starts = np.concatenate([[0], np.cumsum(ints(checks, 5, 13))]).astype("i4")
edges = int(starts[-1])
size, local = (frames, checks), (64, 2)
args = [Out(ints(edges * frames, -20, 21, "i1")), ints(bits * frames, -127, 128, "i1"), starts,
        ints(edges, 0, bits, "u2"), i32(frames)]
*/
// The check nodes' update in min-sum decoding of LDPC codes, on interleaved frames of bytes.
#define MAX_DEGREE 12
kernel void min_sum_checks(global char *messages, global const char *beliefs, global const int *starts,
                           global const ushort *columns, int frames) {
    int frame = get_global_id(0), check = get_global_id(1);
    int first = starts[check], degree = starts[check + 1] - first, odd = 0;
    char incoming[MAX_DEGREE];
    uchar least = 127, second = 127;
    for (int k = 0; k < degree; k++) {
        char q = sub_sat(beliefs[columns[first + k] * frames + frame], messages[(first + k) * frames + frame]);
        incoming[k] = q;
        odd ^= q < 0;
        uchar magnitude = abs(q);
        if (magnitude < least) {
            second = least;
            least = magnitude;
        } else if (magnitude < second) {
            second = magnitude;
        }
    }
    for (int k = 0; k < degree; k++) {
        int magnitude = (abs(incoming[k]) == least ? second : least) * 3 >> 2;
        messages[(first + k) * frames + frame] = odd ^ (incoming[k] < 0) ? -magnitude : magnitude;
    }
}
