typedef struct { char tag; int numbers[3]; } Record;

__attribute__((reqd_work_group_size(2, 1, 1), vec_type_hint(float4)))
kernel void arguments(global uint *restrict out, constant int *table, local int *room, Record record) {
    room[get_local_id(0)] = record.numbers[get_local_id(0)] += *table;
    barrier(CLK_LOCAL_MEM_FENCE);
    out[get_local_id(0)] = room[1 - get_local_id(0)] + record.tag;
}

constant sampler_t between = CLK_NORMALIZED_COORDS_TRUE | CLK_ADDRESS_REPEAT | CLK_FILTER_LINEAR;

kernel void images(global float *out, read_only image2d_t reals, sampler_t clamped,
                   read_write image1d_array_t bytes) {
    out[0] = read_imagef(reals, between, (float2)(1.5f, 0.5f)).x;
    out[1] = read_imagef(reals, clamped, (int2)(9, 0)).x;
    out[2] = get_image_width(reals) * 10 + get_image_array_size(bytes);
    out[3] = get_image_channel_order(reals) == CLK_R && get_image_channel_data_type(reals) == CLK_FLOAT;
    write_imagei(bytes, (int2)(0, 1), read_imagei(bytes, (int2)(0, 0)) * 2);
}

kernel void print(int number) {
    printf("%d %.2f %v2hd %s\n", number, 2.5f, (short2)(1, 2), "text");
}

kernel void count(global int *out) { out[get_global_id(0)] = get_local_size(0); }
