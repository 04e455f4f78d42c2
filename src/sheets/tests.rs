use std::assert_matches;
use std::io::Cursor;

use fastrand::Rng;

use super::animations::{Direction, Tag, group_numbered_frames, unroll_tag};
use super::packer::pack_rectangles;
use super::sprites::{Sprites, assign_names};
use super::{Grid, PackOptions, SourceData, SourceFormat, build_sheet, read_sprites};
use crate::base::PackError;
use crate::formats::atlas::Rect;
use crate::formats::importers::{Pixels, decode_pixels, encode_pixels};

/// Returns frames of flat colours, of gradients or of noise, so that every PNG filter and the palette are used.
fn generate_sprites(seed: u64, frame_count: usize, max_side: u32) -> Sprites {
    let (mut rng, mut sprites) = (Rng::with_seed(seed), Sprites::default());
    for index in 0..frame_count {
        let mut frame = Pixels::new(rng.u32(1..=max_side), rng.u32(1..=max_side));
        let (width, base) = (frame.width as usize, rng.u8(..));
        for (offset, pixel) in frame.rgba.iter_mut().enumerate() {
            let (x, y) = (offset % width, offset / width);
            *pixel = match seed % 3 {
                0 => [base % 8, rng.u8(..4), 0, rng.u8(254..)],
                1 => [(x * y / 8) as u8, (x + 3 * y) as u8, base, 255],
                _ => rng.u32(..).to_le_bytes(),
            };
        }
        if index > 0 && rng.u8(..5) == 0 {
            frame = sprites.frames[rng.usize(..index)].clone();
        }
        sprites.frames.insert(format!("frame_{index}"), frame);
    }
    sprites
}

#[test]
fn packed_frames_keep_their_pixels_and_do_not_overlap() {
    for seed in 0..36 {
        let sprites = generate_sprites(seed, 1 + seed as usize * 2, if seed >= 33 { 160 } else { 24 });
        let sheet = build_sheet(&sprites).unwrap();
        let mut image = decode_pixels(&mut Cursor::new(&sheet.png)).unwrap();
        assert_eq!([image.width, image.height], sheet.size);
        for (frame, &rect) in sprites.frames.values().zip(&sheet.rects) {
            assert!(image.crop(rect) == *frame, "seed {seed}");
            for (x, y) in (-1..=i64::from(rect.w)).flat_map(|x| (-1..=i64::from(rect.h)).map(move |y| (x, y))) {
                let index = y.clamp(0, i64::from(rect.h) - 1) * i64::from(rect.w) + x.clamp(0, i64::from(rect.w) - 1);
                let pixel = image.get_pixel_mut(i64::from(rect.x) + x, i64::from(rect.y) + y);
                assert!(pixel.is_none_or(|pixel| *pixel == frame.rgba[index as usize]), "seed {seed}: extrusion");
            }
            for (other_frame, other) in sprites.frames.values().zip(&sheet.rects) {
                let is_apart = |a: &Rect, b: &Rect| a.x + a.w + 2 <= b.x || a.y + a.h + 2 <= b.y;
                assert_eq!(rect == *other, frame == other_frame, "seed {seed}");
                assert!(rect == *other || is_apart(&rect, other) || is_apart(other, &rect), "seed {seed}");
            }
        }
    }
}

#[test]
fn output_does_not_depend_on_thread_count() {
    let sprites = generate_sprites(1, 60, 200);
    let [single, multiple] = [1, 5].map(|thread_count| {
        let pool = rayon::ThreadPoolBuilder::new().num_threads(thread_count).build().unwrap();
        pool.install(|| build_sheet(&sprites).unwrap().png)
    });
    assert!(single == multiple);
}

#[test]
fn packer_fills_most_of_the_sheet_and_respects_the_size_limit() {
    let mut rng = Rng::with_seed(7);
    let sizes: Vec<_> = (0..500).map(|_| [rng.u32(16..160), rng.u32(16..160)]).collect();
    let [width, height] = pack_rectangles(&sizes).unwrap().size;
    let area: u32 = sizes.iter().map(|[width, height]| width * height).sum();
    assert!(f64::from(area) / f64::from(width * height) >= 0.88, "{area} pixels in {width}x{height}");
    assert_eq!(pack_rectangles(&[[8192, 8192]]).unwrap().size, [8192, 8192]);
    assert_eq!(pack_rectangles(&[[4095, 4095]; 4]).unwrap().size, [8192, 8192]);
    assert!(pack_rectangles(&[[4097, 4097]; 2]).is_none());
}

#[test]
fn tags_are_unrolled_by_direction_repeat_count_and_duration() {
    let unroll = |direction, pass_count, durations: [u32; 4]| {
        let tag = Tag { name: "tag".into(), from: 1, to: 3, direction, pass_count };
        unroll_tag(&tag, &durations.map(Some), 10.0)
            .map(|animation| (animation.frames, animation.fps, animation.is_looping))
    };
    assert_eq!(unroll(Direction::Reverse, None, [50; 4]), Ok((vec![3, 2, 1], 20.0, true)));
    assert_eq!(unroll(Direction::PingpongReverse, None, [50; 4]), Ok((vec![3, 2, 1, 2], 20.0, true)));
    assert_eq!(unroll(Direction::Pingpong, Some(3), [50; 4]), Ok((vec![1, 2, 3, 2, 1, 2, 3], 20.0, false)));
    assert_eq!(unroll(Direction::Forward, Some(2), [50; 4]), Ok((vec![1, 2, 3, 1, 2, 3], 20.0, false)));
    assert_eq!(unroll(Direction::Forward, None, [7, 80, 120, 80]), Ok((vec![1, 1, 2, 2, 2, 3, 3], 25.0, true)));
    assert_matches!(unroll(Direction::Forward, Some(usize::MAX), [1; 4]), Err(PackError::AnimationTooLong { .. }));
}

#[test]
fn numbered_frames_are_grouped_in_numeric_order() {
    let animations = group_numbered_frames(["run_10", "idle", "run_09", "fx/dust1", "run_2"].into_iter(), 8.0);
    let groups: Vec<_> = animations.iter().map(|(name, animation)| (name.as_str(), &animation.frames[..])).collect();
    assert_eq!(groups, [("run", &[4, 2, 0][..]), ("fx/dust", &[3])]);
}

#[test]
fn assigned_names_are_unique_and_never_colors() {
    let entries = ["jump", "jump", "jump_2", "bed", "#c0ffee", "face", ""].map(|name| (name.to_owned(), ()));
    let names: Vec<_> = assign_names(entries.into(), "cat").into_keys().collect();
    assert_eq!(names, ["jump", "jump_3", "jump_2", "cat_bed", "cat_#c0ffee", "face", "cat"]);
}

/// Reads an export of a 3x2 image whose pixels have the red values 1 to 6.
fn read_export(file_name: &str, text: &str) -> Result<Sprites, PackError> {
    let Ok(SourceFormat::Export(parse_export)) = SourceFormat::from_path(file_name) else { panic!("{file_name}") };
    let image = encode_pixels(&Pixels { width: 3, height: 2, rgba: (1..=6).map(|red| [red, 0, 0, 255]).collect() });
    let source = SourceData::Export { export: parse_export(text)?, image_name: "a.png".into(), image: image.unwrap() };
    read_sprites(source, PackOptions::default(), "sheet")
}

#[test]
fn exports_are_restored_upright_and_untrimmed() {
    let json = r#"{"frames": {"leaf.png": {"frame": {"x": 0, "y": 0, "w": 2, "h": 3}, "rotated": true,
        "spriteSourceSize": {"x": 1, "y": 0}, "sourceSize": {"w": 3, "h": 3}}}}"#;
    let xml = r#"<!-- first --><?xml version="1.0"?><TextureAtlas><SubTexture name="leaf.png" x="0" y="0" width="3.0"
        height="2" rotated="true" frameX="-1" frameWidth="3" frameHeight="3"/></TextureAtlas>"#;
    for (file_name, text) in [("a.json", json), ("a.xml", xml)] {
        let sprites = read_export(file_name, text).unwrap();
        let red_values: Vec<_> = sprites.frames["leaf"].rgba.iter().map(|pixel| pixel[0]).collect();
        assert_eq!(red_values, [0, 3, 6, 0, 2, 5, 0, 1, 4], "{file_name}");
        for length in 0..text.len() {
            assert_matches!(read_export(file_name, &text[..length]), Err(PackError::Malformed { .. }));
        }
    }
}

#[test]
fn exports_that_cannot_be_drawn_exactly_are_rejected() {
    let read = |frame: &str, meta: &str| {
        read_export("a.json", &format!(r#"{{"frames": [{{"filename": "a", {frame}}}], "meta": {{{meta}}}}}"#))
    };
    let bounds = r#""frame": {"x": 0, "y": 0, "w": 2, "h": 2}"#;
    for frame in [
        bounds.replace("\"x\": 0", "\"x\": 0.5"),
        bounds.replace("\"x\": 0", "\"x\": 2"),
        bounds.replace("\"x\": 0", "\"x\": -1"),
        format!(r#"{bounds}, "sourceSize": {{"w": 1, "h": 2}}"#),
        format!(r#"{bounds}, "vertices": []"#),
    ] {
        assert_matches!(read(&frame, ""), Err(PackError::Inexact { .. }), "{frame}");
    }
    let oversized = format!(r#"{bounds}, "sourceSize": {{"w": 4000000000, "h": 2}}"#);
    assert_matches!(read(&oversized, ""), Err(PackError::InvalidFrameSize { .. }));
    let tags = r#""frameTags": [{"name": "run", "from": 0, "to": 1}]"#;
    assert_matches!(read(bounds, tags), Err(PackError::TagOutOfRange { .. }));
}

#[test]
fn grid_omits_transparent_and_partial_cells() {
    let mut image = Pixels { width: 9, height: 6, rgba: vec![[9; 4]; 54] };
    for (x, y) in [(4, 1), (5, 1), (4, 2), (5, 2)] {
        *image.get_pixel_mut(x, y).unwrap() = [0; 4];
    }
    let read = |grid| {
        let options = PackOptions { grid: Some(grid), fps: Some(4.0) };
        read_sprites(SourceData::Image(encode_pixels(&image).unwrap()), options, "tile")
    };
    let sprites = read(Grid { width: 2, height: 2, margin: 1, spacing: 1 }).unwrap();
    assert!(sprites.frames.keys().eq(["tile_0", "tile_2", "tile_3", "tile_4", "tile_5"]));
    assert_eq!(sprites.animations["tile"].frames, [0, 1, 2, 3, 4]);
    assert_matches!(read(Grid { width: 10, height: 2, margin: 0, spacing: u32::MAX }), Err(PackError::NoFrames));
    assert_matches!(read(Grid::default()), Err(PackError::InvalidGrid));
}
