/* launch
n = 1500000
size, local = ((n + 255) // 256 * 256,), (256,)
args = [zeros(n), zeros(n), reals(n, -2, 2), reals(n, -2, 2), f32(1), i32(n)]
*/
// The smooth L1 loss and its gradient.
__kernel void huber_gradient(__global float *loss, __global float *grad, __global const float *pred, __global const float *truth,
                             const float delta, const int n)
{
    int i = get_global_id(0);
    if (i < n) {
        float d = pred[i] - truth[i];
        if (fabs(d) < delta) {
            loss[i] = 0.5f * d * d;
            grad[i] = d;
        } else {
            loss[i] = delta * (fabs(d) - 0.5f * delta);
            grad[i] = copysign(delta, d);
        }
    }
}
