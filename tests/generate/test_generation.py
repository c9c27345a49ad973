"""generate, vary, morph, classify and the VAE's transfer, with the shipped weights."""

from dataclasses import replace
from pathlib import Path

import numpy as np
import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

from stylebridge.engine.errors import StylebridgeError
from stylebridge.engine.evaluation.measures import distance, parallels
from stylebridge.engine.jobs import Engine
from stylebridge.engine.midi.file import read_clip
from stylebridge.engine.music.clip import BEAT, Clip, Metre, ends, make_notes
from stylebridge.engine.music.key import Key
from stylebridge.engine.music.key_finding import KEY_SCALES, estimate_keys, main_key
from stylebridge.engine.music.metre import find_beats
from stylebridge.engine.options import Options

STYLES = ("bach", "folk", "pop", "ragtime", "hymn", "romantic", "quartet", "jazz", "bossa")
ODE, GRACE = (
    read_clip(Path(__file__).parents[2] / f"examples/{name}.mid")
    for name in ("ode-to-joy", "amazing-grace")
)
BLANK = Clip(make_notes([], 0, 0), 0)
ENGINE = Engine()
make = ENGINE.run_on_part


def tune(clip):
    return clip.notes[clip.notes["voice"] == 0]


@pytest.mark.parametrize("style", [*STYLES, "hymn:0.6,jazz:0.4"])
@pytest.mark.parametrize("key", ["Eb", "F#m"])
def test_a_new_phrase_is_four_bars_in_its_key_and_comes_home(style, key):
    key = Key.parse(key)
    clip = make("generate", replace(BLANK, key=key), Options(style, seed=1))
    assert clip.length == ends(tune(clip)).max() == 16 * BEAT
    assert KEY_SCALES[key.number, clip.notes["pitch"] % 12].mean() > 0.8
    assert (tune(clip)["pitch"][-1] - key.tonic) % 12 in (0, 4 - key.minor, 7)


@pytest.mark.parametrize("style", STYLES[:7])
def test_most_new_phrases_are_classified_as_their_style(style):
    clips = [make("generate", BLANK, Options(style, seed=seed)) for seed in range(5)]
    assert sum(next(iter(ENGINE.run("classify", clip))) == style for clip in clips) >= 3


@pytest.mark.parametrize("seed", range(4))
def test_a_minor_loop_is_not_in_its_relative_major(seed):
    key = Key.parse("Am")
    clip = make("generate", replace(BLANK, key=key, loop=True), Options("folk", seed=seed))
    assert main_key(estimate_keys(clip.notes, find_beats(clip))).tonic == key.tonic


def test_the_controls_of_a_transfer_leave_a_new_tune_as_it_is():
    sparse, busy = (make("generate", BLANK, Options("pop", density=d)) for d in (0, 1))
    assert tune(sparse)["pitch"].tolist() == tune(busy)["pitch"].tolist()
    assert len(sparse.notes) < len(busy.notes)
    alone = make("generate", BLANK, Options("pop", density=1, no_melody=True))
    assert len(alone.notes) == len(busy.notes) - len(tune(busy))


def test_a_new_phrase_over_given_chords_takes_their_key():
    clip = make("generate", BLANK, Options("hymn", chords="Bm G A Bm"))
    assert KEY_SCALES[Key.parse("Bm").number, clip.notes["pitch"] % 12].all()
    assert tune(clip)["pitch"][-1] % 12 in (11, 2, 6)


@pytest.mark.parametrize("style", ["bach", "folk", "pop"])
def test_a_reimagining_ends_where_a_clip_ends_in_mid_bar(style):
    clip = Clip(ODE.notes[ends(ODE.notes) <= 10 * BEAT], 10 * BEAT)
    result = make("transfer", clip, Options(style, model="vae"))
    assert result.length == clip.length >= ends(result.notes).max()


def test_a_clip_is_classified_by_its_notes_alone():
    chorale = make("transfer", ODE, Options("bach"))
    merged = chorale.notes.copy()
    merged["voice"], merged["velocity"] = 0, 100
    plain = Clip(merged, chorale.length, tempo=180)
    assert ENGINE.run("classify", plain) == ENGINE.run("classify", chorale)


def test_a_new_chorale_has_four_voices_without_parallels():
    clip = make("generate", BLANK, Options("bach"))
    assert len(np.unique(clip.notes["voice"])) == 4
    assert parallels(clip) == 0


@pytest.mark.parametrize("metre", [(3, 4), (6, 8), (7, 8), (5, 4), (1, 4)])
@pytest.mark.parametrize("temperature", [0, 2])
def test_a_new_phrase_fills_any_metre_at_any_temperature(metre, temperature):
    metre = Metre(*metre)
    clip = make(
        "generate", replace(BLANK, metres=(metre,)), Options("folk", temperature=temperature)
    )
    assert clip.length == ends(tune(clip)).max() == 4 * metre.bar_ticks


def test_each_seed_gives_its_own_phrase_and_always_that_one():
    tunes = [make("generate", BLANK, Options("folk", seed=n)).notes.tobytes() for n in (0, 1, 2, 0)]
    assert len(set(tunes)) == 3
    assert tunes[0] == tunes[3]


@pytest.mark.parametrize("job", ["vary", "morph"])
def test_distance_from_the_source_rises_with_the_amount(job):
    takes = [
        make(job, ODE, Options("", amount, target=GRACE)) for amount in (0, 0.1, 0.3, 0.5, 0.9)
    ]
    distances = [distance(ODE.notes, take.notes) for take in takes]
    assert distances[0] == 0
    assert (np.diff(distances) > 0).all()


def test_a_variation_keeps_the_accompaniment_and_the_last_note():
    source = make("transfer", ODE, Options("folk"))
    varied = make("vary", source, Options("", 1))
    assert [n for n in varied.notes.tolist() if n[4]] == [n for n in source.notes.tolist() if n[4]]
    assert tune(varied)[-1] == tune(source)[-1]
    assert distance(tune(source), tune(varied)) > 0.5


def test_a_variation_keeps_the_rests_and_the_register_of_a_bass_line():
    onsets = np.array([0, 1, 2, 3, 8, 9, 10, 11]) * BEAT
    bass = Clip(make_notes(onsets, BEAT, [36, 36, 43, 41, 36, 40, 43, 36]), 16 * BEAT)
    notes = make("vary", bass, Options("", 1)).notes
    assert not ((ends(notes) > 4 * BEAT) & (notes["onset"] < 8 * BEAT)).any()
    assert 30 <= notes["pitch"].min() <= notes["pitch"].max() <= 48


def test_even_the_nearest_variation_differs():
    assert all(distance(ODE.notes, make("vary", ODE, Options("", 0.05, n)).notes) for n in range(5))


def test_a_morph_ends_at_its_target_and_repeats_the_shorter_clip():
    bar = Clip(make_notes(np.arange(4) * BEAT, BEAT, [72, 74, 76, 79]), 4 * BEAT)
    last = make("morph", ODE, Options("", 1, target=bar))
    assert last.length == ODE.length
    assert last.notes["pitch"].tolist() == [72, 74, 76, 79] * (ODE.length // bar.length)


@pytest.mark.parametrize("style", STYLES[:4])
def test_a_reimagining_is_heard_as_its_new_style(style):
    source = make("transfer", ODE, Options("pop" if style == "folk" else "folk"))
    results = [make("transfer", source, Options(style, seed=n, model="vae")) for n in range(3)]
    assert {result.length for result in results} == {source.length}
    alike = (style, "hymn") if style == "bach" else (style,)  # the VAE's chorales are plain
    assert sum(next(iter(ENGINE.run("classify", result))) in alike for result in results) >= 2
    assert results[0].notes["velocity"].std() > 2


def test_shares_add_up():
    assert sum(ENGINE.run("classify", GRACE).values()) == pytest.approx(1, abs=0.01)


@pytest.mark.parametrize(
    ("job", "clip", "options", "code"),
    [
        ("generate", BLANK, Options("baroque"), "unknown_style"),
        ("generate", replace(BLANK, metres=(Metre(4, 3),)), Options("bach"), "bad_value"),
        ("generate", replace(BLANK, metres=(Metre(200, 1),)), Options("bach"), "bad_value"),
        ("vary", BLANK, Options(""), "empty"),
        ("vary", replace(ODE, drums=True), Options(""), "drums"),
        ("morph", ODE, Options(""), "empty"),
        ("morph", ODE, Options("", target=replace(ODE, drums=True)), "drums"),
        ("transfer", ODE, Options("bach", model="g2"), "bad_value"),
        ("transfer", ODE, Options("baroque", model="vae"), "unknown_style"),
    ],
)
def test_bad_input_is_refused(job, clip, options, code):
    with pytest.raises(StylebridgeError) as refused:
        make(job, clip, options)
    assert refused.value.code == code


@st.composite
def clips(draw):
    ticks = st.integers(0, 20 * BEAT) | st.integers(0, 40).map(lambda n: n * BEAT // 2)
    note = st.tuples(ticks, ticks, st.integers(0, 127), st.integers(1, 127), st.integers(0, 11))
    metres = st.sampled_from([(4, 4), (3, 4), (6, 8), (7, 8), (1, 16), (13, 2)])
    changes = [Metre(*draw(metres), onset) for onset in draw(st.sampled_from([[0], [0, 5000]]))]
    notes = make_notes(*np.array(draw(st.lists(note, min_size=1, max_size=25))).T)
    return Clip(notes, draw(ticks), metres=tuple(changes), pickup=draw(st.sampled_from([0, BEAT])))


@settings(max_examples=25)
@given(clips(), clips(), st.sampled_from([0.01, 0.5, 1]), st.sampled_from(STYLES[:3]))
def test_any_clip_gives_playable_notes_and_is_left_as_it_was(clip, other, amount, style):
    before, options = clip.notes.copy(), Options(style, amount, model="vae", target=other)
    for job in ("vary", "morph", "transfer"):
        try:
            result = make(job, clip, options)
        except StylebridgeError as error:
            assert "too short" in str(error)
            assert clip.length < 4 * BEAT or min(m.bar_ticks for m in clip.metres) < BEAT
            continue
        result.check()
        assert result.notes["length"].min() >= min(clip.notes["length"].min(), 1)
        assert result.notes["voice"].max() < len(result.tracks)
    assert sum(ENGINE.run("classify", clip).values()) == pytest.approx(1, abs=0.01)
    assert (clip.notes == before).all()
