//! `check --export` and `fix --export`.

use pite_assets::{Options, Plan};

use crate::support::*;

#[track_caller]
fn assert_export(game: &Game, expected: &[&str]) {
    game.assert_diagnostics_with(Options::default().export(true), expected);
}

fn fix_export(game: &Game) {
    assert!(game.apply_plan_with(Options::default().export(true), Plan::fix).unwrap().is_ok());
}

fn list_include_entries(game: &Game) -> Vec<String> {
    let document: toml::Table = game.read("pite.toml").parse().unwrap();
    document["export"]["include"].as_array().unwrap().iter().map(|entry| entry.as_str().unwrap().to_owned()).collect()
}

#[test]
fn used_files_that_export_does_not_find_are_reported_and_included() {
    let game = Game::new();
    game.write_assets(&["array.png", "icon.png", "override.png", "prop.png", "far.png", "played.wav", "named.wav"]);
    game.write("pite.toml", "[project]\nicon = 'res://icon.png'").write("pite-check.toml", "");
    game.write_atlas("sheet", &["a"], "").write("vendor/library.py", "").write("code/module.py", "");
    game.write(
        "code/a.py",
        format_actor_script("import module", "pite.play('res://played.wav')\nx = 'res://named.wav'"),
    );
    game.write("part.ptscn", format_scene(&[format_sprite("s", "atlas = 'res://sheet.atlas.json'; frame = 'a'")]));
    game.write("next.ptscn", format_scene(&[format_textured_sprite("s", "far.png")]));
    game.write_main_scene(&[
        format_node("n", "Node2D", "a = ['res://array.png']; b = 'res://prop.png'; c = 'res://next.ptscn'"),
        format_script_table("code/a.py"),
        format_instance("res://part.ptscn", "p_", "'s.extra' = 'res://override.png'"),
    ]);
    let missing_paths = ["array.png", "code/module.py", "far.png", "icon.png", "named.wav", "override.png"];
    let expected = missing_paths.map(|path| format!("not-exported {path}"));
    game.assert_diagnostics(&[]);
    assert_export(&game, &expected.each_ref().map(String::as_str));
    fix_export(&game);
    assert_eq!(list_include_entries(&game), missing_paths);
    assert_export(&game, &[]);
}

#[test]
fn generated_entries_follow_moves_and_keep_nothing_alive() {
    let game = Game::new();
    game.write_assets(&["a.png", "b.png"]).write("pite.toml", "[export]\ninclude = ['b.png'] # mine\n");
    fix_export(game.write_main_scene(&[format_node("n", "Node2D", "art = ['res://a.png', 'res://b.png']")]));
    game.move_file("a.png", "art/[a].png").unwrap();
    assert_eq!(list_include_entries(&game), ["b.png", "art/[a].png"]);
    game.write_main_scene(&[]).assert_diagnostics(&["unused-asset art/[a].png"]);
    game.remove("art").assert_diagnostics(&[]);
    assert_export(&game, &["export-blocked pite.toml"]);
    fix_export(&game);
    assert_eq!(list_include_entries(&game), ["b.png"]);
    assert!(game.read("pite.toml").contains("# mine") && !game.read("pite.toml").contains("generated"));
}

#[test]
fn generated_entries_stay_while_scene_does_not_parse() {
    let game = Game::new();
    game.write_assets(&["a.png"]).write_main_scene(&[format_node("n", "Node2D", "art = ['res://a.png']")]);
    fix_export(&game);
    fix_export(game.write(MAIN_SCENE, "["));
    assert_eq!(list_include_entries(&game), ["a.png"]);
}

#[test]
fn blockers_are_cleared_without_changing_game() {
    let game = Game::new();
    game.write_assets(&["sfx/a.wav", "sfx/b.wav", "c.wav"]).write("scenes/part.ptscn", format_scene(&[]));
    game.write("pite.toml", "project.main_scene = 'scenes/main.ptscn'\nexport.include = ['sfx/']\n");
    game.write("a.py", format_actor_script("", "pite.play('res://sfx/' + self.name); pite.play('c.wav')"));
    game.write_main_scene(&[format_script_table("a.py"), format_instance("part.ptscn", "p_", "")]);
    let expected = [
        "export-blocked a.py",
        "export-blocked a.py",
        "not-exported c.wav",
        "export-blocked pite.toml",
        "export-blocked pite.toml",
        "export-blocked scenes/main.ptscn",
    ];
    assert_export(&game, &expected);
    let snapshot = game.take_snapshot();
    game.apply_plan(Plan::fix).unwrap();
    assert_eq!(game.take_snapshot(), snapshot);
    fix_export(&game);
    assert_export(&game, &[]);
    assert_eq!(list_include_entries(&game), ["sfx/a.wav", "sfx/b.wav", "c.wav"]);
    assert!(game.read("a.py").contains("pite.play( 'res://sfx/' + self.name); pite.play( 'c.wav')"));
    assert!(game.read(MAIN_SCENE).contains("\"res://scenes/part.ptscn\""));
}

#[test]
fn blockers_without_safe_fix_remain() {
    let game = Game::new();
    game.write_assets(&["art/a.png"]).write("a.py", format_actor_script("HELP = \"play('jump')\"", "pass"));
    game.write_main_scene(&[
        format_node("a", "Node2D", "art = 'res://art'"),
        format_script_table("a.py"),
        format_node("b", "Node2D", ""),
        format_script_table("gone.py"),
    ]);
    fix_export(&game);
    let scene_blocker = "export-blocked scenes/main.ptscn";
    assert_export(&game, &["export-blocked a.py", scene_blocker, "missing-script scenes/main.ptscn", scene_blocker]);
}

#[test]
fn engine_version_decides_what_ships() {
    let game = Game::new();
    game.write("input.pite.toml", "").write("pite.toml", "plugins.fx = true").write("plugins/fx/plugin.toml", "");
    assert_export(&game, &["not-exported input.pite.toml"]);
    assert_export(game.write("pite-check.toml", "engine = '0.4'"), &["not-exported plugins/fx/plugin.toml"]);
}
