//! The language server, as a real process.

use serde_json::{Value, json};

use crate::lsp_client::{Client, build_full_capabilities};
use crate::support::*;

const SCRIPT: &str = "code/a.py";

fn build_range(line: u32, start_column: u32, end_column: u32) -> Value {
    json!({"start": {"line": line, "character": start_column}, "end": {"line": line, "character": end_column}})
}

fn list_new_texts(edit: &Value) -> Vec<&str> {
    let changes = edit["documentChanges"].as_array().unwrap();
    let edits = changes.iter().filter_map(|change| change["edits"].as_array()).flatten();
    edits.map(|edit| edit["newText"].as_str().unwrap()).collect()
}

fn format_scene_with_texture(path: &str) -> String {
    format_scene(&[format_textured_sprite("s", path)])
}

fn create_game() -> Game {
    let game = Game::new();
    game.write_assets(&["a.png", "hit.wav"]);
    game.write_atlas("sheet", &["idle", "run"], r#", "animations": {"go": {"frames": ["run"]}}"#);
    game.write(SCRIPT, format_actor_script("", "pite.play('res://hit.wav'); self.frame = 'idle'; x.play('go')"));
    game.write_main_scene(&[
        format_textured_sprite("t", "a.png"),
        format_sprite("s", "atlas = 'res://sheet.atlas.json'; frame = 'idle'"),
        format_script_table(SCRIPT),
    ]);
    game
}

/// Writes a project in `directory` whose main scene references `a.png`, which does not exist.
fn write_other_project(game: &Game, directory: &str) {
    game.write(&format!("{directory}/{MAIN_SCENE}"), format_scene_with_texture("a.png"));
    game.write(&format!("{directory}/pite.toml"), game.read("pite.toml"));
}

#[test]
fn diagnostics_follow_edits_and_disk_in_utf_16() {
    let game = create_game();
    let mut client = Client::start(&game);
    client.open_document(SCRIPT, &format_actor_script("", "x = '😀é', 'res://gone.wav'"));
    assert_eq!(client.wait_for_diagnostics(SCRIPT, &["missing-asset"])[0]["range"], build_range(4, 19, 35));
    let document = json!({"uri": client.get_uri(SCRIPT), "version": 8});
    let changes = json!([{"range": build_range(4, 26, 30), "text": "hit"}]);
    client.send_notification("textDocument/didChange", json!({"textDocument": document, "contentChanges": changes}));
    let published = client.wait_for_message(|message| message["params"]["version"] == 8);
    assert_eq!(published["params"]["diagnostics"], json!([]));
    game.remove("a.png");
    client.wait_for_diagnostics(MAIN_SCENE, &["missing-asset"]);
}

#[test]
fn unreachable_file_is_checked_while_open() {
    let (game, text) = (Game::new(), format_scene_with_texture("gone.png"));
    let mut client = Client::start(game.write("draft.ptscn", &text));
    client.open_document("draft.ptscn", &text);
    client.wait_for_diagnostics("draft.ptscn", &["missing-asset"]);
    client.close_document("draft.ptscn");
    client.wait_for_diagnostics("draft.ptscn", &[]);
}

#[test]
fn hidden_bom_keeps_its_warning_until_it_is_removed_on_disk() {
    let game = create_game();
    let sidecar = game.read("sheet.atlas.json");
    let mut client = Client::start(game.write("sheet.atlas.json", format!("\u{feff}{sidecar}")));
    client.open_document("sheet.atlas.json", &sidecar);
    let published = client.wait_for_message(|message| message["params"]["version"] == 7);
    assert_eq!(published["params"]["diagnostics"][0]["code"], "encoding");
    game.write("sheet.atlas.json", sidecar);
    client.wait_for_diagnostics("sheet.atlas.json", &[]);
}

#[test]
fn bom_has_a_column_only_in_client_text() {
    let (game, text) = (Game::new(), "x = 'res://gone.png'");
    for (prefix, column) in [("", 4), ("\u{feff}", 5)] {
        let mut client = Client::start(game.write("b.py", format!("\u{feff}{text}")));
        client.open_document("b.py", &format!("{prefix}{text}"));
        let diagnostics = client.wait_for_diagnostics("b.py", &["missing-asset"]);
        assert_eq!(diagnostics[0]["range"], build_range(0, column, column + 16));
    }
}

#[test]
fn completion_filters_by_kind_in_unparsable_text() {
    let game = create_game();
    let mut client = Client::start(&game);
    let animated_sprite = format_node("a", "AnimatedSprite2D", "atlas = 'sheet.atlas.json'; autoplay = '|'");
    for (path, text, expected) in [
        (SCRIPT, format_actor_script("", "pite.play(\"|"), &["res://hit.wav"][..]),
        (SCRIPT, format_actor_script("", "self.frame = '|'"), &["idle", "run"]),
        (SCRIPT, format_actor_script("", "print('|')"), &[]),
        ("b.ptscn", format_scene(&[format_sprite("s", "texture = \"res://|")]), &["res://a.png", "res://sheet.png"]),
        ("b.ptscn", format_scene(&[format_instance(MAIN_SCENE, "m_", "'s.frame' = 'r|'")]), &["idle", "run"]),
        ("b.ptscn", format_scene(&[animated_sprite]), &["go"]),
        ("m.ptmap", "atlas = 'sheet.atlas.json'\n[[layer]]\ntiles = [[0, 0, '|']]".to_owned(), &["idle", "run"]),
    ] {
        assert_eq!(client.request_completions(path, &text), expected, "{text}");
    }
}

#[test]
fn frame_name_has_definition_and_references() {
    let game = create_game();
    let mut client = Client::start(&game);
    let text = game.read(SCRIPT).replace("idle", "id|le");
    let definition = json!({"uri": client.get_uri("sheet.atlas.json"), "range": build_range(1, 11, 17)});
    assert_eq!(client.request_at_cursor("definition", SCRIPT, &text, Value::Null), json!([definition]));
    for (include_declaration, expected) in
        [(false, &[SCRIPT, MAIN_SCENE][..]), (true, &[SCRIPT, MAIN_SCENE, "sheet.atlas.json"])]
    {
        let context = json!({"includeDeclaration": include_declaration});
        let locations = client.request_at_cursor("references", SCRIPT, &text, context);
        let uris: Vec<_> = locations.as_array().unwrap().iter().map(|location| location["uri"].clone()).collect();
        assert_eq!(uris, expected.iter().map(|path| client.get_uri(path)).collect::<Vec<_>>());
    }
}

#[test]
fn optional_features_require_client_capabilities() {
    let game = create_game();
    game.write_atlas("sheet", &["idle", "spare"], "");
    for (capabilities, is_capable) in [(build_full_capabilities(), true), (json!({}), false)] {
        let mut client = Client::start_with(&game, &format!("file://{}", game.root), capabilities);
        let diagnostics = client.wait_for_diagnostics("sheet.atlas.json", &["unused-frame"]);
        assert_eq!(diagnostics[0]["tags"], json!(is_capable.then_some([1])));
        let text = game.read(MAIN_SCENE).replace("a.png", "a|.png");
        let contents = &client.request_at_cursor("hover", MAIN_SCENE, &text, Value::Null)["contents"];
        let value = contents["value"].as_str().unwrap();
        assert!(value.contains("64×8 pixels"), "{value}");
        assert_eq!(contents["kind"], if is_capable { "markdown" } else { "plaintext" });
        assert_eq!(value.contains("data:image/png;base64,"), is_capable);
        let actions = client.request_code_actions(SCRIPT, &game.read(SCRIPT).replace("hit", "h|ti"));
        assert_eq!(actions.as_array().unwrap().len(), usize::from(is_capable));
    }
}

#[test]
fn quick_fix_has_version_and_matches_requested_kinds() {
    let game = create_game();
    let mut client = Client::start(&game);
    let text = game.read(SCRIPT).replace("hit", "h|ti");
    let action = &client.request_code_actions(SCRIPT, &text)[0];
    assert_eq!(list_new_texts(&action["edit"]), ["res://hit.wav"]);
    assert_eq!(action["edit"]["documentChanges"][0]["textDocument"]["version"], 7);
    assert_eq!(action["isPreferred"], false);
    for (kind, expected_count) in [("quickfix", 1), ("", 1), ("quick", 0), ("refactor", 0), ("source.fixAll", 0)] {
        let actions = client.request_at_cursor("codeAction", SCRIPT, &text, json!({"diagnostics": [], "only": [kind]}));
        assert_eq!(actions.as_array().unwrap().len(), expected_count, "{kind}");
    }
}

#[test]
fn safe_fix_is_preferred_and_part_of_fix_all() {
    let game = create_game();
    game.reimport();
    let mut client = Client::start(game.rename("hit.wav", "thud.wav"));
    let text = game.read(SCRIPT).replace("hit", "h|it");
    assert_eq!(client.request_code_actions(SCRIPT, &text)[0]["isPreferred"], true);
    let actions = client.request_at_cursor("codeAction", SCRIPT, &text, json!({"diagnostics": [], "only": ["source"]}));
    assert_eq!(list_new_texts(&actions[0]["edit"]), ["res://thud.wav"]);
}

#[test]
fn client_without_literals_applies_fix_through_command() {
    let game = create_game();
    let capabilities = json!({"workspace": {"applyEdit": true}});
    let mut client = Client::start_with(&game, &format!("file://{}", game.root), capabilities);
    let command = client.request_code_actions(SCRIPT, &game.read(SCRIPT).replace("hit", "h|ti"))[0].clone();
    client.send_message(json!({"id": 1, "method": "workspace/executeCommand", "params": command}));
    let request = client.wait_for_message(|message| message["method"] == "workspace/applyEdit");
    assert_eq!(request["params"]["edit"]["changes"][client.get_uri(SCRIPT)][0]["newText"], "res://hit.wav");
}

#[test]
fn moved_directory_has_quick_fix_for_computed_path() {
    let game = Game::new();
    game.write_assets(&["sfx/a.wav"]).write_main_script("SFX = 'res://sfx/'", "pite.play(SFX + 'a.wav')").reimport();
    let mut client = Client::start(game.rename("sfx", "audio"));
    let actions = client.request_code_actions(SCRIPT, &game.read(SCRIPT).replace('+', "+|"));
    assert_eq!(list_new_texts(&actions[0]["edit"]), ["res://audio/"]);
}

#[test]
fn renaming_sheet_renames_sidecar_without_recursion() {
    let game = create_game();
    let (snapshot, mut client) = (game.take_snapshot(), Client::start(&game));
    let edit = client.request_rename(&[("sheet.png", "cast.png")]);
    assert_eq!(list_new_texts(&edit), ["\"cast.png\"", "'res://cast.atlas.json'"]);
    let [old_uri, new_uri] = ["sheet.atlas.json", "cast.atlas.json"].map(|path| client.get_uri(path));
    assert_eq!(edit["documentChanges"][2], json!({"kind": "rename", "oldUri": old_uri, "newUri": new_uri}));
    assert_eq!(client.request_rename(&[("sheet.atlas.json", "cast.atlas.json")]), Value::Null);
    assert_eq!(game.take_snapshot(), snapshot);
}

#[test]
fn rejected_rename_does_not_affect_others() {
    let game = create_game();
    let mut client = Client::start(game.write(".notes", ""));
    let params = client.build_rename_params(&[(".notes", ".old"), ("hit.wav", "../hit.wav"), ("a.png", "b.png")]);
    client.send_message(json!({"id": 1, "method": "workspace/willRenameFiles", "params": params}));
    let warning = client.wait_for_message(|message| message["method"] == "window/showMessage");
    assert!(warning["params"]["message"].as_str().unwrap().contains("hit.wav is outside"));
    let response = client.wait_for_message(|message| message["id"] == 1);
    assert_eq!(list_new_texts(&response["result"]), ["\"res://b.png\""]);
}

#[test]
fn rename_request_spans_two_projects() {
    let game = create_game();
    write_other_project(game.write_assets(&["../other/a.png"]), "../other");
    let edit = Client::start(&game).request_rename(&[("a.png", "b.png"), ("../other/a.png", "../other/c.png")]);
    assert_eq!(list_new_texts(&edit), ["\"res://b.png\"", "\"res://c.png\""]);
}

#[test]
fn projects_beneath_workspace_folder_are_opened_and_closed() {
    let game = Game::new();
    write_other_project(&game, "../games/first");
    let client = Client::start_with(&game, &format!("file://{}", game.root.parent().unwrap()), json!({}));
    client.wait_for_diagnostics("../games/first/scenes/main.ptscn", &["missing-asset"]);
    write_other_project(&game, "nested");
    client.wait_for_diagnostics("nested/scenes/main.ptscn", &["missing-asset"]);
    game.remove("../games/first/pite.toml");
    client.wait_for_diagnostics("../games/first/scenes/main.ptscn", &[]);
}

#[test]
fn workspace_folders_can_be_added_and_removed() {
    let game = Game::new();
    write_other_project(&game, "../other");
    let mut client = Client::start(&game);
    let folders = json!([{"uri": client.get_uri("../other"), "name": "other"}]);
    for (event, expected_codes) in [
        (json!({"added": folders, "removed": []}), &["missing-asset"][..]),
        (json!({"added": [], "removed": folders}), &[]),
    ] {
        client.send_notification("workspace/didChangeWorkspaceFolders", json!({"event": event}));
        client.wait_for_diagnostics("../other/scenes/main.ptscn", expected_codes);
    }
}

#[test]
fn restored_project_directory_keeps_unsaved_text() {
    let game = create_game();
    let mut client = Client::start(&game);
    client.open_document(MAIN_SCENE, &format_scene_with_texture("gone.png"));
    client.wait_for_diagnostics(MAIN_SCENE, &["missing-asset"]);
    std::fs::rename(&game.root, game.root.with_file_name("old")).unwrap();
    client.wait_for_diagnostics(MAIN_SCENE, &[]);
    std::fs::rename(game.root.with_file_name("old"), &game.root).unwrap();
    client.wait_for_diagnostics(MAIN_SCENE, &["missing-asset"]);
}

#[cfg(unix)]
#[test]
fn diagnostics_use_client_spelling_of_uri() {
    let (game, text) = (Game::new(), format_scene_with_texture("gone.png"));
    game.write("a[1].ptscn", &text).write_main_scene(&[format_instance("res://a[1].ptscn", "a_", "")]);
    std::os::unix::fs::symlink(&game.root, game.root.with_file_name("alias")).unwrap();
    let mut client = Client::start_with(&game, &format!("file://{}", game.root.with_file_name("alias")), json!({}));
    client.wait_for_diagnostics("../alias/a%5B1%5D.ptscn", &["missing-asset"]);
    client.open_document("a[1].ptscn", &text);
    client.wait_for_diagnostics("a[1].ptscn", &["missing-asset"]);
    client.wait_for_diagnostics("../alias/a%5B1%5D.ptscn", &[]);
}

#[test]
fn lifecycle_violations_are_rejected() {
    let game = Game::new();
    let mut client = Client::spawn(&game);
    let params = json!({"processId": null, "rootUri": client.get_uri(""), "capabilities": {}});
    assert_eq!(client.send_request("shutdown", Value::Null)["code"], -32002);
    for malformed_params in [json!([]), Value::Null, json!({"capabilities": 7})] {
        assert_eq!(client.send_request("initialize", malformed_params)["code"], -32602);
    }
    assert_eq!(client.send_request("initialize", params.clone())["serverInfo"]["name"], "pite-assets");
    assert_eq!(client.send_request("initialize", params)["code"], -32600);
    assert_eq!(client.send_request("shutdown", Value::Null), Value::Null);
    client.open_document(MAIN_SCENE, "[");
    client.send_message(json!({"id": 1, "method": "textDocument/hover"}));
    client.send_message(json!({"method": "exit"}));
    let error_codes: Vec<_> =
        client.read_remaining_messages().iter().map(|message| message["error"]["code"].clone()).collect();
    assert_eq!(error_codes, [-32600]);
    assert!(client.server.wait().unwrap().success());
}

#[test]
fn malformed_messages_do_not_stop_server() {
    let game = create_game();
    let mut client = Client::start(&game);
    client.send_text("garbage\r\n\r\nContent-Length: 3\r\n\r\n{{{Content-Length: 99999999999999\r\n\r\n{}");
    client.send_notification("textDocument/didChange", json!(7));
    client.wait_for_message(|message| {
        message["params"]["message"].as_str().is_some_and(|text| text.contains("didChange"))
    });
    assert_eq!(client.send_request("textDocument/hover", json!([]))["code"], -32602);
    assert_eq!(client.send_request("no/such", Value::Null)["code"], -32601);
    client.send_message(json!({"method": "exit"}));
    assert_eq!(client.server.wait().unwrap().code(), Some(1));
}
