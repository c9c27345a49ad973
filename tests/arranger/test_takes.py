"""Amount, seed, blends and velocities."""

from dataclasses import replace
from itertools import pairwise

import numpy as np
import pytest
from tunes import STYLES, backing, example, is_same_line, voice

from stylebridge.engine.evaluation import measures
from stylebridge.engine.models.arranger.amount import mix
from stylebridge.engine.music.clip import BEAT, Clip, make_notes
from stylebridge.engine.music.metre import find_beats

every_style = pytest.mark.parametrize("style", STYLES)
SUSANNA = example("oh-susanna")


def events(notes):
    return {(onset, pitch) for onset, _, pitch, _, _ in notes.tolist()}


@every_style
@pytest.mark.parametrize("name", ["greensleeves", "ode-to-joy"])
def test_distance_from_the_source_rises_with_the_amount(transfer, style, name):
    clip = example(name)
    assert transfer(clip, style, amount=0) is clip
    results = [transfer(clip, style, amount=amount) for amount in (0.25, 0.5, 0.75, 1)]
    distances = [len(events(result.notes) ^ events(clip.notes)) for result in results]
    assert all(nearer < farther for nearer, farther in pairwise([0, *distances]))
    assert all(is_same_line(voice(result, 0), voice(results[0], 0)) for result in results)


@every_style
def test_a_seed_repeats_its_take_and_another_gives_a_new_one(transfer, style):
    takes = [transfer(SUSANNA, style, seed=seed) for seed in range(6)]
    assert np.array_equal(takes[0].notes, transfer(SUSANNA, style, seed=0).notes)
    differences = [measures.takes_differ(one, other) for one, other in pairwise(takes)]
    assert np.mean(differences) >= 0.3
    assert min(differences) >= 0.2


def test_under_a_bare_melody_the_bass_comes_in_first(transfer):
    assert set(backing(transfer(example("ode-to-joy"), "bach", amount=0.3))["voice"]) == {3}


def test_a_drone_sounds_in_every_stretch_that_is_kept():
    clip = Clip(make_notes([0], 256 * BEAT, 36), 256 * BEAT)
    kept, _ = mix(clip.notes, clip.notes[:0], find_beats(clip), amount=0.5)
    assert kept["length"].sum() == clip.length // 2


def test_the_order_of_the_notes_does_not_matter(transfer):
    backwards = replace(SUSANNA, notes=SUSANNA.notes[::-1])
    assert np.array_equal(transfer(backwards, "bach").notes, transfer(SUSANNA, "bach").notes)


def test_a_blend_lies_between_its_styles(transfer):
    def density(style):
        return np.mean([len(backing(transfer(SUSANNA, style, seed=seed))) for seed in range(4)])

    assert density("folk") < density("folk:1,ragtime:1") < density("ragtime")


def test_a_blend_that_is_mostly_bach_has_four_voices_but_is_not_pure_bach(transfer):
    blend = transfer(SUSANNA, "bach:0.7, pop:0.3")
    assert len(blend.voice_names) == 4
    assert measures.parallels(blend) == 0
    assert events(blend.notes) != events(transfer(SUSANNA, "bach").notes)
    assert np.array_equal(blend.notes, transfer(SUSANNA, "Bach:7,pop:3").notes)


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
