"""Whatever a clip holds, the result is the user's own music in the style."""

from dataclasses import replace

import numpy as np
import pytest
from hypothesis import given, settings
from hypothesis import strategies as st
from tunes import (
    STYLES,
    backing,
    block_chords,
    example,
    heard,
    is_same_line,
    line,
    repeated,
    transposed,
    voice,
)

from stylebridge.engine.errors import StylebridgeError
from stylebridge.engine.evaluation import measures
from stylebridge.engine.music.chroma import chroma
from stylebridge.engine.music.clip import BEAT, Clip, Metre, ends, make_notes
from stylebridge.engine.music.key import Key, Mode

every_style = pytest.mark.parametrize("style", STYLES)
SUSANNA = example("oh-susanna")
TUNE, CHORDS = (
    SUSANNA.notes[above] for above in (SUSANNA.notes["pitch"] >= 60, SUSANNA.notes["pitch"] < 60)
)


@every_style
def test_melody_and_chords_in_one_track_keep_both(transfer, style):
    result = transfer(SUSANNA, style, swing=0)
    assert is_same_line(voice(result, 0), TUNE)
    assert measures.melody_kept(TUNE, SUSANNA, result) == 1
    assert measures.harmony_kept(SUSANNA, result) > (
        0.65 if style in ("jazz", "bossa", "ragtime") else 0.75
    )
    assert (result.length, result.metres) == (SUSANNA.length, SUSANNA.metres)
    assert result.tempo == pytest.approx(SUSANNA.tempo, 1e-5)


@every_style
@pytest.mark.parametrize("semitones", [-12, -5, 0, 6, 25])
def test_a_bare_melody_is_harmonised_in_its_key(transfer, style, semitones):
    clip = transposed(example("ode-to-joy"), semitones)
    result = transfer(clip, style, swing=0)
    assert is_same_line(voice(result, 0), clip.notes)
    ticks = chroma(backing(result), np.array([0, clip.length]))[0]
    d_major = (np.array([2, 4, 6, 7, 9, 11, 1]) + semitones) % 12
    assert ticks[d_major].sum() > 0.85 * ticks.sum()


@every_style
def test_the_requested_key_decides_an_open_case(transfer, style):
    clip = line([72, 74, 67, 72, 72, 67, 74, 72] * 2)  # no third: C major or C minor
    for key, third, other in ((Key(0), 4, 3), (Key(0, Mode.MINOR), 3, 4)):
        result = transfer(replace(clip, key=key), style)
        ticks = chroma(backing(result), np.array([0, clip.length]))[0]
        assert ticks[third] > 2 * ticks[other]


@every_style
def test_chords_alone_keep_their_own_top_line(transfer, style):
    clip = block_chords(PADS, [0, 4, 8, 12, 16])
    assert is_same_line(voice(transfer(clip, style), 0), clip.notes[3::4])


@every_style
def test_a_new_top_line_is_announced_and_keeps_the_harmony(transfer, style):
    result = transfer(replace(SUSANNA, notes=CHORDS), style, new_melody=True)
    assert "The top line is new." in result.remarks
    top = voice(result, 0)
    assert len(top) > 12
    assert len(set(top["pitch"].tolist())) > 3
    assert top["pitch"].min() > CHORDS["pitch"].max()
    assert measures.harmony_kept(SUSANNA, result) > (
        0.65 if style in ("jazz", "bossa", "ragtime") else 0.75
    )


@every_style
def test_a_bass_line_stays_the_bass(transfer, style):
    bass = line([36, 36, 43, 40, 41, 41, 45, 41, 43, 43, 38, 43, 36, 40, 43, 36])
    result = transfer(bass, style)
    for onset, length, pitch, *_ in bass.notes.tolist():
        during = result.notes[
            (result.notes["onset"] < onset + length) & (ends(result.notes) > onset)
        ]
        assert during[during["pitch"].argmin()].tolist()[:3] == (onset, length, pitch)
    assert voice(result, 0)["pitch"].min() >= 60
    assert measures.full_chords(result) >= 0.5


def test_the_role_overrules_the_guess(transfer):
    low = transposed(example("ode-to-joy"), -24)
    assert is_same_line(voice(transfer(low, "bach", role="melody"), 0), low.notes)
    high = example("ode-to-joy")
    assert is_same_line(voice(transfer(high, "bach", role="bass"), 3), high.notes)


@every_style
def test_loose_timing_is_kept_in_the_tune(transfer, style):
    random = np.random.default_rng(0)
    notes = SUSANNA.notes.copy()
    notes["onset"] += random.integers(-35, 36, len(notes), np.int32)
    notes["length"] = notes["length"] * random.uniform(0.8, 1.05, len(notes))
    result = transfer(replace(SUSANNA, notes=notes), style, swing=0)
    assert is_same_line(voice(result, 0), notes[notes["pitch"] >= 60])
    assert not (backing(result)["onset"] % (BEAT // 4)).any()


@every_style
def test_triplets_get_an_accompaniment_in_triplets(transfer, style):
    clip = line([72, 76, 79, 77, 74, 71] * 8, BEAT // 3)
    result = transfer(clip, style, swing=0)
    assert is_same_line(voice(result, 0), clip.notes)
    assert not (backing(result)["onset"] % (BEAT // 6)).any()


def test_the_accompaniment_swings_with_the_tune(transfer):
    clip = line([72, 74, 76, 77, 79, 77, 76, 74] * 4, BEAT // 2)
    clip.notes["onset"][1::2] += 70
    offsets = set((backing(transfer(clip, "ragtime"))["onset"] % BEAT).tolist())
    assert BEAT // 2 + 70 in offsets
    assert BEAT // 2 not in offsets


@every_style
@pytest.mark.parametrize("metre", [Metre(3, 4), Metre(6, 8), Metre(7, 8), Metre(5, 4)])
def test_the_accompaniment_marks_the_bars_of_any_metre(transfer, style, metre):
    eighths = metre.bar_ticks * 2 // BEAT
    bars = [(72, 76, 79), (77, 72, 69), (74, 71, 79), (72, 67, 76)] * 2
    clip = line([bar[i % 3] for bar in bars for i in range(eighths)], BEAT // 2, metres=(metre,))
    onsets = backing(transfer(clip, style))["onset"]
    assert np.isin(np.arange(8) * metre.bar_ticks, onsets).sum() >= 7


@every_style
def test_nothing_sounds_before_a_pickup(transfer, style):
    for name in ("amazing-grace", "greensleeves"):
        clip = example(name)
        assert backing(transfer(clip, style))["onset"].min() >= clip.notes["onset"].min()


def test_a_silent_bar_stays_silent(transfer):
    notes = SUSANNA.notes[SUSANNA.notes["onset"] // (4 * BEAT) != 4]
    result = transfer(replace(SUSANNA, notes=notes), "bach")
    assert not chroma(result.notes, np.array([16, 20]) * BEAT).any()


@every_style
def test_the_accompaniment_keeps_going_for_256_bars(transfer, style):
    clip = repeated(example("ode-to-joy"), 32)
    result = transfer(clip, style, swing=0)
    assert is_same_line(voice(result, 0), clip.notes)
    strikes = np.bincount(np.unique(backing(result)["onset"]) // (clip.length // 8))
    assert strikes.min() > 0.6 * strikes.max()
    assert measures.full_chords(result) > 0.6


notes = st.tuples(
    st.integers(0, 12 * BEAT), st.integers(0, 5 * BEAT), st.integers(0, 127), st.integers(1, 127)
)
metres = st.builds(Metre, st.integers(1, 13), st.sampled_from([1, 2, 4, 8, 16, 32, 64]), st.just(0))


@settings(max_examples=150)
@given(
    st.lists(notes, min_size=1, max_size=30),
    st.builds(
        dict,
        length=st.integers(BEAT, 16 * BEAT),
        metres=st.tuples(metres),
        pickup=st.integers(0, 5 * BEAT),
        loop=st.booleans(),
    ),
    st.sampled_from(STYLES),
    st.sampled_from(["auto", "melody", "chords", "bass"]),
    st.sampled_from([0.3, 1, 1]),
)
def test_any_notes_give_playable_tracks(transfer, rows, metadata, style, role, amount):
    clip = Clip(make_notes(*np.array(rows).T), **metadata)
    result = transfer(clip, style, role=role, amount=amount)
    result.check()
    assert (result.notes["length"] > 0).all()
    assert ends(result.notes).max() <= max(clip.length, ends(clip.notes).max() + BEAT // 4)
    notes = np.sort(result.notes, order=["voice", "pitch", "onset"])
    same_key = (np.diff(notes["voice"]) == 0) & (np.diff(notes["pitch"]) == 0)
    assert (ends(notes)[:-1] <= notes["onset"][1:])[same_key].all()


@pytest.mark.parametrize(
    ("clip", "style", "options", "cause"),
    [
        (SUSANNA, "polka", {}, "no transfer style 'polka'. Choose from bach, folk"),
        (SUSANNA, "bach:lots", {}, "not a share"),
        (SUSANNA, "bach:nan", {}, "not a share"),
        (SUSANNA, "bach:0", {}, "all 0"),
        (SUSANNA, "bach", {"amount": 1.5}, "amount must be from 0 to 1"),
        (SUSANNA, "bach", {"seed": -1}, "seed"),
        (SUSANNA, "bach", {"role": "kazoo"}, "not a role"),
        (line([60]), "bach", {"chords": "N.C.", "no_melody": True}, "leaves no notes"),
        (replace(SUSANNA, drums=True), "bach", {}, "only drums"),
        (replace(SUSANNA, notes=TUNE[:0]), "bach", {}, "no notes"),
        (replace(SUSANNA, length=9000 * BEAT, metres=(Metre(1, 64),)), "bach", {}, "16,384 bars"),
        (replace(SUSANNA, metres=(Metre(4, 3),)), "bach", {}, "not a metre"),
    ],
)
def test_bad_requests_name_their_cause(transfer, clip, style, options, cause):
    with pytest.raises(StylebridgeError, match=cause):
        transfer(clip, style, **options)


PADS = [(36, 60, 64, 67), (43, 62, 67, 71), (45, 64, 69, 72), (41, 65, 69, 72)]


@pytest.mark.parametrize("beats", [(0,), (0, 1, 2, 3), (0, 0.75, 1.5, 2.5, 3)])
def test_pads_and_stabs_are_chords_not_a_tune(transfer, beats):
    rows = [
        ((4 * bar + beat) * BEAT, 4 * BEAT if len(beats) == 1 else BEAT // 2, pitch)
        for bar, chord in enumerate(PADS)
        for beat in beats
        for pitch in chord
    ]
    clip = Clip(make_notes(*np.array(rows).T), 16 * BEAT)
    assert np.array_equal(transfer(clip, "bach").notes, transfer(clip, "bach", role="chords").notes)


def test_a_tune_in_octaves_is_a_bare_tune(transfer):
    tune = transposed(example("ode-to-joy"), 5)
    doubled = replace(tune, notes=np.concatenate([tune.notes, transposed(tune, -12).notes]))
    assert np.array_equal(transfer(doubled, "folk").notes, transfer(tune, "folk").notes)


def lowest(result, beat):
    return heard(backing(result), beat, beat + 0.25).min() % 12


@every_style
def test_the_users_bass_is_struck_at_each_change(transfer, style):
    chords = [
        (48, 64, 67, 72),
        (47, 62, 67, 71),
        (45, 64, 69, 72),
        (43, 64, 67, 72),
        (41, 65, 69, 72),
        (43, 65, 69, 72),
    ]
    beats = [0, 2, 4, 6, 8, 12, 16]
    result = transfer(block_chords(chords, beats), style)
    assert [lowest(result, beat) for beat in beats[:-1]] == [chord[0] % 12 for chord in chords]


@every_style
def test_a_pushed_chord_changes_when_the_user_changed_it(transfer, style):
    chords = [(45, 57, 60, 64), (41, 57, 60, 65), (48, 55, 60, 64), (43, 55, 59, 62)]
    result = transfer(block_chords(chords, [0, 1.5, 4, 5.5, 8]), style, swing=0)
    for beat, bass in ((1.5, 5), (5.5, 7)):
        assert beat * BEAT in backing(result)["onset"]
        assert lowest(result, beat) == bass


@every_style
def test_typed_chords_keep_their_basses_and_sevenths(transfer, style):
    result = transfer(line([77, 74, 72, 73], 4 * BEAT), style, chords="Dm7 G7/B Fmaj7 A7")
    for bar, (bass, seventh) in enumerate([(2, 0), (11, 5), (5, 4), (9, 7)]):
        assert lowest(result, 4 * bar) == bass
        assert seventh in heard(result.notes, 4 * bar, 4 * bar + 4) % 12


@every_style
@pytest.mark.parametrize("given_key", [True, False])
@pytest.mark.parametrize(
    ("key", "riff"),
    [
        ("D dorian", [62, 65, 67, 69, 71, 69, 67, 65, 62, 65, 67, 71, 72, 71, 69, 62]),
        ("G mixolydian", [67, 71, 74, 77, 76, 74, 71, 67, 65, 67, 71, 74, 77, 74, 65, 67]),
    ],
)
def test_a_modal_riff_gets_no_note_outside_its_mode(transfer, style, given_key, key, riff):
    result = transfer(line(riff), style, seed=len(key), key=key if given_key else "auto")
    assert set((result.notes["pitch"] % 12).tolist()) <= set(Key(0).scale)


@pytest.mark.parametrize("style", ["bach", "hymn", "pop", "folk"])
def test_a_repeat_of_the_tune_keeps_its_chords(transfer, style):
    result = transfer(repeated(example("ode-to-joy"), 3), style)
    first, second = (
        [lowest(result, start + beat) for beat in range(0, 28, 4)] for start in (0, 32)
    )
    assert np.mean(np.equal(first, second)) > 0.7
