//! `pite fix`.

use pite_assets::{Options, Plan};

use crate::support::*;

#[test]
fn sidecar_loses_its_bom_and_names_its_sheet() {
    let game = Game::new();
    game.write_atlas("s", &["a"], "")
        .write_main_scene(&[format_sprite("s", "atlas = 'res://s.atlas.json'; frame = 'a'")]);
    let sidecar = game.read("s.atlas.json");
    game.write("s.atlas.json", format!("\u{feff}{}", sidecar.replace("s.png", "old.png")));
    game.apply_plan(Plan::fix).unwrap();
    assert_eq!(game.read("s.atlas.json"), sidecar);
}

#[test]
fn sidecar_keeps_only_reference_to_image() {
    let game = Game::new();
    game.write_atlas("s", &["a"], "")
        .write_main_scene(&[format_sprite("s", "atlas = 'res://s.atlas.json'; frame = 'a'")]);
    game.write_assets(&["old.png"]).edit("s.atlas.json", "s.png", "old.png").apply_plan(Plan::fix).unwrap();
    game.assert_diagnostics(&["atlas-texture s.atlas.json"]);
    game.write("pite.toml", "project.icon = 'res://old.png'").apply_plan(Plan::fix).unwrap();
    game.assert_diagnostics(&[]);
}

/// Returns a spelling of `path`: correct, or with one of the mistakes that people make.
fn misspell_path(rng: &mut fastrand::Rng, path: &str) -> String {
    match rng.usize(..7) {
        0 => format!("res://{}", path.replacen("art", "Art", 1).replacen("sfx", "SFX", 1)),
        1 => path.to_owned(),
        2 => format!("res://{}", path.replacen('.', "x.", 1)),
        _ => format!("res://{path}"),
    }
}

fn generate_game(rng: &mut fastrand::Rng) -> Game {
    let game = Game::new();
    let layouts =
        ["", "[export]\r\ninclude = [\r\n  'sfx' # mine\r\n]\r\n", "export = { include = ['art/image0.png'] }"];
    game.write("pite.toml", layouts[rng.usize(..layouts.len())]);
    let mut parts = Vec::new();
    for index in 0..5 {
        let (image, sound) = (format!("art/image{index}.png"), format!("sfx/sound{index}.wav"));
        let (sheet, script) = (format!("art/sheet{index}"), format!("code/actor{index}.py"));
        game.write_assets(&[&image, &sound]).write_atlas(&sheet, &["idle"], "");
        let sidecar = format!("{sheet}.atlas.json");
        match rng.usize(..5) {
            0 => _ = game.write(&sidecar, format!("\u{feff}{}", game.read(&sidecar))),
            1 => _ = game.edit(&sidecar, &format!("sheet{index}"), &format!("image{}", rng.usize(..8))),
            _ => {}
        }
        let (sound, image) = (misspell_path(rng, &sound), misspell_path(rng, &image));
        let body = [format!("pite.play('{sound}')"), format!("name = '{sound}'\npite.play(name)")];
        game.write(&script, format_actor_script("", &body[rng.usize(..2)]));
        let props = [format!("texture = '{image}'"), format!("gallery = ['{image}']")];
        parts.extend([format_sprite(&format!("a{index}"), &props[rng.usize(..2)]), format_script_table(&script)]);
        parts.push(format_sprite(&format!("b{index}"), &format!("atlas = 'res://{sidecar}'; frame = 'idle'")));
    }
    game.write_main_scene(&parts).reimport();
    if rng.bool() {
        game.rename(&format!("sfx/sound{}.wav", rng.usize(..5)), "moved/sound.wav");
    }
    game
}

#[test]
fn fix_is_idempotent_and_adds_no_diagnostic() {
    let mut removed_count = 0;
    for seed in 0..60 {
        let game = generate_game(&mut fastrand::Rng::with_seed(seed));
        let options = Options::default().export(seed % 2 == 0);
        let list_diagnostics =
            || summarize_diagnostics(&pite_assets::Project::open_with(&game.root, options.clone()).unwrap().check());
        let mut old_diagnostics = list_diagnostics();
        game.apply_plan_with(options.clone(), Plan::fix).unwrap();
        for diagnostic in list_diagnostics() {
            let index = old_diagnostics.iter().position(|old_diagnostic| *old_diagnostic == diagnostic);
            old_diagnostics.swap_remove(index.unwrap_or_else(|| panic!("seed {seed} adds {diagnostic}")));
            assert!(!diagnostic.starts_with("not-exported") && !diagnostic.starts_with("moved-asset"), "seed {seed}");
        }
        removed_count += old_diagnostics.len();
        let snapshot = game.take_snapshot();
        game.apply_plan_with(options, Plan::fix).unwrap();
        assert!(game.take_snapshot() == snapshot, "seed {seed} is not idempotent");
    }
    assert!(removed_count > 100, "{removed_count}");
}

#[test]
fn fix_command_reports_what_is_left() {
    let game = Game::new();
    game.write_assets(&["a.png"]).write_main_scene(&[format_node("n", "Node2D", "art = ['res://a.png']")]);
    let run_pite = |arguments: &[&str]| {
        let output = crate::pite(&game, arguments).output().unwrap();
        (output.status.code().unwrap(), String::from_utf8(output.stdout).unwrap())
    };
    let (status, output) = run_pite(&["fix", "--export", "--dry-run"]);
    assert!(status == 0 && output.contains("+    \"a.png\",") && game.read("pite.toml").is_empty(), "{output}");
    assert_eq!(run_pite(&["check", "--export", "-q"]).0, 1);
    game.write(MAIN_SCENE, game.read(MAIN_SCENE) + &format_textured_sprite("s", "gone.png"));
    let (status, output) = run_pite(&["fix", "--export", "--json"]);
    let json: serde_json::Value = serde_json::from_str(&output).unwrap();
    assert_eq!((status, &json["rewritten"]), (1, &serde_json::json!(["res://pite.toml"])));
    assert!(json["diagnostics"].as_array().unwrap().iter().any(|diagnostic| diagnostic["code"] == "missing-asset"));
    game.edit(MAIN_SCENE, "gone.png", "a.png");
    assert_eq!(run_pite(&["check", "--export", "-q", "-v"]), (0, String::new()));
}

#[test]
fn moves_are_followed_in_unreachable_files_too() {
    let game = Game::new();
    let parts = [format_textured_sprite("s", "a.png")];
    game.write_assets(&["a.png"]).write("spare.ptscn", format_scene(&parts)).write_main_scene(&parts).reimport();
    game.rename("a.png", "art/a.png").apply_plan(Plan::fix).unwrap();
    game.assert_diagnostics_with(Options::default().all(true), &[]);
    assert!(game.reimport().rewritten.is_empty());
}

#[cfg(target_os = "linux")]
#[test]
fn only_certain_paths_are_fixed() {
    let game = Game::new();
    game.write_assets(&[
        "art/Hero.png",
        "art/e\u{301}.png",
        "art/root.png",
        "art/bat.png",
        "art/Two.png",
        "art/TWO.png",
    ]);
    let paths = ["res://art/\u{e9}.png", "art/root.png", "res://art/bta.png", "res://art/two.png"];
    let mut parts = paths.map(|path| format_sprite(path, &format!("texture = '{path}'"))).to_vec();
    parts.push(format_instance("res://part.ptscn", "p_", ""));
    game.write("Part.ptscn", format_scene(&[format_textured_sprite("s", "art/hero.png")])).write_main_scene(&parts);
    let expected =
        game.read(MAIN_SCENE).replace("\u{e9}.png'", "e\u{301}.png'").replace("'art/root", "'res://art/root");
    game.apply_plan(Plan::fix).unwrap();
    assert_eq!(game.read(MAIN_SCENE), expected.replace("part.ptscn", "Part.ptscn"));
    assert!(game.read("Part.ptscn").contains("art/Hero.png"));
}
