"""Format 2 opens and plays for good. Its stored file, and what is recorded of it, never change.

The shipped models choose among its figures and voice them, so retraining those may change the
pitches and the choice. The figures themselves, and the rhythm that they all share, may not.
"""

import json
from dataclasses import replace

import numpy as np
import pytest
from hypothesis import given, settings
from hypothesis import strategies as st
from sketches import TUNE, VERSION_2, skank

import stylebridge as sb
from stylebridge.engine.errors import StylebridgeError
from stylebridge.engine.music.clip import BEAT, Clip, Metre, make_notes
from stylebridge.engine.styles.file import read_style
from stylebridge.engine.styles.format2.phrase_style import PhraseStyle, check_arrays
from stylebridge.engine.training.keyboard.extraction import codebook_of, find_passages
from stylebridge.engine.training.keyboard.pieces import make_piece

RECORDED = json.loads(VERSION_2.with_suffix(".json").read_text())


@pytest.fixture
def stored(home):
    home.mkdir(parents=True)
    for name in ("stored", "twin"):
        (home / f"{name}.stylebridge").write_bytes(VERSION_2.read_bytes())
    return "stored"


def accompaniment(style, **options):
    notes = sb.transfer(replace(TUNE, loop=True), style, **options).notes
    return notes[notes["voice"] > 0]


def test_it_is_read_as_recorded():
    file = read_style(VERSION_2)
    style = PhraseStyle.read(file.metadata["arranger"], file.arrays["arranger"])
    assert json.loads(json.dumps(style.codebook.figure(0))) == RECORDED["figure"]
    assert json.loads(json.dumps([*style.chord_bias.items()][:3])) == RECORDED["chords"]
    assert file.to_bytes() == VERSION_2.read_bytes()


def test_what_describes_a_figure_means_what_it_did():
    clip = skank(0)
    parts = (clip.notes[clip.notes["voice"] == voice] for voice in (1, 0))
    (passage,) = find_passages(make_piece(clip, *parts))
    assert passage.context == pytest.approx(RECORDED["context"], abs=0.001)
    assert passage.texture == pytest.approx(RECORDED["texture"], abs=0.001)


def test_it_plays_its_off_beat_stabs(stored):
    notes = accompaniment(stored)
    assert np.unique(notes["onset"]).tolist() == RECORDED["onsets"]
    assert set(notes["length"].tolist()) == {BEAT // 4}
    assert set(list(sb.classify(skank(99)))[:2]) == {stored, "twin"}


def test_it_has_its_touch(stored):
    for live, recorded in zip((False, True), RECORDED["velocities"], strict=True):
        played = sb.dynamics(skank(0, 1, played=False), stored, live=live).notes["velocity"]
        assert played.tolist() == pytest.approx(recorded, abs=2)


def test_it_thins_and_thickens_without_leaving_its_rhythm(stored):
    takes = [accompaniment(stored, density=density) for density in (0, 0.5, 1)]
    assert 2 * len(takes[0]) <= len(takes[2]) > len(takes[1]) > len(takes[0])
    assert all(set(take["onset"] % BEAT) == {BEAT // 2} for take in takes)


@pytest.mark.parametrize(("other", "tracks"), [("twin", 2), ("romantic", 2), ("bach", 4)])
def test_it_blends_with_any_style(stored, other, tracks):
    assert len(sb.transfer(TUNE, f"{stored},{other}").tracks) == tracks


@settings(max_examples=40)
@given(
    st.sampled_from(["figures", "cells", "notes", "contexts", "textures"]),
    st.integers(0, 10_000),
    st.sampled_from([-30, -1, 0, 1, 2, 5, 12, 55, 100, 144, 3000]),
)
def test_a_changed_number_is_refused_or_plays(tmp_path_factory, array, place, value):
    style, home = read_style(VERSION_2), tmp_path_factory.mktemp("home")
    numbers = style.arrays["arranger"][array]
    numbers.flat[place % numbers.size] = value
    parts = {part: style.metadata[part] for part in ("arranger", "textures")}
    (home / "styles").mkdir()
    (home / "styles" / "odd.stylebridge").write_bytes(
        replace(
            style, metadata=parts, arrays={part: style.arrays[part] for part in parts}
        ).to_bytes()
    )
    with pytest.MonkeyPatch.context() as patch:
        patch.setenv("STYLEBRIDGE_HOME", str(home))
        try:
            assert len(accompaniment("odd"))
        except StylebridgeError as error:
            assert error.code == "bad_weights"


@settings(max_examples=60)
@given(
    st.integers(0, 10_000),
    st.sampled_from([(4, 4), (3, 4), (6, 8), (7, 8), (2, 2), (13, 16)]),
    st.sampled_from([7, BEAT // 4, BEAT // 3, BEAT // 2]),
)
def test_the_figures_of_any_playing_can_be_stored(seed, metre, grid):
    random, length = np.random.default_rng(seed), 8 * Metre(*metre).bar_ticks
    onsets = (random.integers(length // grid, size=60) * grid).repeat(random.integers(1, 6, 60))
    count = len(onsets)
    notes = make_notes(onsets, random.integers(20, 2 * BEAT, count), random.integers(24, 96, count))
    piece = make_piece(Clip(notes, length, metres=(Metre(*metre),)), notes[:0], np.sort(notes))
    if passages := list(find_passages(piece)):
        check_arrays(PhraseStyle(codebook_of(passages), "pop", {}).arrays())
