/* launch
w, h = 320, 240
size = (w, h)
args = [zeros(w * h, "u1"), ints((w + 6) * (h + 6), 0, 256, "u1"), i32(w + 6)]
*/
// A median filter that sorts its 5x5 window by selection.
kernel void selection_median(global uchar *out, global const uchar *in, int pitch) {
    int x = get_global_id(0), y = get_global_id(1), count = 0;
    uchar window[25];
    for (int dy = 0; dy < 5; dy++)
        for (int dx = 0; dx < 5; dx++) window[count++] = in[(y + dy) * pitch + x + dx];
    for (int i = 0; i <= 12; i++) {
        int least = i;
        for (int j = i + 1; j < 25; j++)
            if (window[j] < window[least]) least = j;
        uchar kept = window[i];
        window[i] = window[least], window[least] = kept;
    }
    out[y * get_global_size(0) + x] = window[12];
}
