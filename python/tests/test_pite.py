import json
import shutil
import subprocess
import sys
from pathlib import Path

import pite
import pytest

EXAMPLE = Path(__file__).parents[2] / "examples" / "lantern"
CAST = "res://art/cast.atlas.json"


@pytest.fixture
def game(tmp_path, monkeypatch):
    root = shutil.copytree(EXAMPLE, tmp_path / "game")
    monkeypatch.chdir(root / "scripts")
    return root


def test_frames_are_sorted_and_reflect_file_changes(game):
    assert pite.frames(CAST) == ["keeper_idle", "keeper_sleep", "keeper_step", "moth_down", "moth_up"]
    sidecar = game / "art/cast.atlas.json"
    sidecar.write_text(sidecar.read_text().replace("keeper_sleep", "a_nap"))
    assert pite.frames(CAST)[0] == "a_nap"


def test_missing_atlas_raises_diagnostic(game):
    with pytest.raises(pite.Error) as raised:
        pite.frames("res://art/cats.atlas.json")
    (diagnostic,) = raised.value.findings
    assert diagnostic.code == "missing-asset"
    assert CAST in diagnostic.notes[0]


def test_missing_project_raises_error(tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)
    with pytest.raises(pite.Error, match="no pite.toml"):
        pite.frames(CAST)


def test_resolve_validates_sprite(game):
    sprite = pite.Sprite2D()
    assert (sprite.texture, sprite.atlas, sprite.frame) == (None, None, None)
    sprite.atlas = CAST
    with pytest.raises(pite.Error, match="no `frame`"):
        sprite.resolve()
    sprite.frame = "moth"
    with pytest.raises(pite.Error, match='no frame "moth"; it has "keeper_idle", .*"moth_up"'):
        sprite.resolve()
    sprite.frame = "keeper_step"
    assert (sprite.resolve().texture, sprite.resolve().source) == ("res://art/cast.png", (16, 0, 16, 16))
    sprite.texture = "res://art/lantern.png"
    with pytest.raises(pite.Error, match="both `texture` and `atlas`"):
        sprite.resolve(pite.Project())


def test_setting_frame_changes_uv_but_not_batches(game):
    project = pite.Project(game)
    scene = project.scene()

    def keeper(batches):
        (cast,) = (batch for batch in batches if batch.texture == "res://art/cast.png")
        (quad,) = (quad for quad in cast.quads if quad.position == scene.sprite("keeper").position)
        return quad.uv

    before = project.draw_list(scene)
    scene.sprite("keeper").frame = "moth_up"
    after = project.draw_list(scene)
    assert keeper(before) == pytest.approx((0, 0, 0.2, 1))
    assert keeper(after) == pytest.approx((0.6, 0, 0.8, 1))
    assert len(after) == len(before)
    assert scene.sprite("west_moth").frame == "moth_up"


def test_recheck_returns_delta(game):
    project = pite.Project()
    assert project.root == game.resolve()
    assert [diagnostic.code for diagnostic in project.check()] == ["unused-frame", "unused-asset"]
    (game / "sfx/chime.wav").unlink()
    delta = project.recheck(game / "sfx/chime.wav")
    assert [(diagnostic.code, diagnostic.file) for diagnostic in delta.added] == [
        ("missing-asset", "scripts/sounds.py")
    ]
    project.set_text("scripts/sounds.py", "")
    assert delta.added[0] in project.recheck().removed
    project.set_text("scripts/sounds.py", None)
    assert project.recheck().error_count == 1


def test_wheel_installs_native_program(game):
    program = Path(sys.executable).with_name("pite-assets")
    assert not program.read_bytes().startswith(b"#!")
    report = json.loads(subprocess.run([program, "check", "--json"], capture_output=True, check=True).stdout)
    assert (report["ok"], len(report["warnings"])) == (True, 2)


def test_pack_writes_sheet_and_protects_other_files(game):
    atlas = pite.pack("art/lantern.png", "art/halves.png", grid=(16, 8))
    assert pite.frames(atlas) == ["halves_0", "halves_1"]
    with pytest.raises(pite.Error, match="not made by pack"):
        pite.pack("art/halves.png", "art/lantern.png", grid=(8, 8), project=game)
