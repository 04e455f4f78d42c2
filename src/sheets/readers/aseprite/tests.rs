//! `aseprite-io` writes the files. `ah-asefile` is the reference for what it supports.

use std::assert_matches;

use aseprite::{
    AsepriteFile, BlendMode, CelOptions, Color, ColorMode, LayerOptions, LayerRef, LoopDirection, Pixels, Tileset,
    TilesetData, TilesetFlags,
};
use fastrand::Rng;

use super::read_file;
use crate::base::PackError;

fn encode_file(file: &AsepriteFile) -> Vec<u8> {
    let mut bytes = Vec::new();
    file.write_to(&mut bytes).unwrap();
    bytes
}

fn draw_first_frame(bytes: &[u8]) -> Vec<[u8; 4]> {
    read_file(bytes, "frame").unwrap().frames.remove(0).1.rgba
}

/// Returns a file with one frame of one pixel.
fn create_pixel_file(color_mode: ColorMode) -> AsepriteFile {
    let mut file = AsepriteFile::new(1, 1, color_mode);
    file.add_frame(100);
    file
}

fn set_pixel(file: &mut AsepriteFile, layer: LayerRef, bytes: &[u8], z_index: i16) {
    let pixels = Pixels { data: bytes.to_vec(), width: 1, height: 1 };
    file.set_cel_with(layer, 0, CelOptions { pixels, z_index, ..CelOptions::default() }).unwrap();
}

#[test]
fn blend_modes_match_the_reference_implementation() {
    use BlendMode::*;
    let modes = [
        Normal, Multiply, Screen, Overlay, Darken, Lighten, ColorDodge, ColorBurn, HardLight, SoftLight, Difference,
        Exclusion, Hue, Saturation, Color, Luminosity, Addition, Subtract, Divide,
    ];
    let mut rng = Rng::with_seed(3);
    for (blend_mode, color_mode) in
        modes.into_iter().flat_map(|mode| [(mode, ColorMode::Rgba), (mode, ColorMode::Grayscale)])
    {
        let mut file = AsepriteFile::new(40, 40, color_mode);
        file.add_frame(100);
        for opacity in [255, 255, rng.u8(..)] {
            let layer = file.add_layer_with("layer", LayerOptions { blend_mode, opacity, ..LayerOptions::default() });
            let generate_byte = |_| if rng.bool() { rng.u8(..) } else { [0, 127, 128, 255][rng.usize(..4)] };
            let data = (0..1600 * color_mode.bytes_per_pixel()).map(generate_byte).collect();
            let (pixels, x) = (Pixels { data, width: 40, height: 40 }, rng.i16(-2..=2));
            file.set_cel_with(layer, 0, CelOptions { pixels, x, opacity: opacity | 64, ..CelOptions::default() })
                .unwrap();
        }
        let bytes = encode_file(&file);
        let expected_image = ah_asefile::AsepriteFile::read(&bytes[..]).unwrap().frame(0).image();
        for (pixel, expected) in draw_first_frame(&bytes).into_iter().zip(expected_image.pixels()) {
            assert!(
                pixel == expected.0 || pixel[3] | expected[3] == 0,
                "{blend_mode:?}: {pixel:?} is not {expected:?}"
            );
        }
    }
}

#[test]
fn z_index_reorders_cels_and_invisible_layers_are_omitted() {
    let mut file = create_pixel_file(ColorMode::Rgba);
    let (lower, upper) = (file.add_layer("lower"), file.add_layer("upper"));
    let group = file.add_group_with("hidden", LayerOptions { visible: false, ..LayerOptions::default() });
    let child = file.add_layer_in("child", group);
    let reference = file.add_layer_with("photo", LayerOptions { reference_layer: true, ..LayerOptions::default() });
    for (red, layer, z_index) in [(1, lower, 1), (2, upper, 0), (3, child, 0), (4, reference, 0)] {
        set_pixel(&mut file, layer, &[red, 0, 0, 255], z_index);
    }
    assert_eq!(draw_first_frame(&encode_file(&file)), [[1, 0, 0, 255]]);
}

#[test]
fn group_opacity_applies_only_if_the_header_enables_it() {
    let mut file = create_pixel_file(ColorMode::Rgba);
    let group = file.add_group_with("group", LayerOptions { opacity: 128, ..LayerOptions::default() });
    for red in [1, 2] {
        let layer = file.add_layer_in("child", group);
        set_pixel(&mut file, layer, &[red, 0, 0, 255], 0);
    }
    let mut bytes = encode_file(&file);
    for (header_flags, alpha) in [(1, 255), (3, 128)] {
        bytes[14] = header_flags;
        assert_eq!(draw_first_frame(&bytes), [[2, 0, 0, alpha]]);
    }
}

#[test]
fn transparent_index_is_opaque_only_on_the_background() {
    for (background, expected) in [(false, [0; 4]), (true, [7, 8, 9, 255])] {
        let mut file = create_pixel_file(ColorMode::Indexed);
        file.set_palette(&[Color { r: 7, g: 8, b: 9, a: 255, name: None }]).unwrap();
        let layer = file.add_layer_with("layer", LayerOptions { background, ..LayerOptions::default() });
        set_pixel(&mut file, layer, &[0], 0);
        assert_eq!(draw_first_frame(&encode_file(&file)), [expected]);
    }
}

/// Returns a file with one 2x2 tile, whose pixels have the gray values 1 to 4, placed with `flip_bits`.
fn encode_tile_map(flip_bits: u32) -> Vec<u8> {
    let mut file = AsepriteFile::new(2, 2, ColorMode::Grayscale);
    file.add_frame(100);
    let pixels = [[0; 8], [1, 255, 2, 255, 3, 255, 4, 255]].concat();
    file.add_tileset(Tileset {
        id: 0,
        flags: TilesetFlags(6),
        name: String::new(),
        tile_count: 2,
        tile_width: 2,
        tile_height: 2,
        base_index: 1,
        data: TilesetData::Embedded { pixels, original_compressed: None },
        user_data: None,
        tile_user_data: Vec::new(),
    });
    let layer = file.add_tilemap_layer("map", 0);
    file.set_tilemap_cel(layer, 0, vec![flip_bits | 1], 1, 1, 0, 0).unwrap();
    file.add_tag("turn", 0..=0, LoopDirection::PingPongReverse).unwrap();
    encode_file(&file)
}

#[test]
fn tiles_are_flipped() {
    let [x, y, diagonal] = [0x2000_0000, 0x4000_0000, 0x8000_0000];
    for (flip_bits, expected) in [(0, [1, 2, 3, 4]), (x, [2, 1, 4, 3]), (y, [3, 4, 1, 2]), (diagonal | x, [3, 1, 4, 2])]
    {
        assert!(
            draw_first_frame(&encode_tile_map(flip_bits)).iter().map(|pixel| pixel[0]).eq(expected),
            "{flip_bits:x}"
        );
    }
}

#[test]
fn damaged_files_are_errors_and_never_panic() {
    let valid_bytes = encode_tile_map(0);
    for offset in 0..valid_bytes.len() {
        assert_matches!(read_file(&valid_bytes[..offset], "frame").err(), Some(PackError::Malformed { .. }));
        for byte in [0, 1, 0x7f, 0xff] {
            let mut bytes = valid_bytes.clone();
            bytes[offset] = byte;
            assert!(read_file(&bytes, "frame").map_or(true, |sprites| sprites.frames.len() <= 1));
        }
    }
}
