//! Which changes on the disk `check` and `reimport` take for moves.

use pite_assets::Options;

use crate::support::*;

const MOVED: &str = "moved-asset scenes/main.ptscn";
const MISSING: &str = "missing-asset scenes/main.ptscn";

fn format_sprites(paths: &[&str]) -> Vec<String> {
    paths.iter().enumerate().map(|(index, path)| format_textured_sprite(&format!("s{index}"), path)).collect()
}

/// Creates a game whose main scene draws each of `paths`.
fn create_game(paths: &[&str]) -> Game {
    let game = Game::new();
    game.write_assets(paths).write_main_scene(&format_sprites(paths));
    game
}

#[track_caller]
fn assert_sprites(game: &Game, paths: &[&str]) {
    assert_eq!(game.read(MAIN_SCENE), format_scene(&format_sprites(paths)));
}

#[test]
fn chain_is_followed_whole_with_its_uids() {
    let game = create_game(&["1.png", "2.png", "3.png"]);
    game.reimport();
    let uids = ["1.png", "2.png", "3.png"].map(|path| game.get_uid(path));
    game.rename("3.png", "4.png").rename("2.png", "3.png").rename("1.png", "2.png").assert_diagnostics(&[MOVED; 3]);
    assert!(game.move_file("2.png", "x.png").unwrap_err().to_string().contains("chain"));
    assert!(game.reimport().is_ok());
    assert_sprites(&game, &["2.png", "3.png", "4.png"]);
    assert_eq!(["2.png", "3.png", "4.png"].map(|path| game.get_uid(path)), uids);
}

#[test]
fn chain_of_atlases_keeps_each_pair() {
    let game = Game::new();
    let format_sprites = |stems: [&str; 2]| {
        [("x", stems[0]), ("y", stems[1])]
            .map(|(frame, stem)| format_sprite(frame, &format!("atlas = 'res://{stem}.atlas.json'; frame = '{frame}'")))
    };
    game.write_atlas("1", &["x"], "")
        .write_atlas("2", &["y"], "")
        .write_main_scene(&format_sprites(["1", "2"]))
        .reimport();
    for suffix in [".png", ".atlas.json"] {
        game.rename(&format!("2{suffix}"), &format!("3{suffix}")).rename(&format!("1{suffix}"), &format!("2{suffix}"));
    }
    assert!(game.reimport().is_ok());
    assert_eq!(game.read(MAIN_SCENE), format_scene(&format_sprites(["2", "3"])));
    game.assert_diagnostics(&[]);
}

#[test]
fn chain_whose_references_are_updated_is_not_followed() {
    let game = create_game(&["1.png", "2.png"]);
    game.reimport();
    game.rename("2.png", "3.png").rename("1.png", "2.png").write_main_scene(&format_sprites(&["2.png", "3.png"]));
    assert!(game.reimport().is_ok());
    assert_sprites(&game, &["2.png", "3.png"]);
}

#[test]
fn swap_and_replacement_are_reported_but_not_rewritten() {
    let game = create_game(&["a.png", "b.png"]);
    game.reimport();
    let outcome = game.rename("a.png", "t.png").rename("b.png", "a.png").rename("t.png", "b.png").reimport();
    assert_eq!((outcome.is_ok(), outcome.warnings.len()), (true, 2));
    game.rename("a.png", "old.png").write("a.png", generate_asset("a.png", "new")).assert_diagnostics(&[]);
    assert!(game.reimport().warnings[0].reason.contains("res://old.png"));
    assert_sprites(&game, &["a.png", "b.png"]);
}

#[test]
fn copy_of_remaining_duplicate_is_only_a_candidate() {
    let game = create_game(&["a.png", "b.png"]);
    game.write("b.png", generate_asset("a.png", "a.png")).reimport();
    game.rename("b.png", "c.png").assert_diagnostics(&[MISSING]);
    assert_eq!(game.reimport().unresolved.len(), 1);
    assert!(game.rename("c.png", "art/b.png").reimport().is_ok());
    assert_sprites(&game, &["a.png", "art/b.png"]);
}

#[test]
fn one_moved_file_does_not_move_its_directory() {
    let game = Game::new();
    game.write_assets(&["old/a.wav"]).write("old/__init__.py", "");
    game.write_main_script("", "pite.play('res://old/a.wav'); open(f'res://old/{n}.json')").reimport();
    let script = game.read("code/a.py");
    game.rename("old", "new").reimport();
    assert_eq!(game.read("code/a.py"), script.replace("old/a.wav", "new/a.wav"));
}

#[test]
fn pattern_does_not_follow_if_one_of_its_files_is_lost() {
    let game = Game::new();
    game.write_assets(&["old/1.wav", "old/2.wav", "old/3.wav"]);
    game.write_main_script("", "pite.play(f'res://old/{input()}.wav')").reimport();
    assert_eq!(game.remove("old/3.wav").rename("old", "new").reimport().unrepaired.len(), 1);
    assert!(game.read("code/a.py").contains("res://old/"));
}

#[test]
fn working_references_and_comments_stay_after_checkout() {
    let game = Game::new();
    let arena = format_scene(&[format_instance("boss.ptscn", "b_", "")]);
    for level in ["1", "2"] {
        game.write(&format!("{level}/boss.ptscn"), format_scene(&[format_node(&format!("n{level}"), "Node", "")]));
    }
    game.write("1/arena.ptscn", &arena).write("notes.py", "# \"res://1/arena.ptscn\"").reimport();
    let outcome = game.rename("1/arena.ptscn", "2/arena.ptscn").reimport();
    assert!(outcome.is_ok() && outcome.rewritten.is_empty(), "{outcome:?}");
}

#[test]
fn any_referenced_file_is_followed_also_in_excluded_scenes() {
    let game = Game::new();
    let scene = format_scene(&[format_node("n", "Node", "font = 'res://a.ttf'")]);
    game.write("a.ttf", "glyphs").write("pite-check.toml", "exclude = ['raw/**']");
    game.write(MAIN_SCENE, &scene).write("raw/x/b.ptscn", &scene).reimport();
    game.rename("a.ttf", "ui/b.ttf").assert_diagnostics(&[MOVED]);
    assert!(game.reimport().is_ok());
    let expected = scene.replace("a.ttf", "ui/b.ttf");
    assert_eq!([game.read(MAIN_SCENE), game.read("raw/x/b.ptscn")], [expected.as_str(); 2]);
}

#[test]
fn move_into_skipped_directory_is_unresolved() {
    let game = create_game(&["art/a.png"]);
    game.reimport();
    let uid = game.get_uid("art/a.png");
    assert!(game.rename("art/a.png", "art/target/a.png").reimport().unresolved[0].reason.contains("art/target/a.png"));
    assert!(game.rename("art/target/a.png", "a.png").reimport().is_ok());
    assert_eq!(game.get_uid("a.png"), uid);
}

#[test]
fn git_explains_uncommitted_moves_without_import_state() {
    let game = create_game(&["1.png", "2.png", "art/a.png"]);
    game.run_git(&["init", ".."]).commit_all();
    game.rename("2.png", "3.png").rename("1.png", "2.png").rename("art", "gfx").assert_diagnostics(&[MOVED; 3]);
    assert!(game.reimport().is_ok());
    assert_sprites(&game, &["2.png", "3.png", "gfx/a.png"]);
}

#[test]
fn committed_renames_are_only_a_hint() {
    let game = create_game(&["a.png"]);
    game.run_git(&["init"]).commit_all().rename("a.png", "b.png").commit_all().rename("b.png", "c.png").commit_all();
    assert!(game.assert_diagnostics(&[MISSING])[0].notes[0].contains("mv res://a.png res://c.png"));
    assert_eq!(game.reimport().rewritten, []);
}

#[test]
fn staged_check_reads_only_the_index() {
    let game = create_game(&["a.png"]);
    game.run_git(&["init"]).run_git(&["add", "pite.toml", MAIN_SCENE]);
    game.assert_diagnostics_with(Options::default().staged(true), &[MISSING]);
    game.run_git(&["add", "a.png"]).remove("a.png").write(MAIN_SCENE, "[");
    game.assert_diagnostics_with(Options::default().staged(true), &[]);
}
