//! `check --watch`, as a real process.

use std::fs;
use std::io::{BufRead, BufReader};
use std::process::{Child, Stdio};
use std::sync::mpsc::{Receiver, channel};
use std::time::Duration;

use serde_json::{Value, json};

use crate::support::*;

struct WatchProcess {
    child: Child,
    lines: Receiver<Value>,
    diagnostics: Vec<Value>,
}

impl WatchProcess {
    fn start(game: &Game) -> Self {
        let mut child = crate::pite(game, &["check", "--watch", "--json"]).stdout(Stdio::piped()).spawn().unwrap();
        let (output, (sender, lines)) = (BufReader::new(child.stdout.take().unwrap()), channel());
        std::thread::spawn(move || {
            output.lines().try_for_each(|line| sender.send(serde_json::from_str(&line.unwrap()).unwrap()))
        });
        let mut process = Self { child, lines, diagnostics: Vec::new() };
        process.apply_next_delta();
        process
    }

    #[track_caller]
    fn apply_next_delta(&mut self) {
        let Ok(line) = self.lines.recv_timeout(Duration::from_secs(60)) else {
            panic!("timed out with diagnostics {:#?}", self.diagnostics)
        };
        self.diagnostics.retain(|diagnostic| !line["removed"].as_array().unwrap().contains(diagnostic));
        self.diagnostics.extend(line["added"].as_array().unwrap().iter().cloned());
    }

    fn is_current(&self, expected: &[Value]) -> bool {
        self.diagnostics.len() == expected.len()
            && expected.iter().all(|diagnostic| self.diagnostics.contains(diagnostic))
    }

    /// Waits until the sum of the deltas equals a fresh check, and returns whether it differed before.
    #[track_caller]
    fn wait_until_current(&mut self, game: &Game) -> bool {
        let expected: Vec<_> = game.open().check().iter().map(|diagnostic| json!(diagnostic)).collect();
        let was_stale = !self.is_current(&expected);
        while !self.is_current(&expected) {
            self.apply_next_delta();
        }
        was_stale
    }

    #[track_caller]
    fn wait_for_update(&mut self, game: &Game) {
        assert!(self.wait_until_current(game), "this step changes no diagnostic");
    }
}

impl Drop for WatchProcess {
    fn drop(&mut self) {
        let _ = self.child.kill().and_then(|()| self.child.wait());
    }
}

#[test]
fn watcher_detects_every_save_strategy() {
    let game = Game::new();
    game.write_assets(&["art/a.png"]).write_main_scene(&[format_textured_sprite("s", "art/a.png")]);
    let mut process = WatchProcess::start(&game);
    process.wait_for_update(
        game.write("scenes/.tmp", format_scene(&[format_textured_sprite("s", "new/deep/b.png")]))
            .rename("scenes/.tmp", MAIN_SCENE),
    );
    process.wait_for_update(game.write_assets(&["new/deep/b.png"]));
    process.wait_for_update(game.rename("new", "moved"));
    process.wait_for_update(game.write_assets(&["moved/deep/c.png"]));
    process.wait_for_update(game.remove("moved").write_assets(&["moved/deep/d.png"]));
    process.wait_for_update(game.write_assets(&["moved/deep/e.png"]));
    process.wait_for_update(
        game.remove(MAIN_SCENE)
            .write_main_scene(&[format_textured_sprite("s", "art/a.png"), format_textured_sprite("t", "dist/x.png")]),
    );
    process.wait_for_update(game.write_assets(&["dist/x.png"]));
    process.wait_for_update(game.write("dist/x.png", ""));
    process.wait_for_update(game.write("pite-check.toml", "exclude = ['moved']"));
    process.wait_for_update(game.write("pite.toml", "project.icon = 'res://gone.png'"));
    game.reimport();
    process.wait_for_update(game.rename("art/a.png", "art/z.png"));
    process.wait_for_update(game.remove("assets.pite.toml"));
}

#[cfg(target_os = "linux")]
#[test]
fn watcher_recovers_from_lost_events() {
    let game = Game::new();
    let mut process = WatchProcess::start(&game);
    let send_signal = |name: &str| {
        assert!(
            std::process::Command::new("sh")
                .args(["-c", &format!("kill -{name} {}", process.child.id())])
                .status()
                .unwrap()
                .success()
        )
    };
    send_signal("STOP");
    let queue_capacity: usize =
        fs::read_to_string("/proc/sys/fs/inotify/max_queued_events").unwrap().trim().parse().unwrap();
    (0..queue_capacity.min(100_000) / 2 + 10).for_each(|_| _ = game.write("noise.txt", "x").remove("noise.txt"));
    game.write_assets(&["late/a.png"]);
    send_signal("CONT");
    process.wait_for_update(&game);
    process.wait_for_update(game.write_assets(&["late/b.png"]));
}

#[cfg(unix)]
fn replace_link(game: &Game, path: &str, target: &str) {
    let link = game.root.join(path);
    let _ = fs::remove_file(&link);
    fs::create_dir_all(link.parent().unwrap()).unwrap();
    std::os::unix::fs::symlink(target, link).unwrap();
}

#[cfg(unix)]
#[test]
fn watcher_detects_changes_along_link_chain() {
    let game = Game::new();
    game.write_main_scene(&[format_textured_sprite("s", "a.png")]);
    replace_link(&game, "a.png", "../links/current/a.png");
    replace_link(&game, "../links/current", "../store/v1");
    let mut process = WatchProcess::start(&game);
    process.wait_for_update(game.write("../store/v1/a.png", generate_asset("a.png", "")));
    process.wait_for_update(game.remove("../store/v1"));
    process.wait_for_update(game.write("../store/v1/a.png", "not an image"));
    process.wait_for_update(game.rename("../store", "../archive"));
    replace_link(&game, "../links/current", "../archive/v1");
    process.wait_for_update(&game);
}

#[cfg(unix)]
#[test]
fn watcher_detects_changes_to_linked_settings_and_manifest() {
    let game = Game::new();
    game.write_assets(&["a.png", "raw/b.png"]).write_main_scene(&[format_textured_sprite("s", "a.png")]).reimport();
    game.rename("assets.pite.toml", "../shared/manifest").write("../shared/settings", "").rename("a.png", "c.png");
    replace_link(&game, "assets.pite.toml", "../shared/manifest");
    replace_link(&game, "pite-check.toml", "../shared/settings");
    let mut process = WatchProcess::start(&game);
    process.wait_for_update(game.write("../shared/settings", "exclude = ['raw']"));
    process.wait_for_update(game.write("../shared/manifest", "[[["));
}

#[test]
fn watcher_detects_write_through_hard_link() {
    let game = Game::new();
    game.write_assets(&["a.png"]).write_main_scene(&[format_textured_sprite("s", "a.png")]);
    fs::hard_link(game.root.join("a.png"), game.root.with_file_name("link.png")).unwrap();
    WatchProcess::start(&game).wait_for_update(game.write("../link.png", "not an image"));
}

#[cfg(unix)]
#[test]
fn watcher_follows_replaced_parent_directory() {
    let (game, replacement) = (Game::new(), Game::new());
    let mut process = WatchProcess::start(&game);
    let [parent, replacement_parent] =
        [&game, replacement.write_assets(&["a.png"])].map(|game| game.root.parent().unwrap());
    let old_parent = tempfile::tempdir().unwrap();
    fs::rename(parent, old_parent.path().join("old")).unwrap();
    fs::rename(replacement_parent, parent).unwrap();
    process.wait_for_update(&game);
    process.wait_for_update(game.write_assets(&["scenes/b.png"]));
}

#[cfg(unix)]
const RANDOM_DIRECTORIES: [&str; 6] = ["art", "art/deep", "linked", ".store", ".store/v1", "../outside"];
#[cfg(unix)]
const RANDOM_FILE_NAMES: [&str; 3] = ["a.png", "b.png", "c.ptscn"];

/// Fails, without harm to the test, where the operation does not fit the current tree.
#[cfg(unix)]
fn apply_random_operation(game: &Game, rng: &mut fastrand::Rng) -> std::io::Result<()> {
    let [directory, other_directory] = [(); 2].map(|()| game.root.join(rng.choice(RANDOM_DIRECTORIES).unwrap()));
    let name = rng.choice(RANDOM_FILE_NAMES).unwrap();
    let (file, other_file) = (directory.join(name), other_directory.join(name));
    let operation = rng.u8(0..12);
    println!("operation {operation} on {file} and {other_file}");
    match operation {
        0..=3 => {
            let texture = format!("{}/a.png", rng.choice(&RANDOM_DIRECTORIES[..5]).unwrap());
            let content = match name {
                _ if operation == 0 => b"invalid".to_vec(),
                "c.ptscn" => format_scene(&[format_textured_sprite("s", &texture)]).into_bytes(),
                _ => generate_asset(name, &texture),
            };
            fs::create_dir_all(directory)?;
            fs::write(file, content)
        }
        4 => fs::remove_file(file),
        5 => fs::remove_dir_all(directory),
        6 => fs::rename(file, other_file),
        7 => fs::rename(directory, other_directory),
        8 => fs::hard_link(file, other_file),
        _ => {
            let (link, target) = if operation == 9 { (directory, other_directory) } else { (file, other_file) };
            let _ = fs::remove_file(&link);
            std::os::unix::fs::symlink(target, link)
        }
    }
}

/// `SEEDS` sets the number of seeds.
#[cfg(unix)]
#[test]
fn watcher_equals_fresh_check_after_random_operations() {
    let mut nodes = vec![format_instance("art/c.ptscn", "a_", ""), format_instance("linked/c.ptscn", "l_", "")];
    for path in ["art/a.png", "art/deep/b.png", "linked/a.png", "linked/b.png", ".store/v1/b.png"] {
        nodes.push(format_textured_sprite(&format!("s{}", nodes.len()), path));
    }
    let mut update_count = 0;
    for seed in 0..std::env::var("SEEDS").map_or(4, |count| count.parse().unwrap()) {
        println!("seed {seed}");
        let (game, mut rng) = (Game::new(), fastrand::Rng::with_seed(seed));
        let mut process = WatchProcess::start(game.write_main_scene(&nodes));
        for _ in 0..60 {
            for _ in 0..rng.usize(1..4) {
                let _ = apply_random_operation(&game, &mut rng);
            }
            update_count += usize::from(process.wait_until_current(&game));
        }
    }
    assert!(update_count > 0);
}

#[test]
fn watcher_detects_new_git_commit() {
    let game = Game::new();
    game.write_assets(&["a.png"]).write_main_scene(&[format_textured_sprite("s", "a.png")]);
    game.run_git(&["init"]).commit_all();
    let mut process = WatchProcess::start(game.rename("a.png", "b.png"));
    process.wait_for_update(game.commit_all());
    process.wait_for_update(game.remove(".git"));
}
