//! Polling without events.

use super::revisions::RevisionTable;
use crate::support::*;

fn create_table(game: &Game, directories: &[&str]) -> RevisionTable {
    let table = RevisionTable::new(&game.root);
    table.add_directory(&game.root);
    for directory in directories {
        table.add_directory(&game.root.join(directory));
    }
    table
}

#[track_caller]
fn assert_changes(table: &RevisionTable, game: &Game, expected: &[&str]) {
    let mut paths = table.poll_changes();
    paths.sort();
    paths.dedup();
    assert_eq!(paths, expected.iter().map(|path| game.root.join(path)).collect::<Vec<_>>());
}

#[test]
fn poll_reports_each_change_once() {
    let game = Game::new();
    let table = create_table(game.write("art/a.txt", "1").write("art/b.txt", "1"), &["art"]);
    assert_changes(&table, &game, &[]);
    game.write("art/a.txt", "22").remove("art/b.txt").write("new/c.txt", "");
    assert_changes(&table, &game, &["art/a.txt", "art/b.txt", "new"]);
    assert_changes(&table, &game, &[]);
}

#[test]
fn poll_skips_paths_that_events_reported() {
    let game = Game::new();
    let table = create_table(&game, &[]);
    game.write("a.txt", "").write("b.txt", "");
    table.record_paths(&[game.root.join("a.txt")]);
    assert_changes(&table, &game, &["b.txt"]);
}

#[test]
fn adding_directory_again_keeps_pending_change() {
    let game = Game::new();
    let table = create_table(&game, &[]);
    table.add_directory(&game.write("a.txt", "").root);
    assert_changes(&table, &game, &["a.txt"]);
}

#[test]
fn poll_compares_content_of_recent_files() {
    let game = Game::new();
    // The directory has no snapshot, so only the content can show the change.
    let table = create_table(game.write("mapped/a.txt", "1"), &[]);
    table.record_paths(&[game.root.join("mapped/a.txt")]);
    assert_changes(&table, game.write("mapped/a.txt", "2"), &["mapped/a.txt"]);
}
