import numpy as np
import pytest
from hypothesis import given
from hypothesis import strategies as st

from stylebridge.engine.music.clip import BEAT, Clip, Metre, make_notes, time_order
from stylebridge.engine.music.harmony import chroma, find_chords, find_keys
from stylebridge.engine.music.key import Key
from stylebridge.engine.music.lines import top_line
from stylebridge.engine.music.metre import find_beats

ONE_NOTE = make_notes([0], BEAT, 60)


@pytest.mark.parametrize(
    ("metre", "eighths"),
    [((3, 4), [2, 2, 2]), ((6, 8), [3, 3]), ((7, 8), [2, 2, 3]), ((2, 2), [2, 2, 2, 2])],
)
def test_felt_beats(metre, eighths):
    clip = Clip(ONE_NOTE, Metre(*metre).bar_ticks, metres=(Metre(*metre),))
    assert (find_beats(clip).length * 2 // BEAT).tolist() == eighths


def test_a_pickup_and_a_change_of_metre_move_the_bar_lines():
    clip = Clip(ONE_NOTE, 9 * BEAT, metres=(Metre(), Metre(3, 4, 3 * BEAT)), pickup=BEAT)
    assert (find_beats(clip).bar_lines // BEAT).tolist() == [-3, 1, 3, 6, 9]


@given(st.lists(st.tuples(st.integers(0, 5000), st.integers(0, 5000), st.integers(0, 127))))
def test_chroma_counts_every_tick_once(rows):
    notes = make_notes(*np.array(rows, int).reshape(-1, 3).T)
    ticks = chroma(notes, np.array([0, 700, 960, 4000, 10_000])).sum(0)
    assert ticks.tolist() == np.bincount(notes["pitch"] % 12, notes["length"], 12).tolist()


def block_chords(*chords):
    rows = [(4 * BEAT * bar, 4 * BEAT, p) for bar, chord in enumerate(chords) for p in chord]
    return Clip(make_notes(*np.array(rows).T), 4 * BEAT * len(chords))


def test_the_key_follows_a_modulation():
    in_c = [(48, 52, 55), (53, 57, 60), (55, 59, 62), (48, 52, 55)] * 2
    clip = block_chords(*in_c, *(np.array(in_c) + 3))
    keys = find_keys(clip.notes, find_beats(clip))
    assert (keys[0], keys[-1]) == (0, 3)


def test_a_bare_fifth_gets_the_third_of_its_key():
    clip = block_chords((45, 52), (41, 48))
    beats = find_beats(clip)
    keys = find_keys(clip.notes, beats, Key(0))
    tones = find_chords(clip.notes, clip.notes[:0], beats, keys).tones
    assert [np.flatnonzero(row).tolist() for row in tones[::4]] == [[0, 4, 9], [0, 5, 9]]


def test_the_top_line_is_not_hidden_by_legato_but_is_by_a_held_note():
    notes = make_notes(
        [0, BEAT, BEAT, 2 * BEAT], [BEAT + 90, 2 * BEAT, BEAT, BEAT], [74, 72, 48, 55]
    )
    notes = notes[time_order(notes)]
    assert notes["pitch"][top_line(notes)].tolist() == [74, 72]
