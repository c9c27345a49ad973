"""The promises of `perform`, on random clips and on what users bring."""

import shutil
from dataclasses import replace
from pathlib import Path

import numpy as np
import pytest
from beats import FUNK, draw

import stylebridge as sb
from stylebridge.engine.errors import StylebridgeError
from stylebridge.engine.midi.file import clip_file, parse_clip
from stylebridge.engine.models.performance.clip import ClipTouch
from stylebridge.engine.models.performance.drums.clip import DrumTouch
from stylebridge.engine.models.performance.perform import perform
from stylebridge.engine.models.performance.styles import STYLES
from stylebridge.engine.models.performance.swing import swing
from stylebridge.engine.music.clip import BEAT, Clip, Metre, Track, ends, make_notes
from stylebridge.engine.music.pedal import pedal_spans, sustained, with_pedal
from stylebridge.engine.options import Options
from stylebridge.weights import SHIPPED

PIANO, KIT = ClipTouch(SHIPPED), DrumTouch(SHIPPED)
BAR = 4 * BEAT
CHORDS = ((48, 55, 64), (45, 52, 60), (41, 48, 57), (43, 50, 59))  # C Am F G, in open position


def play(clip, style, **options):
    return perform(clip, Options(style, **options), KIT if "drums" in style else PIANO, PIANO)


def random_clip(seed):
    """On any grid or none, in up to three voices, with no overlap on one key."""
    random = np.random.default_rng(seed)
    metre = Metre(*[(4, 4), (3, 4), (6, 8), (7, 8), (2, 2)][seed % 5])
    length, count = metre.bar_ticks * int(random.integers(1, 9)), int(random.integers(1, 120))
    grid = int(random.choice([1, 80, 240, 320, 480]))
    notes = make_notes(
        random.integers(0, length, count) // grid * grid,
        random.choice([1, 60, 240, 480, 960, 3840], count),
        random.integers(36, 36 + random.integers(1, 50), count),
        random.integers(1, 128, count) if seed % 3 == 0 else 90,
        random.integers(0, 1 + seed % 3, count),
    )
    keys = notes["voice"].astype(np.int64) << 40 | notes["pitch"].astype(np.int64) << 32
    places, firsts = np.unique(keys | notes["onset"], return_index=True)
    notes = notes[firsts]
    notes["length"] = np.minimum(notes["length"], np.diff(places, append=1 << 50))
    tempo = float(random.choice([30, 72, 120, 200, 320]))
    return Clip(random.permutation(notes), length, tempo, (metre,), loop=bool(seed % 2))


def ballad(figure=(0, 1, 2, 1), chord_ticks=BAR):
    """Broken chords in legato eighths, under a slow tune."""
    onsets = np.arange(0, 4 * chord_ticks, BEAT // 2)
    low = [CHORDS[t // chord_ticks][figure[n % len(figure)]] for n, t in enumerate(onsets)]
    tune = make_notes(np.arange(4) * chord_ticks, chord_ticks, [76, 72, 72, 74], 80)
    return Clip(np.append(make_notes(onsets, BEAT // 2, low, 80), tune), 4 * chord_ticks, 76.0)


def eighths(tempo=160.0):
    pitches = np.resize([62, 64, 65, 69, 72, 71, 69, 67, 65, 64], 32)
    return Clip(make_notes(np.arange(32) * BEAT // 2, BEAT // 2, pitches, 90), 4 * BAR, tempo)


def seconds(clip):
    starts, tempos = clip.tempo_map
    return (np.diff(starts, append=clip.length) / BEAT * 60 / tempos).sum()


@pytest.mark.parametrize("seed", range(120))
def test_the_notes_their_order_and_the_loop_are_kept(seed):
    clip, style = random_clip(seed), (*STYLES, "drums", "drums-jazz", "jazz", "pop")[seed % 7]
    options = {"swing": (None, None, 0.4, 1)[seed % 4], "amount": (1, 1, 0.4)[seed // 7 % 3]}
    result = play(clip, style, rubato=True, pedal_as_lengths=seed % 8 > 3, **options)
    old, new = clip.notes, result.notes
    assert (old[["pitch", "voice"]] == new[["pitch", "voice"]]).all()
    assert (result.length, result.metres, result.loop) == (clip.length, clip.metres, clip.loop)
    assert seconds(result) == pytest.approx(seconds(clip), rel=1e-4)
    assert ((new["velocity"] >= 1) & (new["velocity"] <= 127) & (new["length"] >= 1)).all()
    assert ((new["onset"] >= 0) & (new["onset"] < clip.length)).all()
    assert (ends(new) <= np.maximum(ends(old), clip.length)).all()
    assert (pedal_spans(result, int(new["voice"][0])) <= clip.length).all()

    earlier = old["onset"][:, None] < old["onset"]
    assert (new["onset"][:, None] < new["onset"])[earlier].all()
    one_key = (old["pitch"][:, None] == old["pitch"]) & (old["voice"][:, None] == old["voice"])
    assert (ends(new)[:, None] <= new["onset"])[earlier & one_key].all()


@pytest.mark.parametrize("style", [*STYLES, "drums"])
def test_amount_0_returns_the_input(style):
    clip = ballad()
    assert play(clip, style, amount=0, swing=1, rubato=True) is clip


def test_the_amount_scales_every_change():
    clip = ballad()

    def changes(amount):
        result = play(clip, "jazz", amount=amount, rubato=True)
        moved = [np.abs(result.notes[f] - clip.notes[f]).mean() for f in ("onset", "velocity")]
        return np.array([*moved, np.abs(result.notes["length"] - clip.notes["length"]).mean()])

    assert (changes(0.1) < changes(0.5)).all()
    assert (changes(0.5) < changes(1)).all()


@pytest.mark.parametrize("style", STYLES)
def test_timing_is_audible_but_stays_with_the_grid(style):
    clip = ballad()
    late = (play(clip, style, swing=0).notes["onset"] - clip.notes["onset"]) / BEAT * 60 / 76
    assert 0.003 < late.std() < 0.04
    assert abs(late.mean()) < 0.012


@pytest.mark.parametrize("tempo", [90.0, 160.0, 240.0])
def test_jazz_swings_straight_eighths_and_not_twice(tempo):
    once = play(eighths(tempo), "jazz")
    for result in (once, play(once, "jazz"), play(swing(eighths(tempo)), "jazz")):
        assert 0.62 <= np.median(result.notes["onset"][1::2] % BEAT) / BEAT <= 0.70


@pytest.mark.parametrize(
    ("style", "amount", "place"), [("jazz", 0, 0.5), ("pop", None, 0.5), ("classical", 1, 0.67)]
)
def test_swing_overrides_the_style(style, amount, place):
    off_beats = play(eighths(), style, swing=amount).notes["onset"][1::2] % BEAT / BEAT
    assert np.median(off_beats) == pytest.approx(place, abs=0.035)


def test_a_beat_in_sixteenths_swings_its_sixteenths():
    clip = draw(FUNK)
    between = clip.notes["onset"] % (BEAT // 2) > 0
    late = (
        play(clip, "drums-funk", swing=1).notes["onset"] - play(clip, "drums-funk").notes["onset"]
    )
    assert np.median(late[between]) == pytest.approx(BEAT / 12, abs=25)
    assert abs(np.median(late[~between])) < 15


def test_stacked_strokes_are_played_one_after_another():
    clip = replace(draw(FUNK), drums=True)
    stacked = replace(clip, notes=np.append(clip.notes, make_notes([BEAT] * 2, 200, 45)))
    first, second = play(stacked, "drums").notes[-2:]
    assert first["onset"] + first["length"] < second["onset"] < first["onset"] + BEAT / 4


def test_timing_that_was_played_moves_much_less():
    drawn = ballad()
    played = replace(drawn, notes=drawn.notes.copy())
    played.notes["onset"] += np.random.default_rng(0).integers(5, 40, len(drawn.notes))
    moved = [
        np.std(play(c, "classical").notes["onset"] - c.notes["onset"]) for c in (drawn, played)
    ]
    assert moved[1] < 0.4 * moved[0]


@pytest.mark.parametrize("style", STYLES)
@pytest.mark.parametrize("chord_ticks", [BAR, BAR // 2])
@pytest.mark.parametrize("figure", [(0, 1, 2, 1), (2, 1, 0, 1), (0, 2)])
def test_the_pedal_never_holds_a_chord_into_the_next(style, chord_ticks, figure):
    clip = ballad(figure, chord_ticks)
    heard = sustained(play(clip, style))
    change = (clip.notes["onset"] // chord_ticks + 1) * chord_ticks
    assert (ends(heard) - change).max() / BEAT * 60 / clip.tempo < 0.13  # a legato overlap


@pytest.mark.parametrize("style", ["classical", "pop"])
def test_a_ballad_is_pedalled_and_lengths_can_stand_in_for_the_pedal(style):
    clip = ballad()
    pedalled, held = play(clip, style), play(clip, style, pedal_as_lengths=True)
    assert np.diff(pedal_spans(pedalled)).sum() > 0.6 * clip.length
    assert len(pedal_spans(held)) == 0
    assert np.abs(ends(held.notes) - ends(sustained(pedalled))).max() < BEAT / 50


def test_the_pedal_does_not_fill_the_rests_between_stabs():
    onsets = np.arange(16).repeat(3) * BEAT
    clip = Clip(make_notes(onsets, BEAT // 4, np.tile([60, 64, 67], 16)), 4 * BAR, 80.0)
    assert sustained(play(clip, "pop"))["length"].max() < 0.45 * BEAT


def test_the_users_pedal_stays_and_holds_the_same_notes():
    clip = with_pedal(ballad(), [(bar * BAR + 100, (bar + 1) * BAR) for bar in range(4)])
    result = play(clip, "classical")
    assert np.array_equal(result.controllers, clip.controllers)
    assert np.abs(ends(sustained(result)) - ends(sustained(clip))).max() < BEAT / 5


def test_in_a_band_only_the_piano_is_pedalled_and_the_drums_only_swing():
    keys, beat = ballad().notes, make_notes(np.arange(32) * BEAT // 2, 100, 42, 70, 2)
    bass = make_notes(np.arange(4) * BAR, BAR, [36, 33, 29, 31], 80, 1)
    tracks = Track("Piano", 0), Track("Bass", 32), Track("Kit", drums=True)
    clip = Clip(np.concatenate([keys, bass, beat]), 4 * BAR, 76.0, tracks=tracks)
    clip = parse_clip(clip_file(clip.with_controllers([(0, 1, 7, 99), (BAR, 1, 11, 50)])))
    drums = clip.notes["voice"] == 2

    result = parse_clip(clip_file(play(clip, "pop")))
    assert [bool(len(pedal_spans(result, voice))) for voice in range(3)] == [True, False, False]
    assert np.array_equal(result.controllers[result.controllers[:, 2] != 64], clip.controllers)
    assert (result.notes[result.notes["voice"] == 2] == clip.notes[drums]).all()
    swung = play(clip, "jazz").notes[drums]
    assert set(swung["onset"] % BEAT) == {0, 640}
    assert set(swung["velocity"]) == {70}


def test_keyswitches_stay_as_they_are_and_before_their_notes():
    switches = make_notes(np.arange(4) * BAR, 100, [0, 1, 0, 1], 64)
    clip = replace(ballad(), notes=np.append(switches, ballad().notes))
    result = play(clip, "classical").notes
    assert (result[:4] == switches).all()
    assert (result["onset"] // BAR == clip.notes["onset"] // BAR).all()


def test_a_bare_tune_gets_no_pedal():
    assert len(pedal_spans(play(eighths(60.0), "pop"))) == 0


def test_a_learned_style_of_release_0_2_gives_its_own_velocities(home):
    home.mkdir(parents=True)
    shutil.copy(Path(__file__).parents[1] / "styles/version-1.stylebridge", home / "a.stylebridge")
    result, as_pop = sb.perform(ballad(), "a").notes, play(ballad(), "pop").notes
    assert (result["velocity"] == sb.dynamics(ballad(), "a").notes["velocity"]).all()
    assert (result[["onset", "length"]] == as_pop[["onset", "length"]]).all()


def test_rubato_is_off_by_default_and_follows_the_files_own_tempos():
    clip = ballad().with_tempo_map([0, 2 * BAR], [60, 140])
    assert play(clip, "classical").tempo_map[1] == pytest.approx([60, 140], rel=1e-4)
    ticks, tempos = play(clip, "classical", rubato=True).tempo_map
    assert ticks.tolist() == list(range(0, 4 * BAR, BEAT))
    assert tempos[:8].std() > 0.3
    assert tempos[8:].mean() > 1.6 * tempos[:8].mean()


def test_a_piano_style_refuses_drums():
    with pytest.raises(StylebridgeError, match="only drums"):
        play(replace(draw(FUNK), drums=True), "jazz")
