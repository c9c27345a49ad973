"""Adding, using and removing learned styles, with and without a running engine."""

import numpy as np
import pytest
from sketches import TUNE, TUNE_FILE, VERSION_1, VERSION_2, run

import stylebridge as sb
from stylebridge.bridge.osc.client import Client
from stylebridge.bridge.osc.packets import encode
from stylebridge.bridge.osc.protocol import REPLIES
from stylebridge.engine.errors import StylebridgeError
from stylebridge.engine.jobs import Engine
from stylebridge.engine.styles import store
from stylebridge.engine.styles.file import LearnedStyle, read_style
from stylebridge.engine.styles.names import LONGEST

pytestmark = pytest.mark.usefixtures("home")


def add(name, *options, file=VERSION_1):
    return run("styles", "add", file, "--name", name, *options)


def only(path, *parts):
    style = read_style(VERSION_1, parts)
    path.write_bytes(
        LearnedStyle({p: style.metadata[p] for p in parts}, style.arrays, 1).to_bytes()
    )
    return path


def test_a_running_engine_follows_the_store(start_engine, tmp_path):
    with Client(start_engine().port, patience=60) as client:
        before = sb.transfer(TUNE, "pop", engine=client).notes
        add("mine")
        assert [client.styles(job)[-1] for job in store.JOB_PARTS] == ["mine"] * 3
        assert (
            sb.dynamics(TUNE, "mine", engine=client).notes == sb.dynamics(TUNE, "mine").notes
        ).all()
        assert len(sb.transfer(TUNE, "mine", engine=client).tracks) == 2
        assert (sb.transfer(TUNE, "pop", engine=client).notes == before).all()

        add("mine", "--replace", file=only(tmp_path / "phrases", "arranger", "textures"))
        assert "mine" not in client.styles("live")
        with pytest.raises(StylebridgeError, match="mine has no touch"):
            sb.dynamics(TUNE, "mine", engine=client)

        run("styles", "remove", "mine")
        with pytest.raises(StylebridgeError, match="no transfer style 'mine'"):
            sb.transfer(TUNE, "mine", engine=client)


def test_a_full_store_takes_no_more_and_still_fits_a_reply(home):
    home.mkdir(parents=True)
    names = [f"{number:02}".ljust(LONGEST, "x") for number in range(store.MOST_STYLES)]
    for name in names:
        (home / f"{name}.stylebridge").write_bytes(VERSION_1.read_bytes())
    assert "limit" in add("more").output
    listed = Engine().styles("dynamics")
    assert listed[-len(names) :] == tuple(names)
    assert len(encode(REPLIES["styles"], id=1, job="dynamics", rows=listed)) <= 1400


@pytest.mark.parametrize(
    "name",
    ["../x", "a/b", "bach", "Jazz", "drums", "drums-x", "", "a:b", "a b", "x\n", "808", "nul", "é"],
)
def test_a_bad_name_is_refused_before_anything_is_written(tmp_path, name):
    for result in (add(name), run("learn", name, tmp_path)):
        assert result.exit_code == 1
        assert "cannot be called" in result.output
    assert not any(tmp_path.iterdir())


def test_a_style_is_replaced_only_when_asked(home, tmp_path):
    add("mine")
    other = only(tmp_path / "MINE.stylebridge", "touch", "live")
    for refused in (run("styles", "add", other), run("learn", "Mine", tmp_path)):
        assert "--replace" in refused.output
    assert (home / "mine.stylebridge").read_bytes() == VERSION_1.read_bytes()
    assert run("styles", "add", other, "--replace").output == "Added mine, for dynamics, live.\n"
    with pytest.raises(StylebridgeError, match="only a touch"):
        sb.transfer(TUNE, "mine")


@pytest.mark.parametrize("name", ["bach", "../mine", "*"])
def test_only_a_learned_style_can_be_removed(home, name):
    add("mine")
    outside = home.parent / "mine.stylebridge"
    outside.write_text("")
    assert "not a learned style" in run("styles", "remove", name).output
    assert outside.exists()
    assert run("styles", "list").output.split()[-1] == str(home / "mine.stylebridge")


def test_a_damaged_file_is_named_and_hurts_no_other_style(home, tmp_path):
    assert "not a style" in add("tune", file=TUNE_FILE).output
    add("mine")
    (home / "torn.stylebridge").write_bytes(VERSION_1.read_bytes()[:999])
    listing = run("styles")
    assert listing.stdout.splitlines()[0].split()[-1] == "mine"
    assert "torn.stylebridge is damaged" in listing.stderr
    out = tmp_path / "out.mid"
    assert "is damaged" in run("transfer", TUNE_FILE, "--to", "torn", "-o", out).output
    assert run("transfer", TUNE_FILE, "--to", "mine", "-o", out).exit_code == 0
    assert list(Engine().registry.resemblance(TUNE)) == ["mine"]
    assert run("styles", "remove", "torn").exit_code == 0


def test_a_learned_style_blends_with_the_styles_it_was_learned_with():
    add("mine")
    assert len(sb.transfer(TUNE, "Mine:0.4, bach:0.6").tracks) == 4


@pytest.mark.parametrize(
    ("blend", "reason"),
    [
        ("mine,yours", "learned without yours"),
        ("mine,pop", "learned without pop"),
        ("mine,polka", "Choose from .*, mine, yours"),
    ],
)
def test_a_blend_that_cannot_be_made_says_why(blend, reason):
    add("mine")
    add("yours")
    with pytest.raises(StylebridgeError, match=reason):
        sb.transfer(TUNE, blend)


def test_an_unknown_touch_lists_the_learned_ones_too():
    add("mine")
    with pytest.raises(StylebridgeError, match=r"Choose from jazz.*mine"):
        sb.dynamics(TUNE, "bach")


@pytest.mark.parametrize("files", [(VERSION_1, VERSION_1), (VERSION_1, VERSION_2)])
def test_of_two_runs_that_race_for_a_name_one_fails(home, monkeypatch, files):
    first, second = (file.read_bytes() for file in files)
    store.save("mine", first, replace=False)
    monkeypatch.setattr(store, "stamps", dict)  # as it was when the second run looked
    with pytest.raises(StylebridgeError, match="There is a style called mine"):
        store.save("mine", second, replace=False, passages=b"the second run's")
    assert [path.read_bytes() for path in home.parent.rglob("*") if path.is_file()] == [first]


def test_a_style_that_is_replaced_by_a_friends_loses_its_passages():
    store.save("mine", VERSION_2.read_bytes(), replace=False, passages=b"mine")
    add("mine", "--replace")
    assert not store.passages_path("mine").exists()


@pytest.mark.parametrize("file", [VERSION_1, VERSION_2])
def test_a_style_keeps_a_name_that_a_built_in_one_has_taken(home, file):
    built_in = sb.transfer(TUNE, "hymn").notes
    add("mine", file=file)
    (home / "hymn.stylebridge").write_bytes(file.read_bytes())
    assert np.array_equal(sb.transfer(TUNE, "hymn").notes, sb.transfer(TUNE, "mine").notes)
    assert np.array_equal(sb.transfer(TUNE, "builtin.hymn").notes, built_in)
