// Every kernel runs as two blocks of 128 threads, with 4 KiB of dynamic shared memory. A comment
// before it says how many results of which kind each thread gives, and how far they may be from
// the GPU's: by that share of their size, or by that much if they are smaller than 1.

constexpr unsigned BLOCK = 128, THREADS = 256, WARP = 0xffffffff;

#define KERNEL(name, T) extern "C" __global__ void name(Random in, Results<T> out)

__device__ inline unsigned thread() { return blockIdx.x * blockDim.x + threadIdx.x; }
__device__ inline unsigned lane() { return threadIdx.x % warpSize; }

// Sixteen random words for each thread.
struct Random {
    const unsigned *words;

    __device__ unsigned operator[](unsigned n) const { return words[n * THREADS + thread()]; }
    __device__ unsigned long long wide(unsigned n) const {
        return (unsigned long long)(*this)[n] << 32 | (*this)[n + 1];
    }
    __device__ float real(unsigned n, float low, float high) const {
        return __fmaf_rn(((*this)[n] >> 8) * 0x1p-24f, high - low, low);
    }
};

template <class T> struct Results {
    T *next;

    __device__ Results &operator<<(T value) {
        next[thread()] = value;
        next += THREADS;
        return *this;
    }
};
