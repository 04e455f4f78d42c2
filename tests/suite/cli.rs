//! The program's output and exit statuses.

use std::process::Stdio;

use serde_json::{Value, json};

use crate::pite;
use crate::support::*;

fn run_pite(game: &Game, arguments: &[&str]) -> (i32, String) {
    let output = pite(game, arguments).output().unwrap();
    (output.status.code().unwrap(), String::from_utf8(output.stdout).unwrap())
}

fn run_pite_json(game: &Game, arguments: &[&str]) -> (i32, Value) {
    let (status, text) = run_pite(game, arguments);
    (status, serde_json::from_str(&text).unwrap())
}

#[test]
fn check_shows_source_line_and_writes_nothing() {
    let game = Game::new();
    let expected = "\
error[missing-asset]: references missing asset \"res://gone.png\"
   ┌─ scenes/main.ptscn:13:11
   │
13 │ texture = \"res://gone.png\"
   │           ^^^^^^^^^^^^^^^^
   │
   = restore the file, or correct or remove the reference
   = if it was renamed, run `pite mv res://gone.png NEW`

Found 1 error and 0 warnings.
";
    assert_eq!(
        run_pite(game.write_main_scene(&[format_textured_sprite("s", "gone.png")]), &["check", "scenes"]),
        (1, expected.to_owned())
    );
    assert!(run_pite(&game, &["check", "--color", "always"]).1.contains("\x1b["));
    assert!(!game.root.join(".pite").exists());
}

#[test]
fn check_prints_one_json_object_on_every_exit() {
    let game = Game::new();
    game.write_assets(&["old.png"]);
    let (status, report) = run_pite_json(&game, &["check", "--json"]);
    assert_eq!(
        (status, &report["ok"], &report["schema_version"], &report["diagnostics"][0]["line"]),
        (0, &json!(true), &json!(2), &Value::Null)
    );
    for (arguments, expected) in [
        (["--json", "--strict"], 1),
        (["--json", "nowhere"], 2),
        (["--json", "--bogus"], 2),
        (["--format=json", ".."], 2),
    ] {
        let (status, report) = run_pite_json(&game, &[&["check"], &arguments[..]].concat());
        assert_eq!((status, &report["ok"]), (expected, &json!(false)));
    }
}

#[test]
fn every_format_escapes_user_text() {
    let game = Game::new();
    game.write_assets(&["::error::a,b\n\x1b[2J%0A##[shard].png"])
        .write_main_scene(&[format_sprite("s", "texture = \"res://\\u001b[31m\\n::x.png\" # \u{9b}\u{202e}")]);
    for format in ["human", "short", "json", "github", "sarif"] {
        let (_, text) = run_pite(&game, &["check", "--format", format]);
        assert!(!text.contains(['\x1b', '\u{9b}', '\u{202e}']) && !text.contains("##["), "{format}: {text}");
        assert_eq!(
            text.lines().filter(|line| line.starts_with("::")).count(),
            if format == "github" { 2 } else { 0 },
            "{text}"
        );
    }
    assert!(
        run_pite(&game, &["check", "--format", "github"]).1.starts_with("::warning file=%3A%3Aerror%3A%3Aa%2Cb\\n")
    );
}

#[test]
fn ci_formats_use_paths_relative_to_repository() {
    let game = Game::new();
    game.write_main_scene(&[format_textured_sprite("s", "gone.png")]);
    let output =
        pite(&game, &["check", "--format", "sarif"]).env("GITHUB_WORKSPACE", game.root.join("..")).output().unwrap();
    let log: Value = serde_json::from_slice(&output.stdout).unwrap();
    let expected =
        json!({"artifactLocation": {"uri": "game/scenes/main.ptscn"}, "region": {"startLine": 13, "startColumn": 11}});
    assert_eq!(log["runs"][0]["results"][0]["locations"][0]["physicalLocation"], expected);
}

#[test]
fn hints_use_invoked_program_name() {
    let game = Game::new();
    game.write_assets(&["a.png"]).write_main_scene(&[format_textured_sprite("s", "a.png")]).reimport();
    game.rename("a.png", "b.png");
    let output = std::process::Command::new(env!("CARGO_BIN_EXE_pite-assets"))
        .args(["check", "--path", game.root.as_str()])
        .output()
        .unwrap();
    assert!(String::from_utf8(output.stdout).unwrap().contains("run 'pite-assets reimport'"));
    assert_eq!(run_pite(&game, &["check", "--reimport-assets", "--format", "github"]), (0, String::new()));
}

#[test]
fn mv_resolves_relative_paths_and_dry_run_prints_diff() {
    let game = Game::new();
    game.write_assets(&["art/a.png"]).write_main_scene(&[format_textured_sprite("s", "art/a.png")]);
    let (_, text) = run_pite(&game, &["mv", "art/a.png", "new/", "--dry-run"]);
    assert!(
        text.contains("-texture = \"res://art/a.png\"\n+texture = \"res://new/a.png\"\n")
            && !game.root.join(".pite").exists()
    );
    let output =
        pite(&game, &["mv", "a.png", "../b.png", "--json"]).current_dir(game.root.join("art")).output().unwrap();
    let report: Value = serde_json::from_slice(&output.stdout).unwrap();
    assert_eq!(report["moved"], json!([{"from": "res://art/a.png", "to": "res://b.png"}]));
    assert_eq!(report["rewritten"], json!(["res://scenes/main.ptscn"]));
}

#[test]
fn output_image_does_not_overwrite_project_files() {
    let game = Game::new();
    let before = game
        .write_atlas("sheet", &["a"], "")
        .write_main_scene(&[format_sprite("s", "atlas = 'res://sheet.atlas.json'; frame = 'a'")])
        .take_snapshot();
    assert_eq!(
        [
            run_pite(&game, &["frames", "sheet.atlas.json", "-o", "sheet.png"]).0,
            run_pite(&game, &["render", "-o", MAIN_SCENE]).0
        ],
        [2, 2]
    );
    assert_eq!(game.take_snapshot(), before);
    assert_eq!(run_pite_json(&game, &["render", "-o", "out.png", "--json"]).1["batches"][0]["sprites"], 1);
}

#[test]
fn closed_pipe_is_not_an_error() {
    let game = Game::new();
    game.write_main_scene(
        &(0..2000).map(|i| format_textured_sprite(&format!("s{i}"), &format!("{i}.png"))).collect::<Vec<_>>(),
    );
    let mut child = pite(&game, &["check"]).stdout(Stdio::piped()).stderr(Stdio::piped()).spawn().unwrap();
    drop(child.stdout.take());
    let output = child.wait_with_output().unwrap();
    assert_eq!((output.status.code(), output.stderr), (Some(1), Vec::new()));
}

#[test]
fn manual_lists_every_code() {
    let manual = include_str!("../../docs/findings.md");
    for code in pite_assets::Code::ALL {
        assert!(manual.contains(&format!("| `{code}` | {} |", code.default_severity().as_str())), "{code}");
    }
}

#[test]
fn output_is_independent_of_line_endings() {
    let game = Game::new();
    game.write_main_script("# a note", "pite.play('a.wav')  # pite: ignore[missing-asset]\npite.play('b.wav')\npass");
    let (text, expected) = (game.read("code/a.py"), run_pite(&game, &["check"]));
    assert!(expected.1.contains("code/a.py:6:19") && !expected.1.contains("a.wav"), "{}", expected.1);
    for line_end in ["\r\n", "\r"] {
        assert_eq!(run_pite(game.write("code/a.py", text.replace('\n', line_end)), &["check"]), expected);
    }
    let text = "x = 1  # a\ny = '{\"s\": \"res://a.wav\"}'\nz = 'res://a.wav'\n";
    let run_move = |text: &str| {
        run_pite(game.write_assets(&["a.wav"]).write("code/a.py", text), &["mv", "--dry-run", "a.wav", "it's.wav"])
    };
    assert_eq!(run_move(&text.replace('\n', "\r")), run_move(text));
    game.write("code/a.py", "# it's\r<<<<<<< HEAD\rx = 1\r")
        .assert_diagnostics(&["unused-asset a.wav", "invalid-script code/a.py"]);
}

#[test]
fn path_argument_checks_unreachable_scene() {
    let game = Game::new();
    game.write("scenes/draft.ptscn", format_scene(&[format_textured_sprite("s", "gone.png")]));
    for (path, expected_status) in
        [("scenes", 0), ("scenes/draft.ptscn", 1), ("res://scenes/draft.ptscn", 1), ("res://scenes/none.ptscn", 2)]
    {
        assert_eq!(run_pite(&game, &["check", path]).0, expected_status, "{path}");
    }
    assert_eq!(run_pite(&game, &["check", "--path", "scenes/draft.ptscn"]).0, 1);
}
