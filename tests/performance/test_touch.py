"""What a musician may expect of the shipped touch models, on clips and live alike."""

from concurrent.futures import ThreadPoolExecutor
from dataclasses import replace

import numpy as np
import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

from stylebridge.engine.errors import StylebridgeError
from stylebridge.engine.models.performance.clip import ClipTouch
from stylebridge.engine.models.performance.live import LiveTouch
from stylebridge.engine.models.performance.styles import STYLES
from stylebridge.engine.music.clip import BEAT, MAX_NOTES, Clip, Metre, make_notes
from stylebridge.weights import SHIPPED

CLIP, LIVE = ClipTouch(SHIPPED), LiveTouch(SHIPPED)
both_models = pytest.mark.parametrize("touch", [CLIP, LIVE], ids=["clip", "live"])
every_style = pytest.mark.parametrize("style", STYLES)
TUNE_FROM = 67


def song(bars=8, velocity=80):
    """A tune in mixed note values over a bass and half-bar chords."""
    random = np.random.default_rng(1)
    rows = []
    for bar in range(bars):
        start, chord = bar * 4, [(48, 55, 64), (45, 57, 60), (41, 57, 60), (43, 59, 62)][bar % 4]
        rows += [(start + half, 1.9, pitch) for half in (0, 2) for pitch in chord]
        for length in random.permutation([1, 1, 0.5, 0.5, 0.5, 0.5]):
            rows.append((start, length * 0.95, random.choice([67, 69, 72, 74, 76, 79])))
            start += length
    onset, length, pitch = np.array(sorted(rows)).T
    return Clip(make_notes(onset * BEAT, length * BEAT, pitch, velocity), bars * 4 * BEAT, 100)


def with_column(clip, name, values):
    notes = clip.notes.copy()
    notes[name] = values
    return replace(clip, notes=notes)


@both_models
@every_style
def test_a_flat_clip_comes_alive_around_its_level_with_the_tune_on_top(touch, style):
    clip = song(16, 72)
    styled, tune = touch.velocities(clip, style), clip.notes["pitch"] >= TUNE_FROM
    assert 6 < styled.std() < 1.3 * 16  # real jazz, the widest style, has 16
    assert abs(styled.mean() - 72) < 3
    assert styled[tune].mean() > styled[~tune].mean() + 5


@both_models
@every_style
def test_a_bare_melody_is_shaped_too(touch, style):
    clip = song()
    melody = replace(clip, notes=clip.notes[clip.notes["pitch"] >= TUNE_FROM])
    styled = touch.velocities(melody, style)
    assert styled.std() > 3
    assert abs(styled.mean() - 80) < 10


@both_models
def test_the_styles_differ(touch):
    jazz, classical, pop = (touch.velocities(song(), style) for style in STYLES)
    for one, other in ((jazz, classical), (jazz, pop), (classical, pop)):
        assert np.abs(one - other).mean() > 2


@both_models
def test_amount_runs_steadily_from_the_input(touch):
    moved = [np.abs(touch.velocities(song(), "jazz", a) - 80).mean() for a in (0, 0.25, 0.5, 1)]
    assert moved[0] == 0
    assert moved[1:] == pytest.approx([moved[3] / 4, moved[3] / 2, moved[3]], abs=0.5)
    assert (touch.velocities(song(2, 127), "jazz", 0) == 127).all()


@both_models
@every_style
@pytest.mark.parametrize("velocity", [20, 100, 127])
def test_under_one_percent_of_a_flat_clip_hits_either_end(touch, style, velocity):
    styled = touch.velocities(song(32, velocity), style)
    assert np.isin(styled, (1, 127)).mean() < 0.01
    assert styled.std() > 2
    assert min(velocity, 88) - 4 < styled.mean() < velocity + 3


@both_models
@every_style
@pytest.mark.parametrize(("first", "second"), [(40, 100), (100, 40), (60, 80), (90, 127)])
def test_soft_bars_stay_soft_and_loud_bars_loud(touch, style, first, second):
    clip = song()
    later = clip.notes["onset"] >= 16 * BEAT
    styled = touch.velocities(with_column(clip, "velocity", np.where(later, second, first)), style)
    assert (styled[later].mean() - styled[~later].mean()) / (second - first) > 0.65


@both_models
@every_style
@pytest.mark.parametrize("every", [3, 7, 19])
def test_accents_stay_accents(touch, style, every):
    clip = song()
    accents = np.arange(every, len(clip.notes) - 1, every)
    written = np.full(len(clip.notes), 70)
    written[accents] = 100
    styled = touch.velocities(with_column(clip, "velocity", written), style)
    assert (styled[accents] > np.maximum(styled[accents - 1], styled[accents + 1])).all()


@both_models
def test_played_velocities_are_changed_less_than_flat_ones(touch):
    flat = song()
    played = np.random.default_rng(0).integers(50, 100, len(flat.notes))
    change = touch.velocities(with_column(flat, "velocity", played), "jazz") - played
    assert 1 < change.std() < touch.velocities(flat, "jazz").std() / 2


@both_models
@pytest.mark.parametrize(
    ("clip", "style", "amount", "code", "words"),
    [
        (song(1), "polka", 1, "unknown_style", "jazz, classical, pop"),
        (song(1), "jazz", float("nan"), "bad_value", "amount"),
        (Clip(make_notes([], 1, 60), 0), "jazz", 1, "empty", "no notes"),
        (replace(song(1), drums=True), "jazz", 1, "drums", "drums"),
    ],
)
def test_a_job_that_cannot_be_done_is_refused(touch, clip, style, amount, code, words):
    with pytest.raises(StylebridgeError, match=words) as error:
        touch.velocities(clip, style, amount)
    assert error.value.code == code


ticks = st.integers(0, 8 * BEAT) | st.sampled_from([0, BEAT, 900 * BEAT])
rows = st.tuples(ticks, ticks, st.integers(0, 127), st.integers(1, 127), st.integers(0, 3))
clips = st.builds(
    Clip,
    st.lists(rows, min_size=1, max_size=30).map(lambda notes: make_notes(*np.array(notes).T)),
    length=ticks,
    tempo=st.floats(1, 2000),
    metres=st.tuples(
        st.builds(Metre, st.integers(1, 13), st.sampled_from([1, 4, 8, 16]), st.just(0))
    ),
    pickup=ticks,
)


@both_models
@pytest.mark.filterwarnings("error")
@settings(max_examples=60)
@given(clip=clips, style=st.sampled_from(STYLES), amount=st.floats(0, 1))
def test_any_clip_gets_a_playable_velocity_for_each_note(touch, clip, style, amount):
    styled = touch.velocities(clip, style, amount)
    assert styled.shape == clip.notes.shape
    assert styled.min() >= 1 and styled.max() <= 127


@settings(max_examples=40)
@given(clips)
def test_note_order_and_voices_make_no_difference_to_a_clip(clip):
    clip = replace(clip, notes=np.append(clip.notes, clip.notes[:2]))
    order = np.random.default_rng(0).permutation(len(clip.notes))
    shuffled = with_column(replace(clip, notes=clip.notes[order]), "voice", 0)
    assert (CLIP.velocities(shuffled, "pop") == CLIP.velocities(clip, "pop")[order]).all()


def test_threads_get_the_same_velocities():
    with ThreadPoolExecutor(4) as pool:
        results = list(pool.map(CLIP.velocities, [song()] * 12, STYLES * 4))
    assert all((result == results[n % 3]).all() for n, result in enumerate(results))


def test_the_longest_clip_has_no_seams():
    phrase = song(4).notes
    repeats = 1000
    notes = np.tile(phrase, repeats)
    notes["onset"] += np.arange(repeats).repeat(len(phrase)) * 16 * BEAT
    assert len(notes) <= MAX_NOTES
    styled = CLIP.velocities(Clip(notes, repeats * 16 * BEAT), "classical").reshape(repeats, -1)
    assert np.abs(np.diff(styled[100:-100], axis=0)).max() <= 3


def test_live_channels_do_not_disturb_each_other():
    alone = song()
    other = with_column(with_column(song(velocity=30), "voice", 1), "pitch", 40)
    together = replace(alone, notes=np.append(alone.notes, other.notes))
    styled = LIVE.velocities(together, "jazz")[: len(alone.notes)]
    assert (styled == LIVE.velocities(alone, "jazz")).all()


def test_live_does_not_look_ahead():
    clip = song()
    opening = replace(clip, notes=clip.notes[:40])
    assert (LIVE.velocities(opening, "jazz") == LIVE.velocities(clip, "jazz")[:40]).all()


def test_live_uses_a_clock():
    assert (LIVE.velocities(song(), "pop", clock=True) != LIVE.velocities(song(), "pop")).any()


def test_live_starts_afresh_after_a_silence_even_if_note_offs_were_lost():
    player = LIVE.player()
    for n in range(50):
        player.strike(40 + n, 30 + n, n / 8, "pop", 1)

    def scale(player):
        return [player.strike(60 + n, 80, 16 + n / 4, "jazz", 1) for n in range(20)]

    assert scale(player) == scale(LIVE.player())


@every_style
def test_live_does_not_drift_in_an_hour(style):
    styled = LIVE.velocities(song(1500), style).reshape(60, -1)
    assert np.abs(styled.mean(1) - 80).max() < 3
    assert styled[-5:].std() == pytest.approx(styled[:5].std(), rel=0.15)


def test_live_style_and_amount_change_on_any_note():
    player = LIVE.player()
    styled = [player.strike(60 + n * 5 % 13, 80, n / 4, STYLES[n % 3], n % 2) for n in range(40)]
    assert set(styled[::2]) == {80}
    assert len(set(styled[1::2])) > 5


@pytest.mark.parametrize(
    "note", [(128, 80, 0.1), (-1, 80, 0.1), (60, 0, 0.1), (60, 80, float("nan"))]
)
def test_live_refuses_an_impossible_note_and_plays_on(note):
    player = LIVE.player()
    with pytest.raises(StylebridgeError, match="pitch from 0 to 127"):
        player.strike(*note, "jazz", 1)
    assert player.strike(60, 80, 1, "jazz", 1) == LIVE.player().strike(60, 80, 1, "jazz", 1)


def test_settling_after_each_note_changes_no_velocity():
    settled, unsettled = LIVE.player(), LIVE.player()
    for n in range(30):
        note = 50 + n * 7 % 30, 80, n / 4, STYLES[n // 10], 1
        assert settled.strike(*note) == unsettled.strike(*note)
        settled.settle()


@pytest.mark.parametrize(("model", "name"), [(ClipTouch, "touch.onnx"), (LiveTouch, "live.npz")])
def test_damaged_weights_are_refused(tmp_path, model, name):
    (tmp_path / name).write_bytes((SHIPPED / name).read_bytes()[:5000])
    with pytest.raises(StylebridgeError, match=f"{name} is missing or damaged"):
        model(tmp_path)
