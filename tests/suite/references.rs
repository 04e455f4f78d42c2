//! Scenes, sidecars, maps, paths and settings.

use pite_assets::{Options, Severity};

use crate::support::*;

const MISSING: &str = "missing-asset scenes/main.ptscn";
const INVALID: &str = "invalid-scene scenes/main.ptscn";
const SHEET: &str = "atlas = 'res://sheet.atlas.json'";

#[test]
fn missing_asset_has_exact_message_and_character_column() {
    let game = Game::new();
    game.write_main_scene(&[format_node("n", "Node2D", "'金é' = [1, 'res://art/foe.png']")]);
    let diagnostics = &game.assert_diagnostics(&[MISSING])[0];
    assert_eq!(diagnostics.message, "references missing asset \"res://art/foe.png\"");
    assert_eq!(diagnostics.position.map(|place| (place.line, place.column)), Some((13, 12)));
}

#[test]
fn only_unreferenced_assets_are_unused() {
    let game = Game::new();
    game.write_assets(&["used.png", "wip.png", "plain.png", "old.png"]).write_atlas("lonely", &["a"], "");
    game.write_main_scene(&[
        format_textured_sprite("s", "used.png"),
        format_node("n", "Node2D", "skin = 'plain.png'; word = 'gone.png'"),
    ]);
    game.write(
        "scenes/wip.ptscn",
        format_scene(&[format_textured_sprite("s", "wip.png"), format_textured_sprite("t", "gone.png")]),
    );
    game.assert_diagnostics(&["unused-asset lonely.png", "unused-asset old.png"]);
    game.assert_diagnostics_with(
        Options::default().all(true),
        &["unused-asset lonely.png", "unused-asset old.png", "missing-asset scenes/wip.ptscn"],
    );
}

#[test]
fn same_file_name_exempts_asset_but_similar_name_does_not() {
    let game = Game::new();
    game.write_assets(&["new/bat.png", "art/knight.png", "Level/a.png"]);
    game.write_main_scene(&[
        format_textured_sprite("a", "art/bat.png"),
        format_textured_sprite("b", "art/knigth.png"),
        format_textured_sprite("c", "level/a.png"),
    ]);
    let diagnostics = game.assert_diagnostics(&["unused-asset art/knight.png", MISSING, MISSING, MISSING]);
    let suggested: Vec<_> = diagnostics[1..]
        .iter()
        .map(|diagnostics| diagnostics.fixes[0].edits[&diagnostics.file][0].text.trim_matches(['"', '\'']))
        .collect();
    assert_eq!(suggested, ["res://new/bat.png", "res://art/knight.png", "res://Level/a.png"]);
}

#[test]
fn unportable_paths_are_errors_and_keep_targets_used() {
    let game = Game::new();
    game.write_assets(&["art/a.png", "art/b.png"]);
    game.write_main_scene(&[
        format_node("n", "Node2D", r"a = 'res://art\a.png'; b = 'res://../x.png'"),
        format_sprite("s", "texture = 'C:/me/game/art/b.png'"),
    ]);
    game.assert_diagnostics(&["invalid-path scenes/main.ptscn"; 3]);
}

#[test]
fn unscanned_files_are_checked_while_referenced() {
    let game = Game::new();
    game.write_assets(&["a.wav", "dist/unused.png"])
        .write("dist/a.py", format_actor_script("import helper", "pite.play('res://gone.wav')"));
    game.write("dist/helper.py", "X = 'res://a.wav'")
        .write(".wip/b.ptscn", format_scene(&[format_node("n", "Node2D", ""), format_script_table("dist/a.py")]));
    game.assert_diagnostics(&["unused-asset a.wav"]);
    game.write_main_scene(&[format_instance("res://.wip/b.ptscn", "b_", "")])
        .assert_diagnostics(&["missing-asset dist/a.py"]);
}

#[cfg(unix)]
#[test]
fn reference_through_symlink_uses_canonical_file() {
    let game = Game::new();
    game.write_assets(&["art/a.png", "art/step_1.wav", "art/other.png"])
        .write_main_script("", "x = 'res://alias/a.png'\npite.play(f'res://alias/step_{n}.wav')");
    std::os::unix::fs::symlink("art", game.root.join("alias")).unwrap();
    game.assert_diagnostics(&["unused-asset art/other.png"]);
}

#[test]
fn sprite_rules_apply_after_overrides_and_report_at_cause() {
    let game = Game::new();
    game.write_assets(&["a.png"]).write_atlas("sheet", &["up", "down"], "");
    game.write(
        "scenes/b.ptscn",
        format_scene(&[format_sprite("s", &format!("{SHEET}; frame = 'up'")), format_sprite("bad", "frame = 'up'")]),
    );
    let with = |overrides| {
        game.write_main_scene(&[
            format_instance("b.ptscn", "x_", "'s.frame' = 'down'; 'bad.z_index' = 1"),
            format_instance("b.ptscn", "y_", overrides),
        ])
    };
    let own = "sprite-source scenes/b.ptscn";
    with("'s.texture' = 'res://a.png'; 's.atlas' = ''; 's.frame' = ''").assert_diagnostics(&[own]);
    with("'s.texture' = 'res://a.png'").assert_diagnostics(&[own, "sprite-source scenes/main.ptscn"]);
    game.remove("a.png");
    with("'s.frame' = 'left'").assert_diagnostics(&[own, "unknown-frame scenes/main.ptscn"]);
    with("'s.texture' = 'gone.png'; 's.atlas' = ''; 's.frame' = ''").assert_diagnostics(&[own, MISSING]);
    with("s.frame = 'up'").assert_diagnostics(&[own, "bad-override scenes/main.ptscn"]);
}

#[test]
fn unknown_frame_lists_fifty_nearest_names() {
    let game = Game::new();
    let names: Vec<_> = (0..300).map(|i| format!("tile_{i:03}")).collect();
    game.write_atlas("sheet", &names.iter().map(String::as_str).collect::<Vec<_>>(), "")
        .write("pite-check.toml", "rules.unused-frame = 'off'");
    let diagnostics = game
        .write_main_scene(&[format_sprite("s", &format!("{SHEET}; frame = 'aile_277'"))])
        .assert_diagnostics(&["unknown-frame scenes/main.ptscn"]);
    assert!(diagnostics[0].message.contains("\"tile_277\"") && diagnostics[0].message.ends_with("and 250 more"));
    assert_eq!(diagnostics[0].fixes[0].title, "Change to \"tile_277\"");
}

#[test]
fn invalid_atlas_gives_one_diagnostic_and_keeps_sheet_used() {
    let game = Game::new();
    game.write_atlas("sheet", &["a"], "").write_main_scene(&[format_sprite("s", &format!("{SHEET}; frame = 'nope'"))]);
    let valid_text = game.read("sheet.atlas.json");
    for (text, expected_text) in [
        (valid_text.replace("8, 8]", "8.0, 8]"), "integers"),
        (valid_text.replace("[0, 0", "[57, 0"), "does not fit"),
        (valid_text.replace("}}", "},}"), "not valid JSON"),
        (format_sidecar("sheet.png", &["a", "a"], ""), "duplicate"),
        (format_sidecar("sheet.png", &["a"], r#", "animations": {"x": {"frames": ["b"]}}"#), "no frame of"),
        (r#"{"frames": [{"frame": {"x": 0}}], "meta": {}}"#.to_owned(), "Aseprite"),
    ] {
        let diagnostics = game.write("sheet.atlas.json", text).assert_diagnostics(&["invalid-atlas sheet.atlas.json"]);
        assert!(diagnostics[0].message.contains(expected_text), "{diagnostics:?}");
    }
}

#[test]
fn animations_and_maps_use_frames() {
    let game = Game::new();
    game.write_atlas(
        "sheet",
        &["a", "grass", "rock", "spare"],
        r#", "animations": {"first": {"frames": ["a"]}, "idle": {"frames": ["a"]}}"#,
    );
    let layer = "[[layer]]\nname = 'l'\nsolid_frames = ['rock']\ntiles = [[0, 0, 'grass'], [1, 0, 'x'], [2, 0, 'x']]";
    game.write("m.ptmap", format!("{SHEET}\ntile_size = [8, 8]\n{layer}"));
    game.write_main_scene(&[
        format_node("a", "AnimatedSprite2D", SHEET),
        format_node("m", "TileMap2D", "tilemap = 'res://m.ptmap'"),
    ]);
    game.assert_diagnostics(&[
        "unknown-frame m.ptmap",
        "unused-frame sheet.atlas.json",
        "unused-animation sheet.atlas.json",
    ]);
}

#[test]
fn instances_accept_earlier_instances_as_parents_and_reject_duplicate_ids() {
    let game = Game::new();
    game.write("scenes/leaf.ptscn", format_scene(&[])).write("scenes/b.ptscn", format_scene(&[]));
    let under = |parent: &str| {
        format_instance("leaf.ptscn", "c_", "").replace("prefix", &format!("parent = '{parent}'\nprefix"))
    };
    game.write_main_scene(&[format_instance("b.ptscn", "b_", ""), under("b_root")]).assert_diagnostics(&[]);
    game.write_main_scene(&[under("b_root"), format_instance("b.ptscn", "b_", "")]).assert_diagnostics(&[INVALID]);
    game.write_main_scene(&[format_instance("b.ptscn", "x_", ""), format_instance("leaf.ptscn", "x_", "")])
        .assert_diagnostics(&[INVALID]);
    game.write_main_scene(&[format_node("b_root", "Node", ""), format_instance("b.ptscn", "b_", "")])
        .assert_diagnostics(&[INVALID]);
    game.write_main_scene(&[
        format_node("a", "Node", "").replace("\"root\"", "'b'"),
        format_node("b", "Node", "").replace("\"root\"", "'a'"),
    ])
    .assert_diagnostics(&[INVALID]);
}

#[test]
fn instance_cycle_is_reported_once_with_chain() {
    let game = Game::new();
    game.write_main_scene(&[format_instance("b.ptscn", "b_", "")]).write(
        "scenes/b.ptscn",
        format_scene(&[format_instance("main.ptscn", "x_", ""), format_instance("main.ptscn", "y_", "")]),
    );
    let diagnostics = game.assert_diagnostics(&["instance-cycle scenes/b.ptscn"]);
    assert!(
        diagnostics[0].message.ends_with("res://scenes/main.ptscn -> res://scenes/b.ptscn -> res://scenes/main.ptscn")
    );
}

#[test]
fn unparsable_scene_keeps_assets_used_and_reachable() {
    let game = Game::new();
    game.write_assets(&["a.png"])
        .write_atlas("sheet", &["a"], "")
        .write("scenes/b.ptscn", format_scene(&[format_textured_sprite("s", "gone.png")]));
    let valid_text = format_scene(&[
        format_textured_sprite("s", "a.png"),
        format_sprite("t", &format!("{SHEET}; frame = 'a'")),
        format_instance("b.ptscn", "b_", ""),
    ])
    .replace("b.ptscn", "res://scenes/b.ptscn");
    let utf16: Vec<u8> =
        "\u{feff}".encode_utf16().chain(valid_text.encode_utf16()).flat_map(u16::to_le_bytes).collect();
    for (bytes, expected_text) in [
        (valid_text.replace("\"res://a.png", "res://a.png").into_bytes(), "not valid TOML"),
        (format!("{valid_text}<<<<<<< HEAD\n=======\n>>>>>>> x\n").into_bytes(), "conflict"),
        (utf16, "UTF-16"),
    ] {
        assert!(
            game.write(MAIN_SCENE, bytes).assert_diagnostics(&["missing-asset scenes/b.ptscn", INVALID])[1]
                .message
                .contains(expected_text)
        );
    }
}

#[test]
fn nesting_past_parser_limit_is_too_large() {
    let game = Game::new();
    let stairs: String = (0..600).map(|depth| format!("{}if x:\n", " ".repeat(depth))).collect();
    game.write("code/a.py", format!("{stairs}{}'", " ".repeat(600)))
        .write("sheet.atlas.json", "[".repeat(100_000))
        .write_assets(&["sheet.png"]);
    game.write("scenes/b.ptscn", format!("x = {}", "[".repeat(100_000)));
    game.write_main_scene(&[
        format_node("n", "Node2D", SHEET),
        format_script_table("code/a.py"),
        format_instance("b.ptscn", "b_", ""),
    ]);
    game.assert_diagnostics(&["too-large code/a.py", "too-large scenes/b.ptscn", "too-large sheet.atlas.json"]);
}

#[test]
fn plugin_types_inherit_rules_of_base_type() {
    let game = Game::new();
    game.write_assets(&["plugins/fx/glow.png"])
        .write("plugins/fx/plugin.toml", "[[nodes]]\ntype_name = 'Glow'\ninherits = 'Sprite2D'");
    game.write_main_scene(&[format_node("g", "Glow", "texture = 'gone.png'")])
        .assert_diagnostics(&["unused-asset plugins/fx/glow.png", "unknown-node-type scenes/main.ptscn"]);
    game.write("pite.toml", "plugins.fx = { enabled = true }").assert_diagnostics(&[MISSING]);
}

#[test]
fn project_file_is_validated() {
    let game = Game::new();
    game.write_assets(&["icon.png", "extra/a.png"]);
    game.write(
        "pite.toml",
        "[project]\nicon = 'icon.png'\nwindow_width = 0\nnmae = 'x'\n[export]\ninclude = ['extra', 'gone.txt']",
    );
    game.assert_diagnostics(&[
        "invalid-project pite.toml",
        "invalid-project pite.toml",
        "unknown-key pite.toml",
        "missing-asset pite.toml",
    ]);
}

#[test]
fn settings_keep_exclude_add_roots_and_set_severities() {
    let game = Game::new();
    game.write_assets(&["faces/deep/a.png", "raw/a.png", "old.png"])
        .write("dev.ptscn", format_scene(&[format_textured_sprite("s", "gone.png")]));
    game.write(
        "pite-check.toml",
        "keep = ['faces/**']\nexclude = ['raw']\nroots = ['res://dev.ptscn']\nrules.unused-asset = 'error'",
    );
    assert_eq!(
        game.assert_diagnostics(&["missing-asset dev.ptscn", "unused-asset old.png"])[1].severity,
        Severity::Error
    );
    game.edit("dev.ptscn", "gone.png\"", "gone.png\" # pite: ignore[unknown-frame, missing-asset]")
        .assert_diagnostics(&["unused-asset old.png"]);
    game.remove("old.png")
        .edit("dev.ptscn", "unknown-frame", "unknwon-frame")
        .assert_diagnostics(&["invalid-scene dev.ptscn"]);
    game.remove("dev.ptscn")
        .remove("faces")
        .remove("raw")
        .write("pite-check.toml", "kep = []\nexclude = ['a[']\nrules.nope = 'off'");
    game.assert_diagnostics(&["invalid-project pite-check.toml"; 3]);
}
