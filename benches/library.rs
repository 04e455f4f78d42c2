//! Times the library. `cargo bench` makes games of three sizes; `cargo bench -- DIRECTORY…` takes yours and
//! edits them while it runs, so give it copies. `--soak` measures memory over 100,000 edits instead.
//!
//! Each line is: project, job, median and 99th percentile in milliseconds.

#[path = "../tests/support/mod.rs"]
mod support;

use std::fs;
use std::time::Instant;

use camino::{Utf8Path, Utf8PathBuf};
use fastrand::Rng;
use pite_assets::{Lock, Options, Plan, Project};
use support::*;

#[global_allocator]
static ALLOCATOR: mimalloc::MiMalloc = mimalloc::MiMalloc;

const EDIT_COUNT: usize = 300;

fn main() {
    let arguments: Vec<String> = std::env::args().skip(1).collect();
    let run = if arguments.iter().any(|argument| argument == "--soak") { measure_memory } else { measure_latency };
    let directories: Vec<_> =
        arguments.iter().filter(|argument| !argument.starts_with("--")).map(Utf8Path::new).collect();
    for directory in &directories {
        run(directory.file_name().unwrap_or("."), &directory.canonicalize_utf8().unwrap());
    }
    if directories.is_empty() {
        for scene_count in [20, 200, 2000] {
            run(&format!("{scene_count}-scenes"), &generate_game(scene_count).root);
        }
    }
}

/// Each scene has ten images and a script with a sound, and instances up to eight others.
fn generate_game(scene_count: usize) -> Game {
    let game = Game::new();
    for index in 0..scene_count {
        let images: Vec<_> =
            (0..10).map(|image_index| format!("art/{}/image_{index}_{image_index}.png", index / 4)).collect();
        let (sound, script, atlas) = (
            format!("sfx/{}/{index}.wav", index / 40),
            format!("code/{}/a{index}.py", index / 40),
            format!("sheets/{}", index / 10),
        );
        game.write_assets(&images.iter().chain([&sound]).map(String::as_str).collect::<Vec<_>>()).write_atlas(
            &atlas,
            &["idle_0"],
            "",
        );
        game.write(
            &script,
            format_actor_script(
                "",
                &format!("{}pite.play('res://{sound}')", "self.x += self.speed * 0.5\n".repeat(100)),
            ),
        );
        let mut parts: Vec<_> = images
            .iter()
            .enumerate()
            .map(|(image_index, image)| format_textured_sprite(&format!("s{image_index}"), image))
            .collect();
        parts.extend([
            format_sprite("a", &format!("atlas = 'res://{atlas}.atlas.json'; frame = 'idle_0'")),
            format_script_table(&script),
        ]);
        parts.extend(
            (8 * index + 1..scene_count.min(8 * index + 9))
                .map(|child| format_instance(&format!("res://scenes/{child}.ptscn"), &format!("i{child}_"), "")),
        );
        game.write(
            &if index == 0 { MAIN_SCENE.to_owned() } else { format!("scenes/{index}.ptscn") },
            format_scene(&parts),
        );
    }
    game
}

fn print_times(project: &str, job: &str, mut times: Vec<f64>) {
    times.sort_by(f64::total_cmp);
    println!("{project}\t{job}\t{:.3}\t{:.3}", times[times.len() / 2], times[times.len() * 99 / 100]);
}

fn measure_milliseconds<T>(job: impl FnOnce() -> T) -> f64 {
    let start_time = Instant::now();
    let _result = std::hint::black_box(job());
    start_time.elapsed().as_secs_f64() * 1e3
}

struct FilePicker {
    paths: Vec<Utf8PathBuf>,
    rng: Rng,
}

impl FilePicker {
    fn list(root: &Utf8Path) -> Self {
        let (mut files, mut pending) = (Vec::new(), vec![root.to_owned()]);
        while let Some(path) = pending.pop() {
            match path.read_dir_utf8() {
                Ok(entries) => pending.extend(entries.map(|entry| entry.unwrap().into_path())),
                Err(_) => files.push(path),
            }
        }
        files.sort();
        Self { paths: files, rng: Rng::with_seed(1) }
    }

    fn pick_file(&mut self, suffix: &str) -> Utf8PathBuf {
        std::iter::repeat_with(|| &self.paths[self.rng.usize(..self.paths.len())])
            .find(|path| path.as_str().ends_with(suffix))
            .unwrap()
            .clone()
    }

    /// Returns a random file that `edit` applies to, with its text before and after.
    fn pick_edit(&mut self, suffix: &str, edit: impl Fn(&str) -> Option<String>) -> (Utf8PathBuf, [String; 2]) {
        let try_edit = |_| {
            let path = self.pick_file(suffix);
            let text = fs::read_to_string(&path).unwrap();
            Some((path, [edit(&text)?, text]))
        };
        (0..10_000).find_map(try_edit).expect("the project has no file for this kind of edit")
    }
}

/// Points the scene's first image at its last.
fn swap_image(text: &str) -> Option<String> {
    let images: Vec<_> = text.split('"').filter(|string| string.ends_with(".png")).collect();
    (images.first()? != images.last()?).then(|| text.replacen(images[0], images[images.len() - 1], 1))
}

fn measure_latency(name: &str, root: &Utf8Path) {
    let run_cold_check = || {
        let mut project = Project::open(root).unwrap();
        (project.check(), project)
    };
    print_times(name, "cold check", (0..7).map(|_| measure_milliseconds(run_cold_check)).collect());
    let reimport = || {
        let lock = Lock::acquire(root).unwrap();
        let mut project = Project::open_with(root, Options::default().lazy_assets(true)).unwrap();
        (Plan::reimport(&mut project).unwrap().apply(&lock, &mut project).unwrap(), project)
    };
    reimport();
    print_times(name, "reimport, nothing changed", (0..7).map(|_| measure_milliseconds(reimport)).collect());

    let (mut files, (_, mut project)) = (FilePicker::list(root), run_cold_check());
    let mut recheck = |path: &Utf8Path| {
        measure_milliseconds(|| {
            project.refresh([path]);
            project.recheck()
        })
    };
    type Edit = fn(&str) -> Option<String>;
    let edits: [(&str, &str, Edit); 5] = [
        ("re-check: script edit, no reference", ".py", |text| Some(format!("# moves every line\n{text}"))),
        ("re-check: scene edit, no reference", ".ptscn", |text| Some(format!("# moves every line\n{text}"))),
        ("re-check: reference changed", ".ptscn", swap_image),
        ("re-check: instance removed or added", ".ptscn", |text| Some(text.rsplit_once("[[instance]]")?.0.to_owned())),
        ("re-check: frame renamed", ".atlas.json", |text| Some(text.replacen("_0\"", "_zero\"", 1))),
    ];
    for (job, suffix, edit) in edits {
        let mut times = Vec::new();
        for _ in 0..EDIT_COUNT / 2 {
            let (path, texts) = files.pick_edit(suffix, edit);
            times.extend(texts.map(|text| fs::write(&path, text).map(|()| recheck(&path)).unwrap()));
        }
        print_times(name, job, times);
    }
    let mut times = Vec::new();
    for _ in 0..EDIT_COUNT / 2 {
        let (path, hidden_path) = (files.pick_file(".png"), root.join(".aside"));
        times.extend(
            [(&path, &hidden_path), (&hidden_path, &path)]
                .map(|(from, to)| fs::rename(from, to).map(|()| recheck(&path)).unwrap()),
        );
    }
    print_times(name, "re-check: asset deleted or created", times);

    // A project with errors cannot be drawn.
    if let Ok(mut stage) = project.stage(None) {
        stage.sprites = stage.sprites.iter().cycle().take(100_000).cloned().collect();
        print_times(
            name,
            "draw list of 100,000 sprites",
            (0..30).map(|_| measure_milliseconds(|| project.draw_list(&stage).unwrap())).collect(),
        );
    }
}

fn measure_memory(name: &str, root: &Utf8Path) {
    let (mut files, mut project) = (FilePicker::list(root), Project::open(root).unwrap());
    let mut open_files: Vec<Utf8PathBuf> = Vec::new();
    for edit in 1..=100_000 {
        // Each edit names a file that was never named before, as typing does.
        let (path, [text, _]) = files.pick_edit(if edit % 2 == 0 { ".py" } else { ".ptscn" }, |text| {
            Some(text.replacen("res://", &format!("res://{edit}"), 1))
        });
        project.set_text(path.as_str(), text);
        open_files.insert(0, path);
        for path in open_files.drain(open_files.len().min(8)..) {
            project.clear_text(path.as_str());
        }
        project.recheck();
        if edit == 1000 || edit == 100_000 {
            let status = fs::read_to_string("/proc/self/status").expect("this needs Linux");
            println!("{name}\tafter {edit} edits\t{}", status.lines().find(|line| line.starts_with("VmRSS")).unwrap());
        }
    }
}
