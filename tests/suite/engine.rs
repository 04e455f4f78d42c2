//! What the engine cannot load, draw or play, in each of its releases.

use pite_assets::{Options, Severity};

use crate::support::*;

/// Asserts the severity of the one `expected` diagnostic with `engine` unset, 0.3, 0.4 and 0.5.
#[track_caller]
fn assert_severities(game: &Game, expected: &str, severities: [Option<Severity>; 4]) {
    for (settings, severity) in ["", "engine = '0.3'", "engine = '0.4.1'", "engine = '0.5'"].iter().zip(severities) {
        let diagnostics =
            game.write("pite-check.toml", settings).assert_diagnostics(severity.map(|_| expected).as_slice());
        assert_eq!(diagnostics.first().map(|diagnostic| diagnostic.severity), severity, "{settings}");
    }
}

const WARNING: Option<Severity> = Some(Severity::Warning);
const ERROR: Option<Severity> = Some(Severity::Error);

#[test]
fn unknown_engine_version_is_rejected() {
    let game = Game::new();
    let diagnostics =
        game.write("pite-check.toml", "engine = '0.45'").assert_diagnostics(&["invalid-project pite-check.toml"]);
    assert!(diagnostics[0].message.contains("\"0.3\", \"0.4\", \"0.5\""));
}

#[test]
fn hex_name_depends_on_engine_version() {
    let game = Game::new();
    game.write_atlas("s", &["001", "0001"], "").write_main_scene(&[
        format_sprite("a", "atlas = 'res://s.atlas.json'; frame = '001'"),
        format_sprite("b", "atlas = 'res://s.atlas.json'; frame = '0001'; tint = 'fff'"),
    ]);
    assert_severities(&game, "hex-name scenes/main.ptscn", [WARNING, None, ERROR, ERROR]);
    game.write("pite-check.toml", "engine = '0.4'\nrules = { hex-name = 'warning' }");
    assert_eq!(game.open().check()[0].severity, Severity::Warning);
}

#[test]
fn parent_segment_depends_on_engine_version() {
    let game = Game::new();
    game.write_assets(&["a..png"]).write_main_scene(&[format_textured_sprite("s", "scenes/../a..png")]);
    assert_severities(&game, "unportable-path scenes/main.ptscn", [WARNING, None, None, ERROR]);
}

#[cfg(unix)]
#[test]
fn link_out_of_project_depends_on_engine_version() {
    let game = Game::new();
    game.write_assets(&["../shared/a.png", "../shared/b.png"]);
    std::os::unix::fs::symlink("../shared", game.root.join("art")).unwrap();
    game.write_main_scene(&[format_textured_sprite("a", "art/a.png"), format_textured_sprite("b", "art/b.png")]);
    assert_severities(&game, "unportable-path art", [WARNING, None, None, ERROR]);
}

#[test]
fn node_type_depends_on_engine_version() {
    let game = Game::new();
    game.write_main_scene(&[format_node("n", "Control", "")]);
    assert_severities(&game, "unknown-node-type scenes/main.ptscn", [None, ERROR, None, None]);
}

#[test]
fn enabled_plugin_must_exist_under_its_id() {
    let game = Game::new();
    game.write("pite.toml", "[plugins]\nfx = true\noff = false");
    assert_severities(&game, "invalid-project pite.toml", [ERROR, None, None, ERROR]);
    game.write("plugins/fx/plugin.toml", "id = 'glow'").assert_diagnostics(&["invalid-project pite.toml"]);
    game.write("plugins/fx/plugin.toml", "id = 'fx'").assert_diagnostics(&[]);
}

#[test]
fn vendor_row_needs_version_and_hash() {
    let game = Game::new();
    for row in ["'1.0'", "{ version = '1' }", "{ version = 1, sha256 = 'a' }"] {
        game.write("pite.toml", format!("[vendor]\na = {row}")).assert_diagnostics(&["invalid-project pite.toml"]);
    }
    game.write("pite.toml", "[vendor]\na = { version = '1', sha256 = 'a', extra = 1 }").assert_diagnostics(&[]);
}

#[cfg(target_os = "linux")]
#[test]
fn only_used_paths_are_unportable() {
    let game = Game::new();
    game.write_assets(&["a/x.png", "a/X.png", "aux/b.png", "c?.png"]).write("notes?.txt", "");
    game.write_main_scene(&[format_node("n", "Node2D", "art = ['res://a/x.png', 'res://aux/b.png', 'res://c?.png']")]);
    let expected =
        ["unused-asset a/X.png", "unportable-path a/x.png", "unportable-path aux/b.png", "unportable-path c?.png"];
    game.assert_diagnostics(&expected);
}

#[test]
fn only_drawn_images_are_too_large() {
    let game = Game::new();
    for (path, height) in [("drawn.png", 8193), ("data.png", 8193), ("fits.png", 8192)] {
        game.write(path, encode_png(1, height, |_, _| [0; 4]));
    }
    game.write_main_scene(&[
        format_sprite("a", "texture = 'res://drawn.png'; height_map = 'res://data.png'"),
        format_textured_sprite("b", "fits.png"),
    ]);
    game.assert_diagnostics(&["texture-too-large drawn.png"]);
    game.assert_diagnostics_with(Options::default().deep(true), &["texture-too-large drawn.png"]);
}

#[test]
fn nested_instances_are_reported_once_and_cannot_be_parents() {
    let game = Game::new();
    let nested_parts = [format_instance("res://leaf.ptscn", "x_", ""), format_instance("res://leaf.ptscn", "y_", "")];
    game.write("leaf.ptscn", format_scene(&[]));
    game.write("a.ptscn", format_scene(&nested_parts)).write("b.ptscn", format_scene(&nested_parts));
    let mut parts = vec![format_instance("res://b.ptscn", "b_", ""), format_instance("res://a.ptscn", "a_", "")];
    game.write_main_scene(&parts).assert_diagnostics(&["nested-instance b.ptscn"]);
    parts.push("[[instance]]\nscene = 'res://leaf.ptscn'\nprefix = 'c_'\nparent = 'b_root'\n".to_owned());
    game.write_main_scene(&parts).assert_diagnostics(&["nested-instance b.ptscn"]);
    game.edit(MAIN_SCENE, "b_root", "b_x_root");
    game.assert_diagnostics(&["nested-instance b.ptscn", "invalid-scene scenes/main.ptscn"]);
}

#[test]
fn misspelt_art_prop_is_reported_where_node_lacks_it() {
    let game = Game::new();
    game.write_assets(&["a.png"]).write("b.ptscn", format_scene(&[format_sprite("s", "")]));
    game.write_main_scene(&[
        format_sprite("a", "Texture = 'res://a.png'; gesture = 'wave'; frames = ['a']"),
        format_sprite("b", "texture = 'res://a.png'; texture2 = 'res://a.png'"),
        format_node("c", "Label", "textrue = 'res://a.png'"),
        format_instance("res://b.ptscn", "i_", "'s.textur' = 'res://a.png'; 'root.textur' = 'res://a.png'"),
    ]);
    let diagnostics = game.assert_diagnostics(&["unknown-prop scenes/main.ptscn"; 2]);
    assert_eq!(diagnostics[1].fixes[0].title, "Change to \"s.texture\"");
}

#[test]
fn sound_must_decode_at_its_start() {
    let mut damaged_ogg = TONE_OGG.to_vec();
    damaged_ogg[400..500].fill(0);
    let wav = generate_asset("a.wav", "");
    for (path, bytes) in [
        ("a.wav", &wav[..45]),
        ("a.ogg", &TONE_OGG[..2000]),
        ("a.ogg", &damaged_ogg),
        ("a.flac", &TONE_FLAC[..120]),
        ("a.mp3", b"ID3\x04\0\0\0\0\0\0"),
    ] {
        let game = Game::new();
        game.write(path, bytes).write_main_script("", &format!("pite.play('res://{path}')"));
        game.assert_diagnostics(&[&format!("broken-asset {path}")]);
    }
}

#[test]
fn playable_sound_with_wrong_extension_is_warning() {
    let wav = generate_asset("a.wav", "");
    for (path, bytes, advice) in [
        ("a.mp3", &*wav, ".wav"),
        ("a.wav", TONE_OGG, ".ogg"),
        ("a.ogg", TONE_FLAC, ".flac"),
        ("a.flac", TONE_MP3, ".mp3"),
    ] {
        let game = Game::new();
        game.write(path, bytes).write_main_script("", &format!("pite.play('res://{path}')"));
        assert!(game.assert_diagnostics(&[&format!("wrong-extension {path}")])[0].notes[0].contains(advice));
        assert_eq!(game.reimport().failed.len(), 1);
        game.move_file(path, &format!("a{advice}")).unwrap();
        game.assert_diagnostics(&[]);
    }
}

#[test]
fn lfs_pointers_share_one_diagnostic() {
    let game = Game::new();
    for path in ["art/a.png", "art/b.wav", "art/c.ogg"] {
        game.write(path, "version https://git-lfs.github.com/spec/v1\n");
    }
    game.write_main_scene(&[format_node("n", "Node2D", "art = 'res://art/'")]);
    let diagnostics = game.assert_diagnostics(&["broken-asset art/a.png"]);
    assert!(diagnostics[0].message.contains("2 other assets"));
    assert_eq!(diagnostics[0].notes, ["run `git lfs pull`"]);
}

#[test]
fn syntax_error_names_stray_text() {
    let scene = format_scene(&[format_sprite("s", "atlas = 'res://s.atlas.json'; frame = 'a'")]);
    let sidecar = format_sidecar("s.png", &["a"], "");
    for (path, text, cause) in [
        (MAIN_SCENE, scene.replace("frame =", "frame\u{a0}="), "no-break space"),
        (MAIN_SCENE, scene.replace("json'", "json' // sheet"), "`//` comment"),
        (MAIN_SCENE, scene.replace("json'", "json\u{a0}' x"), "not valid TOML"),
        ("s.atlas.json", sidecar.replace("\n\"frames", "\n// hero\n\"frames"), "`//` comment"),
        ("s.atlas.json", sidecar.replace("\"size\": ", "\"size\":\u{a0}"), "no-break space"),
    ] {
        let game = Game::new();
        let diagnostics = game.write_atlas("s", &["a"], "").write(MAIN_SCENE, &scene).write(path, text).open().check();
        assert!(diagnostics.iter().any(|diagnostic| diagnostic.message.contains(cause)), "{diagnostics:#?}");
    }
}

#[test]
fn relative_props_start_at_main_scene_and_follow_moves() {
    let game = Game::new();
    game.write_assets(&["scenes/a.png"]).write_atlas("art/s", &["f"], "").write("code/a.py", "class Actor: pass");
    let script_table = format_script_table("").replace("res://", "../code/a.py");
    game.write("parts/b.ptscn", format_scene(&[format_sprite("a", "texture = 'a.png'"), script_table]));
    game.write_main_scene(&[
        format_sprite("s", "atlas = '../art/s.atlas.json'; frame = 'f'"),
        format_instance("res://parts/b.ptscn", "b_", ""),
    ]);
    game.assert_diagnostics(&[]);
    for (old_path, new_path) in [("scenes/a.png", "art/a.png"), (MAIN_SCENE, "main.ptscn")] {
        assert!(game.move_file(old_path, new_path).unwrap().is_ok());
        game.assert_diagnostics(&[]);
    }
    assert!(game.read("parts/b.ptscn").contains("'art/a.png'"));
}

#[test]
fn texture_assignment_needs_atlas_to_be_cleared() {
    let game = Game::new();
    let sprite = format_sprite("s", "atlas = 'res://s.atlas.json'; frame = 'f'");
    game.write_assets(&["a.png"]).write_atlas("s", &["f"], "").write_main_scene(&[sprite, format_script_table("a.py")]);
    game.write("a.py", format_actor_script("", "self.texture = 'res://a.png'"))
        .assert_diagnostics(&["sprite-source a.py"]);
    game.edit("a.py", "self.texture", "self.atlas = ''; self.texture").assert_diagnostics(&[]);
    game.edit("a.py", "res://a.png", "a.png").assert_diagnostics(&["missing-asset a.py"]);
}

#[test]
fn opened_paths_must_work_outside_project_root() {
    let game = Game::new();
    let export_options = || Options::default().export(true);
    game.write("a.txt", "").write("pite.toml", "export.include = ['a.txt']");
    game.write_main_script("", "open('save.txt'); open('a.txt'); open('./a.txt')").assert_diagnostics(&[]);
    game.assert_diagnostics_with(export_options(), &["relative-open code/a.py"]);
    game.write_main_script("", "open('res://a.txt')").assert_diagnostics(&["relative-open code/a.py"]);
    let code = "import os\nopen(os.path.join(os.path.dirname(__file__), '../a.txt'))";
    game.write_main_script(code, "pass").assert_diagnostics(&["no-script-path code/a.py"]);
    game.write("code/reader.py", code).write_main_script("import reader", "print(__file__)");
    game.assert_diagnostics_with(export_options(), &["not-exported code/reader.py"]);
}

#[test]
fn module_level_import_needs_its_directory_loaded() {
    let game = Game::new();
    game.write("hud/a.py", "import rules\nclass Actor: pass").write("world/b.py", "class Actor: pass");
    let [first, second] =
        ["hud/a.py", "world/b.py"].map(|path| format_node(path, "Node", "") + &format_script_table(path));
    game.write("world/rules.py", "").write_main_scene(&[second.clone(), first.clone()]).assert_diagnostics(&[]);
    game.write_main_scene(&[first, second]).assert_diagnostics(&["import-order hud/a.py"]);
    game.write("hud/a.py", "class Actor:\n    def _ready(self):\n        import rules").assert_diagnostics(&[]);
}
