// Draws a Julia set. Each work-item colours one pixel from four samples.

#define MAX_STEPS 400

// How long the point takes to escape, as a continuous number; 0 if it never does.
float escape_time(float2 z) {
    const float2 c = (float2)(-0.7885f, 0.1410f);
    for (int step = 0; step < MAX_STEPS; step++) {
        float norm = dot(z, z);
        if (norm > 256.0f)
            return step + 4.0f - log2(log2(norm));
        z = (float2)(z.x * z.x - z.y * z.y, 2.0f * z.x * z.y) + c;
    }
    return 0.0f;
}

float3 colour(float time) {
    float3 wave = 0.5f - 0.5f * cos(0.45f * sqrt(time) * (float3)(0.6f, 0.8f, 1.1f));
    return wave * smoothstep(0.0f, 20.0f, time);
}

kernel void julia(global uchar4 *pixels) {
    int x = get_global_id(0), y = get_global_id(1);
    float2 size = (float2)(get_global_size(0), get_global_size(1));

    float3 sum = 0.0f;
    for (int sample = 0; sample < 4; sample++) {
        float2 point = (float2)(x + 0.5f * (sample % 2), y + 0.5f * (sample / 2));
        sum += colour(escape_time((point - 0.5f * size) * (3.3f / size.x)));
    }
    pixels[y * get_global_size(0) + x] = convert_uchar4_sat((float4)(sum / 4.0f, 1.0f) * 255.0f);
}
