/* launch
n = 1 << 20
size = (n,)
args = [zeros(n, "u4"), ints(n * 3, 0, 1024, "u2")]
*/
uint spread(uint x) {
    x = (x | x << 16) & 0x030000ff;
    x = (x | x << 8) & 0x0300f00f;
    x = (x | x << 4) & 0x030c30c3;
    return (x | x << 2) & 0x09249249;
}

// The Morton code of each point.
kernel void morton(global uint *codes, global const ushort *points) {
    ushort3 p = vload3(get_global_id(0), points);
    codes[get_global_id(0)] = spread(p.x) | spread(p.y) << 1 | spread(p.z) << 2;
}
