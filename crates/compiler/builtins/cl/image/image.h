// Image arguments, and what the shapes have in common.
//
// An image's format and a sampler's bits become constants when a kernel is compiled, so all tests
// of them vanish. The specification leaves most accesses outside an image undefined; as on a GPU,
// here they are harmless.
#ifndef IMAGE_H
#define IMAGE_H

// `heddle_abi::ImageDescriptor`.
typedef constant struct {
    global uchar *pixels;
    ulong row_pitch, slice_pitch;
    int width, height, depth;
    uint format;
} Image;

INLINE uint channel_order(uint format) { return format >> 16; }
INLINE uint channel_type(uint format) { return format & 0xffff; }

#for S in 1d 1d_buffer 1d_array 2d 2d_depth 2d_array 2d_array_depth 3d
#for A in read_only write_only read_write
__attribute__((const)) Image *__heddle_image_$A_$S($A image$S_t);
INLINE Image *describe($A image$S_t image) { return __heddle_image_$A_$S(image); }
#endfor
#endfor

__attribute__((const)) uint __heddle_sampler(sampler_t);

// Every shape is a box. For each one: the type of its coordinates, how they become x, y and z, and
// how many of those a sampler applies to. In a shape with fewer than three, z picks a layer.
#for S in 1d 1d_buffer
#define COORDINATES_$S(T) T
#define XYZ_$S(at) at, 0, 0
#define AXES_$S 1
#endfor

#define COORDINATES_1d_array(T) T##2
#define XYZ_1d_array(at) at.x, 0, at.y
#define AXES_1d_array 1

#for S in 2d 2d_depth
#define COORDINATES_$S(T) T##2
#define XYZ_$S(at) at.x, at.y, 0
#define AXES_$S 2
#endfor

#for S in 2d_array 2d_array_depth 3d
#define COORDINATES_$S(T) T##4
#define XYZ_$S(at) at.x, at.y, at.z
#endfor
#define AXES_2d_array 2
#define AXES_2d_array_depth 2
#define AXES_3d 3

#endif
