import json
from dataclasses import replace

import numpy as np
import pytest

from stylebridge.engine.analysis import analyse, report_lines
from stylebridge.engine.jobs import Engine
from stylebridge.engine.music.clip import BEAT, Clip, Track, make_notes, named
from stylebridge.engine.music.events import Text
from stylebridge.engine.options import Options

REGISTRY = Engine().registry
TRACKS = (*named("Keys", "Vocal"), Track("Kit", drums=True))


@pytest.fixture
def song():
    pitches = [74, 76, 78, 74, 79, 78, 76, 74, 73, 74, 76, 73, 74]
    tune = make_notes(np.arange(13) * BEAT, [BEAT] * 12 + [4 * BEAT], pitches, voice=1)
    triads = [50, 54, 57, 43, 59, 62, 45, 61, 64, 50, 54, 57]
    chords = make_notes(np.arange(4).repeat(3) * 4 * BEAT, 4 * BEAT, triads)
    return Clip(np.concatenate([chords, tune]), 16 * BEAT, tempo=96, tracks=TRACKS)


def test_it_says_what_was_heard(song):
    song = song.with_texts(markers=[Text(7 * BEAT, "fermata", 0), Text(12 * BEAT, "fermata", 0)])
    report = json.loads(json.dumps(analyse(REGISTRY, song, Options())))
    assert (report["tune_tracks"], report["tune_notes"], report["drums"]) == ([2], 13, [3])
    assert report_lines(report) == [
        "Tracks:      1 (Keys), 2 (Vocal), 3 (Kit)",
        "Tune:        track 2 (Vocal), by its name",
        "Key:         D major",
        "Time:        4/4 at 96 BPM",
        "Chords:      1 | D | G | A | D |",
        "Phrase ends: 2:4, 4:1",
        "Drums:       track 3 (Kit)",
    ]


def test_it_follows_the_user_s_choice_of_tune(song):
    assert analyse(REGISTRY, song, Options(melody="keys"))["tune_tracks"] == [1]


def test_a_bare_tune_has_no_chords_and_its_pickup_is_bar_0(song):
    notes = song.notes[song.notes["voice"] == 1]
    notes["onset"] += BEAT
    report = analyse(REGISTRY, replace(song, notes=notes, pickup=BEAT, length=17 * BEAT), Options())
    assert (report["chords"], report["first_bar"]) == ([], 0)
    assert report["phrase_ends"][-1] == {"bar": 4, "beat": 1}


def test_drums_alone_are_answered():
    beat = Clip(make_notes([0, BEAT], 60, [36, 38]), 4 * BEAT, drums=True)
    lines = report_lines(analyse(REGISTRY, beat, Options()))
    assert (lines[2], lines[-1]) == ("Key:         none", "Drums:       track 1")
