/* launch
order, elements = 8, 768
n = elements * order ** 3
size, local = (order, order, order * elements), (order, order, order)
args = [zeros(n), reals(n, -1, 1), reals(6 * n, 0.1, 1), reals(order * order, -2, 2)]
*/
// The Laplacian of a spectral element solver: tensor contractions along three axes, with a group for each element.
#define N 8
#define POINTS (N * N * N)
kernel void spectral_element(global float *out, global const float *in, global const float *geometry,
                             global const float *derivative) {
    local float d[N][N], u[N][N][N], fr[N][N][N], fs[N][N][N], ft[N][N][N];
    int i = get_local_id(0), j = get_local_id(1), k = get_local_id(2);
    int element = get_group_id(2), point = (k * N + j) * N + i;
    if (k == 0) d[j][i] = derivative[j * N + i];
    u[k][j][i] = in[element * POINTS + point];
    barrier(CLK_LOCAL_MEM_FENCE);
    float r = 0, s = 0, t = 0;
    for (int m = 0; m < N; m++) {
        r += d[i][m] * u[k][j][m];
        s += d[j][m] * u[k][m][i];
        t += d[k][m] * u[m][j][i];
    }
    global const float *g = geometry + element * 6 * POINTS + point;
    fr[k][j][i] = g[0] * r + g[POINTS] * s + g[2 * POINTS] * t;
    fs[k][j][i] = g[POINTS] * r + g[3 * POINTS] * s + g[4 * POINTS] * t;
    ft[k][j][i] = g[2 * POINTS] * r + g[4 * POINTS] * s + g[5 * POINTS] * t;
    barrier(CLK_LOCAL_MEM_FENCE);
    float sum = 0;
    for (int m = 0; m < N; m++) sum += d[m][i] * fr[k][j][m] + d[m][j] * fs[k][m][i] + d[m][k] * ft[m][j][i];
    out[element * POINTS + point] = sum;
}
