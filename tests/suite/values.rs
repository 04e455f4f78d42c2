//! Values that flow into paths and names, and data files.

use pite_assets::{Code, Outcome, Plan};

use crate::support::*;

const HELPER: &str = "def sfx(name):\n    pite.play(f'res://sfx/{name}.wav')\n";

fn create_game(module_code: &str, body: &str) -> Game {
    let game = Game::new();
    game.write_assets(&["sfx/hit.wav", "sfx/jump.wav", "sfx/old.wav"]).write_main_script(module_code, body);
    game
}

fn list_unused_paths(game: &Game) -> (Vec<String>, Vec<String>) {
    let unused = game.open().unused().unwrap();
    let unconfirmed_paths = unused.unconfirmed.iter().map(|file| file.path.as_str().to_owned()).collect();
    (unused.unused.iter().map(|file| file.path.as_str().to_owned()).collect(), unconfirmed_paths)
}

fn list_messages(game: &Game, code: Code) -> Vec<String> {
    game.open()
        .check()
        .into_iter()
        .filter(|diagnostic| diagnostic.code == code)
        .map(|diagnostic| diagnostic.message)
        .collect()
}

fn move_file(game: &Game, from: &str, to: &str) -> Outcome {
    game.apply_plan(|project| {
        Plan::rename(project, &[(format!("res://{from}").as_str(), format!("res://{to}").as_str())])
    })
    .unwrap()
}

#[test]
fn closed_part_uses_exactly_its_files() {
    let cases = [
        ("", "sfx('hit'); sfx(name='jump')"),
        ("NAMES = {1: 'hit', 2: 'jump'}", "sfx(NAMES[self.level])"),
        ("import enum\nclass S(enum.Enum):\n    HIT = 1\n    JUMP = 2", "[sfx(s.name.lower()) for s in S]"),
        (
            "from dataclasses import dataclass\n@dataclass\nclass C:\n    sound: str = 'hit'",
            "sfx(C().sound); sfx(C('jump').sound)",
        ),
        (
            "def play_take(name, is_long):\n    if is_long:\n        name += 'mp'\n    sfx(name)",
            "play_take('ju', True); sfx('hit')",
        ),
    ];
    for (module_code, body) in cases {
        let game = create_game(&format!("{HELPER}{module_code}"), body);
        assert_eq!(list_unused_paths(&game), (vec!["sfx/old.wav".to_owned()], vec![]), "{body}");
        assert_eq!(list_messages(&game, Code::LikelyMissing), [""; 0], "{body}");
    }
}

#[test]
fn open_part_keeps_files_and_lists_unspelt_ones() {
    for body in ["sfx(input())", "self.timer.connect(sfx)", "sfx(getattr(self, self.key))"] {
        let game = create_game(&format!("{HELPER}LABELS = ['Hit', 'jump']"), body);
        assert_eq!(list_unused_paths(&game), (vec![], vec!["sfx/old.wav".to_owned()]), "{body}");
    }
}

#[test]
fn package_attribute_shadows_its_submodule() {
    let game = create_game(&format!("from rules import state\n{HELPER}"), "sfx(state.sound)");
    game.write("code/rules/__init__.py", "from .state import state\n");
    game.write("code/rules/state.py", "class State:\n    sound = 'hit'\nstate = State()\n");
    assert_eq!(list_unused_paths(&game).0, ["sfx/jump.wav", "sfx/old.wav"]);
}

#[test]
fn missing_value_is_reported_with_label_unless_tested() {
    let diagnostics = create_game(HELPER, "sfx('hit'); sfx('jmup')").open().check();
    let missing: Vec<_> = diagnostics.iter().filter(|diagnostic| diagnostic.code == Code::LikelyMissing).collect();
    assert_eq!(missing.len(), 1);
    assert!(missing[0].message.contains("res://sfx/jmup.wav"));
    assert_eq!(missing[0].labels.len(), 1);

    let guarded_helper = "def sfx(name):\n    if name != 'none':\n        pite.play(f'res://sfx/{name}.wav')\n";
    assert_eq!(list_messages(&create_game(guarded_helper, "sfx('hit'); sfx('none')"), Code::LikelyMissing), [""; 0]);
}

#[test]
fn spent_budget_opens_the_part() {
    let body = "[pite.play(f'res://sfx/{a}{b}{c}.wav') for a in range(900) for b in range(900) for c in range(900)]";
    assert_eq!(list_messages(&create_game("", body), Code::UnusedAsset).len(), 3);
    let recursive_helper = "def grow(name):\n    return grow(name + 'x') if name else name\n";
    let game = create_game(&format!("{HELPER}{recursive_helper}"), "sfx(grow(''))");
    assert_eq!(list_unused_paths(&game).0, [""; 0]);
}

#[test]
fn move_rewrites_literal_that_reaches_nothing_else() {
    let game = create_game(HELPER, "sfx('hit'); sfx('jump')");
    let outcome = move_file(&game, "sfx/hit.wav", "sfx/smack.wav");
    assert!(outcome.is_ok());
    assert!(game.read(outcome.rewritten[0].as_str()).contains("sfx('smack'); sfx('jump')"));

    let game = create_game(&format!("{HELPER}SOUND = 'hit'"), "sfx(SOUND); print(SOUND)");
    let outcome = move_file(&game, "sfx/hit.wav", "sfx/smack.wav");
    assert!(!outcome.is_ok() && outcome.rewritten.is_empty());
}

#[test]
fn data_column_is_checked_and_rewritten() {
    let body = "[sfx(row['sound']) for row in csv.DictReader(open('foes.csv'), delimiter=';')]";
    let game = create_game(&format!("import csv\n{HELPER}"), body);
    game.write("foes.csv", b"name;sound\r\nb\xe4r;hit\r\nbat;jump\r\nrat;sqeak\r\n");
    assert_eq!(list_messages(&game, Code::LikelyMissing).len(), 1);
    assert!(move_file(&game, "sfx/jump.wav", "sfx/leap.wav").is_ok());
    assert_eq!(
        std::fs::read(game.root.join("foes.csv")).unwrap(),
        b"name;sound\r\nb\xe4r;hit\r\nbat;leap\r\nrat;sqeak\r\n"
    );
}

#[test]
fn data_files_keep_their_assets() {
    let game = create_game("", "open('story.ink')");
    game.write("story.ink", "# play res://sfx/hit.wav\n")
        .write("maps/a.tmx", "<map><sound source=\"../sfx/jump.wav\"/></map>");
    assert_eq!(list_unused_paths(&game).0, ["sfx/old.wav"]);
    assert!(move_file(&game, "sfx/jump.wav", "maps/leap.wav").is_ok());
    assert_eq!(game.read("maps/a.tmx"), "<map><sound source=\"leap.wav\"/></map>");
}

#[test]
fn edited_values_give_same_diagnostics_as_fresh_check() {
    let game = create_game(HELPER, "sfx('hit')");
    let mut project = game.open();
    let script_path = project.why("res://sfx/hit.wav").unwrap().references[0].file.clone();
    for (old, new) in [
        ("'hit'", "'jump'"),
        ("def sfx", "x = 1\ndef sfx"),
        ("x = 1", "x = [sfx]"),
        ("x = [sfx]", "exec(y)"),
        ("exec(y)", "x = 2"),
        ("'jump'", "'jmup'"),
    ] {
        project.check();
        game.edit(script_path.as_str(), old, new);
        project.refresh([script_path.as_str()]);
        assert_eq!(project.check(), game.open().check(), "{new}");
    }
}

#[test]
fn function_that_another_module_replaces_opens_the_part() {
    let body = "names.pick = lambda name: name; sfx(names.pick('old'))";
    let game = create_game(&format!("import names\n{HELPER}"), body);
    game.write("code/names.py", "def pick(name):\n    return 'hit'\n");
    assert_eq!(list_unused_paths(&game), (vec![], vec!["sfx/jump.wav".to_owned()]));
}

#[test]
fn named_text_file_confirms_its_words() {
    let game = create_game(HELPER, "[sfx(line.strip()) for line in open('sounds.lst')]");
    game.write("sounds.lst", "hit\njump\n");
    assert_eq!(list_unused_paths(&game), (vec![], vec!["sfx/old.wav".to_owned()]));
    assert!(!move_file(&game, "sfx/hit.wav", "sfx/smack.wav").is_ok());
}
