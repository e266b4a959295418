/* launch
batch, hidden = 512, 512
size = (hidden, batch)
args = [zeros(batch * hidden), Out(reals(batch * hidden)), reals(4 * batch * hidden, -3, 3), reals(4 * hidden), i32(hidden)]
*/
// The gates of a long short-term memory.
float sigmoid(float x) { return 1.0f / (1.0f + exp(-x)); }
kernel void gated_cell(global float *out, global float *cell, global const float4 *gates, global const float4 *bias, int hidden) {
    int unit = get_global_id(0), i = get_global_id(1) * hidden + unit;
    float4 g = gates[i] + bias[unit];
    cell[i] = sigmoid(g.y) * cell[i] + sigmoid(g.x) * tanh(g.z);
    out[i] = sigmoid(g.w) * tanh(cell[i]);
}
