/* launch
n = 1024
size, local = (n, n), (16, 16)
args = [zeros(n * n, "u1"), reals(n * n), i32(n)]
outliers = 0.001
*/
// Thins edges: keeps a gradient only if it is the largest along its own direction.
kernel void thin_edges(global uchar *edges, global const float *picture, int n) {
    int x = get_global_id(0), y = get_global_id(1), at = y * n + x;
    if (x < 2 || y < 2 || x >= n - 2 || y >= n - 2) return;
    float across = picture[at + 1] - picture[at - 1], down = picture[at + n] - picture[at - n];
    int step = fabs(across) > 2 * fabs(down) ? 1 : fabs(down) > 2 * fabs(across) ? n : across * down > 0 ? n + 1 : n - 1;
    edges[at] = picture[at] > picture[at + step] && picture[at] > picture[at - step] ? 255 : 0;
}
