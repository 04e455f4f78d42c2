//! Blend modes, with Aseprite's integer rounding, so that the pixels equal those of its own export.

use std::array;

use aseprite_loader::binary::blend_mode::BlendMode;

type Rgba = [u8; 4];
/// Channels from 0 to 1.
type Rgb = [f64; 3];

pub fn blend_pixel(mode: BlendMode, backdrop: Rgba, source: Rgba, opacity: u8) -> Rgba {
    if source == [0; 4] {
        return backdrop;
    }
    let normal = composite(backdrop, source, opacity);
    if mode == BlendMode::Normal || backdrop[3] == 0 {
        return normal;
    }
    let [red, green, blue] = blend_color(mode, backdrop, source);
    let blended = composite(backdrop, [red, green, blue, source[3]], opacity);
    // The mode takes effect in proportion to the backdrop's alpha.
    let overlap = multiply(backdrop[3], multiply(source[3], opacity));
    interpolate(interpolate(normal, blended, backdrop[3]), blended, overlap)
}

/// Multiplies two fractions of 255.
pub fn multiply(a: u8, b: u8) -> u8 {
    scale(a.into(), b) as u8
}

fn scale(value: i32, fraction: u8) -> i32 {
    let product = value * i32::from(fraction) + 128;
    ((product >> 8) + product) >> 8
}

/// Divides two fractions of 255, and saturates.
fn divide(a: u8, b: u8) -> u8 {
    match a {
        0 => 0,
        _ if a >= b => 255,
        _ => ((u32::from(a) * 255 + u32::from(b) / 2) / u32::from(b)) as u8,
    }
}

/// Puts `source` over `backdrop`, both with straight alpha.
fn composite(backdrop: Rgba, source: Rgba, opacity: u8) -> Rgba {
    let source_alpha = multiply(source[3], opacity);
    if backdrop[3] == 0 {
        return [source[0], source[1], source[2], source_alpha];
    }
    let alpha = source_alpha + (backdrop[3] - multiply(backdrop[3], source_alpha));
    let mix = |index: usize| {
        let difference = i32::from(source[index]) - i32::from(backdrop[index]);
        (i32::from(backdrop[index]) + difference * i32::from(source_alpha) / i32::from(alpha)) as u8
    };
    [mix(0), mix(1), mix(2), alpha]
}

fn interpolate(from: Rgba, to: Rgba, fraction: u8) -> Rgba {
    array::from_fn(|index| {
        (i32::from(from[index]) + scale(i32::from(to[index]) - i32::from(from[index]), fraction)) as u8
    })
}

fn blend_color(mode: BlendMode, backdrop: Rgba, source: Rgba) -> [u8; 3] {
    let [lower, upper]: [Rgb; 2] =
        [backdrop, source].map(|color| array::from_fn(|index| f64::from(color[index]) / 255.0));
    let color = match mode {
        BlendMode::Hue => set_luminosity(set_saturation(upper, get_saturation(lower)), get_luminosity(lower)),
        BlendMode::Saturation => set_luminosity(set_saturation(lower, get_saturation(upper)), get_luminosity(lower)),
        BlendMode::Color => set_luminosity(upper, get_luminosity(lower)),
        BlendMode::Luminosity => set_luminosity(lower, get_luminosity(upper)),
        _ => return array::from_fn(|index| blend_channel(mode, backdrop[index], source[index])),
    };
    color.map(|channel| (channel * 255.0) as u8)
}

fn blend_channel(mode: BlendMode, backdrop: u8, source: u8) -> u8 {
    match mode {
        BlendMode::Multiply => multiply(backdrop, source),
        BlendMode::Screen => backdrop + (source - multiply(backdrop, source)),
        BlendMode::Overlay => blend_channel(BlendMode::HardLight, source, backdrop),
        BlendMode::Darken => backdrop.min(source),
        BlendMode::Lighten => backdrop.max(source),
        BlendMode::ColorDodge => divide(backdrop, 255 - source),
        BlendMode::ColorBurn => 255 - divide(255 - backdrop, source),
        BlendMode::HardLight if source < 128 => multiply(backdrop, 2 * source),
        BlendMode::HardLight => blend_channel(BlendMode::Screen, backdrop, source - (255 - source)),
        BlendMode::SoftLight => {
            (blend_soft_light(f64::from(backdrop) / 255.0, f64::from(source) / 255.0) * 255.0 + 0.5) as u8
        }
        BlendMode::Difference => backdrop.abs_diff(source),
        BlendMode::Exclusion => (i32::from(backdrop) + i32::from(source) - 2 * scale(backdrop.into(), source)) as u8,
        BlendMode::Addition => backdrop.saturating_add(source),
        BlendMode::Subtract => backdrop.saturating_sub(source),
        BlendMode::Divide => divide(backdrop, source),
        _ => source,
    }
}

fn blend_soft_light(backdrop: f64, source: f64) -> f64 {
    if source <= 0.5 {
        return backdrop - (1.0 - 2.0 * source) * backdrop * (1.0 - backdrop);
    }
    let lightened =
        if backdrop <= 0.25 { ((16.0 * backdrop - 12.0) * backdrop + 4.0) * backdrop } else { backdrop.sqrt() };
    backdrop + (2.0 * source - 1.0) * (lightened - backdrop)
}

fn get_channel_range([red, green, blue]: Rgb) -> (f64, f64) {
    (red.min(green).min(blue), red.max(green).max(blue))
}

fn get_saturation(color: Rgb) -> f64 {
    let (min, max) = get_channel_range(color);
    max - min
}

fn get_luminosity([red, green, blue]: Rgb) -> f64 {
    0.3 * red + 0.59 * green + 0.11 * blue
}

fn set_luminosity(color: Rgb, luminosity: f64) -> Rgb {
    let mut color = color.map(|channel| channel + (luminosity - get_luminosity(color)));
    let (luminosity, (min, max)) = (get_luminosity(color), get_channel_range(color));
    if min < 0.0 {
        color = color.map(|channel| luminosity + (channel - luminosity) * luminosity / (luminosity - min));
    }
    if max > 1.0 {
        color = color.map(|channel| luminosity + (channel - luminosity) * (1.0 - luminosity) / (max - luminosity));
    }
    color
}

/// Equal channels can get the same rank here, as they do in Aseprite.
fn set_saturation(mut color: Rgb, saturation: f64) -> Rgb {
    let [red, green, blue] = color;
    let min = if red < green.min(blue) { 0 } else { 2 - usize::from(green < blue) };
    let max = if red > green.max(blue) { 0 } else { 2 - usize::from(green > blue) };
    let middle = match (red > green, green > blue) {
        (true, true) | (false, false) => 1,
        (true, false) if red > blue => 2,
        (false, true) if blue > red => 2,
        _ => 0,
    };
    if color[max] > color[min] {
        color[middle] = (color[middle] - color[min]) * saturation / (color[max] - color[min]);
        color[max] = saturation;
    } else {
        (color[middle], color[max]) = (0.0, 0.0);
    }
    color[min] = 0.0;
    color
}
