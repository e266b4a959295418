/* launch
n = 1 << 16
size, local = (n,), (128,)
args = [zeros(3 * n), zeros(n), reals(3 * n, 1, 3), reals(3 * n, -0.5, 0.5), i32(n)]
*/
// The eigenvalues and anisotropy of each voxel's diffusion tensor, by Givens rotations until it is diagonal.
kernel void tensor_eigenvalues(global float *values, global float *anisotropy, global const float *diagonals,
                               global const float *shears, int n) {
    int i = get_global_id(0);
    if (i >= n) return;
    float3 d = vload3(i, diagonals), o = vload3(i, shears);
    float a[3][3] = {{d.x, o.x, o.y}, {o.x, d.y, o.z}, {o.y, o.z, d.z}};
    for (int turn = 0; turn < 24; turn++) {
        int p = 0, q = 1;
        if (fabs(a[0][2]) > fabs(a[p][q])) q = 2;
        if (fabs(a[1][2]) > fabs(a[p][q])) p = 1, q = 2;
        float pivot = a[p][q];
        if (fabs(pivot) < 1e-6f) break;
        float theta = (a[q][q] - a[p][p]) / (2 * pivot);
        float t = copysign(1.0f, theta) / (fabs(theta) + sqrt(theta * theta + 1)), c = rsqrt(t * t + 1), s = t * c;
        int r = 3 - p - q;
        float rp = a[r][p], rq = a[r][q];
        a[p][p] -= t * pivot;
        a[q][q] += t * pivot;
        a[p][q] = a[q][p] = 0;
        a[r][p] = a[p][r] = c * rp - s * rq;
        a[r][q] = a[q][r] = s * rp + c * rq;
    }
    float3 e = (float3)(a[0][0], a[1][1], a[2][2]);
    if (e.x < e.y) e.xy = e.yx;
    if (e.y < e.z) e.yz = e.zy;
    if (e.x < e.y) e.xy = e.yx;
    vstore3(e, i, values);
    anisotropy[i] = M_SQRT1_2_F * length(e - e.yzx) / length(e);
}
