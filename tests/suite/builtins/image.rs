//! Image reads and writes: formats, addressing and filtering.

use std::ptr::{null, null_mut};

use heddle_tests::sys::*;
use heddle_tests::{Context, check};

/// Passes `with` the handle of a 2D image that holds `pixels`, and then reads the pixels back.
fn with_image<R>(
    cl: &Context,
    format: (cl_channel_order, cl_channel_type),
    [width, height]: [usize; 2],
    pixels: &mut [u8],
    with: impl FnOnce(usize) -> R,
) -> R {
    let format =
        cl_image_format { image_channel_order: format.0, image_channel_data_type: format.1 };
    let (host, mut code) = (pixels.as_mut_ptr().cast(), CL_SUCCESS);
    // SAFETY: zeros are a valid description, a pitch too small for the width is refused, and the
    // read blocks.
    unsafe {
        let description = cl_image_desc {
            image_type: CL_MEM_OBJECT_IMAGE2D,
            image_width: width,
            image_height: height,
            image_row_pitch: pixels.len() / height,
            ..std::mem::zeroed()
        };
        let is_srgb = format.image_channel_order == CL_sRGBA;
        let flags = CL_MEM_COPY_HOST_PTR | if is_srgb { CL_MEM_READ_ONLY } else { 0 };
        let image = clCreateImage(cl.raw(), flags, &format, &description, host, &mut code);
        check(code);
        let result = with(image.addr());
        let (origin, region) = ([0; 3], [width, height, 1]);
        let (queue, origin, region) = (cl.queue(), origin.as_ptr(), region.as_ptr());
        check(clEnqueueReadImage(
            queue,
            image,
            CL_TRUE,
            origin,
            region,
            0,
            0,
            host,
            0,
            null(),
            null_mut(),
        ));
        check(clReleaseMemObject(image));
        result
    }
}

/// A format, the suffix of its functions, a color, the pixel that it gives, and how that reads back.
type Case = (cl_channel_order, cl_channel_type, &'static str, [f32; 4], &'static [u8], [f32; 4]);

#[rustfmt::skip]
const CASES: &[Case] = &[
    (CL_RGBA, CL_UNORM_INT8, "f", [2.0, -1.0, f32::NAN, 0.2], &[255, 0, 0, 51], [1.0, 0.0, 0.0, 0.2]),
    (CL_BGRA, CL_UNORM_INT8, "f", [0.2, 0.4, 0.6, 0.8], &[153, 102, 51, 204], [0.2, 0.4, 0.6, 0.8]),
    (CL_ARGB, CL_SNORM_INT8, "f", [1.0, -1.0, -9.0, f32::NAN], &[0, 127, 129, 128], [1.0, -1.0, -1.0, 0.0]),
    (CL_ABGR, CL_SIGNED_INT8, "i", [1.0, -2.0, 300.0, -300.0], &[128, 127, 254, 1], [1.0, -2.0, 127.0, -128.0]),
    (CL_R, CL_UNORM_INT16, "f", [1.0, 0.5, 0.5, 0.5], &[255, 255], [1.0, 0.0, 0.0, 1.0]),
    (CL_A, CL_UNSIGNED_INT8, "ui", [1.0, 2.0, 3.0, 999.0], &[255], [0.0, 0.0, 0.0, 255.0]),
    (CL_RG, CL_SIGNED_INT16, "i", [-2.0, 1e6, 3.0, 4.0], &[254, 255, 255, 127], [-2.0, 32767.0, 0.0, 1.0]),
    (CL_RA, CL_SIGNED_INT32, "i", [-1.0, 2.0, 3.0, 4.0], &[255, 255, 255, 255, 4, 0, 0, 0], [-1.0, 0.0, 0.0, 4.0]),
    (CL_RGBA, CL_HALF_FLOAT, "f", [1.0, -2.0, 0.0, 0.5], &[0, 0x3c, 0, 0xc0, 0, 0, 0, 0x38], [1.0, -2.0, 0.0, 0.5]),
    (CL_INTENSITY, CL_FLOAT, "f", [-2.0, 0.0, 0.0, 0.0], &[0, 0, 0, 0xc0], [-2.0; 4]),
    (CL_LUMINANCE, CL_UNORM_INT8, "f", [0.2, 0.0, 0.0, 0.0], &[51], [0.2, 0.2, 0.2, 1.0]),
    (CL_RGB, CL_UNORM_SHORT_565, "f", [1.0, 0.0, 1.0, 0.5], &[0x1f, 0xf8], [1.0, 0.0, 1.0, 1.0]),
    (CL_RGB, CL_UNORM_SHORT_555, "f", [1.0, 1.0, 0.0, 0.5], &[0xe0, 0x7f], [1.0, 1.0, 0.0, 1.0]),
    (CL_RGB, CL_UNORM_INT_101010, "f", [0.0, 1.0, 1.0, 0.5], &[255, 255, 15, 0], [0.0, 1.0, 1.0, 1.0]),
];

fn assert_near(actual: &[f32], expected: &[f32], what: &str) {
    let is_near = |(a, b): (&f32, &f32)| (a - b).abs() <= 2.0 * f32::EPSILON * b.abs();
    assert!(actual.iter().zip(expected).all(is_near), "{what}: {actual:?}, not {expected:?}");
    assert_eq!(actual.len(), expected.len());
}

#[test]
fn formats_are_written_and_read() {
    let cl = Context::new();
    let program = cl.build(
        "#define KERNELS(suffix, T)                                                        \\
             kernel void put_##suffix(write_only image2d_t image, float4 color) {          \\
                 write_image##suffix(image, (int2)(1, 0), convert_##T(color));             \\
             }                                                                             \\
             kernel void get_##suffix(image2d_t image, global float4 *color) {             \\
                 *color = convert_float4(read_image##suffix(image, (int2)(1, 0)));         \\
             }
         KERNELS(f, float4) KERNELS(i, int4) KERNELS(ui, uint4)",
    );
    let out = cl.zeros::<f32>(4);
    for &(order, ty, suffix, color, pixel, read_back) in CASES {
        let mut row = vec![7; 3 * pixel.len()];
        with_image(&cl, (order, ty), [3, 1], &mut row, |image| {
            program.kernel(&format!("put_{suffix}"), &[&image, &color]).run(&[1]);
            program.kernel(&format!("get_{suffix}"), &[&image, &out]).run(&[1]);
        });
        let (untouched, what) = (vec![7; pixel.len()], format!("format {order:#x} {ty:#x}"));
        assert_eq!(row, [&untouched, pixel, &untouched].concat(), "{what}");
        assert_near(&out.read(), &read_back, &what);
    }
}

/// The red of a 3 by 2 image whose rows are 1 2 4 and 8 16 32, at each of `points`.
fn sample(sampler: &str, points: &[[f32; 2]]) -> Vec<f32> {
    let cl = Context::new();
    let program = cl.build(&format!(
        "constant sampler_t sampler = {sampler};
         kernel void k(global float *out, image2d_t image, global float2 *points) {{
             out[get_global_id(0)] = read_imagef(image, sampler, points[get_global_id(0)]).x;
         }}"
    ));
    let (out, input) = (cl.zeros::<f32>(points.len()), cl.buffer(points));
    let mut pixels = [1f32, 2.0, 4.0, 8.0, 16.0, 32.0].map(f32::to_ne_bytes);
    with_image(&cl, (CL_R, CL_FLOAT), [3, 2], pixels.as_flattened_mut(), |image| {
        program.kernel("k", &[&out, &image, &input]).run(&[points.len()]);
    });
    out.read()
}

#[test]
fn samplers_clamp() {
    let points = [[1.0, 0.5], [-0.25, 1.5], [3.0, 2.0], [1e30, -1e30]];
    let with = |modes| sample(modes, &points);
    assert_eq!(with("CLK_ADDRESS_CLAMP_TO_EDGE | CLK_FILTER_NEAREST"), [2.0, 8.0, 32.0, 4.0]);
    assert_eq!(with("CLK_ADDRESS_CLAMP | CLK_FILTER_NEAREST"), [2.0, 0.0, 0.0, 0.0]);
    assert_eq!(with("CLK_ADDRESS_CLAMP_TO_EDGE | CLK_FILTER_LINEAR"), [1.5, 8.0, 32.0, 4.0]);
    assert_eq!(with("CLK_ADDRESS_CLAMP | CLK_FILTER_LINEAR"), [1.5, 2.0, 8.0, 0.0]);
}

#[test]
fn samplers_repeat() {
    let points = [[0.0, 0.25], [1.25, -0.25], [-1e-9, 0.75]];
    let with = |modes| sample(&format!("CLK_NORMALIZED_COORDS_TRUE | {modes}"), &points);
    assert_eq!(with("CLK_ADDRESS_REPEAT | CLK_FILTER_NEAREST"), [1.0, 8.0, 8.0]);
    assert_eq!(with("CLK_ADDRESS_MIRRORED_REPEAT | CLK_FILTER_NEAREST"), [1.0, 4.0, 8.0]);
    assert_eq!(with("CLK_ADDRESS_REPEAT | CLK_FILTER_LINEAR"), [2.5, 10.0, 20.0]);
    assert_eq!(with("CLK_ADDRESS_MIRRORED_REPEAT | CLK_FILTER_LINEAR"), [1.0, 3.5, 8.0]);
}

#[test]
fn accesses_outside_an_image_are_harmless() {
    let points = [[-1e9, 0.0], [1e9, 1e9], [f32::NAN, f32::INFINITY]];
    assert_eq!(sample("CLK_ADDRESS_NONE | CLK_FILTER_NEAREST", &points), [1.0, 32.0, 8.0]);

    let cl = Context::new();
    let program = cl.build(
        "kernel void k(write_only image2d_t image) {
             int2 at = (int2)(get_global_id(0), get_global_id(1)) - 20;
             write_imageui(image, at, 1 + at.x + 2 * at.y);
         }",
    );
    let mut pixels = [0; 4];
    with_image(&cl, (CL_R, CL_UNSIGNED_INT8), [2, 2], &mut pixels, |image| {
        program.kernel("k", &[&image]).run(&[40, 40]);
    });
    assert_eq!(pixels, [1, 2, 3, 4]);
}

#[test]
fn srgb_reads_give_linear_light() {
    let cl = Context::new();
    let program = cl.build(
        "kernel void k(global float4 *out, image2d_t image) {
             out[get_global_id(0)] = read_imagef(image, (int2)(get_global_id(0), 0));
         }",
    );
    let mut pixels: Vec<u8> = (0..=255).flat_map(|level| [level; 4]).collect();
    let out = cl.zeros::<f32>(pixels.len());
    with_image(&cl, (CL_sRGBA, CL_UNORM_INT8), [256, 1], &mut pixels, |image| {
        program.kernel("k", &[&out, &image]).run(&[256]);
    });
    for (level, color) in (0..=255).zip(out.read().chunks(4)) {
        let c = f64::from(level) / 255.0;
        let linear = if c <= 0.04045 { c / 12.92 } else { ((c + 0.055) / 1.055).powf(2.4) };
        assert_near(color, &[linear, linear, linear, c].map(|x| x as f32), "sRGB");
    }
}
