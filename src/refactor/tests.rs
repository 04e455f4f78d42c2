//! Random sequences of moves: no command points a reference at other content than it means.

use std::collections::BTreeMap;

use fastrand::Rng;

use crate::fs::write::tests::run_with_fault;
use crate::support::*;
use crate::{Outcome, Plan, Result};

const DIRECTORIES: [&str; 4] = ["a", "b", "a/c", "d"];
const STEMS: [&str; 5] = ["f1", "f2", "f3", "hit", "door"];
const HOSTS: [&str; 2] = [MAIN_SCENE, "code/a.py"];

/// The content that each reference reaches, in source order; `None` for a missing file.
type Targets = Vec<Option<Vec<u8>>>;

struct Simulation {
    seed: u64,
    rng: Rng,
    game: Game,
    /// What the references reached after the last successful `reimport`.
    intended: Targets,
    repaired_count: usize,
}

impl Simulation {
    fn new(seed: u64) -> Self {
        let mut this = Self { seed, rng: Rng::with_seed(seed), game: Game::new(), intended: vec![], repaired_count: 0 };
        let mut lines = String::new();
        for index in 0..6 {
            let path = this.pick_free_path();
            this.game.write(&path, generate_asset(&path, &this.rng.usize(..12).to_string()));
            lines += &format!("v{index} = \"res://{path}\"\n");
        }
        this.game.write(HOSTS[1], format!("class Actor: pass\n{lines}"));
        this.game.write_main_scene(&[format_node("n", "Node2D", &lines), format_script_table(HOSTS[1])]).reimport();
        this.intended = this.read_targets();
        this
    }

    fn read_targets(&self) -> Targets {
        let text = HOSTS.map(|host| self.game.read(host)).concat();
        let paths = text.lines().filter(|line| line.starts_with('v')).map(|line| line.split('"').nth(1).unwrap());
        paths.map(|path| std::fs::read(self.game.root.join(&path["res://".len()..])).ok()).collect()
    }

    fn pick_asset(&mut self) -> String {
        let mut paths: Vec<_> = self.game.take_snapshot().into_keys().filter(|path| path.ends_with(".wav")).collect();
        paths.swap_remove(self.rng.usize(..paths.len()))
    }

    fn pick_free_path(&mut self) -> String {
        loop {
            let path = format!("{}/{}.wav", self.rng.choice(DIRECTORIES).unwrap(), self.rng.choice(STEMS).unwrap());
            if !self.game.root.join(&path).exists() {
                return path;
            }
        }
    }

    /// Runs a command that either fails and changes no reference, or keeps each on its content, or repairs it.
    fn run_command(&mut self, command: impl FnOnce(&Game) -> Result<Outcome>) -> bool {
        let before = self.read_targets();
        let is_ok = command(&self.game).is_ok_and(|outcome| outcome.is_ok());
        for (index, after) in self.read_targets().iter().enumerate() {
            let is_repaired = *after != before[index] && *after == self.intended[index];
            assert!(is_repaired || *after == before[index], "seed {}: reference {index} changed content", self.seed);
            self.repaired_count += usize::from(is_repaired);
        }
        is_ok
    }

    /// Does what an editor does with the language server's answer: it edits and renames, but updates no record.
    fn rename_in_editor(game: &Game, from: &str, to: &str) -> Result<Outcome> {
        let plan = Plan::rename(&mut game.open(), &[(from, to)])?;
        game.apply_plan(|project| Ok(Plan::release_paths(project, &[to])?.unwrap_or_default()))?;
        for rewrite in &plan.rewrites {
            game.write(rewrite.write.origin.as_str(), &rewrite.write.bytes);
        }
        game.rename(from, to);
        Ok(plan.outcome)
    }

    /// Kills a command, restores some of the old files as `git restore` would, and then runs `reimport`.
    fn kill_and_recover(&mut self, from: &str, to: &str) {
        let (old_files, before) = (self.game.take_snapshot(), self.read_targets());
        run_with_fault(&self.game, self.rng.usize(10..32), true, |project| Plan::rename(project, &[(from, to)]));
        let restores_files = self.rng.bool();
        let restored_files: BTreeMap<_, _> = old_files.iter().filter(|_| restores_files && self.rng.bool()).collect();
        for (path, bytes) in restored_files.into_iter().filter(|(path, _)| !path.ends_with(".toml")) {
            self.game.write(path, bytes);
        }
        if self.game.reimport().is_ok() {
            // A reference that is restored after the transaction has completed is missing, and `check` says so.
            let is_kept =
                |(after, before): (&Option<_>, &Option<_>)| after == before || (restores_files && after.is_none());
            assert!(
                self.read_targets().iter().zip(&before).all(is_kept),
                "seed {}: recovery broke a reference",
                self.seed
            );
        }
    }

    fn run_random_step(&mut self) {
        let (from, other, to) = (self.pick_asset(), self.pick_asset(), self.pick_free_path());
        let [old_directory, new_directory] = [&from, &to].map(|path| path.rsplit_once('/').unwrap().0);
        match self.rng.usize(..9) {
            0 => _ = self.game.rename(&from, &to),
            1 if from != other => _ = self.game.rename(&from, &to).rename(&other, &from),
            2 if from != other => _ = self.game.rename(&from, &to).rename(&other, &from).rename(&to, &other),
            3 => _ = self.game.write(&to, &self.game.take_snapshot()[&from]),
            4 if !self.game.root.join("e").exists() => _ = self.game.rename(old_directory, "e"),
            5 => _ = self.run_command(|game| game.move_file(&from, &to)),
            6 => _ = self.run_command(|game| game.move_file(old_directory, new_directory)),
            _ => {
                if self.run_command(|game| Self::rename_in_editor(game, &from, &to)) && from != other && self.rng.bool()
                {
                    self.run_command(|game| Self::rename_in_editor(game, &other, &from));
                }
            }
        }
    }
}

#[test]
fn random_moves_never_retarget_a_reference() {
    let seed_count = std::env::var("SEEDS").map_or(60, |count| count.parse().unwrap());
    let (mut repaired_count, mut unresolved_count) = (0, 0);
    for seed in 0..seed_count {
        let mut simulation = Simulation::new(seed);
        for _ in 0..3 {
            if simulation.rng.usize(..3) == 0 {
                let (from, to) = (simulation.pick_asset(), simulation.pick_free_path());
                simulation.kill_and_recover(&from, &to);
                simulation.intended = simulation.read_targets();
            }
            for _ in 0..simulation.rng.usize(1..4) {
                simulation.run_random_step();
            }
            if !simulation.run_command(|game| game.apply_plan(Plan::reimport)) {
                unresolved_count += 1;
                break;
            }
            simulation.intended = simulation.read_targets();
            if simulation.intended.contains(&None) {
                assert!(!simulation.game.open().check().is_empty(), "seed {seed}: a missing file is not reported");
                break;
            }
        }
        repaired_count += simulation.repaired_count;
    }
    assert!(repaired_count > seed_count as usize && unresolved_count > 0, "{repaired_count}, {unresolved_count}");
}
