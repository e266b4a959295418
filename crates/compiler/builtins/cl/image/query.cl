// What a kernel may ask about an image.

#include "image.h"

#for A in read_only write_only read_write
#for S in 1d 1d_buffer 1d_array 2d 2d_depth 2d_array 2d_array_depth 3d
BUILTIN int get_image_width($A image$S_t image) { return describe(image)->width; }

BUILTIN int get_image_channel_order($A image$S_t image) {
    return channel_order(describe(image)->format);
}

BUILTIN int get_image_channel_data_type($A image$S_t image) {
    return channel_type(describe(image)->format);
}
#endfor

#for S in 2d 2d_depth 2d_array 2d_array_depth 3d
BUILTIN int get_image_height($A image$S_t image) { return describe(image)->height; }
#endfor

#for S in 2d 2d_depth 2d_array 2d_array_depth
BUILTIN int2 get_image_dim($A image$S_t image) {
    return (int2)(describe(image)->width, describe(image)->height);
}
#endfor

#for S in 1d_array 2d_array 2d_array_depth
BUILTIN size_t get_image_array_size($A image$S_t image) { return describe(image)->depth; }
#endfor

BUILTIN int get_image_depth($A image3d_t image) { return describe(image)->depth; }

BUILTIN int4 get_image_dim($A image3d_t image) {
    return (int4)(describe(image)->width, describe(image)->height, describe(image)->depth, 0);
}
#endfor
