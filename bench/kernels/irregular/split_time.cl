/* launch
n = 1 << 17
size = (n,)
args = [zeros(n, "i8"), ints(n, 0, 1 << 40, "i8"), ints(n, 1, 1 << 20, "i8")]
*/
// Splits a time in 64 bits into its fields.
kernel void split_time(global long *out, global const long *seconds, global const long *period) {
    long t = seconds[get_global_id(0)];
    out[get_global_id(0)] = t / 86400 + t / 3600 % 24 + t / 60 % 60 + t % period[get_global_id(0)];
}
