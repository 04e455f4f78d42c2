//! The dependency rules of `docs/architecture.md`.

mod import_graph;

use std::collections::{BTreeMap, BTreeSet};

use self::import_graph::{ItemPath, build_import_graph};

/// Each layer may use those before it.
const LAYERS: &[&str] = &[
    "base", "formats", "sheets", "fs", "db", "project", "change", "refactor", "draw", "report", "lsp", "cli", "python",
    "fuzzing",
];

type Graph<T> = BTreeMap<T, BTreeSet<T>>;

fn has_prefix(path: &ItemPath, prefix: &str) -> bool {
    prefix.split("::").enumerate().all(|(index, name)| path.get(index).is_some_and(|segment| segment == name))
}

/// Returns the nodes that one or more edges lead to from `start`.
fn find_reachable<'a, T: Ord>(graph: &'a Graph<T>, start: &T) -> BTreeSet<&'a T> {
    let (mut reachable, mut pending) = (BTreeSet::new(), Vec::from_iter(graph.get(start).into_iter().flatten()));
    while let Some(node) = pending.pop() {
        if reachable.insert(node) {
            pending.extend(graph.get(node).into_iter().flatten());
        }
    }
    reachable
}

/// Fails with each edge of the import graph that `is_forbidden` accepts.
#[track_caller]
fn assert_no_edge(is_forbidden: impl Fn(&ItemPath, &ItemPath) -> bool) {
    let mut violations = Vec::new();
    for (module, targets) in build_import_graph() {
        for target in targets.iter().filter(|target| is_forbidden(&module, target)) {
            violations.push(format!("{} uses {}", module.join("::"), target.join("::")));
        }
    }
    assert!(violations.is_empty(), "{violations:#?}");
}

#[test]
fn layers_use_only_lower_layers() {
    let get_rank = |path: &ItemPath| {
        let layer = path.get(1).filter(|_| path[0] == "crate")?;
        Some(LAYERS.iter().position(|name| name == layer).unwrap_or_else(|| panic!("LAYERS lacks {layer}")))
    };
    assert_no_edge(|module, target| get_rank(module).is_some_and(|rank| get_rank(target) > Some(rank)));
}

#[test]
fn only_fs_uses_the_file_system_and_only_db_uses_salsa() {
    for (library, layer) in [("std::fs", "crate::fs"), ("salsa", "crate::db")] {
        assert!(build_import_graph().values().flatten().any(|target| has_prefix(target, library)));
        assert_no_edge(|module, target| has_prefix(target, library) && !has_prefix(module, layer));
    }
}

#[test]
fn check_cannot_reach_the_writer() {
    let graph = build_import_graph();
    let can_write = |layer: &str| {
        let modules = graph.keys().filter(|module| has_prefix(module, layer));
        modules.flat_map(|module| find_reachable(&graph, module)).any(|target| has_prefix(target, "crate::fs::write"))
    };
    assert!(can_write("crate::refactor"));
    assert!(!can_write("crate::project"));
}

#[test]
fn sibling_modules_have_no_import_cycle() {
    // Each edge is lifted to the children of the nearest common ancestor. That ancestor's own items are one more node.
    let mut sibling_graph: Graph<String> = Graph::new();
    for (module, targets) in build_import_graph() {
        for target in targets.iter().filter(|&target| target[0] == "crate" && *target != module) {
            let depth = module.iter().zip(target).take_while(|(a, b)| a == b).count();
            let get_sibling = |path: &ItemPath| {
                format!("{}::{}", path[..depth].join("::"), path.get(depth).map_or("self", String::as_str))
            };
            sibling_graph.entry(get_sibling(&module)).or_default().insert(get_sibling(target));
        }
    }
    let mut cyclic_edges = Vec::new();
    for (module, targets) in &sibling_graph {
        for target in targets.iter().filter(|target| find_reachable(&sibling_graph, target).contains(module)) {
            cyclic_edges.push(format!("{module} uses {target}"));
        }
    }
    assert!(cyclic_edges.is_empty(), "{cyclic_edges:#?}");
}
