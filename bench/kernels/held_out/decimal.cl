/* launch
n = 1 << 16
size = (n,)
args = [zeros(n * 10, "u1"), ints(n, 0, 1 << 31, "u4") >> ints(n, 0, 24, "u4")]
*/
// Writes each number in decimal.
kernel void decimal(global char *text, global const uint *numbers) {
    uint number = numbers[get_global_id(0)];
    char digits[10];
    int count = 0;
    do digits[count++] = '0' + number % 10;
    while (number /= 10);
    for (int i = 0; i < count; i++) text[get_global_id(0) * 10 + i] = digits[count - 1 - i];
}
