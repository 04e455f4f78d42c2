//! Which queries each kind of edit executes. The counts must not grow with the project.

use super::state::Project;
use crate::support::*;

/// Each scene has its own image and script.
fn create_game(scene_count: usize) -> Game {
    let game = Game::new();
    let mut parts = vec![format_sprite("s", "atlas = 'res://sheet.atlas.json'; frame = 'a'")];
    for i in 0..scene_count {
        let (image, script, scene_path) =
            (format!("art/{i:03}.png"), format!("code/{i:03}.py"), format!("scenes/{i:03}.ptscn"));
        game.write_assets(&[&image, &format!("spare/{i:03}.png")])
            .write(&script, format_actor_script("", "pite.play('res://hit.wav')"));
        game.write(&scene_path, format_scene(&[format_textured_sprite("t", &image), format_script_table(&script)]));
        parts.push(format_instance(&format!("res://{scene_path}"), &format!("i{i}_"), ""));
    }
    game.write_assets(&["hit.wav"]).write_atlas("sheet", &["a"], "").write_main_scene(&parts);
    game
}

/// Returns the queries that the re-check after `edit` executes, which must be the same for two project sizes.
#[track_caller]
fn list_executed_queries(changed_path: &str, edit: impl Fn(&Game)) -> Vec<String> {
    let [small, large] = [192, 640].map(|scene_count| {
        let game = create_game(scene_count);
        let mut project = Project::open(&game.root).unwrap();
        assert_eq!(project.check().len(), scene_count);
        project.host.get_partial_database().take_executed_queries();
        edit(&game);
        project.refresh([changed_path]);
        project.recheck();
        project.host.get_partial_database().take_executed_queries()
    });
    assert_eq!(small, large);
    small
}

#[test]
fn saving_identical_text_executes_no_query() {
    let queries = list_executed_queries("code/100.py", |game| _ = game.edit("code/100.py", "play", "play"));
    assert_eq!(queries, [""; 0]);
}

#[test]
fn shifting_lines_in_scene_executes_no_query() {
    let path = "scenes/100.ptscn";
    let queries = list_executed_queries(path, |game| _ = game.write(path, format!("# comment\n{}", game.read(path))));
    assert_eq!(queries, [""; 0]);
}

#[test]
fn changed_reference_resolves_one_shard() {
    let path = "scenes/100.ptscn";
    let queries = list_executed_queries(path, |game| _ = game.edit(path, "art/100.png", "art/101.png"));
    assert_eq!(queries.iter().filter(|name| *name == "resolve_path_references").count(), 1);
    assert!(queries.contains(&"compute_reachability".to_owned()));
}

#[test]
fn new_instance_searches_for_cycles() {
    let path = "scenes/100.ptscn";
    let queries = list_executed_queries(path, |game| {
        game.write(path, game.read(path) + &format_instance("res://scenes/101.ptscn", "x_", ""));
    });
    assert!(queries.contains(&"find_instance_cycles".to_owned()));
}

#[test]
fn renamed_frame_leaves_reachability_valid() {
    let queries = list_executed_queries("sheet.atlas.json", |game| _ = game.edit("sheet.atlas.json", "\"a\"", "\"b\""));
    assert!(queries.contains(&"find_unused_names".to_owned()));
    assert!(!queries.contains(&"compute_reachability".to_owned()));
}

#[test]
fn new_asset_resolves_no_reference() {
    let queries = list_executed_queries("art/new.png", |game| _ = game.write_assets(&["art/new.png"]));
    assert!(queries.contains(&"find_unused_assets".to_owned()));
    assert!(!queries.contains(&"resolve_path_references".to_owned()));
}

#[test]
fn manifest_is_read_only_once_reference_is_missing() {
    let queries = list_executed_queries("art/100.png", |game| _ = game.remove("art/100.png"));
    assert!(queries.contains(&"load_import_state".to_owned()));
    assert!(!queries.contains(&"resolve_path_references".to_owned()));
}

#[test]
fn edit_that_changes_no_value_executes_no_query() {
    let game = Game::new();
    let module_code = "def sfx(name):\n    volume = 1\n    pite.play(f'res://{name}.wav')\n";
    game.write_assets(&["hit.wav"]).write("a.py", format_actor_script(module_code, "sfx('hit')"));
    game.write_main_scene(&[format_node("n", "Node2D", ""), format_script_table("a.py")]);
    let mut project = Project::open(&game.root).unwrap();
    assert_eq!(project.check(), []);
    project.host.get_partial_database().take_executed_queries();
    game.edit("a.py", "volume = 1", "volume = 2\n    pitch = 3");
    project.refresh(["a.py"]);
    project.recheck();
    assert_eq!(project.host.get_partial_database().take_executed_queries(), [""; 0]);
}
