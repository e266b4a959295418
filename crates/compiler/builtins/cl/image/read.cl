// Image reads: addressing, filtering and decoding.

#include "../generic.h"
#include "pixel.h"
#include "srgb.h"

#define ADDRESSING_BITS 0xe

INLINE uint addressing(uint sampler) { return sampler & ADDRESSING_BITS; }

INLINE int to_edge(int index, int size) {
    return __builtin_elementwise_max(__builtin_elementwise_min(index, size - 1), 0);
}

// The channels at an index: outside the image, those of the border or of the nearest edge.
INLINE uint4 fetch(Image *image, Layout layout, uint sampler, int axes, int x, int y, int z) {
    int layer = to_edge(z, image->depth);
    global void *pixel =
        address_of(image, layout, to_edge(x, image->width), to_edge(y, image->height), layer);
    uint4 words = load_words(pixel, layout);
    bool is_inside = contains(image, x, y, axes == 3 ? z : layer);
    return unpack(addressing(sampler) == CLK_ADDRESS_CLAMP && !is_inside ? 0 : words, layout);
}

INLINE int4 sign_extend(uint4 channels, Layout layout) {
    uint spare = 32 - layout.channel_bits;
    return as_int4(channels << spare) >> spare;
}

INLINE float4 decode(uint4 channels, Layout layout, uint format) {
    if (channel_type(format) == CLK_FLOAT) return as_float4(channels);
    if (channel_type(format) == CLK_HALF_FLOAT)
        return CAST4(float, as_half4(CAST4(ushort, channels)));

    // A product is within the 1.5 ulp allowed, and is exactly 1 for the largest value of each size.
    if (is_signed_normalized(format)) {
        float4 value = CAST4(float, sign_extend(channels, layout)) * (1.0f / (layout.mask.x >> 1));
        return __builtin_elementwise_maxnum(value, (float4)(-1));
    }
    float4 value = CAST4(float, as_int4(channels)) * (1 / CAST4(float, layout.mask));
    if (channel_order(format) == CLK_sRGBA || channel_order(format) == CLK_sBGRA) {
        value.x = LINEAR_OF_SRGB[channels.x];
        value.y = LINEAR_OF_SRGB[channels.y];
        value.z = LINEAR_OF_SRGB[channels.z];
    }
    return value;
}

INLINE float4 to_color(float4 channels, uint format) {
    return as_float4(to_color(as_uint4(channels), format, as_uint(1.0f)));
}

// A coordinate in pixels. The repeating modes fold it into the image first.
INLINE float unnormalize(float at, int size, uint sampler) {
    if (!(sampler & CLK_NORMALIZED_COORDS_TRUE)) return at;
    if (addressing(sampler) == CLK_ADDRESS_REPEAT) at -= __builtin_elementwise_floor(at);
    if (addressing(sampler) == CLK_ADDRESS_MIRRORED_REPEAT)
        at = __builtin_elementwise_abs(at - 2 * __builtin_elementwise_roundeven(at / 2));
    return at * size;
}

// Any index further out, a NaN too, reads what these limits do.
INLINE int to_index(float whole) { return BETWEEN(whole, -2.0f, 0x1p30f); }

// Brings an index that has stepped just past an edge round to the other side, if the image repeats.
INLINE int wrap(int index, int size, uint sampler) {
    if (addressing(sampler) != CLK_ADDRESS_REPEAT) return index;
    return index < 0 ? size - 1 : index < size ? index : 0;
}

INLINE int nearest(float at, int size, uint sampler) {
    float whole = __builtin_elementwise_floor(unnormalize(at, size, sampler));
    return wrap(to_index(whole), size, sampler);
}

INLINE int layer_at(float z) { return to_index(__builtin_elementwise_roundeven(z)); }

// The two pixels on either side of a coordinate, and the weight of the second.
typedef struct {
    int first, second;
    float weight;
} Neighbors;

INLINE Neighbors neighbors(float at, int size, uint sampler) {
    float centered = unnormalize(at, size, sampler) - 0.5f;
    float whole = __builtin_elementwise_floor(centered);
    int first = to_index(whole), second = first + 1;
    return (Neighbors){wrap(first, size, sampler), wrap(second, size, sampler), centered - whole};
}

INLINE int pick(Neighbors pair, bool second) { return second ? pair.second : pair.first; }
INLINE float weigh(Neighbors pair, bool second) { return second ? pair.weight : 1 - pair.weight; }

// The functions from here on serve all shapes, and are inlined only when a kernel is compiled.

uint4 __heddle_readui(Image *image, uint sampler, int axes, int x, int y, int z) {
    uint4 channels = fetch(image, layout_of(image->format), sampler, axes, x, y, z);
    return to_color(channels, image->format, 1);
}

int4 __heddle_readi(Image *image, uint sampler, int axes, int x, int y, int z) {
    return sign_extend(__heddle_readui(image, sampler, axes, x, y, z), layout_of(image->format));
}

float4 __heddle_readf(Image *image, uint sampler, int axes, int x, int y, int z) {
    Layout layout = layout_of(image->format);
    uint4 channels = fetch(image, layout, sampler, axes, x, y, z);
    return to_color(decode(channels, layout, image->format), image->format);
}

#define NEAREST(image, sampler, axes, x, y, z)                                                     \
    nearest(x, image->width, sampler), axes > 1 ? nearest(y, image->height, sampler) : 0,          \
        axes > 2 ? nearest(z, image->depth, sampler) : layer_at(z)

// Integers are never filtered.
int4 __heddle_samplei(Image *image, uint sampler, int axes, float x, float y, float z) {
    return __heddle_readi(image, sampler, axes, NEAREST(image, sampler, axes, x, y, z));
}

uint4 __heddle_sampleui(Image *image, uint sampler, int axes, float x, float y, float z) {
    return __heddle_readui(image, sampler, axes, NEAREST(image, sampler, axes, x, y, z));
}

float4 __heddle_samplef(Image *image, uint sampler, int axes, float x, float y, float z) {
    if (!(sampler & CLK_FILTER_LINEAR))
        return __heddle_readf(image, sampler, axes, NEAREST(image, sampler, axes, x, y, z));

    Neighbors columns = neighbors(x, image->width, sampler);
    Neighbors rows = axes > 1 ? neighbors(y, image->height, sampler) : (Neighbors){0};
    Neighbors slices = axes > 2 ? neighbors(z, image->depth, sampler) : (Neighbors){layer_at(z)};
    Layout layout = layout_of(image->format);
    float4 sum = -0.0f;
    // This stays a loop, and so stays small, until `axes` is known.
#pragma clang loop unroll(full)
    for (int corner = 0; corner < 1 << axes; corner++) {
        bool right = corner & 1, down = corner & 2, back = corner & 4;
        uint4 channels = fetch(image, layout, sampler, axes, pick(columns, right), pick(rows, down),
                               pick(slices, back));
        float weight = weigh(columns, right) * (weigh(rows, down) * weigh(slices, back));
        sum = mul_add(decode(channels, layout, image->format), (float4)weight, sum);
    }
    return to_color(sum, image->format);
}

// Defines the reads of one shape that give the type R. `finish` is applied to the color of `kind`.
#define UNSAMPLED(R, name, access, shape, kind, finish)                                            \
    BUILTIN R name(access image##shape##_t image, COORDINATES_##shape(int) at) {                   \
        return finish(__heddle_read##kind(describe(image), 0, AXES_##shape, XYZ_##shape(at)));     \
    }
#define SAMPLED(R, name, T, how, shape, kind, finish)                                              \
    BUILTIN R name(image##shape##_t image, sampler_t sampler, COORDINATES_##shape(T) at) {         \
        return finish(__heddle_##how##kind(describe(image), __heddle_sampler(sampler),             \
                                           AXES_##shape, XYZ_##shape(at)));                        \
    }
#define PLAIN_READS(R, name, shape, kind, finish)                                                  \
    UNSAMPLED(R, name, read_only, shape, kind, finish)                                             \
    UNSAMPLED(R, name, read_write, shape, kind, finish)
#define ALL_READS(R, name, shape, kind, finish)                                                    \
    PLAIN_READS(R, name, shape, kind, finish)                                                      \
    SAMPLED(R, name, int, read, shape, kind, finish)                                               \
    SAMPLED(R, name, float, sample, shape, kind, finish)

#define COLOR_READS(READS, shape)                                                                  \
    READS(float4, read_imagef, shape, f, )                                                         \
    READS(half4, read_imageh, shape, f, convert_half4)                                             \
    READS(int4, read_imagei, shape, i, )                                                           \
    READS(uint4, read_imageui, shape, ui, )

#for S in 1d 1d_array 2d 2d_array 3d
COLOR_READS(ALL_READS, $S)
#endfor
COLOR_READS(PLAIN_READS, 1d_buffer)

INLINE float depth_of(float4 color) { return color.x; }

#for S in 2d_depth 2d_array_depth
ALL_READS(float, read_imagef, $S, f, depth_of)
#endfor
