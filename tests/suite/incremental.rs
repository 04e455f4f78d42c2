//! After any sequence of changes, the diagnostics equal a fresh check's, and the deltas add up to them.

use std::collections::{BTreeMap, BTreeSet};

use fastrand::Rng;
use pite_assets::{Options, Plan, Project, Severity};

use crate::support::*;

const DIRECTORIES: [&str; 6] = ["", "scenes/", "a/", "a/b/", "dist/", "link/"];
const FILES: [&str; 13] = [
    "main.ptscn",
    "x.ptscn",
    "y.ptscn",
    "x.py",
    "y.py",
    "x.png",
    "X.png",
    "y.png",
    "x.wav",
    "y.wav",
    "x.atlas.json",
    "x.ptmap",
    "x.txt",
];

fn choose_item<'a>(rng: &mut Rng, items: &[&'a str]) -> &'a str {
    items[rng.usize(..items.len())]
}

fn generate_path(rng: &mut Rng, suffix: &str) -> String {
    let names: Vec<_> = FILES.into_iter().filter(|name| name.ends_with(suffix)).collect();
    let directories = rng.usize(2..=DIRECTORIES.len());
    [choose_item(rng, &DIRECTORIES[..directories]), choose_item(rng, &names)].concat()
}

fn generate_scene_part(rng: &mut Rng, id: &str) -> String {
    let (atlas, frame) = (generate_path(rng, ".json"), choose_item(rng, &["a", "b", "c"]));
    match rng.usize(..7) {
        0 => format_textured_sprite(id, &generate_path(rng, ".png")),
        1 => {
            format_sprite(id, &format!("atlas = 'res://{atlas}'; frame = '{frame}'"))
                + &format_script_table(&generate_path(rng, ".py"))
        }
        2 => {
            format_node(id, choose_item(rng, &["Node", "Glow"]), &format!("x = 'res://{}'", generate_path(rng, "")))
                + &format_script_table(&generate_path(rng, ".py"))
        }
        3 => format_node(id, "TileMap2D", &format!("tilemap = '{}'", generate_path(rng, ".ptmap"))),
        4 => format_instance(choose_item(rng, &["x.ptscn", "../y.ptscn"]), id, ""),
        _ => {
            format_instance(&format!("res://{}", generate_path(rng, ".ptscn")), id, &format!("'n0.frame' = '{frame}'"))
        }
    }
}

fn generate_content(rng: &mut Rng, file: &str) -> Vec<u8> {
    let text = match file.rsplit('.').next().unwrap() {
        _ if rng.usize(..12) == 0 => format!("[broken '{}\n\"res://{}\"", rng.u8(..), generate_path(rng, "")),
        "png" | "wav" => return generate_asset(file, choose_item(rng, &["1", "2", "3", "4"])),
        "ptscn" => format_scene(
            &(0..rng.usize(1..6)).map(|index| generate_scene_part(rng, &format!("n{index}"))).collect::<Vec<_>>(),
        ),
        "json" => format_sidecar("x.png", &["a", "b", "c"][rng.usize(..2)..], ""),
        "ptmap" => {
            format!(
                "atlas = '{}'\ntile_size = [8, 8]\n[[layer]]\nname = ''\ntiles = [[0, 0, 'a']]",
                generate_path(rng, ".json")
            )
        }
        _ => {
            let module_code = format!(
                "DIR = 'res://{}'\n{}",
                choose_item(rng, &DIRECTORIES[1..]),
                choose_item(rng, &["", "import x", "import y", "from y import DIR as D"])
            );
            let play_call = format!("pite.play('{}')", generate_path(rng, ".wav"));
            format_actor_script(
                &module_code,
                choose_item(
                    rng,
                    &[
                        &play_call,
                        "pite.play(DIR + 'x.wav')",
                        "pite.play(D + f'{n}.wav')",
                        "self.frame = 'a'",
                        "x.frame = 'c'",
                    ],
                ),
            )
        }
    };
    text.into_bytes()
}

/// Applies one random change, and refreshes `project` as a watcher would.
fn apply_random_change(rng: &mut Rng, game: &Game, project: &mut Project, unsaved: &mut BTreeMap<String, String>) {
    let to_canonical_path = |path: String| path.replace("link/", "a/");
    let (file, other_file) = (to_canonical_path(generate_path(rng, "")), to_canonical_path(generate_path(rng, "")));
    let exists = |path: &str| game.root.join(path).symlink_metadata().is_ok();
    let mut changed = vec![file.clone()];
    match rng.usize(..24) {
        0..=2 if exists(&file) => _ = game.remove(&file),
        3..=6 if exists(&file) && !exists(&other_file) && file.rsplit('.').next() == other_file.rsplit('.').next() => {
            game.rename(&file, &other_file);
            changed.push(other_file);
        }
        7 if exists("a/b") => {
            if exists("c") {
                game.remove("a/b")
            } else {
                game.rename("a/b", "c")
            };
            changed = vec!["a/b".into(), "c".into()];
        }
        8 | 9 => {
            let lock = pite_assets::Lock::acquire(&game.root).unwrap();
            // The plan is rejected if it would have to rewrite a file with unsaved text.
            let _ = Plan::reimport(project).and_then(|plan| plan.apply(&lock, project));
            changed.clear();
        }
        10 | 11 if !file.ends_with("png") && !file.ends_with("wav") => {
            unsaved.insert(file.clone(), String::from_utf8(generate_content(rng, &file)).unwrap());
            project.set_text(&file, &unsaved[&file]);
            changed.clear();
        }
        12 | 13 => {
            if let Some((file, _)) = unsaved.pop_first() {
                project.clear_text(&file);
            }
        }
        14 => {
            let (file, texts): (_, &[_]) = match rng.usize(..4) {
                0 => (
                    "pite-check.toml",
                    &["", "keep = ['a/*.png']", "exclude = ['a/b']", "rules.unused-asset = 'error'"],
                ),
                1 => ("pite.toml", &["", "project.main_scene = 'x.ptscn'", "plugins.p = true", "["]),
                2 => ("plugins/p/plugin.toml", &["", "[[nodes]]\ntype_name = 'Glow'\ninherits = 'Sprite2D'"]),
                _ => ("a/b/pyvenv.cfg", &[""]),
            };
            if file.ends_with("cfg") && exists(file) {
                game.remove(file)
            } else {
                game.write(file, choose_item(rng, texts))
            };
            changed = vec![file.into()];
        }
        #[cfg(unix)]
        15 => {
            if exists("link") {
                _ = game.remove("link")
            } else {
                std::os::unix::fs::symlink("a", game.root.join("link")).unwrap()
            }
            changed = vec!["link".into()];
        }
        _ => _ = game.write(&file, generate_content(rng, &file)),
    }
    project.refresh(changed);
}

#[test]
fn incremental_diagnostics_equal_fresh_ones() {
    let mut codes = BTreeSet::new();
    // The last two delete and restore a file that has unsaved text, which few seeds do.
    for seed in (0..std::env::var("SEEDS").map_or(24, |seeds| seeds.parse().unwrap())).chain([202, 920]) {
        let (mut rng, game) = (Rng::with_seed(seed), Game::new());
        for _ in 0..30 {
            let file = generate_path(&mut rng, "").replace("link/", "a/");
            game.write(&file, generate_content(&mut rng, &file));
        }
        let open_project =
            || Project::open_with(&game.root, Options::default().all(seed % 2 == 0).deep(seed % 5 == 0)).unwrap();
        let (mut project, mut unsaved, mut accumulated) = (open_project(), BTreeMap::new(), BTreeSet::new());
        for index in 0..60 {
            for _ in 0..rng.usize(1..3) {
                apply_random_change(&mut rng, &game, &mut project, &mut unsaved);
            }
            let delta = project.recheck();
            assert!(
                delta.removed.iter().all(|diagnostic| accumulated.remove(diagnostic))
                    && delta.added.iter().all(|diagnostic| accumulated.insert(diagnostic.clone()))
            );
            let mut fresh = open_project();
            for (file, text) in &unsaved {
                fresh.set_text(file, text);
            }
            let fresh: BTreeSet<_> = fresh.check().into_iter().collect();
            let (stale, missing): (Vec<_>, Vec<_>) =
                (accumulated.difference(&fresh).collect(), fresh.difference(&accumulated).collect());
            assert!(
                stale.is_empty() && missing.is_empty(),
                "seed {seed}, step {index}: stale {stale:#?}, missed {missing:#?}"
            );
            assert_eq!(
                delta.error_count,
                fresh.iter().filter(|diagnostic| diagnostic.severity == Severity::Error).count()
            );
            codes.extend(fresh.iter().map(|diagnostic| diagnostic.code));
        }
    }
    assert!(codes.len() >= 18, "the changes caused only {codes:?}");
}
