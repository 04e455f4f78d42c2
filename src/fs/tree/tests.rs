//! Compares virtual trees with the disk after the same change.

use std::fs;

use super::*;
use crate::base::Progress;
use crate::formats::importers::Importers;
use crate::formats::settings::Globs;
use crate::fs::scan::Scanner;

/// Creates a tree in which each file's content is its original path.
fn create_tree(paths: &[&str]) -> (tempfile::TempDir, Tree) {
    let directory = tempfile::tempdir().unwrap();
    let root = Utf8Path::from_path(directory.path()).unwrap().canonicalize_utf8().unwrap();
    for path in paths {
        fs::create_dir_all(root.join(path).parent().unwrap()).unwrap();
        fs::write(root.join(path), path).unwrap();
    }
    (directory, Tree::disk(root))
}

fn apply_moves(tree: &Tree, moves: &[(&str, &str)]) -> Tree {
    let moves: Vec<_> =
        moves.iter().map(|(from, to)| Move { from: ResPath::new(from), to: ResPath::new(to) }).collect();
    tree.with_changes(&moves, [])
}

fn format_scan(tree: &Tree) -> String {
    let (importers, exclude, progress) = (&Importers::default(), &Globs::default(), &Progress::default());
    let mut scan = Scanner { tree, importers, exclude, progress, keeps_texts: true, before_directory: None }.scan("");
    scan.directories.sort();
    let files: Vec<_> = scan.files.iter().map(|file| (&file.path, &file.content)).collect();
    format!("{files:?} {:?} {:?}", scan.directories, scan.boundaries)
}

#[test]
fn virtual_scan_equals_disk_scan_after_renames() {
    let paths = ["a/x.py", "a/.hidden", "a/dist/y.py", "b/z.py", "dist/w.py", "game/pite.toml", "game/v.py"];
    for moves in [
        &[("a", "c/d")][..],
        &[("dist", "art")],
        &[("a/x.py", "b/target/x.py")],
        &[("a/x.py", "game/x.py")],
        &[("game/pite.toml", "b/pite.toml")],
        &[("a/dist/y.py", "y.py"), ("a", "e")],
    ] {
        let (_directory, tree) = create_tree(&paths);
        let virtual_scan = format_scan(&apply_moves(&tree, moves));
        for (from, to) in moves {
            fs::create_dir_all(tree.root().join(to).parent().unwrap()).unwrap();
            fs::rename(tree.root().join(from), tree.root().join(to)).unwrap();
        }
        assert_eq!(virtual_scan, format_scan(&tree), "{moves:?}");
    }
}

#[test]
fn moves_are_simultaneous() {
    let (_directory, tree) = create_tree(&["a", "b", "f1", "f2"]);
    let moved = apply_moves(&tree, &[("a", "b"), ("b", "a"), ("f1", "f2"), ("f2", "f3")]);
    let texts = ["a", "b", "f2", "f3"].map(|path| moved.read_content(path).text().to_owned());
    assert_eq!(texts, ["b", "a", "f1", "f2"]);
    assert_eq!(moved.get_entry("f1"), None);
}

#[test]
fn directories_merge_and_emptied_directories_are_removed() {
    let (_directory, tree) = create_tree(&["new/ui/a", "new/ui/.hidden", "art/ui/b"]);
    let moved = apply_moves(&tree, &[("new/ui", "art/ui")]);
    let paths: Vec<_> = moved.list_directory("art/ui").unwrap().into_iter().map(|(path, _)| path).collect();
    assert_eq!(paths, ["art/ui/.hidden", "art/ui/a", "art/ui/b"].map(ResPath::new));
    assert_eq!(moved.get_entry("new"), None);
}

#[test]
fn contents_replace_and_create_files() {
    let (_directory, tree) = create_tree(&["a/x"]);
    let contents = ["b/x", "c/y"].map(|path| (ResPath::new(path), Arc::from(&b"new"[..])));
    let changed = apply_moves(&tree, &[("a", "b")]).with_changes(&[], contents);
    assert_eq!(["b/x", "c/y"].map(|path| changed.read_bytes(path).unwrap().unwrap()), [b"new", b"new"]);
    assert_eq!(tree.read_content("a/x").text(), "a/x");
}

#[cfg(unix)]
#[test]
fn links_resolve_from_their_new_directory() {
    let (_directory, tree) = create_tree(&["a/x", "b/y"]);
    for (target, link) in [("../b/y", "a/link"), ("loop", "loop")] {
        std::os::unix::fs::symlink(target, tree.root().join(link)).unwrap();
    }
    assert_eq!(apply_moves(&tree, &[("a", "c")]).read_content("c/link").text(), "b/y");
    assert_eq!(apply_moves(&tree, &[("a", "c/d")]).resolve_links("c/d/link"), None);
    assert_eq!(apply_moves(&tree, &[("b", "c")]).resolve_links("a/link"), None);
    assert_eq!(apply_moves(&tree, &[]).resolve_links("loop"), None);
}
