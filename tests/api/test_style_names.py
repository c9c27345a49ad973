"""The table of built-in styles, and learned ones that have their names."""

import shutil
from pathlib import Path

import pytest

import stylebridge as sb
from stylebridge.engine.styles.builtin import PHRASE_STYLES, STYLES

ODE = sb.read(Path(__file__).parents[2] / "examples/ode-to-joy.mid")
LEARNED = Path(__file__).parents[1] / "styles/version-1.stylebridge"
JOBS = {
    "transfer": lambda style: sb.transfer(ODE, style),
    "blend": lambda style: sb.transfer(ODE, f"{style}:0.7,bach:0.3"),
    "typed chords": lambda style: sb.transfer(ODE, style, chords="D A"),
    "generate": lambda style: sb.generate(style),
    "reimagine": lambda style: sb.transfer(ODE, style, model="vae"),
    "dynamics": lambda style: sb.dynamics(ODE, style),
    "live touch": lambda style: sb.dynamics(ODE, style, live=True),
    "perform": lambda style: sb.perform(ODE, style),
}


@pytest.fixture
def learn(home):
    home.mkdir(parents=True)
    return lambda name: shutil.copy(LEARNED, home / f"{name}.stylebridge")


@pytest.mark.parametrize("name", PHRASE_STYLES)
def test_a_phrase_style_has_the_tracks_and_programs_of_its_row(name):
    tracks = sb.Clip.from_bytes(sb.generate(name).to_bytes()).tracks
    assert [(track.name, track.program) for track in tracks] == list(STYLES[name].parts)


def test_every_style_that_is_listed_has_a_row():
    assert {name for names in sb.styles().values() for name in names} == set(STYLES)


@pytest.mark.parametrize("job", JOBS.values(), ids=JOBS)
def test_a_learned_style_keeps_a_name_that_a_built_in_one_has_now(learn, job):
    learn("mine"), learn("hymn")
    assert job("hymn").to_bytes() == job("mine").to_bytes()


def test_the_built_in_one_stays_within_reach(learn):
    built_in = sb.transfer(ODE, "hymn").to_bytes()
    learn("hymn")
    assert {"hymn", "builtin.hymn"} <= set(sb.styles()["transfer"])
    assert sb.transfer(ODE, "builtin.hymn").to_bytes() == built_in
    assert {"hymn", "builtin.hymn"} <= set(sb.classify(ODE))


def test_jazz_is_a_phrase_style_and_a_touch():
    assert len(sb.transfer(ODE, "jazz").tracks) == 3
    assert sb.dynamics(ODE, "jazz").notes["onset"].tolist() == ODE.notes["onset"].tolist()
