/* launch
n = 1 << 19
size = (n,)
args = [zeros(n), reals(n * 9), reals(n * 3)]
*/
typedef struct { float m[3][3]; } Matrix;
typedef struct { float x, y, z; } Point;
// A quadratic form, from arrays of structures.
kernel void quadratic_form(global float *out, global const Matrix *matrices, global const Point *points) {
    int i = get_global_id(0);
    Matrix a = matrices[i];
    float v[3] = {points[i].x, points[i].y, points[i].z}, sum = 0;
    for (int r = 0; r < 3; r++)
        for (int c = 0; c < 3; c++) sum += v[r] * a.m[r][c] * v[c];
    out[i] = sum;
}
