//! Importers and the manifest.

use std::sync::Arc;
use std::sync::atomic::{AtomicUsize, Ordering::SeqCst};

use pite_assets::{Depth, ImportError, Importer, Lock, Media, Options, Plan, Project, Source};

use crate::support::*;

fn encode_ogg(packet: &[u8]) -> Vec<u8> {
    [&b"OggS"[..], &[0; 22], &[1, 30], packet, &[0; 23]].concat()
}

#[test]
fn broken_asset_reports_cause() {
    let image = generate_asset("a.png", "");
    for (path, bytes, expected_text) in [
        ("a.png", &b""[..], "empty"),
        ("a.png", &image[..20], "cut short"),
        ("a.png", b"GIF89a....", "GIF"),
        ("a.png", b"version https://git-lfs.github.com/spec/v1\n", "LFS"),
        ("a.wav", &encode_wav(2, 4, &[], &[0; 8]), "ADPCM"),
        ("a.wav", &encode_wav(1, 16, &[], &[]), "no samples"),
        ("a.wav", b"RF64\0\0\0\0WAVE", "RF64"),
        ("a.ogg", &encode_ogg(b"OpusHead"), "Opus"),
        ("a.mp3", &image, "PNG"),
        ("a.flac", b"\xff\xd8\xff\xe0", "JPEG"),
    ] {
        let game = Game::new();
        game.write(path, bytes).write_main_scene(&[format_node("n", "Node2D", &format!("x = 'res://{path}'"))]);
        assert!(
            game.assert_diagnostics(&[&format!("broken-asset {path}")])[0].message.contains(expected_text),
            "{expected_text}"
        );
        assert!(game.reimport().failed[0].reason.contains(expected_text));
    }
}

#[test]
fn importers_accept_all_engine_sound_formats() {
    let game = Game::new();
    let mut streamed = generate_asset("a.wav", "");
    streamed[40..44].fill(0xff);
    let wavs = [
        [b"ID3\x03\0\0\0\0\0\x02\0\0", &streamed[..]].concat(),
        streamed,
        encode_wav(3, 64, &[], &[0; 16]),
        encode_wav(7, 8, &[], &[0; 3]),
        encode_wav(1, 24, &encode_riff_chunk(b"bext", &[1; 70_001]), &[0; 7]),
    ];
    for (index, bytes) in wavs.iter().enumerate() {
        game.write(&format!("sfx/{index}.WAV"), bytes);
    }
    game.write_main_scene(&[format_node("n", "Node2D", "x = 'res://sfx/'")])
        .assert_diagnostics_with(Options::default().deep(true), &[]);
    game.write("sfx/a.ogg", TONE_OGG).write("sfx/a.mp3", TONE_MP3).write("sfx/a.flac", TONE_FLAC);
    game.write("sfx/tagged.flac", [b"ID3\x03\0\0\0\0\0\x02\0\0", TONE_FLAC].concat());
    game.write("sfx/padded.mp3", [&[0; 700], TONE_MP3].concat()).assert_diagnostics(&[]);
    assert_eq!(game.reimport().added.len(), 10);
    game.assert_diagnostics_with(Options::default().deep(true), &[]);
}

#[test]
fn truncated_png_fails_each_import_and_keeps_uid() {
    let game = Game::new();
    game.write_assets(&["a.png"]).write_main_scene(&[format_textured_sprite("s", "a.png")]).reimport();
    let (uid, image) = (game.get_uid("a.png"), generate_asset("a.png", "new"));
    game.write("a.png", &image[..image.len() - 14]).assert_diagnostics(&[]);
    assert_eq!([game.reimport().failed.len(), game.reimport().failed.len()], [1, 1]);
    assert_eq!(game.write("a.png", image).reimport().changed.len(), 1);
    assert_eq!(game.get_uid("a.png"), uid);
}

struct FontImporter(Arc<AtomicUsize>);

impl Importer for FontImporter {
    fn match_ext(&self, extension: &str) -> bool {
        extension == "fnt"
    }

    fn import(&self, source: &mut dyn Source, _: Depth) -> Result<Media, ImportError> {
        self.0.fetch_add(1, SeqCst);
        if source.fill_buf()?.starts_with(b"font") { Ok(Media::Data) } else { Err("no font".into()) }
    }
}

#[test]
fn custom_importer_gets_all_rules_and_runs_only_on_changes() {
    let game = Game::new();
    let import_count = Arc::new(AtomicUsize::new(0));
    let options = Options::default().importer(FontImporter(Arc::clone(&import_count))).lazy_assets(true);
    game.write("a.FNT", "font a").write("b.fnt", "font b").write_main_scene(&[format_node(
        "n",
        "Label",
        "font = 'res://a.FNT'",
    )]);
    let count_imports = || {
        let lock = Lock::acquire(&game.root).unwrap();
        let mut project = Project::open_with(&game.root, options.clone()).unwrap();
        Plan::reimport(&mut project).unwrap().apply(&lock, &mut project).unwrap();
        import_count.swap(0, SeqCst)
    };
    assert_eq!([count_imports(), count_imports()], [2, 0]);
    game.write("b.fnt", "font c").rename("a.FNT", "c.fnt");
    assert_eq!(count_imports(), 1);
    game.write("c.fnt", "junk").assert_diagnostics_with(options.clone(), &["unused-asset b.fnt", "broken-asset c.fnt"]);
}

#[test]
fn reimport_detects_edit_with_equal_size_and_mtime() {
    let game = Game::new();
    game.write_assets(&["a.wav"]).reimport();
    for iteration in 0..20 {
        let modified = game.root.join("a.wav").metadata().unwrap().modified().unwrap();
        game.write("a.wav", generate_asset("a.wav", &iteration.to_string()));
        std::fs::File::options().write(true).open(game.root.join("a.wav")).unwrap().set_modified(modified).unwrap();
        assert_eq!(game.reimport().changed.len(), 1);
    }
}

#[test]
fn engine_manifest_keeps_algorithm_and_gains_uids_only_when_written() {
    let game = Game::new();
    // 64-bit FNV-1a.
    let hash = TONE_MP3
        .iter()
        .fold(0xcbf29ce484222325_u64, |state, &byte| (state ^ u64::from(byte)).wrapping_mul(0x100000001b3));
    let manifest =
        format!("# committed\r\n[[asset]]\r\nsize = 720\r\npath = 'res://a.mp3'\r\nhash = '{hash:016x}'\r\n");
    game.write("a.mp3", TONE_MP3)
        .write("assets.pite.toml", &manifest)
        .write_main_script("", "pite.play('a.mp3')")
        .reimport();
    assert_eq!(game.read("assets.pite.toml"), manifest);
    game.rename("a.mp3", "b.mp3").assert_diagnostics(&["moved-asset code/a.py"]);
    game.reimport();
    assert_eq!(
        game.read("assets.pite.toml"),
        format!(
            "[[asset]]\npath = \"res://b.mp3\"\nuid = \"{}\"\nhash = \"{hash:016x}\"\nsize = 720\n",
            game.get_uid("b.mp3")
        )
    );
    assert!(!game.root.join(".gitignore").exists());
}

#[test]
fn damaged_manifest_keeps_readable_uids() {
    let game = Game::new();
    game.write_assets(&["a.png", "b.png"])
        .write_main_scene(&[format_textured_sprite("a", "a.png"), format_textured_sprite("b", "b.png")])
        .write(".gitignore", "x\r\ny")
        .reimport();
    assert_eq!(game.read(".gitignore"), "x\r\ny\r\nassets.pite.toml\r\n");
    game.edit("assets.pite.toml", &game.get_uid("a.png"), "mine")
        .edit("assets.pite.toml", "mine\"\n", "mine\"\n<<<<<<< HEAD\n")
        .assert_diagnostics(&[]);
    game.rename("a.png", "c.png")
        .assert_diagnostics(&["invalid-manifest assets.pite.toml", "moved-asset scenes/main.ptscn"]);
    game.reimport();
    assert_eq!(game.get_uid("c.png"), "mine");
}

#[test]
fn empty_manifest_preserves_hash_algorithm() {
    for (manifest, digit_count) in [(Some("asset = []\n"), 16), (None, 32)] {
        let game = Game::new();
        if let Some(text) = manifest {
            game.write("assets.pite.toml", text);
        }
        game.reimport();
        game.write_assets(&["a.png"]).reimport();
        assert_eq!(game.read("assets.pite.toml").split('"').nth(5).unwrap().len(), digit_count);
    }
}

#[test]
fn reimport_marks_only_imported_assets_as_validated() {
    let game = Game::new();
    let hash = format!("{:032x}", xxhash_rust::xxh3::xxh3_128(b"GIF89a"));
    game.write("assets.pite.toml", format!("[[asset]]\npath = 'res://a.png'\nhash = '{hash}'\nsize = 6"));
    game.write("a.png", "GIF89a")
        .write_assets(&["b.png"])
        .write_main_scene(&[format_textured_sprite("a", "a.png"), format_textured_sprite("b", "b.png")]);
    let (lock, options) = (Lock::acquire(&game.root).unwrap(), Options::default().lazy_assets(true));
    let mut project = Project::open_with(&game.root, options).unwrap();
    Plan::reimport(&mut project).unwrap().apply(&lock, &mut project).unwrap();
    assert_eq!(summarize_diagnostics(&project.check()), ["broken-asset a.png"]);
    game.write("b.png", "");
    project.refresh(["b.png"]);
    assert_eq!(summarize_diagnostics(&project.recheck().added), ["broken-asset b.png"]);
}
