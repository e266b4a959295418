/* launch
n = 1 << 15
size = (n,)
args = [zeros(n, "i4"), ints(n * 16, 0, 4, "u1"), ints(16, 0, 4, "u1"), i32(16)]
*/
// Edit distance, with one row of the table in private memory.
kernel void edit_distance(global int *out, global const uchar *words, constant uchar *query, int length) {
    global const uchar *word = words + get_global_id(0) * length;
    int row[33];
    for (int j = 0; j <= length; j++) row[j] = j;
    for (int i = 1; i <= length; i++) {
        int diagonal = row[0];
        row[0] = i;
        for (int j = 1; j <= length; j++) {
            int above = row[j];
            row[j] = min(min(above, row[j - 1]) + 1, diagonal + (word[i - 1] != query[j - 1]));
            diagonal = above;
        }
    }
    out[get_global_id(0)] = row[length];
}
