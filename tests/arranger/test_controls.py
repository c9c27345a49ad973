"""Amount, seed, density, bars, locks, blends and velocities."""

from dataclasses import replace
from itertools import pairwise

import numpy as np
import pytest
from tunes import IN_VOICES, STYLES, backing, example, is_same_line, voice

from stylebridge.engine.errors import StylebridgeError
from stylebridge.engine.evaluation import measures
from stylebridge.engine.models.arranger.amount import mix
from stylebridge.engine.music.clip import BEAT, Clip, ends, make_notes
from stylebridge.engine.music.metre import find_beats

every_style = pytest.mark.parametrize("style", STYLES)
SUSANNA, ODE = example("oh-susanna"), example("ode-to-joy")


def events(notes):
    return {(onset, pitch) for onset, _, pitch, _, _ in notes.tolist()}


@every_style
@pytest.mark.parametrize("name", ["greensleeves", "ode-to-joy"])
def test_distance_from_the_source_rises_with_the_amount(transfer, style, name):
    clip = example(name)
    assert np.array_equal(transfer(clip, style, amount=0).notes, clip.notes)
    results = [transfer(clip, style, amount=amount) for amount in (0.25, 0.5, 0.75, 1)]
    distances = [len(events(result.notes) ^ events(clip.notes)) for result in results]
    assert all(nearer < farther for nearer, farther in pairwise([0, *distances]))
    assert all(is_same_line(voice(result, 0), voice(results[0], 0)) for result in results)


@every_style
def test_a_seed_repeats_its_take_and_another_gives_a_new_one(transfer, style):
    takes = [transfer(SUSANNA, style, seed=seed) for seed in range(6)]
    assert np.array_equal(takes[0].notes, transfer(SUSANNA, style, seed=0).notes)
    differences = [measures.takes_differ(one, other) for one, other in pairwise(takes)]
    assert np.mean(differences) >= (0.15 if style == "hymn" else 0.3)
    assert min(differences) > 0


def test_under_a_bare_melody_the_bass_comes_in_first(transfer):
    assert set(backing(transfer(example("ode-to-joy"), "bach", amount=0.3))["voice"]) == {3}


def test_a_drone_sounds_in_every_stretch_that_is_kept():
    clip = Clip(make_notes([0], 256 * BEAT, 36), 256 * BEAT)
    kept, _ = mix(clip.notes, clip.notes[:0], find_beats(clip), amount=0.5)
    assert kept["length"].sum() == clip.length // 2


def test_the_order_of_the_notes_does_not_matter(transfer):
    backwards = replace(SUSANNA, notes=SUSANNA.notes[::-1])
    assert np.array_equal(transfer(backwards, "bach").notes, transfer(SUSANNA, "bach").notes)


def test_a_blend_across_textures_says_what_each_style_did(transfer):
    blend = transfer(SUSANNA, "ragtime:0.6,hymn:0.4")
    assert blend.voice_names == ("Melody", "Accompaniment")
    assert "hymn only shaped the chords: ragtime has another texture." in blend.remarks


def test_a_blend_that_is_mostly_bach_has_four_voices_but_is_not_pure_bach(transfer):
    blend = transfer(ODE, "bach:0.7, pop:0.3")
    assert len(blend.voice_names) == 4
    assert measures.parallels(blend) == 0
    assert events(blend.notes) != events(transfer(ODE, "bach").notes)
    assert np.array_equal(blend.notes, transfer(ODE, "Bach:7,pop:3").notes)


@every_style
def test_a_flat_clip_comes_back_with_dynamics_and_the_tune_in_front(transfer, style):
    result = transfer(SUSANNA, style)
    assert result.notes["velocity"].std() > 4
    assert voice(result, 0)["velocity"].mean() > backing(result)["velocity"].mean()


@every_style
def test_the_accompaniment_follows_written_dynamics(transfer, style):
    notes = SUSANNA.notes.copy()
    half = SUSANNA.length * 5 // 9
    notes["velocity"] = np.where(notes["onset"] < half, 45, 105)
    written = backing(transfer(replace(SUSANNA, notes=notes), style))
    soft = written["onset"] < half
    assert written["velocity"][soft].mean() + 30 < written["velocity"][~soft].mean()


def rows(notes):
    return set(notes.tolist())


@every_style
@pytest.mark.parametrize("seed", range(3))
def test_other_bars_come_back_exactly(transfer, style, seed):
    first = transfer(ODE, style, seed=seed)
    second = transfer(first, style, bars="3-4", seed=seed + 10)
    before, after = (
        rows(take.notes[(take.notes["onset"] < 7 * BEAT) | (take.notes["onset"] >= 16 * BEAT)])
        for take in (first, second)
    )
    assert before == after
    assert rows(voice(first, 0)) == rows(voice(second, 0))
    assert events(first.notes) != events(second.notes)
    if style in ("bach", "hymn"):
        assert measures.parallels(second) == 0


@pytest.mark.parametrize(("lock", "kept"), [("bass", [3]), ("Bass,alto", [1, 3]), ("2", [1])])
@pytest.mark.parametrize("seed", range(3))
def test_locked_voices_come_back_exactly_and_the_others_fit_them(transfer, lock, kept, seed):
    first = transfer(ODE, "bach", seed=seed)
    second = transfer(first, "bach", lock=lock, seed=seed + 10)
    for number in range(4):
        assert (rows(voice(first, number)) == rows(voice(second, number))) == (number in (0, *kept))
    assert measures.parallels(second) == 0


@pytest.mark.parametrize(
    ("clip", "options", "cause"),
    [
        (SUSANNA, {"lock": "flute"}, "bach has no part 'flute' to lock. Choose from soprano, alto"),
        (ODE, {"lock": "bass"}, "only a tune"),
        (ODE, {"bars": "9-12"}, "no bar 9: it ends with bar 8"),
    ],
)
def test_a_lock_or_bar_that_is_not_there_is_named(transfer, clip, options, cause):
    with pytest.raises(StylebridgeError, match=cause):
        transfer(clip, "bach", **options)


@pytest.mark.parametrize("style", IN_VOICES)
@pytest.mark.parametrize("amount", [0.01, 0.3, 0.7])
def test_below_amount_1_no_voice_holds_a_chord(transfer, style, amount):
    result = transfer(SUSANNA, style, amount=amount)
    for number in range(4):
        line = np.sort(voice(result, number), order="onset")
        assert (ends(line)[:-1] <= line["onset"][1:]).all()


@every_style
def test_density_rises_steadily(transfer, style):
    counts = [
        np.mean(
            [len(backing(transfer(ODE, style, density=density, seed=seed))) for seed in range(4)]
        )
        for density in (0, 0.5, 1)
    ]
    assert counts[0] < counts[1] < counts[2]


@every_style
def test_no_melody_gives_the_same_accompaniment_alone(transfer, style):
    whole, alone = transfer(SUSANNA, style), transfer(SUSANNA, style, no_melody=True)
    assert events(alone.notes) == events(backing(whole))
    assert alone.voice_names == whole.voice_names[1:]


@pytest.mark.parametrize("source", ["chorale", "piano"])
@pytest.mark.parametrize("seed", range(3))
def test_other_bars_lose_nothing_when_the_clip_is_in_one_track(transfer, source, seed):
    notes = (transfer(ODE, "bach" if source == "chorale" else "pop", seed=seed)).notes.copy()
    notes["voice"] = 0
    result = transfer(Clip(notes, ODE.length), "bach", bars="2")
    later = (each[each["onset"] >= 8 * BEAT] for each in (notes, result.notes))
    assert len({frozenset(events(each)) for each in later}) == 1
