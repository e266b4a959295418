/* launch
documents, hashes = 768, 64
starts = np.concatenate([[0], np.cumsum(ints(documents, 20, 200))]).astype("i4")
size, local = (hashes, documents), (hashes, 1)
args = [zeros(documents * hashes, "u8"), ints(int(starts[-1]), 0, 50000, "u2"), starts, ints(hashes, 1, 1 << 62, "u8")]
*/
// Signatures for finding similar documents: the least 64-bit hash of any three tokens in a row, for each seed.
ulong scramble(ulong h) {
    h = (h ^ h >> 33) * 0xff51afd7ed558ccdUL;
    h = (h ^ h >> 33) * 0xc4ceb9fe1a85ec53UL;
    return h ^ h >> 33;
}
kernel void minhash(global ulong *signatures, global const ushort *tokens, global const int *starts,
                    global const ulong *seeds) {
    int which = get_global_id(0), document = get_global_id(1);
    ulong seed = seeds[which], least = ULONG_MAX;
    for (int i = starts[document]; i + 2 < starts[document + 1]; i++) {
        ulong shingle = (ulong)tokens[i] << 32 | (ulong)tokens[i + 1] << 16 | tokens[i + 2];
        least = min(least, scramble(shingle ^ seed));
    }
    signatures[document * get_global_size(0) + which] = least;
}
