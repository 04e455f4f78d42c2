//! What `mv` rejects, and what it lists after resolving every reference in the planned tree.

use pite_assets::{Outcome, Plan, SourceChange};

use crate::support::*;

fn list_unrepaired_files(outcome: &Outcome) -> Vec<&str> {
    outcome.unrepaired.iter().map(|reference| reference.location.file.as_str()).collect()
}

#[test]
fn plan_lists_references_that_its_edits_do_not_repair() {
    let game = Game::new();
    game.write_assets(&["art/a.png", "art/1.wav"]).write("tool.py", "x = f'res://art/{input()}.wav'");
    game.write_main_scene(&[format_textured_sprite("s", "art/a.png")]);
    let (mut project, mut change) = (game.open(), SourceChange::default());
    let [from, to] = ["art", "gfx"].map(|path| project.res_path(path).unwrap());
    change.moves.push(pite_assets::Move { from, to });
    assert_eq!(list_unrepaired_files(Plan::new(&mut project, change).unwrap().outcome()), [MAIN_SCENE, "tool.py"]);
}

#[test]
fn moves_that_break_lookups_by_location_are_listed() {
    for (from, to, expected) in [
        ("vendor/x-1.0-py3-none-any.whl", "libs/", "libs/x-1.0-py3-none-any.whl"),
        ("plugins/fx/plugin.toml", "plugins/fx/old.toml", "plugins/fx/old.toml"),
        ("code/spare.py", "code/json.py", "code/json.py"),
        ("faces/a.png", "art/", "pite-check.toml"),
        ("code/a.py", "tools/", "tools/a.py"),
    ] {
        let game = Game::new();
        game.write("pite.toml", "[plugins]\nfx = true").write("plugins/fx/plugin.toml", "");
        game.write("pite-check.toml", "keep = ['faces/*.png']").write_assets(&["faces/a.png", "faces/b.png"]);
        game.write("vendor/x-1.0-py3-none-any.whl", "wheel").write("code/spare.py", "").write("tools/random.py", "");
        game.write_main_script("import random", "pass");
        assert_eq!(list_unrepaired_files(&game.move_file(from, to).unwrap()), [expected], "{from}");
    }
}

#[cfg(unix)]
#[test]
fn symbolic_link_is_listed_only_if_it_breaks() {
    let game = Game::new();
    game.write_assets(&["art/a.png", "b.png"]);
    std::os::unix::fs::symlink("../b.png", game.root.join("art/link.png")).unwrap();
    assert!(game.move_file("art", "gfx").unwrap().is_ok());
    assert_eq!(list_unrepaired_files(&game.move_file("gfx", "x/gfx").unwrap()), ["x/gfx/link.png"]);
}

#[test]
fn skipped_directory_is_repaired_when_it_moves() {
    let game = Game::new();
    let scene = format_scene(&[format_textured_sprite("s", "dist/a.png")]);
    game.write_assets(&["dist/a.png"]).write("dist/b.ptscn", &scene);
    assert!(game.move_file("dist", "art").unwrap().is_ok());
    assert_eq!(game.read("art/b.ptscn"), scene.replace("dist", "art"));
}

#[test]
fn several_sources_move_and_merge_in_one_transaction() {
    let game = Game::new();
    let old_paths = ["a.png", "new/ui/b.png", "art/ui/c.png"];
    game.write_assets(&old_paths)
        .write_main_scene(&old_paths.map(|path| format_textured_sprite(path, path)))
        .reimport();
    let uid = game.get_uid("new/ui/b.png");
    assert!(game.apply_plan(|project| Plan::move_paths(project, &["a.png", "new/ui"], "art")).unwrap().is_ok());
    assert_eq!((game.get_uid("art/ui/b.png"), game.root.join("new/ui").exists()), (uid, false));
    game.assert_diagnostics(&[]);
}

#[test]
fn clashing_and_unportable_destinations_are_rejected() {
    let game = Game::new();
    game.write_assets(&["a.png", "x/a.png", "y/A.png", "y/b.png", "z/a.png", "demo/c.png"]).write("demo/pite.toml", "");
    let old_files = game.take_snapshot();
    for (sources, destination, expected) in [
        (&["a.png"][..], "new/a?.png", "character '?'"),
        (&["a.png"], "con/", "device"),
        (&["a.png"], "X/b.png", "from x only in letter case"),
        (&["x"], "y", "from y/A.png only in letter case"),
        (&["x"], "z", "z/a.png: the destination already exists"),
        (&["a.png", "x/a.png"], "new", "same destination"),
        (&["a.png", "y/A.png"], "new", "letter case"),
        (&["y", "y/b.png"], "new", "two steps"),
        (&["res://demo/c.png"], "c.png", "nested project"),
        (&["demo"], "x", "nested project"),
    ] {
        let error = game.apply_plan(|project| Plan::move_paths(project, sources, destination)).unwrap_err().to_string();
        assert!(error.contains(expected), "{error}");
        assert!(game.take_snapshot() == old_files && !game.root.join("new").exists());
    }
    assert!(game.move_file("a.png", "A.png").is_ok() && game.move_file("x", "X").is_ok());
}

#[test]
fn move_to_ignored_path_warns() {
    let game = Game::new();
    game.write_assets(&["a.png"]).write(".gitignore", "build/").run_git(&["init"]).commit_all();
    let outcome = game.move_file("a.png", "build/").unwrap();
    assert_eq!((outcome.is_ok(), outcome.warnings[0].path.as_str()), (true, "build/a.png"));
}
