/* launch
blocks, length = 4096, 256
steps = np.round(7 * (32767 / 7) ** (np.arange(89) / 88)).astype("i2")
wave = 9000 * np.sin(np.outer(reals(blocks, 0.02, 0.3), np.arange(length))).ravel() + reals(blocks * length, -500, 500)
size, local = (blocks,), (64,)
args = [zeros(blocks * length // 2, "u1"), wave.astype("i2"), steps, i32(length)]
*/
// Adaptive differential coding of sound, from 16 bits a sample to 4, with a work-item for each block.
constant int index_change[8] = {-1, -1, -1, -1, 2, 4, 6, 8};
kernel void adpcm_encode(global uchar *out, global const short *samples, constant short *steps, int length) {
    int block = get_global_id(0), predicted = 0, index = 0;
    samples += block * length;
    out += block * (length / 2);
    uchar pending = 0;
    for (int i = 0; i < length; i++) {
        int step = steps[index], error = samples[i] - predicted, code = 0, change = step >> 3;
        if (error < 0) {
            code = 8;
            error = -error;
        }
        for (int bit = 4; bit; bit >>= 1) {
            if (error >= step) {
                code |= bit;
                error -= step;
                change += step;
            }
            step >>= 1;
        }
        predicted = clamp(code & 8 ? predicted - change : predicted + change, -32768, 32767);
        index = clamp(index + index_change[code & 7], 0, 88);
        if (i & 1) out[i >> 1] = pending | code << 4;
        else pending = code;
    }
}
