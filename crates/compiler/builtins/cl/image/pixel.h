// How a pixel lies in memory.
//
// A pixel is loaded and stored in one access, as up to four words. Its channels are the bit fields
// of those words, in the order of memory.
#ifndef PIXEL_H
#define PIXEL_H

#include "image.h"

typedef struct {
    // The size of a pixel.
    uint bytes;
    // 32 or 16 if a word has one channel or two; otherwise all are in the first word.
    uint channel_bits;
    // Where each channel starts in its word, and its largest unsigned value.
    uint4 shift, mask;
} Layout;

INLINE uint channel_count(uint format) {
    switch (channel_order(format)) {
    case CLK_R: case CLK_A: case CLK_INTENSITY: case CLK_LUMINANCE: case CLK_DEPTH: return 1;
    case CLK_RG: case CLK_RA: return 2;
    default: return 4;
    }
}

INLINE Layout layout_of(uint format) {
    uint count = channel_count(format);
    switch (channel_type(format)) {
    case CLK_UNORM_SHORT_565: return (Layout){2, 0, {11, 5, 0, 0}, {31, 63, 31, 0}};
    case CLK_UNORM_SHORT_555: return (Layout){2, 0, {10, 5, 0, 0}, {31, 31, 31, 0}};
    case CLK_UNORM_INT_101010: return (Layout){4, 0, {20, 10, 0, 0}, {1023, 1023, 1023, 0}};
    case CLK_UNORM_INT8: case CLK_SNORM_INT8: case CLK_UNSIGNED_INT8: case CLK_SIGNED_INT8:
        return (Layout){count, 8, {0, 8, 16, 24}, (uint4)UCHAR_MAX};
    case CLK_FLOAT: case CLK_UNSIGNED_INT32: case CLK_SIGNED_INT32:
        return (Layout){4 * count, 32, (uint4)0, (uint4)UINT_MAX};
    default: return (Layout){2 * count, 16, {0, 16, 0, 16}, (uint4)USHRT_MAX};
    }
}

INLINE bool is_signed_normalized(uint format) {
    return channel_type(format) == CLK_SNORM_INT8 || channel_type(format) == CLK_SNORM_INT16;
}

INLINE bool contains(Image *image, int x, int y, int z) {
    return ((uint)x < image->width) & ((uint)y < image->height) & ((uint)z < image->depth);
}

INLINE global void *address_of(Image *image, Layout layout, int x, int y, int z) {
    return image->pixels + z * image->slice_pitch + y * image->row_pitch + (long)x * layout.bytes;
}

// An image may live in the application's memory, at any address.
#for T in ushort uint uint2 uint4
typedef global $T __attribute__((aligned(1))) Loose_$T;
#endfor

INLINE uint4 load_words(global void *pixel, Layout layout) {
    switch (layout.bytes) {
    case 1: return (uint4)(*(global uchar *)pixel, 0, 0, 0);
    case 2: return (uint4)(*(Loose_ushort *)pixel, 0, 0, 0);
    case 4: return (uint4)(*(Loose_uint *)pixel, 0, 0, 0);
    case 8: return (uint4)(*(Loose_uint2 *)pixel, 0, 0);
    default: return *(Loose_uint4 *)pixel;
    }
}

INLINE void store_words(global void *pixel, Layout layout, uint4 words) {
    switch (layout.bytes) {
    case 1: *(global uchar *)pixel = words.x; break;
    case 2: *(Loose_ushort *)pixel = words.x; break;
    case 4: *(Loose_uint *)pixel = words.x; break;
    case 8: *(Loose_uint2 *)pixel = words.xy; break;
    default: *(Loose_uint4 *)pixel = words;
    }
}

INLINE uint4 unpack(uint4 words, Layout layout) {
    uint bits = layout.channel_bits;
    uint4 homes = bits == 32 ? words : bits == 16 ? words.xxyy : words.xxxx;
    return homes >> layout.shift & layout.mask;
}

INLINE uint4 pack(uint4 channels, Layout layout) {
    uint4 fields = (channels & layout.mask) << layout.shift;
    uint2 pairs = fields.even | fields.odd;
    uint bits = layout.channel_bits;
    return bits == 32 ? fields : bits == 16 ? pairs.xyxy : (uint4)(pairs.x | pairs.y);
}

// Red, green, blue and alpha, where `one` is the bits of a full alpha. Channels of zero give
// exactly the border color that the specification asks for.
INLINE uint4 to_color(uint4 channels, uint format, uint one) {
    switch (channel_order(format)) {
    case CLK_R: case CLK_DEPTH: return (uint4)(channels.x, 0, 0, one);
    case CLK_A: return (uint4)(0, 0, 0, channels.x);
    case CLK_RG: return (uint4)(channels.xy, 0, one);
    case CLK_RA: return (uint4)(channels.x, 0, 0, channels.y);
    case CLK_RGB: return (uint4)(channels.xyz, one);
    case CLK_INTENSITY: return channels.xxxx;
    case CLK_LUMINANCE: return (uint4)(channels.xxx, one);
    case CLK_BGRA: case CLK_sBGRA: return channels.zyxw;
    case CLK_ARGB: return channels.yzwx;
    case CLK_ABGR: return channels.wzyx;
    default: return channels;
    }
}

INLINE uint4 to_channels(uint4 color, uint format) {
    switch (channel_order(format)) {
    case CLK_A: case CLK_ARGB: return color.wxyz;
    case CLK_RA: return color.xwyz;
    case CLK_BGRA: return color.zyxw;
    case CLK_ABGR: return color.wzyx;
    default: return color;
    }
}

#endif
