/* launch
frames, length = 4096, 205
size, tolerance = (8, frames), 1e-3
args = [zeros(8 * frames), ints(frames * length, -20000, 20000, "i2"), i32(length), f32(8000)]
*/
// The power of the eight telephone tones in each frame of audio.
constant float TONES[8] = {697, 770, 852, 941, 1209, 1336, 1477, 1633};
kernel void goertzel_bank(global float *power, global const short *pcm, int n, float rate) {
    int tone = get_global_id(0), frame = get_global_id(1);
    float coeff = 2.0f * cospi(2.0f * TONES[tone] / rate), s1 = 0, s2 = 0;
    for (int i = 0; i < n; i++) {
        float s0 = pcm[frame * n + i] / 32768.0f + coeff * s1 - s2;
        s2 = s1;
        s1 = s0;
    }
    power[frame * 8 + tone] = s1 * s1 + s2 * s2 - coeff * s1 * s2;
}
