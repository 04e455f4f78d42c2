//! Compositing in linear light, as the engine's sRGB render target does.

use std::sync::LazyLock;

/// Enough steps that the darkest sRGB values stay apart.
const LINEAR_STEP_COUNT: usize = 1 << 14;

struct SrgbTables {
    to_linear: [f32; 256],
    from_linear: Vec<u8>,
}

static TABLES: LazyLock<SrgbTables> = LazyLock::new(|| {
    let decode = |value: f32| if value <= 0.04045 { value / 12.92 } else { ((value + 0.055) / 1.055).powf(2.4) };
    let encode = |value: f32| if value <= 0.003_130_8 { value * 12.92 } else { 1.055 * value.powf(1.0 / 2.4) - 0.055 };
    let encode_step = |step: usize| (encode(step as f32 / LINEAR_STEP_COUNT as f32) * 255.0).round() as u8;
    SrgbTables {
        to_linear: std::array::from_fn(|value| decode(value as f32 / 255.0)),
        from_linear: (0..=LINEAR_STEP_COUNT).map(encode_step).collect(),
    }
});

/// Composites `source`, which has straight alpha, over an opaque `pixel`.
pub(super) fn blend_pixel(pixel: &mut [u8; 4], source: [u8; 4]) {
    match source[3] {
        0 => {}
        255 => pixel[..3].copy_from_slice(&source[..3]),
        alpha => {
            let (tables, alpha) = (&*TABLES, f32::from(alpha) / 255.0);
            for channel in 0..3 {
                let [above, below] =
                    [source[channel], pixel[channel]].map(|value| tables.to_linear[usize::from(value)]);
                let linear = below + (above - below) * alpha;
                pixel[channel] = tables.from_linear[(linear * LINEAR_STEP_COUNT as f32 + 0.5) as usize];
            }
        }
    }
}
