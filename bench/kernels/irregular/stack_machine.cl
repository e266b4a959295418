/* launch
n = 1 << 14
size = (n,)
args = [zeros(n, "i4"), ints(96, 0, 7, "u1"), ints(n, 0, 100), i32(96)]
*/
// A stack machine, whose program starts at another place for each work-item.
kernel void stack_machine(global int *out, global const uchar *code, global const int *input, int length) {
    int id = get_global_id(0), stack[8] = {input[id], 1}, top = 1;
    for (int i = 0; i < length; i++)
        switch (code[(i + id) % length]) {
            case 0: if (top < 7) stack[++top] = i; break;
            case 1: if (top > 1) { stack[top - 1] += stack[top]; top--; } break;
            case 2: stack[top] ^= stack[top - 1]; break;
            case 3: stack[top] = (stack[top] * 3) & 0xffff; break;
            case 4: { int t = stack[top]; stack[top] = stack[top - 1]; stack[top - 1] = t; break; }
            case 5: if (top < 7) { stack[top + 1] = stack[top]; top++; } break;
            default: stack[top] >>= 1;
        }
    out[id] = stack[top];
}
