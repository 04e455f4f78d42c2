//! A game in a temporary directory, and builders of its files, for tests and benchmarks.
#![allow(dead_code)]

use std::collections::BTreeMap;
use std::fs;

use camino::{Utf8Path, Utf8PathBuf};
use pite_assets::{Diagnostic, Lock, Options, Outcome, Plan, Project, Result};

pub const MAIN_SCENE: &str = "scenes/main.ptscn";

/// A fifth of a second of a sine wave.
pub const TONE_OGG: &[u8] = include_bytes!("../sounds/tone.ogg");
pub const TONE_MP3: &[u8] = include_bytes!("../sounds/tone.mp3");
pub const TONE_FLAC: &[u8] = include_bytes!("../sounds/tone.flac");

pub struct Game {
    pub root: Utf8PathBuf,
    _directory: tempfile::TempDir,
}

/// Returns a scene with the node `root`, then `parts`.
pub fn format_scene(parts: &[String]) -> String {
    format!(
        "format_version = 1\nroot = \"root\"\n[[node]]\nid = \"root\"\ntype = \"Node2D\"\nname = \"Root\"\n{}",
        parts.concat()
    )
}

/// Returns a child of `root`. `props` holds TOML lines separated by `; `.
pub fn format_node(id: &str, node_type: &str, props: &str) -> String {
    format!(
        "[[node]]\nid = \"{id}\"\ntype = \"{node_type}\"\nname = \"N\"\nparent = \"root\"\n[node.props]\n{}\n",
        props.replace("; ", "\n")
    )
}

pub fn format_sprite(id: &str, props: &str) -> String {
    format_node(id, "Sprite2D", props)
}

pub fn format_textured_sprite(id: &str, path: &str) -> String {
    format_sprite(id, &format!("texture = {}", serde_json::json!(format!("res://{path}"))))
}

/// Returns the table that attaches class `Actor` of the script at `path` to the preceding node.
pub fn format_script_table(path: &str) -> String {
    format!("[node.script]\npath = \"res://{path}\"\nclass = \"Actor\"\n")
}

pub fn format_instance(path: &str, prefix: &str, overrides: &str) -> String {
    format!(
        "[[instance]]\nscene = \"{path}\"\nprefix = \"{prefix}\"\n[instance.overrides]\n{}\n",
        overrides.replace("; ", "\n")
    )
}

/// Returns a script with `module_code` at module level and `body` in a method of `Actor`.
pub fn format_actor_script(module_code: &str, body: &str) -> String {
    format!(
        "import pite\n{module_code}\nclass Actor(pite.Node2D):\n    def _ready(self):\n        {}\n",
        body.replace('\n', "\n        ")
    )
}

pub fn encode_png(width: u32, height: u32, get_pixel: impl Fn(u32, u32) -> [u8; 4]) -> Vec<u8> {
    let mut bytes = Vec::new();
    let mut encoder = png::Encoder::new(&mut bytes, width, height);
    encoder.set_color(png::ColorType::Rgba);
    let pixels: Vec<u8> = (0..width * height).flat_map(|index| get_pixel(index % width, index / width)).collect();
    encoder.write_header().unwrap().write_image_data(&pixels).unwrap();
    bytes
}

pub fn encode_riff_chunk(kind: &[u8; 4], body: &[u8]) -> Vec<u8> {
    [kind, &(body.len() as u32).to_le_bytes(), body, &[0][..body.len() % 2]].concat()
}

/// Returns a mono WAV, with `extra_chunks` before its format chunk.
pub fn encode_wav(format_tag: u16, bit_depth: u16, extra_chunks: &[u8], samples: &[u8]) -> Vec<u8> {
    let format =
        [format_tag, 1, 8000, 0, 1000 * bit_depth.min(64), 0, bit_depth / 8, bit_depth].map(u16::to_le_bytes).concat();
    encode_riff_chunk(
        b"RIFF",
        &[b"WAVE", extra_chunks, &encode_riff_chunk(b"fmt ", &format), &encode_riff_chunk(b"data", samples)].concat(),
    )
}

/// Returns a valid asset for the extension of `path`. Equal seeds give equal bytes.
pub fn generate_asset(path: &str, seed: &str) -> Vec<u8> {
    let hash = xxhash_rust::xxh3::xxh3_128(seed.as_bytes()).to_le_bytes();
    if path.ends_with(".wav") {
        encode_wav(1, 16, &[], &hash)
    } else {
        encode_png(64, 8, |x, _| hash.as_chunks().0[x as usize % 4])
    }
}

/// Returns a sidecar for a 64x8 sheet, with 8x8 frames from the left.
pub fn format_sidecar(sheet: &str, frames: &[&str], extra_json: &str) -> String {
    let frames: Vec<_> =
        frames.iter().enumerate().map(|(index, name)| format!("\"{name}\": [{}, 0, 8, 8]", index % 8 * 8)).collect();
    format!("{{\"texture\": \"{sheet}\", \"size\": [64, 8],\n\"frames\": {{{}}}{extra_json}}}\n", frames.join(",\n"))
}

/// Returns `code file` for each diagnostic.
pub fn summarize_diagnostics(diagnostics: &[Diagnostic]) -> Vec<String> {
    diagnostics.iter().map(|diagnostic| format!("{} {}", diagnostic.code, diagnostic.file.as_str())).collect()
}

impl Game {
    pub fn new() -> Self {
        let directory = tempfile::tempdir().unwrap();
        let root = Utf8Path::from_path(directory.path()).unwrap().canonicalize_utf8().unwrap().join("game");
        let game = Self { root, _directory: directory };
        game.write("pite.toml", "").write_main_scene(&[]);
        game
    }

    pub fn write(&self, path: &str, content: impl AsRef<[u8]>) -> &Self {
        fs::create_dir_all(self.root.join(path).parent().unwrap()).unwrap();
        fs::write(self.root.join(path), content).unwrap();
        self
    }

    pub fn read(&self, path: &str) -> String {
        fs::read_to_string(self.root.join(path)).unwrap()
    }

    pub fn edit(&self, path: &str, old: &str, new: &str) -> &Self {
        assert!(self.read(path).contains(old), "{path} does not contain {old}");
        self.write(path, self.read(path).replace(old, new))
    }

    pub fn write_assets(&self, paths: &[&str]) -> &Self {
        for path in paths {
            self.write(path, generate_asset(path, path));
        }
        self
    }

    pub fn write_atlas(&self, stem: &str, frames: &[&str], extra_json: &str) -> &Self {
        let sheet = format!("{stem}.png");
        self.write_assets(&[&sheet])
            .write(&format!("{stem}.atlas.json"), format_sidecar(sheet.rsplit('/').next().unwrap(), frames, extra_json))
    }

    pub fn write_main_scene(&self, parts: &[String]) -> &Self {
        self.write(MAIN_SCENE, format_scene(parts))
    }

    /// Makes the main scene one node with the script `code/a.py`.
    pub fn write_main_script(&self, module_code: &str, body: &str) -> &Self {
        self.write("code/a.py", format_actor_script(module_code, body))
            .write_main_scene(&[format_node("n", "Node2D", ""), format_script_table("code/a.py")])
    }

    pub fn rename(&self, from: &str, to: &str) -> &Self {
        fs::create_dir_all(self.root.join(to).parent().unwrap()).unwrap();
        fs::rename(self.root.join(from), self.root.join(to)).unwrap();
        self
    }

    pub fn remove(&self, path: &str) -> &Self {
        fs::remove_file(self.root.join(path)).or_else(|_| fs::remove_dir_all(self.root.join(path))).unwrap();
        self
    }

    /// Runs git in the root, without the machine's configuration.
    #[track_caller]
    pub fn run_git(&self, arguments: &[&str]) -> &Self {
        let mut command = std::process::Command::new("git");
        command.current_dir(&self.root).env("GIT_CONFIG_GLOBAL", "/dev/null").env("GIT_CONFIG_NOSYSTEM", "1");
        command.args(["-c", "user.name=Test", "-c", "user.email=test@example.com", "-c", "maintenance.auto=false"]);
        let output = command.args(arguments).output().unwrap();
        assert!(output.status.success(), "{output:?}");
        self
    }

    pub fn commit_all(&self) -> &Self {
        self.run_git(&["add", "--all"]).run_git(&["commit", "--allow-empty", "--message", "Change"])
    }

    pub fn open(&self) -> Project {
        Project::open(&self.root).unwrap()
    }

    #[track_caller]
    pub fn assert_diagnostics(&self, expected: &[&str]) -> Vec<Diagnostic> {
        self.assert_diagnostics_with(Options::default(), expected)
    }

    #[track_caller]
    pub fn assert_diagnostics_with(&self, options: Options, expected: &[&str]) -> Vec<Diagnostic> {
        let diagnostics = Project::open_with(&self.root, options).unwrap().check();
        assert_eq!(summarize_diagnostics(&diagnostics), expected, "{diagnostics:#?}");
        diagnostics
    }

    pub fn apply_plan(&self, create_plan: impl FnOnce(&mut Project) -> Result<Plan>) -> Result<Outcome> {
        self.apply_plan_with(Options::default(), create_plan)
    }

    pub fn apply_plan_with(
        &self,
        options: Options,
        create_plan: impl FnOnce(&mut Project) -> Result<Plan>,
    ) -> Result<Outcome> {
        let lock = Lock::acquire(&self.root)?;
        let mut project = Project::open_with(&self.root, options)?;
        create_plan(&mut project)?.apply(&lock, &mut project)
    }

    pub fn reimport(&self) -> Outcome {
        self.apply_plan(Plan::reimport).unwrap()
    }

    pub fn move_file(&self, old: &str, new: &str) -> Result<Outcome> {
        self.apply_plan(|project| Plan::rename(project, &[(old, new)]))
    }

    pub fn get_uid(&self, path: &str) -> String {
        let manifest = self.read("assets.pite.toml");
        let row = manifest.split_once(&format!("\"res://{path}\"\nuid = \"")).unwrap().1;
        row.split('"').next().unwrap().to_owned()
    }

    /// Returns the content of every regular file outside `.pite/`.
    pub fn take_snapshot(&self) -> BTreeMap<String, Vec<u8>> {
        let (mut files, mut pending) = (BTreeMap::new(), vec![self.root.clone()]);
        while let Some(directory) = pending.pop() {
            for entry in directory
                .read_dir_utf8()
                .unwrap()
                .map(|entry| entry.unwrap())
                .filter(|entry| entry.file_name() != ".pite")
            {
                if entry.file_type().unwrap().is_dir() {
                    pending.push(entry.into_path());
                } else if entry.file_type().unwrap().is_file() {
                    files.insert(
                        entry.path().strip_prefix(&self.root).unwrap().to_string(),
                        fs::read(entry.path()).unwrap(),
                    );
                }
            }
        }
        files
    }
}
