/* launch
chunks, length, words = 4096, 96, 32
counts = np.array([0, 0, 1, 2, 3, 4, 5, 6, 8, 16], "u2")  # Codes of each length: complete, so any bits decode.
size, local = (chunks,), (128,)
args = [zeros(chunks * length, "u1"), zeros(chunks, "i4"), ints(chunks * words, 0, 1 << 32, "u4"), counts,
        np.argsort(reals(256)).astype("u1"), i32(length), i32(words)]
*/
// Decodes independent chunks of a canonical Huffman code, a bit at a time.
#define MAX_BITS 9
kernel void huffman_decode(global uchar *text, global int *bits_used, global const uint *stream,
                           constant ushort *counts, constant uchar *symbols, int length, int words) {
    int chunk = get_global_id(0), next = 0, available = 0;
    global const uint *in = stream + chunk * words;
    uint buffer = 0;
    for (int i = 0; i < length; i++) {
        int code = 0, first = 0, index = 0;
        for (int bits = 1; bits <= MAX_BITS; bits++) {
            if (available == 0) {
                buffer = in[next++];
                available = 32;
            }
            code |= buffer & 1;
            buffer >>= 1;
            available--;
            int count = counts[bits];
            if (code - first < count) {
                text[chunk * length + i] = symbols[index + code - first];
                break;
            }
            index += count;
            first = (first + count) << 1;
            code <<= 1;
        }
    }
    bits_used[chunk] = next * 32 - available;
}
