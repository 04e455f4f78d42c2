//! Draw lists and rendered images, pixel by pixel.

use pite_assets::{Error, Rect};

use crate::support::*;

const COLORS: [(char, [u8; 4]); 6] = [
    ('r', [255, 0, 0, 255]),
    ('g', [0, 255, 0, 255]),
    ('b', [0, 0, 255, 255]),
    ('w', [255; 4]),
    ('.', [0x4b, 0x4b, 0x59, 255]),
    ('h', [194, 194, 196, 255]),
];
const SHEET: &str = "atlas = 'res://sheet.atlas.json'";

/// Returns a game with a 6x4 window. The sheet has the 2x2 frames `red`, `green` and `mixed`; `blue.png` is 2x2.
fn create_game() -> Game {
    let game = Game::new();
    game.write("pite.toml", "[project]\nwindow_width = 6\nwindow_height = 4")
        .write("blue.png", encode_png(2, 2, |_, _| COLORS[2].1));
    game.write("sheet.png", encode_png(6, 2, |x, y| COLORS[if x < 4 { x / 2 } else { x - 4 + 2 * y } as usize].1));
    let frames = r#""frames": {"red": [0, 0, 2, 2], "green": [2, 0, 2, 2], "mixed": [4, 0, 2, 2]},
        "animations": {"blink": {"frames": ["red", "green"]}}"#;
    game.write("sheet.atlas.json", format!(r#"{{"texture": "sheet.png", "size": [6, 2], {frames}}}"#));
    game
}

fn format_frame_sprite(id: &str, name: &str, props: &str) -> String {
    format_sprite(id, &format!("{SHEET}; frame = '{name}'; {props}"))
}

fn render_to_text(game: &Game) -> String {
    let mut project = game.open();
    let stage = project.stage(None).unwrap();
    let list = project.draw_list(&stage).unwrap();
    let find_letter =
        |pixel: &[u8; 4]| COLORS.iter().find(|(_, color)| color == pixel).map_or('?', |&(letter, _)| letter);
    project
        .render(&list)
        .unwrap()
        .rgba
        .chunks(6)
        .map(|row| row.iter().map(find_letter).collect::<String>())
        .collect::<Vec<_>>()
        .join(" ")
}

#[test]
fn frame_is_centered_rotated_and_tinted() {
    let game = create_game();
    assert_eq!(
        render_to_text(game.write_main_scene(&[format_frame_sprite("s", "mixed", "")])),
        "...... ..rg.. ..bw.. ......"
    );
    assert_eq!(
        render_to_text(game.write_main_scene(&[format_frame_sprite(
            "s",
            "mixed",
            "position = [-3, 1]; rotation = 1.5707964"
        )])),
        "...... ...... r..... g....."
    );
    assert_eq!(
        render_to_text(game.write_main_scene(&[format_frame_sprite("s", "mixed", "modulate = [0, 0, 1, 0]")])),
        "...... ...... ...... ......"
    );
    game.write("half.png", encode_png(2, 2, |_, _| [255, 255, 255, 128]));
    assert_eq!(
        render_to_text(game.write_main_scene(&[format_textured_sprite("s", "half.png")])),
        "...... ..hh.. ..hh.. ......"
    );
}

#[test]
fn first_camera_sets_center_and_zoom() {
    let cameras = [
        format_node("c", "Camera2D", "position = [10.5, 0]; zoom = 2"),
        format_node("d", "Camera2D", ""),
        format_frame_sprite("s", "mixed", "position = [10, 0]"),
    ];
    assert_eq!(render_to_text(create_game().write_main_scene(&cameras)), "rrgg.. rrgg.. bbww.. bbww..");
}

#[test]
fn positions_accumulate_through_instances_and_overrides() {
    let game = create_game();
    game.write("scenes/leaf.ptscn", format_scene(&[format_frame_sprite("s", "red", "position = [0, -1]")]));
    game.write("scenes/pair.ptscn", format_scene(&[format_instance("leaf.ptscn", "a_", "'root.position' = [-1, 0]")]));
    let nested_instance = format_instance("leaf.ptscn", "c_", "'s.frame' = 'green'; 's.position' = [3, 1]")
        .replace("prefix", "parent = 'p_root'\nprefix");
    game.write_main_scene(&[format_instance("pair.ptscn", "p_", "'root.position' = [-1, 0]"), nested_instance]);
    assert_eq!(render_to_text(&game), "rr.... rr.... ....gg ....gg");
    let stage = game.open().stage(None).unwrap();
    assert_eq!(stage.sprites.iter().map(|sprite| stage.id_of(sprite)).collect::<Vec<_>>(), ["p_a_s", "c_s"]);
}

#[test]
fn sprites_sort_by_z_index_texture_and_file_order() {
    let game = create_game();
    let format_sprites = |z| {
        [
            format_frame_sprite("a", "red", "position = [-2, 0]"),
            format_sprite("b", "texture = '../blue.png'; position = [-1, 0]"),
            format_frame_sprite("c", "green", z),
        ]
    };
    assert_eq!(render_to_text(game.write_main_scene(&format_sprites(""))), "...... rbbg.. rbbg.. ......");
    assert_eq!(render_to_text(game.write_main_scene(&format_sprites("z_index = 1"))), "...... rbgg.. rbgg.. ......");
}

#[test]
fn tiles_and_animations_of_one_sheet_share_batch() {
    let game = create_game();
    let visible_layer = "[[layer]]\nname = 'a'\ntiles = [[-1, -1, 'red']]";
    let hidden_layer = "[[layer]]\nname = 'b'\nvisible = false\ntiles = [[0, 0, 'red']]";
    game.write("m.ptmap", format!("{SHEET}\ntile_size = [2, 2]\n{visible_layer}\n{hidden_layer}"));
    game.write_main_scene(&[
        format_node("m", "TileMap2D", "tilemap = 'res://m.ptmap'"),
        format_node("a", "AnimatedSprite2D", &format!("{SHEET}; frame = 1; position = [2, 1]")),
    ]);
    assert_eq!(render_to_text(&game), ".rr... .rr... ....gg ....gg");
    let mut project = game.open();
    let mut stage = project.stage(None).unwrap();
    stage.sprites[1].frame = "mixed".into();
    let batches = project.draw_list(&stage).unwrap().batches;
    assert_eq!(
        (batches.len(), batches[0].quads[1].source, batches[0].quads[1].uv),
        (1, Rect { x: 4, y: 0, w: 2, h: 2 }, [4.0 / 6.0, 0.0, 1.0, 1.0])
    );
}

#[test]
fn stage_rejects_invalid_sprite_with_check_diagnostic() {
    let game = create_game();
    for invalid_node in [
        format_frame_sprite("s", "red", "texture = '../blue.png'"),
        format_frame_sprite("s", "pink", ""),
        format_textured_sprite("s", "gone.png"),
        format_instance("main.ptscn", "m_", ""),
    ] {
        let mut project = game.write_main_scene(&[invalid_node]).open();
        let Err(Error::Diagnostics(diagnostics)) = project.stage(None) else { panic!("it was drawn") };
        assert!(diagnostics.len() == 1 && project.check().contains(&diagnostics[0]), "{diagnostics:?}");
    }
    assert!(game.write_main_scene(&[format_node("n", "Node", "sound = 'res://gone.wav'")]).open().stage(None).is_ok());
    assert!(game.write("pite.toml", "project.window_width = '6'").open().stage(None).is_err());
}

#[test]
fn stage_rejects_exponential_instancing() {
    let game = create_game();
    for level in 0..40 {
        let next = format!("{}.ptscn", level + 1);
        game.write(
            &format!("{level}.ptscn"),
            format_scene(&[format_instance(&next, "a", ""), format_instance(&next, "b", "")]),
        );
    }
    let error = game.write("40.ptscn", format_scene(&[])).open().stage(Some("0.ptscn")).unwrap_err();
    assert!(error.to_string().contains("more than 2000000 nodes"));
}
