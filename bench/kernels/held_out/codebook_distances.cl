/* launch
vectors, queries, parts = 32768, 12, 16
size, local = (1024, queries), (256, 1)
args = [zeros(queries * vectors), ints(vectors * parts, 0, 256, "u1"), reals(parts * 256 * 4, -1, 1),
        reals(queries * parts * 4, -1, 1), i32(vectors)]
*/
// Search with product quantization: builds a query's table of distances, then sums each vector's entries in it.
#define PARTS 16
kernel void codebook_distances(global float *out, global const uchar4 *codes, global const float4 *centroids,
                               global const float4 *queries, int vectors) {
    local float table[PARTS * 256];
    int query = get_global_id(1);
    for (int i = get_local_id(0); i < PARTS * 256; i += get_local_size(0)) {
        float4 d = centroids[i] - queries[query * PARTS + i / 256];
        table[i] = dot(d, d);
    }
    barrier(CLK_LOCAL_MEM_FENCE);
    for (int v = get_global_id(0); v < vectors; v += get_global_size(0)) {
        float sum = 0;
        for (int part = 0; part < PARTS; part += 4) {
            uchar4 code = codes[(v * PARTS + part) / 4];
            local const float *row = table + part * 256;
            sum += row[code.x] + row[256 + code.y] + row[512 + code.z] + row[768 + code.w];
        }
        out[query * vectors + v] = sum;
    }
}
