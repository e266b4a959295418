/* launch
n = 1 << 20
size, local = (n,), (256,)
args = [Out(reals(n)), Out(reals(n)), Out(reals(n, 0, 1)), reals(n), f32(0.9), f32(0.999), i32(7), i32(n)]
*/
// An optimizer's update of each weight.
kernel void adam_step(global float *weight, global float *mean, global float *square, global const float *gradient,
                      float beta1, float beta2, int step, int n) {
    int i = get_global_id(0);
    if (i >= n) return;
    float g = gradient[i];
    mean[i] = beta1 * mean[i] + (1 - beta1) * g;
    square[i] = beta2 * square[i] + (1 - beta2) * g * g;
    weight[i] -= 0.001f * mean[i] / (1 - pown(beta1, step)) / (sqrt(square[i] / (1 - pow(beta2, (float)step))) + 1e-8f);
}
