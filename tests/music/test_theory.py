import numpy as np
import pytest
from hypothesis import given
from hypothesis import strategies as st

from stylebridge.engine.music.chroma import chroma
from stylebridge.engine.music.clip import BEAT, Clip, Metre, make_notes, time_order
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


def test_the_top_line_is_not_hidden_by_legato_but_is_by_a_held_note():
    notes = make_notes(
        [0, BEAT, BEAT, 2 * BEAT], [BEAT + 90, 2 * BEAT, BEAT, BEAT], [74, 72, 48, 55]
    )
    notes = notes[time_order(notes)]
    assert notes["pitch"][top_line(notes)].tolist() == [74, 72]
