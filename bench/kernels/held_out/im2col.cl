/* launch
w, c = 62, 32
size = (w * w * c,)
args = [zeros(w * w * c * 9), reals(w * w * c), i32(w), i32(3), i32(1)]
*/
// Lays the patches of an image out as the columns of a matrix.
kernel void im2col(global float *columns, global const float *image, int side, int k, int pad) {
    int index = get_global_id(0), x = index % side, y = index / side % side, c = index / side / side;
    global float *to = columns + (c * k * k * side + y) * side + x;
    for (int j = 0; j < k; j++)
        for (int i = 0; i < k; i++) {
            int u = x + i - pad, v = y + j - pad;
            *to = u >= 0 && v >= 0 && u < side && v < side ? image[(c * side + v) * side + u] : 0;
            to += side * side;
        }
}
