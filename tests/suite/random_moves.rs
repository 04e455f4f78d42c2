//! After any moves, each reference leads to the bytes that it led to before or is reported,
//! and no other byte has changed.

use fastrand::Rng;
use pite_assets::Code;

use crate::support::*;

const DIRECTORIES: [&str; 5] = ["", "art/", "art/deep/", "o'neil \"x\"/", "金 #1/"];
const NAMES: [&str; 8] = ["a", "b", "king's coin", "disk 3\"", "é{0}", "100%d", "tab\there", "'''\"\"\""];

fn generate_path(rng: &mut Rng) -> String {
    format!("{}{}.wav", DIRECTORIES[rng.usize(..DIRECTORIES.len())], NAMES[rng.usize(..NAMES.len())])
}

/// The path in one of the literal forms that TOML and Python share and that can hold it.
fn format_literal(rng: &mut Rng, path: &str, prefixes: &[&str]) -> String {
    let quote = ["\"", "'", "\"\"\"", "'''"][rng.usize(..4)];
    let prefix = prefixes[rng.usize(..prefixes.len())];
    if path.contains(&quote[..1]) || path.contains('\t') || (prefix.contains('f') && path.contains('{')) {
        serde_json::json!(format!("res://{path}")).to_string()
    } else {
        format!("{prefix}{quote}res://{path}{quote}")
    }
}

#[test]
fn rewritten_literals_keep_their_targets_and_surroundings() {
    let (mut repaired_count, mut reported_count) = (0, 0);
    for seed in 0..80 {
        let (mut rng, game) = (Rng::with_seed(seed), Game::new());
        let mut paths: Vec<_> = (0..8).map(|_| generate_path(&mut rng)).collect();
        paths.sort();
        paths.dedup();
        paths.iter().for_each(|path| _ = game.write(path, generate_asset(path, &rng.usize(..5).to_string())));
        // Each reference has a line of its own, between `= ` and ` # end`.
        let mut lines = |prefixes| {
            paths
                .iter()
                .enumerate()
                .map(|(i, path)| format!("v{i} = {} # end\r\n", format_literal(&mut rng, path, prefixes)))
                .collect::<String>()
        };
        game.write("code/a.py", format!("\u{feff}class Actor: pass\r\n{}", lines(&["", "r", "f", "Rf", "u"])));
        game.write(
            MAIN_SCENE,
            format_scene(&[format_node("n", "Node2D", ""), lines(&[""]), format_script_table("code/a.py")]),
        );
        game.write("pite-check.toml", "rules.unportable-path = 'off'").assert_diagnostics(&[]);
        game.reimport();
        let before = game.take_snapshot();
        for path in &paths {
            let new = generate_path(&mut rng);
            match rng.usize(..3) {
                _ if paths.contains(&new) || game.root.join(&new).exists() => {}
                0 => _ = game.rename(path, &new),
                // `mv` rejects the names that Windows cannot hold.
                1 if !new.contains(['"', '\t']) => assert!(game.move_file(path, &new).unwrap().is_ok()),
                _ => {}
            }
        }
        let moved_count = game.open().check().iter().filter(|diagnostic| diagnostic.code == Code::MovedAsset).count();
        let (before_reimport, outcome, after) = (game.take_snapshot(), game.reimport(), game.take_snapshot());
        let mut project = game.open();
        let diagnostics = project.check();
        let mut rewritten_count = 0;
        for file in [MAIN_SCENE, "code/a.py"] {
            let [old, middle, new] = [&before, &before_reimport, &after]
                .map(|files| std::str::from_utf8(&files[file]).unwrap().split('\n').collect::<Vec<_>>());
            assert_eq!(old.len(), new.len());
            for (index, (old_line, new_line)) in old.iter().zip(&new).enumerate() {
                let Some(number) = old_line.strip_prefix('v').and_then(|rest| rest[..1].parse::<usize>().ok()) else {
                    assert_eq!(old_line, new_line, "seed {seed}");
                    continue;
                };
                assert!(new_line.starts_with(&old_line[..5]) && new_line.ends_with(" # end\r"), "seed {seed}");
                rewritten_count += usize::from(middle[index] != *new_line);
                let is_here = |path: &str, line: u32| path == file && line as usize == index + 1;
                let targets: Vec<_> = after
                    .keys()
                    .filter(|path| {
                        path.ends_with(".wav")
                            && project
                                .why(path)
                                .unwrap()
                                .references
                                .iter()
                                .any(|location| is_here(location.file.as_str(), location.line))
                    })
                    .collect();
                if diagnostics.iter().any(|diagnostic| {
                    diagnostic.code == Code::MissingAsset
                        && is_here(diagnostic.file.as_str(), diagnostic.position.unwrap().line)
                }) {
                    assert!(!outcome.is_ok(), "seed {seed}");
                    reported_count += 1;
                } else {
                    assert!(
                        targets.len() == 1 && after[targets[0]] == before[&paths[number]],
                        "seed {seed}: {new_line} leads to {targets:?}"
                    );
                }
            }
        }
        assert_eq!(rewritten_count, moved_count, "seed {seed}");
        repaired_count += rewritten_count;
    }
    assert!(repaired_count > 100 && reported_count > 5, "{repaired_count}, {reported_count}");
}
