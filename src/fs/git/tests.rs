//! Queries real repositories in which the project is a subdirectory.

use super::{ObjectReader, Repository};
use crate::base::ResPath;
use crate::formats::state::Move;
use crate::fs::Tree;
use crate::support::Game;

fn create_repository(files: &[(&str, &str)]) -> (Game, Repository) {
    let game = Game::new();
    for (path, text) in files {
        game.write(path, text);
    }
    game.run_git(&["init", ".."]).commit_all();
    let repository = Repository::open(&game.root).unwrap();
    (game, repository)
}

#[test]
fn head_files_are_relative_to_project_root() {
    let (_game, repository) = create_repository(&[("a b/ü.txt", "one"), ("../outside.txt", "two")]);
    let files = repository.list_head_files().unwrap();
    let paths: Vec<_> = files.iter().map(|file| file.path.as_str()).collect();
    assert_eq!(paths, ["a b/ü.txt", "pite.toml", "scenes/main.ptscn"]);
    let reader = ObjectReader::new(&repository).unwrap();
    assert!(reader.read_blob(&"0".repeat(40)).is_err());
    assert_eq!((files[0].size, reader.read_blob(&files[0].object_id).unwrap()), (3, b"one".to_vec()));
}

#[test]
fn past_renames_require_equal_content() {
    let long_text = "line\n".repeat(100);
    let (game, repository) = create_repository(&[("a[1].txt", "one"), ("edited.txt", &long_text)]);
    game.rename("a[1].txt", "b.txt").remove("edited.txt").write("similar.txt", long_text + "x").commit_all();
    let renames = repository.find_past_renames(&["a[1].txt", "edited.txt", "never.txt"].map(ResPath::new)).unwrap();
    assert_eq!(renames.len(), 1);
    assert_eq!((renames[0].queried[0].as_str(), &renames[0].added[..]), ("a[1].txt", &[ResPath::new("b.txt")][..]));
}

#[test]
fn only_tracked_files_are_reported_as_ignored() {
    let (game, repository) = create_repository(&[("a", ""), ("b", ""), ("../.gitignore", "build/\n")]);
    game.write("untracked", "");
    let moves = [("a", "build/a"), ("b", "art/b"), ("untracked", "build/c")]
        .map(|(from, to)| Move { from: ResPath::new(from), to: ResPath::new(to) });
    assert_eq!(repository.find_moves_to_ignored_paths(&moves).unwrap(), moves[..1]);
}

#[test]
fn staged_tree_holds_index_contents() {
    let (game, _) = create_repository(&[("same", "same"), ("a/edited", "old"), ("deleted", "kept"), ("removed", "")]);
    game.write("a/edited", "new").remove("deleted").write("untracked", "").write("intended", "");
    game.run_git(&["add", "-N", "intended"]).run_git(&["rm", "--cached", "removed"]);
    let tree = Tree::staged(&game.root).unwrap();
    let texts = ["same", "a/edited", "deleted"].map(|path| tree.read_content(path).text().to_owned());
    assert_eq!(texts, ["same", "old", "kept"]);
    assert_eq!(["untracked", "intended", "removed"].map(|path| tree.get_entry(path)), [None; 3]);
}

#[test]
fn staged_tree_reads_lfs_files_from_work_tree() {
    let (game, _) = create_repository(&[("a.png", "version https://git-lfs.github.com/spec/v1\n")]);
    game.write("a.png", "pixels");
    assert_eq!(Tree::staged(&game.root).unwrap().read_content("a.png").text(), "pixels");
}

#[cfg(unix)]
#[test]
fn queries_write_nothing_and_run_no_configured_program() {
    let (game, repository) = create_repository(&[("a", "one"), (".gitattributes", "* filter=x diff=x\n")]);
    game.rename("a", "b").commit_all().write("b", "two");
    let command = format!("touch '{}/executed'; cat", game.root);
    for key in ["core.fsmonitor", "core.pager", "filter.x.clean", "filter.x.smudge", "diff.x.textconv"] {
        game.run_git(&["config", key, &command]);
    }
    let read_index = || std::fs::read(game.root.join("../.git/index")).unwrap();
    let old_index = read_index();
    assert_eq!(repository.list_head_files().unwrap().len(), 4);
    assert_eq!(repository.find_past_renames(&[ResPath::new("a")]).unwrap().len(), 1);
    let moves = [Move { from: ResPath::new("b"), to: ResPath::new("c") }];
    assert_eq!(repository.find_moves_to_ignored_paths(&moves).unwrap(), []);
    assert_eq!(Tree::staged(&game.root).unwrap().read_content("b").text(), "one");
    assert!(!game.root.join("executed").exists() && read_index() == old_index);
}
