// Image writes. One outside the image is dropped.

#include "../generic.h"
#include "pixel.h"

INLINE void put(Image *image, Layout layout, int x, int y, int z, uint4 channels) {
    if (contains(image, x, y, z))
        store_words(address_of(image, layout, x, y, z), layout, pack(channels, layout));
}

INLINE uint4 encode(float4 channels, Layout layout, uint format) {
    if (channel_type(format) == CLK_FLOAT) return as_uint4(channels);
    if (channel_type(format) == CLK_HALF_FLOAT)
        return CAST4(uint, as_ushort4(CAST4(half, channels)));

    // A NaN must give 0, which the clamp sees to if that is `low`.
    bool is_signed = is_signed_normalized(format);
    float4 high = CAST4(float, layout.mask >> (uint)is_signed), low = is_signed ? -high - 1 : 0;
    float4 scaled = (is_signed ? (channels == channels ? channels : 0) : channels) * high;
    return as_uint4(CAST4(int, __builtin_elementwise_roundeven(BETWEEN(scaled, low, high))));
}

// These serve all shapes, and are inlined only when a kernel is compiled.

void __heddle_writef(Image *image, int x, int y, int z, float4 color) {
    Layout layout = layout_of(image->format);
    float4 channels = as_float4(to_channels(as_uint4(color), image->format));
    put(image, layout, x, y, z, encode(channels, layout, image->format));
}

void __heddle_writeui(Image *image, int x, int y, int z, uint4 color) {
    Layout layout = layout_of(image->format);
    uint4 channels = to_channels(color, image->format);
    put(image, layout, x, y, z, __builtin_elementwise_min(channels, layout.mask));
}

void __heddle_writei(Image *image, int x, int y, int z, int4 color) {
    Layout layout = layout_of(image->format);
    int4 high = as_int4(layout.mask >> 1);
    color = __builtin_elementwise_min(__builtin_elementwise_max(color, ~high), high);
    put(image, layout, x, y, z, to_channels(as_uint4(color), image->format));
}

#for A in write_only read_write
#for S in 1d 1d_buffer 1d_array 2d 2d_array 3d
BUILTIN void write_imagef($A image$S_t image, COORDINATES_$S(int) at, float4 color) {
    __heddle_writef(describe(image), XYZ_$S(at), color);
}

BUILTIN void write_imageh($A image$S_t image, COORDINATES_$S(int) at, half4 color) {
    __heddle_writef(describe(image), XYZ_$S(at), CAST4(float, color));
}

BUILTIN void write_imagei($A image$S_t image, COORDINATES_$S(int) at, int4 color) {
    __heddle_writei(describe(image), XYZ_$S(at), color);
}

BUILTIN void write_imageui($A image$S_t image, COORDINATES_$S(int) at, uint4 color) {
    __heddle_writeui(describe(image), XYZ_$S(at), color);
}
#endfor

#for S in 2d_depth 2d_array_depth
BUILTIN void write_imagef($A image$S_t image, COORDINATES_$S(int) at, float depth) {
    __heddle_writef(describe(image), XYZ_$S(at), depth);
}
#endfor
#endfor
