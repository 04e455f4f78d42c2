//! Renaming frames and animations.

use std::assert_matches;

use pite_assets::{Error, NameKind, Outcome, Plan, RenameError, Result};

use crate::support::*;

const ATLAS: &str = "atlas = 'res://pets.atlas.json'";

fn rename(game: &Game, kind: Option<NameKind>, old_name: &str, new_name: &str) -> Result<Outcome> {
    game.apply_plan(|project| Plan::rename_name(project, "pets.atlas.json", kind, old_name, new_name))
}

fn list_unrepaired_files(outcome: &Outcome) -> Vec<&str> {
    outcome.unrepaired.iter().map(|reference| reference.location.file.as_str()).collect()
}

/// Returns a game whose main scene is a sprite with the frame `cat` and a script.
fn create_scripted_game(module_code: &str, body: &str) -> Game {
    let game = Game::new();
    game.write_atlas("pets", &["cat", "dog_1"], "").write("code/a.py", format_actor_script(module_code, body));
    game.write_main_scene(&[format_sprite("s", &format!("{ATLAS}; frame = 'cat'")), format_script_table("code/a.py")]);
    game
}

#[test]
fn rename_rewrites_only_references_to_its_atlas() {
    let game = create_scripted_game("LABEL = 'cat'", "self.frame = \"cat\"");
    game.write_atlas("pets", &["cat"], r#", "animations": {"cat": {"frames": ["cat", "cat"]}}"#);
    game.write_atlas("toys", &["cat"], "");
    game.write("toy.ptscn", format_scene(&[format_sprite("s", "atlas = 'res://toys.atlas.json'; frame = 'cat'")]));
    game.write(
        "m.ptmap",
        format!("{ATLAS}\ntile_size = [8, 8]\n[[layer]]\nname = 'cat'\ntiles = [[0, 0, 'cat'], [1, 0, 'cat']]"),
    );
    let outcome = rename(&game, Some(NameKind::Frame), "cat", "Tom's").unwrap();
    assert!(outcome.is_ok(), "{outcome:?}");
    assert!(outcome.rewritten.iter().map(|path| path.as_str()).eq([
        "code/a.py",
        "m.ptmap",
        "pets.atlas.json",
        MAIN_SCENE
    ]));
    assert_eq!(game.read("code/a.py"), format_actor_script("LABEL = 'cat'", "self.frame = \"Tom's\""));
    assert!(game.read("m.ptmap").ends_with("name = 'cat'\ntiles = [[0, 0, \"Tom's\"], [1, 0, \"Tom's\"]]"));
    assert!(game.read("pets.atlas.json").contains(r#"{"cat": {"frames": ["Tom's", "Tom's"]}}"#));
}

#[test]
fn rename_rejects_invalid_names_and_changes_nothing() {
    let game = create_scripted_game("", "pass");
    let snapshot = game.take_snapshot();
    for (old_name, new_name, expected) in [
        ("cow", "bull", RenameError::UnknownName),
        ("cat", "dog_1", RenameError::NameExists),
        ("cat", "bee", RenameError::ColorName),
        ("cat", " ", RenameError::InvalidName),
    ] {
        assert_matches!(rename(&game, None, old_name, new_name), Err(Error::InvalidRename { source, .. }) if source == expected);
    }
    assert!(game.take_snapshot() == snapshot);
}

#[test]
fn rename_lists_computed_name_that_stops_matching() {
    let game = create_scripted_game("", "self.frame = f'dog_{pite.get_tick()}'");
    assert!(rename(&game, None, "dog_1", "dog_one").unwrap().is_ok());
    assert_eq!(list_unrepaired_files(&rename(&game, None, "dog_one", "puppy").unwrap()), ["code/a.py"]);
}

#[test]
fn rename_lists_instance_that_shares_the_name_with_another_atlas() {
    let game = Game::new();
    game.write_atlas("pets", &["cat"], "").write_atlas("toys", &["cat"], "");
    game.write("pet.ptscn", format_scene(&[format_sprite("s", &format!("{ATLAS}; frame = 'cat'"))]));
    game.write_main_scene(&[format_instance("res://pet.ptscn", "p_", "'s.atlas' = 'res://toys.atlas.json'")]);
    assert_eq!(list_unrepaired_files(&rename(&game, None, "cat", "kitten").unwrap()), [MAIN_SCENE]);
}

#[test]
fn rename_lists_sprite_whose_default_animation_changes() {
    let game = Game::new();
    game.write_atlas("pets", &["cat"], r#", "animations": {"nap": {"frames": ["cat"]}, "run": {"frames": ["cat"]}}"#);
    game.write_main_scene(&[format_node("s", "AnimatedSprite2D", ATLAS)]);
    assert!(rename(&game, None, "nap", "doze").unwrap().is_ok());
    assert_eq!(list_unrepaired_files(&rename(&game, None, "run", "chase").unwrap()), [MAIN_SCENE]);
}

#[test]
fn rename_rewrites_literals_that_flow_to_a_frame() {
    for (module_code, body) in [
        ("", "self.frame = 'cat' if pite.is_day() else 'dog_1'"),
        ("REST = 'cat'", "self.frame = REST"),
        ("POSES = ['cat', 'dog_1']", "self.frame = POSES[pite.get_tick() % 2]"),
        ("def show(node, name):\n    node.frame = name", "show(self, 'cat')"),
    ] {
        let game = create_scripted_game(module_code, body);
        let outcome = rename(&game, None, "cat", "kitten").unwrap();
        assert!(outcome.is_ok(), "{body}: {outcome:?}");
        assert_eq!(game.read("code/a.py"), format_actor_script(module_code, body).replace("'cat'", "'kitten'"));
    }
}

#[test]
fn rename_rewrites_data_file() {
    let game = create_scripted_game("import json\nPET = json.load(open('pet.json'))", "self.frame = PET['pose']");
    game.write("pet.json", r#"{"title": "cat", "pose": "cat"}"#);
    let outcome = rename(&game, None, "cat", "kitten").unwrap();
    // A value from a data file leaves the name open, so the other string may be it too.
    assert_eq!(list_unrepaired_files(&outcome), ["pet.json"]);
    assert_eq!(game.read("pet.json"), r#"{"title": "cat", "pose": "kitten"}"#);
}

#[test]
fn rename_lists_literals_that_it_cannot_rewrite_safely() {
    for (module_code, body) in [
        ("REST = 'cat'", "self.frame = REST\npite.play(f'res://{REST}.wav')"),
        ("", "self.visible = self.frame == 'cat'"),
        ("import library", "self.frame = library.choose('cat')"),
    ] {
        let game = create_scripted_game(module_code, body);
        let outcome = rename(&game, None, "cat", "kitten").unwrap();
        assert_eq!(list_unrepaired_files(&outcome), ["code/a.py"], "{body}");
        assert_eq!(game.read("code/a.py"), format_actor_script(module_code, body));
    }
}
