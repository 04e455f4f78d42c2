//! Packing sheets, and keeping them current.

use std::assert_matches;

use pite_assets::{Error, Grid, Options, Outcome, Overwrite, PackError, PackOptions, Plan, Result};
use serde_json::{Value, json};

use crate::support::*;

const SIDECAR: &str = "art/cat.atlas.json";

fn pack_with(game: &Game, source: &str, options: PackOptions, overwrite: Overwrite) -> Result<Outcome> {
    game.apply_plan(|project| Plan::pack(project, source, "art/cat.png", options, overwrite))
}

fn pack(game: &Game, source: &str) -> Result<Outcome> {
    pack_with(game, source, PackOptions { fps: Some(8.0), grid: None }, Overwrite::Never)
}

fn read_sidecar(game: &Game) -> Value {
    serde_json::from_str(&game.read(SIDECAR)).unwrap()
}

/// Returns a game that plays `run` from a sheet that is packed from the directory `source`.
fn create_game(source: &str) -> Game {
    let game = Game::new();
    game.write_assets(&[&format!("{source}/run_1.png"), &format!("{source}/run_2.png")]);
    pack(&game, source).unwrap();
    let props = format!("atlas = \"res://{SIDECAR}\"; animation = \"run\"");
    game.write_main_scene(&[format_node("cat", "AnimatedSprite2D", &props)]).assert_diagnostics(&[]);
    game
}

fn repaint(game: &Game, path: &str) {
    game.write(path, generate_asset(path, "repainted"));
}

#[test]
fn reimport_rebuilds_stale_sheet_and_records_it_in_one_run() {
    for source in ["raw", ".hidden/raw"] {
        let game = create_game(source);
        game.reimport();
        game.write_assets(&[&format!("{source}/run_3.png")]).assert_diagnostics(&["stale-atlas art/cat.atlas.json"]);
        assert_eq!(game.reimport().packed[0].frame_count, 3);
        game.assert_diagnostics(&[]);
        let snapshot = game.take_snapshot();
        let outcome = game.reimport();
        assert!(outcome.packed.is_empty() && outcome.changed.is_empty(), "{outcome:?}");
        assert!(game.take_snapshot() == snapshot);
    }
}

#[test]
fn open_project_notices_source_changes() {
    for source in ["raw", ".hidden/raw"] {
        let (game, path) = (create_game(source), format!("{source}/run_1.png"));
        let mut project = game.open();
        assert_eq!(project.check(), []);
        repaint(&game, &path);
        project.refresh([&path]);
        assert_eq!(summarize_diagnostics(&project.check()), ["stale-atlas art/cat.atlas.json"]);
        game.write_assets(&[&path]);
        project.refresh([&path]);
        assert_eq!(project.check(), []);
    }
}

#[test]
fn rebuild_keeps_manual_animations_and_keys() {
    let game = create_game("raw");
    let mut sidecar = read_sidecar(&game);
    sidecar["animations"]["sit"] = json!({"frames": ["run_2"], "loop": false});
    sidecar["animations"]["run"]["fps"] = json!(12);
    sidecar["author"] = json!({"name": "Ada"});
    repaint(game.write(SIDECAR, sidecar.to_string()), "raw/run_1.png");
    assert!(game.reimport().is_ok());
    let rebuilt = read_sidecar(&game);
    assert_ne!(rebuilt["packed_from"], sidecar["packed_from"]);
    assert_eq!((&rebuilt["animations"], &rebuilt["author"]), (&sidecar["animations"], &sidecar["author"]));
}

#[test]
fn manual_edits_and_used_names_block_a_rebuild_until_forced() {
    let edits: [fn(&Game); 3] = [
        |game| repaint(game, "art/cat.png"),
        |game| _ = game.edit(SIDECAR, "\"w\": 64", "\"w\": 60"),
        |game| _ = game.rename("raw/run_1.png", "raw/jump_1.png").remove("raw/run_2.png"),
    ];
    for edit in edits {
        let game = create_game("raw");
        edit(game.write_assets(&["raw/sit.png"]));
        let snapshot = game.take_snapshot();
        let error = pack(&game, "raw").unwrap_err();
        assert_matches!(error, Error::Pack { source: PackError::EditedOutput(_) | PackError::RemovedName { .. }, .. });
        assert_eq!(game.reimport().failed[0].reason, error.to_string());
        assert!(["art/cat.png", SIDECAR].iter().all(|&path| game.take_snapshot()[path] == snapshot[path]));
        let outcome = game.apply_plan(|project| Plan::reimport_with(project, Overwrite::Always)).unwrap();
        assert_eq!((outcome.is_ok(), outcome.packed.len()), (true, 1));
    }
}

#[test]
fn broken_source_changes_nothing() {
    let game = create_game("raw");
    game.write("raw/run_1.png", &generate_asset("a.png", "")[..60]);
    let snapshot = game.take_snapshot();
    assert_matches!(pack(&game, "raw"), Err(Error::Pack { source: PackError::BrokenImage { .. }, .. }));
    assert_matches!(pack(&game, "absent.ase"), Err(Error::Io { .. }));
    assert!(game.take_snapshot() == snapshot);
}

#[test]
fn source_directory_follows_moves() {
    let game = create_game("raw");
    game.move_file("raw", "drafts").unwrap();
    game.assert_diagnostics(&[]);
    assert!(game.reimport().packed.is_empty());
    game.rename("drafts", "old/sketches");
    assert!(game.reimport().packed.is_empty());
    assert_eq!(read_sidecar(&game)["packed_from"]["source"], "res://old/sketches");
    game.assert_diagnostics(&[]);
    game.remove("old").assert_diagnostics(&["stale-atlas art/cat.atlas.json"]);
    assert!(game.reimport().is_ok());
}

const EXPORT: &str =
    r#"{"frames": {"sit.png": {"frame": {"x": 0, "y": 0, "w": 8, "h": 8}}}, "meta": {"image": "gone.png"}}"#;

#[test]
fn export_and_its_image_follow_moves() {
    let game = Game::new();
    game.write("raw/cat.json", EXPORT).write_assets(&["raw/cat.png"]);
    pack(&game, "raw/cat.json").unwrap();
    game.write_main_scene(&[format_sprite("cat", &format!("atlas = \"res://{SIDECAR}\"; frame = \"sit\""))]);
    game.move_file("raw/cat.png", "raw/page.png").unwrap();
    game.rename("raw/cat.json", "exports/kitten.json").assert_diagnostics(&["stale-atlas art/cat.atlas.json"]);
    assert!(game.reimport().packed.is_empty());
    game.assert_diagnostics(&[]);
    repaint(&game, "raw/page.png");
    assert_eq!(game.reimport().packed.len(), 1);
}

#[test]
fn renamed_export_is_converted_in_place() {
    let game = Game::new();
    game.write(SIDECAR, EXPORT).write_assets(&["art/cat.png"]);
    game.write_main_scene(&[format_sprite("cat", &format!("atlas = \"res://{SIDECAR}\"; frame = \"sit\""))]);
    let diagnostics = game.assert_diagnostics(&["invalid-atlas art/cat.atlas.json"]);
    assert!(diagnostics[0].notes[0].contains("pack res://art/cat.atlas.json -o res://art/cat.png --force"));
    assert_matches!(pack(&game, SIDECAR), Err(Error::Pack { source: PackError::OutputIsSource(_), .. }));
    pack_with(&game, SIDECAR, PackOptions::default(), Overwrite::Always).unwrap();
    game.assert_diagnostics(&[]);
}

#[test]
fn renamed_sheet_keeps_its_frame_names() {
    let game = Game::new();
    let grid = Some(Grid { width: 32, height: 8, margin: 0, spacing: 0 });
    pack_with(game.write_assets(&["strip.png"]), "strip.png", PackOptions { grid, fps: None }, Overwrite::Never)
        .unwrap();
    game.move_file("art/cat.png", "dog.png").unwrap();
    repaint(&game, "strip.png");
    assert_eq!(game.reimport().packed[0].atlas.as_str(), "dog.atlas.json");
    let frames = game.open().frames("dog.atlas.json").unwrap();
    assert!(frames.iter().map(|frame| &frame.name).eq(["cat_0", "cat_1"]));
}

#[test]
fn sidecar_has_the_format_of_the_engine_version() {
    let game = Game::new();
    game.write("pite-check.toml", "engine = '0.5'").write_assets(&["raw/a \"b\".png", "raw/run_1.png"]);
    assert_eq!(pack(&game, "raw").unwrap().packed[0].atlas.as_str(), "art/cat.ptatlas");
    repaint(&game, "raw/run_1.png");
    assert_eq!(game.reimport().packed.len(), 1);
    assert_eq!(game.open().frames("art/cat.ptatlas").unwrap()[0].name, "a \"b\"");
}

#[test]
fn source_outside_the_project_is_not_recorded() {
    let game = Game::new();
    game.write_assets(&["../downloads/sit.png"]);
    pack(&game, game.root.with_file_name("downloads").as_str()).unwrap();
    assert_eq!(read_sidecar(&game)["packed_from"].get("source"), None);
}

#[test]
fn deep_check_reports_only_used_empty_frames() {
    let game = Game::new();
    game.write_atlas("sheet", &["solid", "blank", "spare"], "");
    game.write("sheet.png", encode_png(64, 8, |x, _| [9, 9, 9, u8::from(x == 7)]));
    let sprites = ["solid", "blank"]
        .map(|name| format_sprite(name, &format!("atlas = \"res://sheet.atlas.json\"; frame = \"{name}\"")));
    game.write_main_scene(&sprites).assert_diagnostics(&["unused-frame sheet.atlas.json"]);
    let expected = ["empty-frame sheet.atlas.json", "unused-frame sheet.atlas.json"];
    assert!(game.assert_diagnostics_with(Options::default().deep(true), &expected)[0].message.contains("\"blank\""));
}

#[test]
fn renamed_names_survive_a_rebuild() {
    for engine in ["0.4", "0.5"] {
        let game = Game::new();
        game.write("pite-check.toml", format!("engine = '{engine}'")).write_assets(&["raw/run_1.png", "raw/run_2.png"]);
        let atlas = pack(&game, "raw").unwrap().packed[0].atlas.to_string();
        game.write_main_scene(&[format_node(
            "cat",
            "AnimatedSprite2D",
            &format!("atlas = '{atlas}'; animation = 'run'"),
        )]);
        for (old_name, new_name) in [("run_1", "step"), ("step", "left paw"), ("run_2", "run_1"), ("run", "dash")] {
            let outcome = game.apply_plan(|project| Plan::rename_name(project, &atlas, None, old_name, new_name));
            assert!(outcome.unwrap().is_ok());
        }
        game.assert_diagnostics(&[]);
        repaint(&game, "raw/run_1.png");
        assert_eq!(game.reimport().packed.len(), 1);
        game.assert_diagnostics(&[]);
        assert!(game.open().frames(&atlas).unwrap().iter().map(|frame| &frame.name).eq(["left paw", "run_1"]));
    }
}
