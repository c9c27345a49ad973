"""Adding, using and removing learned styles, with and without a running engine."""

import pytest
from sketches import TUNE, TUNE_FILE, VERSION_1, run

from stylebridge.bridge.osc.client import Client
from stylebridge.bridge.osc.packets import encode
from stylebridge.bridge.osc.protocol import REPLIES
from stylebridge.engine.errors import StylebridgeError
from stylebridge.engine.jobs import Engine
from stylebridge.engine.options import Options
from stylebridge.engine.styles import store
from stylebridge.engine.styles.file import LearnedStyle, read_style
from stylebridge.engine.styles.names import LONGEST

pytestmark = pytest.mark.usefixtures("home")


def add(name, *options, file=VERSION_1):
    return run("styles", "add", file, "--name", name, *options)


def only(path, *parts):
    style = read_style(VERSION_1, parts)
    path.write_bytes(LearnedStyle({p: style.metadata[p] for p in parts}, style.arrays).to_bytes())
    return path


def test_a_running_engine_follows_the_shelf(start_engine, tmp_path):
    with Client(start_engine().port, patience=60) as client:
        before = client.transfer(TUNE, Options("pop")).notes
        add("mine")
        assert [client.styles(job)[-1] for job in store.JOB_PARTS] == ["mine"] * 3
        assert (client.dynamics(TUNE, "mine") == Engine().dynamics(TUNE, "mine")).all()
        assert client.transfer(TUNE, Options("mine")).voice_names == ("Melody", "Accompaniment")
        assert (client.transfer(TUNE, Options("pop")).notes == before).all()

        add("mine", "--replace", file=only(tmp_path / "phrases", "arranger", "textures"))
        assert "mine" not in client.styles("live")
        with pytest.raises(StylebridgeError, match="mine has no touch"):
            client.dynamics(TUNE, "mine")

        run("styles", "remove", "mine")
        with pytest.raises(StylebridgeError, match="no transfer style 'mine'"):
            client.transfer(TUNE, Options("mine"))


def test_a_full_shelf_takes_no_more_and_still_fits_a_reply(home):
    home.mkdir(parents=True)
    names = [f"{number:02}".ljust(LONGEST, "x") for number in range(store.MOST_STYLES)]
    for name in names:
        (home / f"{name}.stylebridge").write_bytes(VERSION_1.read_bytes())
    assert "limit" in add("more").output
    listed = Engine().styles()["dynamics"]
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
        Engine().transfer(TUNE, Options("mine"))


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
    assert listing.stdout.splitlines()[0].split()[-2:] == ["ragtime", "mine"]
    assert "torn.stylebridge is damaged" in listing.stderr
    out = tmp_path / "out.mid"
    assert "is damaged" in run("transfer", TUNE_FILE, "--to", "torn", "-o", out).output
    assert run("transfer", TUNE_FILE, "--to", "mine", "-o", out).exit_code == 0
    assert list(Engine().registry.resemblance(TUNE)) == ["mine"]
    assert run("styles", "remove", "torn").exit_code == 0


def test_a_learned_style_blends_with_its_kin():
    add("mine")
    assert len(Engine().transfer(TUNE, Options("Mine:0.4, bach:0.6")).voice_names) == 4


@pytest.mark.parametrize(
    ("blend", "reason"),
    [
        ("mine,yours", "cannot be blended"),
        ("mine,pop", "learned without pop"),
        ("mine,polka", "Choose from .*ragtime, mine, yours"),
    ],
)
def test_a_blend_that_cannot_be_made_says_why(blend, reason):
    add("mine")
    add("yours")
    with pytest.raises(StylebridgeError, match=reason):
        Engine().transfer(TUNE, Options(blend))


def test_an_unknown_touch_lists_the_learned_ones_too():
    add("mine")
    with pytest.raises(StylebridgeError, match=r"Choose from jazz.*mine"):
        Engine().dynamics(TUNE, "bach")
