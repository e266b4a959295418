/* launch
n = 1 << 22
size = (n - 64,)
args = [zeros(n, "u1"), ints(n, 97, 101, "u1"), ints(12, 97, 101, "u1"), i32(12)]
*/
// The length of the match with a pattern at each place in a text.
kernel void text_search(global uchar *lengths, global const uchar *text, constant uchar *pattern, int length) {
    int i = get_global_id(0), k = 0;
    while (k < length && text[i + k] == pattern[k]) k++;
    lengths[i] = k;
}
