/* launch
g, anchors, classes = 80, 6, 80
n = g * g * anchors
size = (g, g, anchors)
args = [zeros(4 * n), zeros(n), zeros(n, "i2"), reals(n * (classes + 5), -4, 4), reals(2 * anchors, 10, 120), i32(classes), f32(8), f32(-1)]
*/
// Turns a YOLO head's logits into boxes, scores and classes.
inline float sigmoid(float x) { return 1.0f / (1.0f + exp(-x)); }
kernel void detector_decode(global float4 *boxes, global float *scores, global short *labels, global const float *head,
                            constant float2 *anchors, int classes, float stride, float threshold) {
    int x = get_global_id(0), y = get_global_id(1), a = get_global_id(2), g = get_global_size(0);
    int cell = (a * g + y) * g + x;
    global const float *p = head + cell * (classes + 5);
    if (p[4] < threshold) {
        scores[cell] = 0;
        labels[cell] = -1;
        return;
    }
    int best = 0;
    for (int c = 1; c < classes; c++)
        if (p[5 + c] > p[5 + best]) best = c;
    float2 centre = (float2)(x + sigmoid(p[0]), y + sigmoid(p[1])) * stride;
    float2 extent = 0.5f * anchors[a] * exp((float2)(p[2], p[3]));
    boxes[cell] = clamp((float4)(centre - extent, centre + extent), 0.0f, g * stride);
    scores[cell] = sigmoid(p[4]) * sigmoid(p[5 + best]);
    labels[cell] = best;
}
