//! References in Python scripts.

use pite_assets::{Options, Standing};

use crate::support::*;

const MISSING: &str = "missing-asset code/a.py";

#[test]
fn played_path_must_resolve_in_every_syntax() {
    let game = Game::new();
    for (module_code, call) in [
        ("import pite as p", "p.play(volume=1,\n  path='x.wav')"),
        ("from pite import play as q", "q(R\"x.wav\")"),
        ("from pite import *", "play('res://' 'x' \"\\x2ewav\")"),
        ("sound = pite.play", "sound(('''x.wav'''))"),
        ("NAME = 'x.wav'", "pite.play(NAME); pite.play(NAME)"),
        ("import os", "pite.play(os.path.join('res://', 'x.wav'))"),
        ("N = 'x'", "pite.play('%s.wav' % N)"),
        ("N = 'x'", "pite.play('{0}.{e}'.format(N, e='wav'))"),
        ("type T[U] = list[U]", "pite.play(f'{'x'}.wav' if self.loud else None)"),
    ] {
        assert_eq!(
            game.write_main_script(module_code, call).assert_diagnostics(&[MISSING])[0].message,
            "references missing asset \"res://x.wav\"",
            "{call}"
        );
    }
}

#[test]
fn other_play_calls_are_not_sound_references() {
    let game = Game::new();
    for (module_code, body) in [
        ("import pite as p", "for p in self.players: p.play('intro')"),
        ("from pite import *\ndef play(x): pass", "play('intro')"),
        ("", "'''pite.play('res://x.wav')'''  # pite.play('res://x.wav')"),
        ("", "self.texture = 'wood'; get_node('Hud/' + name)"),
    ] {
        game.write_main_script(module_code, body).assert_diagnostics(&[]);
    }
}

#[test]
fn computed_paths_use_exactly_what_they_can_match() {
    let game = Game::new();
    game.write_assets(&["sfx/step_1.wav", "sfx/hit.wav"]);
    let (narrow, all): (&[&str], &[&str]) = (&["unused-asset sfx/hit.wav"], &[]);
    for (module_code, body, expected) in [
        ("SFX = 'res://sfx/'", "pite.play(f'{SFX}step_{n}.wav')", narrow),
        ("", "path = 'sfx/step_' + str(n); pite.play(path + '.wav')", narrow),
        ("", "path = f'sfx/step_{n}.wav'\nself.later(path)", narrow),
        ("", "self.bank = 'res://sfx/step_%02d.wav'", narrow),
        ("", "glob('res://sfx/step*')", &["relative-open code/a.py", "unused-asset sfx/hit.wav"]),
        ("J = 'res://sfx/step_1.wav'", "print(f'cannot play {J} or {J}'); p.removeprefix('res://')", narrow),
        ("SFX = 'res://sfx/'", "pite.play(SFX + 'step_1.wav'); self.load(SFX)", all),
        ("SFX = 'res://sfx'", "pass", all),
        ("SFX = 'res://sfx/'\nclass B:\n  SFX = SFX", "pite.play(SFX + 'step_1.wav'); self.load(B.SFX)", all),
    ] {
        game.write_main_script(module_code, body).assert_diagnostics(expected);
    }
}

#[test]
fn constants_fold_across_modules_and_packages() {
    let game = Game::new();
    game.write_assets(&["sfx/a.wav", "sfx/b.wav"]).write("code/pkg/paths.py", "ROOT = 'res://'\nSFX = ROOT + 'sfx/'");
    game.write("code/pkg/__init__.py", "from .paths import SFX");
    for module_code in ["from pkg import SFX", "from pkg.paths import *", "import pkg.paths as p\nSFX = p.SFX"] {
        game.write_main_script(module_code, "pite.play(SFX + 'a.wav')\npite.play(SFX + 'zzz.wav')")
            .assert_diagnostics(&[MISSING, "unused-asset sfx/b.wav"]);
    }
    game.write_main_script("import pkg", "pite.play(pkg.SFX + 'a.wav'); load(pkg.SFX)").assert_diagnostics(&[]);
    game.write_main_script("from pkg import paths", "pite.play(paths.SFX + 'a.wav'); getattr(paths, name)")
        .assert_diagnostics(&[]);
}

#[test]
fn exponential_and_cyclic_constants_terminate() {
    let game = Game::new();
    let doubling: String = (1..200).map(|i| format!("A{i} = A{0} + A{0}\n", i - 1)).collect();
    game.write("code/b.py", "from a import X\nY = X + X").write_assets(&["a.wav"]);
    game.write_main_script(
        &format!("from b import Y\nX = Y + Y\nA0 = 'x'\n{doubling}"),
        &format!("print(A199, X, {} + 'res://a.wav')", ["z"; 5000].join(" + ")),
    )
    .assert_diagnostics(&[]);
}

#[test]
fn frame_assignments_are_checked_on_self_and_count_as_uses_elsewhere() {
    let game = Game::new();
    game.write_atlas("sheet", &["idle", "walk_0", "dead"], "");
    game.write_main_scene(&[
        format_sprite("s", "atlas = 'res://sheet.atlas.json'; frame = 'idle'"),
        format_script_table("code/a.py"),
    ]);
    let unused = "unused-frame sheet.atlas.json";
    game.write("code/base.py", "class Base:\n  def die(self): self.frame = 'dead'");
    game.write("tools/unrelated.py", "def swap(node): node.atlas = 'res://other.atlas.json'");
    for (module_code, body, expected) in [
        ("", "self.frame = f'walk_{n}'", &[unused][..]),
        ("", "self.frame = 'daed' if x else 'walk_0'", &["unknown-frame code/a.py", unused]),
        ("", "other.frame = 'nope'; other.frame = 'dead'; other.frame = 3", &[unused]),
        ("", "self.frame = self.pick()", &[]),
        ("", "self.atlas = other; self.frame = 'elsewhere'", &[unused, unused]),
        ("import base", "self.frame = 'walk_0'", &[]),
        ("import importlib", "importlib.import_module('json'); self.frame = 'walk_0'", &[unused]),
        ("import importlib", "importlib.import_module(f'{self.kind}'); self.frame = 'walk_0'", &[]),
        ("", "__import__(self.kind); self.frame = 'walk_0'", &[]),
        ("", "__import__(self.kind); self.frame = 'typo'", &[unused]),
    ] {
        game.write("code/a.py", format_actor_script(module_code, body)).assert_diagnostics(expected);
    }
}

#[test]
fn classes_and_imports_must_exist() {
    let game = Game::new();
    game.write("code/base.py", "class Actor: pass")
        .write("vendor/noise-1.0-py3-none-any.whl", "")
        .write_main_script("", "pass");
    for text in ["from base import Actor", "from base import *", "Actor = make()", "if x:\n  class Actor: pass"] {
        game.write("code/a.py", text).assert_diagnostics(&[]);
    }
    game.write("code/a.py", "def f():\n  class Actor: pass").assert_diagnostics(&["missing-class scenes/main.ptscn"]);
    game.write_main_script("import noise, tomllib\nimport numpy\nif TYPE_CHECKING:\n  import scipy", "import numpy")
        .assert_diagnostics(&["unresolved-import code/a.py"]);
}

#[test]
fn syntax_errors_keep_uses_and_are_reported_in_deep_check() {
    let game = Game::new();
    game.write_assets(&["a.wav"]);
    for broken in ["if x", "x = (", "x = 'open", "if x:", "print 'old'", "x = = 1"] {
        game.write_main_script("", &format!("{broken}\npite.play('res://a.wav')")).assert_diagnostics(&[]);
        game.assert_diagnostics_with(Options::default().deep(true), &["invalid-script code/a.py"]);
    }
}

#[test]
fn latin_1_script_is_read_and_reported() {
    let game = Game::new();
    game.write_assets(&["a.wav"])
        .write_main_script("", "pass")
        .write("code/a.py", [&b"# caf\xe9\n"[..], format_actor_script("", "pite.play('a.wav')").as_bytes()].concat());
    game.assert_diagnostics(&["encoding code/a.py"]);
}

#[test]
fn why_and_unused_distinguish_reachable_unreachable_and_unused() {
    let game = Game::new();
    game.write_assets(&["a.wav", "loose.wav", "old.wav"])
        .write_main_script("import lib", "pass")
        .write("code/lib.py", "\nA = 'res://a.wav'");
    let mut project = game.write("tool.py", "x = ['res://loose.wav', 'res://a.wav']").open();
    let why = project.why("a.wav").unwrap();
    let chain: Vec<_> = why.chain.iter().map(|step| (step.file.as_str(), step.line)).collect();
    assert_eq!((chain, why.references.len()), (vec![(MAIN_SCENE, 15), ("code/a.py", 2), ("code/lib.py", 2)], 2));
    assert_eq!(
        ["loose.wav", "old.wav"].map(|file| project.why(file).unwrap().standing),
        [Standing::Unreachable, Standing::Unused]
    );
    let unused = project.unused().unwrap();
    assert_eq!(unused.unused.iter().map(|file| (file.path.as_str(), file.size)).collect::<Vec<_>>(), [("old.wav", 60)]);
    assert_eq!(unused.unreachable.iter().map(|file| file.path.as_str()).collect::<Vec<_>>(), ["loose.wav", "tool.py"]);
}

#[test]
fn paths_built_for_the_file_system_are_uses() {
    let game = Game::new();
    game.write_assets(&["sfx/a.wav", "other/b.wav"]);
    for body in [
        "pite.play(str(ROOT / 'sfx' / 'a.wav'))",
        "pite.play(f'{ROOT}/sfx/a.wav')",
        "for f in Path('sfx').iterdir(): use(f)",
        "use(os.listdir('sfx'))",
        "self.p = os.path.join('sfx', n)",
        "use(f'./sfx/{n}')",
        "glob('sfx/[ab].wav')",
        "pite.play('res://sfx/NAME.wav'.replace('NAME', n))",
        "Template('res://sfx/$n.wav'), Template('res://sfx/${n}.wav')",
        "'''\\nres://sfx/a.wav,res://sfx/gone.wav'''.split(',')",
        "use('SFX/A.wav'); re.match(r'res://x/(.*)\\.wav', f'res://x/{n}.wav is missing')",
    ] {
        game.write_main_script("", body).assert_diagnostics(&["unused-asset other/b.wav"]);
    }
    game.write_main_script("", "pite.play(f'res://SFX/{n}.wav')")
        .assert_diagnostics(&["unmatched-pattern code/a.py", "unused-asset other/b.wav"]);
}

#[test]
fn externally_assigned_name_is_not_constant() {
    let game = Game::new();
    game.write_assets(&["en/a.wav", "fr/a.wav"])
        .write("code/cfg.py", "LANG = 'en'\ndef voice(): return f'res://{LANG}/a.wav'");
    game.write_main_script("import cfg", "pass").assert_diagnostics(&["unused-asset fr/a.wav"]);
    game.write_main_script("import cfg as c", "c.LANG = pick()").assert_diagnostics(&[]);
}

#[test]
fn imports_and_patterns_reach_unscanned_files() {
    let game = Game::new();
    game.write_assets(&["a.wav"])
        .write("code/target/aim.py", "X = 'res://a.wav'")
        .write_main_script("from target import aim", "pass")
        .assert_diagnostics(&[]);
    game.rename("code/target", "code/gen")
        .write("pite-check.toml", "exclude = ['code/gen']")
        .write_main_script("import gen.aim", "pass")
        .assert_diagnostics(&[]);
    game.remove("code/gen")
        .write("dist/one.ptscn", format_scene(&[format_node("n", "Node", "x = 'res://a.wav'")]))
        .write_main_script("", "load(f'res://dist/{n}.ptscn')")
        .assert_diagnostics(&[]);
    #[cfg(unix)]
    {
        game.write("lib/x.py", "import pite\npite.play(f'res://code/{n}.wav'); pite.play('gone.wav')")
            .write_main_script("import common.x", "pass");
        std::os::unix::fs::symlink("../lib", game.root.join("code/common")).unwrap();
        std::os::unix::fs::symlink("../a.wav", game.root.join("code/alias.wav")).unwrap();
        game.assert_diagnostics(&["missing-asset lib/x.py"]);
    }
}

#[test]
fn atlas_assignment_keeps_possible_frames_used() {
    let game = Game::new();
    game.write_atlas("old", &["a"], "")
        .write_atlas("new", &["a", "x"], "")
        .write("code/base.py", "class Base:\n  def f(self): self.atlas = 'res://new.atlas.json'");
    game.write_main_scene(&[
        format_sprite("s", "atlas = 'res://old.atlas.json'; frame = 'a'"),
        format_script_table("code/a.py"),
    ]);
    game.write("code/a.py", format_actor_script("import base", "self.frame = 'x'")).assert_diagnostics(&[]);
}

#[test]
fn dedented_line_in_brackets_is_valid() {
    let game = Game::new();
    game.write_main_script("", "pass")
        .write("code/a.py", "class Actor:\n  def f(self):\n    if (a and\n#  b and\n  c): pite.play('x.wav')");
    game.assert_diagnostics_with(Options::default().deep(true), &[MISSING]);
}

#[test]
fn misspelled_script_path_keeps_script_frames_used() {
    let game = Game::new();
    game.write_atlas("sheet", &["idle", "run", "spare"], "")
        .write("code/a.py", format_actor_script("", "self.frame = 'run'"));
    game.write_main_scene(&[
        format_sprite("s", "atlas = 'res://sheet.atlas.json'; frame = 'idle'"),
        format_script_table("code/typo.py"),
    ]);
    let diagnostics = game.assert_diagnostics(&["missing-script scenes/main.ptscn", "unused-frame sheet.atlas.json"]);
    assert!(diagnostics[1].message.contains("spare"));
}
