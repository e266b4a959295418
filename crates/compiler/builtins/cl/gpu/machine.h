// What an NVIDIA GPU offers. The files in this folder replace functions of the same names there.

#define NVVM(name) __asm__("llvm.nvvm." name)

// `heddle_abi::GpuLaunch`.
typedef struct {
    ulong dimensions;
    ulong global_offset[3], global_size[3], group_count[3], enqueued_local_size[3];
    ulong first_item[3], first_group[3];
    ulong variables;
    global ulong *print_buffer;
} Launch;

// The compiler answers these.
__attribute__((const)) const generic Launch *__heddle_gpu_launch(void);
__attribute__((const)) bool __heddle_has_narrow_ids(void);
__attribute__((const)) bool __heddle_starts_at_zero(void);

#define LAUNCH (*__heddle_gpu_launch())
