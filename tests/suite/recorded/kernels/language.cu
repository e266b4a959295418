// The parts of C++ that need more than arithmetic: aggregates, calls, and pointers to anywhere.
#include "common.h"

struct Particle {
    char tag;
    double mass;
    short cell[3];
    float3 place;
};

__device__ __noinline__ Particle merged(Particle a, const Particle &b, signed char weight) {
    a.tag ^= b.tag;
    a.mass += b.mass * weight;
    for (int axis = 0; axis < 3; axis++) a.cell[axis] -= b.cell[(axis + weight) & 1];
    a.place = {b.place.z, a.place.x, a.place.y + b.place.y};
    return a;
}

// Gives 5 f64.
KERNEL(structures, double) {
    Particle some[3];
    for (short n = 0; n < 3; n++)
        some[n] = {char(in[n]), in[n] / 4.0, {short(in[n]), n, -9}, {in.real(n, 0, 1), 2, 3}};
    Particle p = merged(some[in[4] % 3], some[in[5] % 3], in[6]);
    out << p.tag << p.mass << p.cell[0] + p.cell[1] * p.cell[2] << p.place.y << p.place.z;
}

__device__ __noinline__ unsigned partitions(int sum, int largest) {
    if (sum == 0 || largest == 1) return 1;
    return partitions(sum, largest - 1) + (sum >= largest ? partitions(sum - largest, largest) : 0);
}

__device__ __noinline__ void quicksort(unsigned *keys, int count) {
    if (count < 2) return;
    int smaller = 0;
    for (int n = 0; n < count; n++)
        if (unsigned key = keys[n]; key <= keys[count - 1])
            keys[n] = keys[smaller], keys[smaller++] = key;
    quicksort(keys, smaller - 1);
    quicksort(keys + smaller, count - smaller);
}

// Gives 3 b32.
KERNEL(recursion, unsigned) {
    unsigned keys[7];
    for (int n = 0; n < 7; n++) keys[n] = in[n];
    quicksort(keys, 7);
    out << partitions(in[0] % 10, 1 + in[1] % 5) << keys[1] << keys[in[8] % 7];
}

__device__ unsigned rotated(unsigned a, unsigned b) {
    return a << b % 31 | a >> 1 >> (31 - b % 31);
}
__device__ unsigned with_id(unsigned a, unsigned b) { return a * threadIdx.x + b; }
__device__ unsigned divisor(unsigned a, unsigned b) {
    for (unsigned rest; b; a = b, b = rest) rest = a % b;
    return a;
}
__device__ unsigned (*operations[])(unsigned, unsigned) = {rotated, with_id, divisor};

// Gives 2 b32.
KERNEL(function_pointers, unsigned) {
    out << operations[in[0] % 3](in[1], in[2]) << operations[blockIdx.x](in[3], in[4]);
}

struct Shape {
    __device__ virtual int area() const = 0;
};
struct Square : Shape {
    int side;
    __device__ Square(int side) : side(side) {}
    __device__ int area() const override { return side * side; }
};
struct Frame : Square {
    int hole;
    __device__ Frame(int side, int hole) : Square(side), hole(hole) {}
    __device__ int area() const override { return Square::area() - hole * hole; }
};

__device__ __noinline__ int area_of(const Shape &shape) { return shape.area(); }

// Gives 1 b32.
KERNEL(virtual_methods, int) {
    Square square(in[0] % 999);
    Frame frame(in[1] % 999, in[2] % 99);
    out << area_of(in[3] & 1 ? square : frame);
}

// Gives 1 b32.
KERNEL(interpreter, unsigned) {
    unsigned stack[8] = {1, 2}, top = 1;
    for (unsigned at = 0, fuel = 40; fuel > 0; fuel--, at++) {
        unsigned word = in[at % 16];
        switch (word % 9) {
        case 0: stack[++top % 8] = word; break;
        case 1: stack[top % 8] += stack[(top - 1) % 8]; break;
        case 2: top--; break;
        case 3: stack[top % 8] *= 33;
        case 4: stack[top % 8] ^= fuel; break;
        case 5: if (stack[top % 8] & 4) at += word >> 28; continue;
        case 6: if (fuel < 9) goto done; break;
        case 7: stack[word >> 29] = top; break;
        default: stack[top % 8] = __brev(stack[top % 8]);
        }
    }
done:
    out << stack[top % 8] + stack[0];
}

__constant__ int primes[] = {2, 3, 5, 7, 11, 13, 17, 19};
__device__ int squares[] = {0, 1, 4, 9, 16, 25, 36, 49};
__device__ const int *middle = &squares[3];
__device__ const char *names[] = {"warp", "weft"};

__device__ __noinline__ int sum_of_four(const int *p) { return p[0] + p[1] + p[2] + p[3]; }

// Gives 3 b32.
KERNEL(generic_pointers, int) {
    __shared__ int common[BLOCK + 4];
    int own[] = {int(in[0] % 99), 1, 2, 3, 4};
    common[threadIdx.x] = common[BLOCK + lane() % 4] = lane() % 4;
    __syncthreads();
    const int *places[] = {primes + in[1] % 4, middle, common + threadIdx.x, own + in[1] % 2};
    const int *chosen = places[in[2] % 4];
    out << sum_of_four(chosen) << __isShared(chosen) + 2 * __isLocal(chosen);
    out << names[in[3] % 2][in[4] % 4];
}

struct Node {
    unsigned value;
    Node *next;
};

// Gives 1 b32.
KERNEL(heap, unsigned) {
    Node *list = nullptr;
    for (unsigned n = 0; n < in[0] % 5; n++) list = new Node{in[n + 1], list};
    unsigned hash = 0;
    while (Node *node = list) {
        hash = hash * 31 + node->value;
        list = node->next;
        delete node;
    }
    out << hash;
}

// Gives 1 b32.
KERNEL(printing, int) {
    if (thread() % 37 != 0) return;
    float x = in.real(0, -99, 99);
    printf("%3u: %d %#x %lld %c %s|%-6s|\n", thread(), in[1], in[2], in.wide(3), 'a' + lane(),
           names[0], names[1]);
    printf("%3u: %f %8.2e %+g %hd %05lu %%\n", thread(), x, x * 1e9, x / 64, in[4], (size_t)lane());
    out << printf("%3u: %.3s\n", thread(), "heddle");
}
