//! `reimport` and `mv`.

use pite_assets::{Lock, Plan};

use crate::support::*;

#[test]
fn reimport_repairs_every_reference_kind_and_nothing_else() {
    let game = Game::new();
    game.write_assets(&["old/a.png", "old/step_1.wav", "old/faces/x.png"])
        .write_atlas("old/sheet", &["f"], "")
        .write("old/levels.json", "{}");
    let files = [
        (
            "pite.toml",
            "project.icon = '''res://old/a.png'''\nexport.include = ['old/faces', 'old/a.png']\nplugins.p = true"
                .to_owned(),
        ),
        ("pite-check.toml", "keep = ['old/faces/**']".to_owned()),
        ("plugins/p/plugin.toml", "[[nodes]]\ntype_name = 'T'\nprops = { icon = \"res://old/a.png\" }".to_owned()),
        ("m.ptmap", "atlas = '../old/sheet.atlas.json' # was \"res://old/a.png\"\ntile_size = [8, 8]".to_owned()),
        ("broken.ptscn", "[[node]\ntexture = \"res://old/a.png\"".to_owned()),
        ("code/dirs.py", "ROOT = 'res://'\nDIR = ROOT + 'old/'\nSTEP = 'res://old/step_%d.wav'".to_owned()),
        (
            "code/a.py",
            format_actor_script(
                "from dirs import DIR, STEP",
                "pite.play(DIR + 'step_1.wav'); pite.play(STEP % n)\n\
                 x = 'res://' 'old/a.png', 'old/a.png', 'res://old/levels.json', 'res://old'\n\
                 pite.play(f'old/step_{n}.wav')",
            ),
        ),
        (
            MAIN_SCENE,
            format_scene(&[
                format_sprite(
                    "s",
                    "atlas = 'res://old/sheet.atlas.json'; frame = 'f'; x = { y = ['res://old/a.png'] }",
                ),
                format_script_table("code/a.py"),
            ]),
        ),
    ];
    files.iter().for_each(|(path, text)| _ = game.write(path, text));
    game.assert_diagnostics(&[]);
    game.reimport();
    assert!(game.rename("old", "new/er").reimport().is_ok());
    for (path, text) in &files {
        assert_eq!(game.read(path), text.replace("old", "new/er"), "{path}");
    }
    game.assert_diagnostics(&[]);
}

#[test]
fn check_reports_move_only_if_repairable() {
    let game = Game::new();
    game.write_assets(&["sfx/a.wav", "sfx/b.wav", "sfx/step_1.wav", "sfx/step_2.wav"]);
    game.write_main_script(
        "SFX = 'res://sfx/'",
        "pite.play(SFX + 'a.wav')\npite.play(SFX + 'b.wav')\npite.play(f'{SFX}step_{n}.wav')",
    )
    .reimport();
    let script = game.read("code/a.py");
    game.rename("sfx/a.wav", "sfx/deep/c.wav").rename("sfx/b.wav", "b.wav").rename("sfx/step_2.wav", "step_2.wav");
    let diagnostics = game.assert_diagnostics(&["moved-asset code/a.py", "missing-asset code/a.py"]);
    assert_eq!(
        diagnostics[0].message,
        "references moved asset \"res://sfx/a.wav\" (now at \"res://sfx/deep/c.wav\"); run 'pite reimport'"
    );
    let lines: Vec<_> = game.reimport().unrepaired.iter().map(|reference| reference.location.line).collect();
    assert_eq!((lines, game.read("code/a.py")), (vec![6, 7], script.replace("'a.wav'", "'deep/c.wav'")));
}

#[test]
fn mv_repairs_relative_instances_and_default_main_scene() {
    let game = Game::new();
    game.write("scenes/b.ptscn", format_scene(&[format_node("b", "Node", "")]))
        .write_main_scene(&[format_instance("b.ptscn", "b_", "")])
        .write("pite.toml", "[project] # mine\r\nname = 'x'\r\n");
    game.move_file(MAIN_SCENE, "levels/one/start.ptscn").unwrap();
    assert_eq!(
        game.read("pite.toml"),
        "[project] # mine\r\nmain_scene = \"res://levels/one/start.ptscn\"\r\nname = 'x'\r\n"
    );
    assert!(game.read("levels/one/start.ptscn").contains("\"../../scenes/b.ptscn\""));
    game.assert_diagnostics(&[]);
}

#[test]
fn reimport_never_separates_sheet_from_sidecar() {
    let game = Game::new();
    game.write_atlas("sheet", &["f"], "")
        .write_main_scene(&[format_sprite("s", "atlas = 'res://sheet.atlas.json'; frame = 'f'")])
        .reimport();
    game.rename("sheet.atlas.json", "art/cast.atlas.json").assert_diagnostics(&["moved-asset scenes/main.ptscn"]);
    game.reimport();
    assert_eq!(game.read("art/cast.atlas.json"), format_sidecar("cast.png", &["f"], ""));
    game.rename("art/cast.png", "x.png")
        .rename("art/cast.atlas.json", "y.atlas.json")
        .assert_diagnostics(&["missing-asset scenes/main.ptscn"]);
    let old_files = game.take_snapshot();
    assert_eq!(game.reimport().unresolved.len(), 2);
    assert_eq!(game.take_snapshot(), old_files);
    assert!(game.rename("y.atlas.json", "x.atlas.json").reimport().is_ok());
    game.assert_diagnostics(&[]);
}

#[test]
fn mv_resolves_ambiguous_duplicates() {
    let game = Game::new();
    let duplicate = generate_asset("a.png", "duplicate");
    game.write("a.png", &duplicate)
        .write("b.png", &duplicate)
        .write_main_scene(&[format_textured_sprite("a", "a.png"), format_textured_sprite("b", "b.png")])
        .reimport();
    let uid = game.get_uid("b.png");
    assert_eq!(game.rename("a.png", "x.png").rename("b.png", "y.png").reimport().unresolved.len(), 2);
    game.assert_diagnostics(&["missing-asset scenes/main.ptscn"; 2]);
    game.move_file("a.png", "y.png").unwrap();
    game.move_file("b.png", "x.png").unwrap();
    assert_eq!(
        (game.read(MAIN_SCENE), game.get_uid("x.png")),
        (format_scene(&[format_textured_sprite("a", "y.png"), format_textured_sprite("b", "x.png")]), uid)
    );
}

#[test]
fn mv_lists_broken_import() {
    let game = Game::new();
    game.write("code/lib.py", "X = 1").write_main_script("import lib", "pass");
    assert!(game.move_file("code", "logic").unwrap().is_ok());
    let unrepaired = game.move_file("logic/lib.py", "logic/util.py").unwrap().unrepaired;
    assert_eq!(
        unrepaired
            .iter()
            .map(|reference| (reference.location.file.as_str(), reference.location.line))
            .collect::<Vec<_>>(),
        [("logic/a.py", 2)]
    );
}

#[test]
fn mv_preserves_invalid_utf8() {
    let game = Game::new();
    game.write_assets(&["a.wav"])
        .write("tool.py", b"# caf\xe9\nx = r'res://a.wav'")
        .move_file("a.wav", "é.wav")
        .unwrap();
    assert_eq!(game.take_snapshot()["tool.py"], b"# caf\xe9\nx = 'res://\\u00e9.wav'");
}

#[test]
fn rejected_move_changes_nothing() {
    let game = Game::new();
    game.write_assets(&["a.png", "b.png", "art/c.png"])
        .write_atlas("sheet", &["f"], "")
        .write("x.atlas.json", "{}")
        .write_main_scene(&[format_textured_sprite("s", "a.png")]);
    let mut permissions = game.root.join(MAIN_SCENE).metadata().unwrap().permissions();
    permissions.set_readonly(true);
    std::fs::set_permissions(game.root.join(MAIN_SCENE), permissions).unwrap();
    let old_files = game.take_snapshot();
    for (old, new, expected_message) in [
        ("a.png", "c.png", "scenes/main.ptscn: the file is read-only"),
        ("gone.png", "c.png", "does not exist"),
        ("typo.png", "b.png", "nothing references it"),
        ("b.png", "a.png", "already exists"),
        ("b.png", ".wip/b.png", "skips"),
        ("b.png", "b.wav", "kind"),
        ("b.png", "a.png/b.png", "not a directory"),
        ("art", "art/deeper", "inside"),
        ("sheet.png", "x.png", "cannot follow it"),
        ("pite.toml", "x.toml", "fixed"),
    ] {
        let error = game.move_file(old, new).unwrap_err().to_string();
        assert!(error.contains(expected_message), "{error}");
        assert_eq!(game.take_snapshot(), old_files);
    }
}

#[test]
fn apply_rejects_file_modified_after_planning() {
    let game = Game::new();
    game.write_assets(&["a.png"]).write_main_scene(&[format_textured_sprite("s", "a.png")]);
    let (lock, mut project) = (Lock::acquire(&game.root).unwrap(), game.open());
    let plan = Plan::rename(&mut project, &[("a.png", "b.png")]).unwrap();
    let old_files = game.edit(MAIN_SCENE, "Root", "Mine").take_snapshot();
    assert!(plan.apply(&lock, &mut project).unwrap_err().to_string().contains(MAIN_SCENE));
    assert_eq!(game.take_snapshot(), old_files);
}

/// A game whose reimport rewrites many files.
fn create_large_game() -> Game {
    let game = Game::new();
    (0..150).for_each(|i| {
        _ = game.write(&format!("scenes/{i}.ptscn"), format_scene(&[format_textured_sprite(&format!("s{i}"), "a.png")]))
    });
    game.write_assets(&["a.png"]).reimport();
    game.rename("a.png", "b.png");
    game
}

#[test]
fn reimport_completes_killed_run() {
    let control = create_large_game();
    let old = control.take_snapshot();
    control.reimport();
    let new = control.take_snapshot();
    for trigger in [".pite/stage/3", ".pite/stage/140", ".pite/journal"] {
        let game = create_large_game();
        let mut child = crate::pite(&game, &["reimport"]).stdout(std::process::Stdio::null()).spawn().unwrap();
        while !game.root.join(trigger).exists() && child.try_wait().unwrap().is_none() {}
        child.kill().unwrap();
        child.wait().unwrap();
        assert!(game.take_snapshot().iter().all(|(path, bytes)| *bytes == old[path] || *bytes == new[path]));
        assert!(crate::pite(&game, &["reimport"]).output().unwrap().status.success());
        assert!(game.take_snapshot() == new);
    }
}

#[test]
fn concurrent_runs_are_serialized() {
    let game = create_large_game();
    game.write_assets(&["c.png", "d.png"])
        .write_main_scene(&[format_textured_sprite("c", "c.png"), format_textured_sprite("d", "d.png")]);
    let commands: [&[&str]; 4] = [&["reimport"], &["mv", "c.png", "x.png"], &["reimport"], &["mv", "d.png", "y.png"]];
    let children =
        commands.map(|arguments| crate::pite(&game, arguments).stdout(std::process::Stdio::null()).spawn().unwrap());
    assert!(children.map(|mut child| child.wait().unwrap().success()).iter().all(|&is_success| is_success));
    assert_eq!(
        game.read(MAIN_SCENE),
        format_scene(&[format_textured_sprite("c", "x.png"), format_textured_sprite("d", "y.png")])
    );
    game.assert_diagnostics_with(pite_assets::Options::default().all(true), &[]);
}

#[test]
fn mv_rejects_destination_that_is_still_referenced() {
    let game = Game::new();
    game.write_assets(&["a.png", "b.png"])
        .write_main_scene(&[format_textured_sprite("a", "a.png"), format_textured_sprite("b", "b.png")])
        .reimport();
    assert!(game.rename("b.png", "c.png").move_file("a.png", "b.png").unwrap_err().to_string().contains("reimport"));
}

#[test]
fn second_reimport_keeps_move_ambiguous() {
    let game = Game::new();
    let duplicate = generate_asset("a.png", "duplicate");
    game.write("hero.png", &duplicate)
        .write("spare.png", &duplicate)
        .write_main_scene(&[format_textured_sprite("s", "hero.png")])
        .reimport();
    game.remove("hero.png").rename("spare.png", "x.png");
    assert_eq!([game.reimport().unresolved.len(), game.reimport().unresolved.len()], [1, 1]);
}

#[test]
fn remaining_directory_is_not_a_move() {
    let game = Game::new();
    game.write_assets(&["saves/icon.png", "art/x.png", "sfx/a.wav"])
        .write_main_script("SFX = 'res://sfx/'", "open(f'res://saves/{n}.json'); pite.play(SFX + 'a.wav')")
        .reimport();
    let script = game.read("code/a.py");
    assert!(game.move_file("saves/icon.png", "art/icon.png").unwrap().is_ok());
    assert!(game.rename("sfx/a.wav", "audio/a.wav").reimport().is_ok());
    assert_eq!(game.read("code/a.py"), script.replace("//sfx", "//audio"));
}

#[test]
fn mv_escapes_directory_constants_for_their_uses() {
    let game = Game::new();
    let top = "T = 'res://sfx/s%d.wav'\nU = 'res://sfx/s{}.wav'\nP = 'sfx/'";
    game.write_assets(&["sfx/s1.wav"])
        .write_main_script(top, "pite.play(T % n); pite.play(U.format(n)); pite.play(P + 's1.wav')");
    let script = game.read("code/a.py");
    assert!(game.move_file("sfx", "5% {x}").unwrap().is_ok());
    assert!(
        game.read("code/a.py").contains("T = 'res://5%% {x}/s%d.wav'\nU = 'res://5% {{x}}/s{}.wav'\nP = '5% {x}/'")
    );
    game.assert_diagnostics(&[]);
    game.rename("5% {x}", "sfx").write("code/a.py", &script);
    assert!(game.move_file("sfx", "5% off").unwrap().is_ok() && game.move_file("5% off", "sfx").unwrap().is_ok());
    assert_eq!(game.read("code/a.py"), script);
    game.write_assets(&["sfx_b.wav"])
        .write_main_script("H = 'res://sfx'", "pite.play(H + '/s1.wav')\npite.play(H + '_b.wav')");
    assert_eq!(game.move_file("sfx", "audio").unwrap().unrepaired[0].location.line, 5);
}

#[test]
fn overlong_name_does_not_block_later_runs() {
    let game = Game::new();
    let old_files = game.write_atlas("sheet", &["f"], "").take_snapshot();
    assert!(game.move_file("sheet.png", &format!("{}.png", "x".repeat(250))).is_err());
    assert_eq!(game.take_snapshot(), old_files);
    assert!(game.reimport().is_ok());
}

#[test]
fn mv_lists_moved_plugin() {
    let game = Game::new();
    game.write("pite.toml", "[plugins]\nfx = true").write("plugins/fx/plugin.toml", "");
    assert_eq!(game.move_file("plugins/fx", "plugins/glow").unwrap().unrepaired[0].location.line, 2);
}

#[cfg(unix)]
#[test]
fn reference_through_link_follows_canonical_file() {
    let game = Game::new();
    std::os::unix::fs::symlink("art", game.root.join("alias")).unwrap();
    game.write_assets(&["art/a.png"]).write_main_scene(&[format_textured_sprite("s", "alias/a.png")]).reimport();
    game.rename("art/a.png", "art/b.png").assert_diagnostics(&["moved-asset scenes/main.ptscn"]);
    game.reimport();
    assert_eq!(game.read(MAIN_SCENE), format_scene(&[format_textured_sprite("s", "art/b.png")]));
}

#[test]
fn data_files_are_rewritten_and_other_named_texts_are_listed() {
    let game = Game::new();
    let table = "name,sound\nhorn,res://sfx/a.wav,loud\nbell,res://b.wav\n";
    game.write_assets(&["sfx/a.wav", "b.wav"]).write("t.csv", table).write_main_script("", "open('story.ink')");
    game.write("notes.md", "res://sfx/a.wav").write("story.ink", "res://sfx/a.wav");
    let outcome = game.move_file("sfx", "audio").unwrap();
    assert_eq!(Vec::from_iter(outcome.in_data_files.iter().map(|left| left.location.file.as_str())), ["story.ink"]);
    assert!(!outcome.is_ok());
    assert_eq!(game.read("t.csv"), table.replace("sfx", "audio"));
}

#[test]
fn check_explains_unrepaired_move() {
    let game = Game::new();
    game.write_assets(&["sfx/step_1.wav", "sfx/step_2.wav", "sfx/hit.wav"]);
    game.write_main_script("SFX = 'res://sfx/'", "pite.play(f'{SFX}step_{n}.wav'); pite.play(SFX + 'hit.wav')")
        .reimport();
    assert!(!game.move_file("sfx/step_1.wav", "audio/").unwrap().is_ok());
    game.remove("audio");
    assert!(!game.move_file("sfx/hit.wav", "audio/").unwrap().is_ok());
    let diagnostics = game.assert_diagnostics(&["missing-asset code/a.py"]);
    assert_eq!(diagnostics[0].notes, ["if \"res://audio/hit.wav\" is meant, change this expression by hand"]);
}
