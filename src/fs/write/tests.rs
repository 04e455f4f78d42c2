//! Fails a transaction at every operation in turn, and recovers journals of every kind.

use std::sync::atomic::AtomicUsize;

use serde_json::{Value, json};

use super::disk::{Disk, Fault};
use super::{DiscardReason, Lock, Recovery, Transaction, Write};
use crate::base::{Progress, ResPath};
use crate::formats::digest::Digest;
use crate::formats::state::Move;
use crate::support::*;
use crate::{Plan, Project, Result};

fn create_game() -> Game {
    let game = Game::new();
    game.write_assets(&["foe/a.wav"])
        .write_atlas("foe/sheet", &["f"], "")
        .write("foe/a.py", format_actor_script("", "pite.play('res://foe/a.wav')"));
    game.write(
        "foe/b.ptscn",
        format_scene(&[
            format_sprite("s", "atlas = 'res://foe/sheet.atlas.json'; frame = 'f'"),
            format_script_table("foe/a.py"),
        ]),
    );
    game.write_main_scene(&[format_instance("../foe/b.ptscn", "b_", "")]).reimport();
    game
}

type Planner = fn(&mut Project) -> Result<Plan>;

fn acquire_faulty_lock(game: &Game, operation_index: usize, is_fatal: bool) -> Result<Lock> {
    let fault = Fault { operation_index, is_fatal, operation_count: AtomicUsize::new(0) };
    Lock::acquire_on_disk(Disk { root: game.root.clone(), fault: Some(fault) })
}

/// Returns whether the run ended before the fault.
pub fn run_with_fault(
    game: &Game,
    operation_index: usize,
    is_fatal: bool,
    plan: impl FnOnce(&mut Project) -> Result<Plan>,
) -> bool {
    let mut project = game.open();
    let lock = acquire_faulty_lock(game, operation_index, is_fatal);
    lock.and_then(|lock| plan(&mut project)?.apply(&lock, &mut project)).is_ok()
}

fn assert_survives_every_fault(prepare: fn(&Game), plan: Planner) {
    let control = create_game();
    prepare(&control);
    let old_files = control.take_snapshot();
    control.apply_plan(plan).unwrap();
    let new_files = control.take_snapshot();
    for is_fatal in [false, true] {
        let operation_count = (0..).position(|index| {
            let game = create_game();
            prepare(&game);
            let is_complete = run_with_fault(&game, index, is_fatal, plan);
            let files = game.take_snapshot();
            assert_eq!(files.len(), old_files.len(), "a file was lost or left behind at operation {index}");
            let is_whole = |bytes| old_files.values().chain(new_files.values()).any(|whole| whole == bytes);
            assert!(files.values().all(is_whole), "a file was partly written at operation {index}");
            let is_recorded = files["assets.pite.toml"] == new_files["assets.pite.toml"];
            assert!(!is_recorded || files == new_files, "the manifest was not last at operation {index}");
            // Acquiring the lock completes a transaction that had begun, and then the plan may be rejected.
            let _ = game.apply_plan(plan);
            assert!(game.take_snapshot() == new_files, "the next run did not complete operation {index}");
            assert!(!game.root.join(".pite/stage").exists() && !game.root.join(".pite/journal").exists());
            is_complete
        });
        assert!(operation_count > Some(20), "only {operation_count:?} operations were tried");
    }
}

/// Returns a game in which the move of `foe/a.wav` to `sfx/b.wav` was killed as soon as `is_reached` held.
fn interrupt_move(is_reached: fn(&Game) -> bool) -> Game {
    let mut games = (0..100).map(|index| {
        let game = create_game();
        run_with_fault(&game, index, true, |project| Plan::rename(project, &[("foe/a.wav", "sfx/b.wav")]));
        game
    });
    games.find(is_reached).unwrap()
}

fn build_transaction(renames: &[(&str, &str)], new_paths: &[&str]) -> Transaction {
    let mut transaction = Transaction::default();
    for (from, to) in renames {
        transaction.renames.push(Move { from: ResPath::new(from), to: ResPath::new(to) });
    }
    for path in new_paths.iter().map(|path| ResPath::new(path)) {
        transaction.writes.push(Write { origin: path.clone(), path, expected: None, bytes: vec![1], is_record: false });
    }
    transaction
}

/// Writes a journal in the layout of release 0.2.0.
fn write_journal(game: &Game, renames: &[(&str, &str)], writes: &[Value]) {
    let renames: Vec<_> = renames.iter().map(|(from, to)| json!({"from": from, "to": to})).collect();
    let journal = json!({"version": 1, "moves": renames, "renames": renames, "writes": writes});
    game.write(".pite/journal", journal.to_string());
}

#[test]
fn directory_move_survives_every_fault() {
    assert_survives_every_fault(|_| {}, |project| Plan::rename(project, &[("foe", "cast/boss")]));
}

#[test]
fn reimport_survives_every_fault() {
    let prepare = |game: &Game| _ = game.rename("foe/sheet.png", "art/cast.png").rename("foe/a.wav", "b.wav");
    assert_survives_every_fault(prepare, Plan::reimport);
}

#[test]
fn transaction_merges_directories_and_creates_files() {
    let game = Game::new();
    game.write("new/ui/a", "").write("new/.keep", "").write("art/ui/b", "");
    let transaction = build_transaction(&[("new", "art")], &["sheets/x/c"]);
    Lock::acquire(&game.root).unwrap().commit(transaction, &Progress::default()).unwrap();
    let paths: Vec<_> = game.take_snapshot().into_keys().collect();
    assert_eq!(paths, ["art/.keep", "art/ui/a", "art/ui/b", "pite.toml", MAIN_SCENE, "sheets/x/c"]);
    assert!(!game.root.join("new").exists());
}

#[test]
fn failed_transaction_leaves_no_directory() {
    let game = Game::new();
    game.write("a", "").write("b", "");
    let transaction = build_transaction(&[("a", "x/y/a"), ("b", &format!("z/{}", "b".repeat(300)))], &[]);
    assert!(Lock::acquire(&game.root).unwrap().commit(transaction, &Progress::default()).is_err());
    assert_eq!(["a", "b", "x", "z"].map(|path| game.root.join(path).exists()), [true, true, false, false]);
}

#[test]
fn edit_after_crash_is_kept_and_repaired() {
    let game = interrupt_move(|game| game.root.join("sfx/b.wav").exists());
    game.edit("foe/a.py", "import pite", "import pite  # mine");
    game.reimport();
    let expected =
        format_actor_script("", "pite.play('res://sfx/b.wav')").replace("import pite", "import pite  # mine");
    assert_eq!(game.read("foe/a.py"), expected);
    game.assert_diagnostics(&[]);
}

#[test]
fn journal_with_reverted_write_is_discarded() {
    let game = interrupt_move(|game| game.read("foe/a.py").contains("b.wav"));
    game.rename("sfx/b.wav", "foe/a.wav").edit("foe/a.py", "sfx/b.wav", "foe/a.wav");
    let lock = Lock::acquire(&game.root).unwrap();
    assert!(matches!(lock.recovery(), Some(Recovery::Discarded(DiscardReason::ChangedPath(_)))));
    assert!(game.take_snapshot() == create_game().take_snapshot() && !game.root.join("sfx").exists());
}

#[test]
fn journal_of_release_0_2_is_replayed() {
    let game = create_game();
    let expected = Digest::from_bytes(game.read("foe/a.py").as_bytes());
    write_journal(
        &game,
        &[("foe/a.wav", "b.wav")],
        &[json!({"path": "foe/a.py", "expected": expected, "is_record": false})],
    );
    game.write(".pite/stage/0", format_actor_script("", "pite.play('res://b.wav')"));
    assert!(matches!(Lock::acquire(&game.root).unwrap().recovery(), Some(Recovery::Completed)));
    game.assert_diagnostics(&[]);
}

#[cfg(unix)]
#[test]
fn journal_with_invalid_step_changes_nothing() {
    let create = |path: &str, is_record: bool| vec![json!({"path": path, "expected": null, "is_record": is_record})];
    let game = create_game();
    game.write(".git/HEAD", "").write("../outside/file", "").write("m", "");
    std::os::unix::fs::symlink("../../outside", game.root.join("foe/link")).unwrap();
    let old_files = game.take_snapshot();
    for (renames, writes) in [
        (&[][..], create(".git/hooks/pre-commit", false)),
        (&[], create(".github/workflows/x.yml", false)),
        (&[], create("run.sh", true)),
        (&[("m", "n"), (".GIT", "x")], vec![]),
        (&[("m", "n"), (".pite", "x")], vec![]),
        (&[("m", ".envrc")], vec![]),
        (&[("foe/link", "x")], vec![]),
        (&[("foe", "x"), ("m", "x/link/m")], vec![]),
        (&[("foe", "x")], create("x/link/new", false)),
    ] {
        write_journal(&game, renames, &writes);
        game.write(".pite/stage/0", "content");
        let lock = Lock::acquire(&game.root).unwrap();
        assert!(matches!(lock.recovery(), Some(Recovery::Discarded(DiscardReason::InvalidStep(_)))), "{renames:?}");
        assert!(game.take_snapshot() == old_files && !game.root.join(".pite/journal").exists(), "{renames:?}");
    }
}

#[test]
fn damaged_journal_is_discarded_and_newer_journal_is_kept() {
    let game = Game::new();
    game.write(".pite/journal", "{\"version\": 1, ");
    assert!(matches!(Lock::acquire(&game.root).unwrap().recovery(), Some(Recovery::Discarded(DiscardReason::Damaged))));
    game.write(".pite/journal", "{\"version\": 2}");
    assert!(matches!(Lock::acquire(&game.root), Err(crate::Error::InvalidJournal)));
}
