"""What vary, morph and a reimagining leave as the user had it."""

import io
from pathlib import Path

import mido
import numpy as np
import pytest
from click.testing import CliRunner

from stylebridge.bridge.cli import main
from stylebridge.engine.errors import StylebridgeError
from stylebridge.engine.jobs import Engine
from stylebridge.engine.midi.file import clip_file, parse_clip
from stylebridge.engine.music.clip import BEAT, Clip, ends, make_notes, named
from stylebridge.engine.options import Options

make = Engine().run_on_part
TUNE = np.array([76, 76, 77, 79, 79, 77, 76, 74, 72, 72, 74, 76, 76, 74, 74, 72])
PLAIN = make_notes(np.arange(16) * BEAT, BEAT, TUNE)
CHORDS = make_notes(np.arange(12) // 3 * 4 * BEAT, 4 * BEAT, [48, 52, 55, 43, 47, 50] * 2)


def struck(notes):
    return set(notes[["onset", "pitch"]].tolist())


def varied(data: bytes, folder: Path, *options: str) -> bytes:
    (folder / "in.mid").write_bytes(data)
    line = ["vary", str(folder / "in.mid"), "-o", str(folder / "out.mid"), *options]
    assert CliRunner().invoke(main, line, catch_exceptions=False).exit_code == 0
    return (folder / "out.mid").read_bytes()


@pytest.mark.parametrize("within_a_beat", [(0, 320, 640), (0, 640), (0, 300, 480, 780)])
def test_triplets_and_swing_get_no_straight_notes(within_a_beat):
    onsets = (np.arange(16)[:, None] * BEAT + within_a_beat).ravel()
    line = make_notes(onsets, np.diff(onsets, append=16 * BEAT), np.resize(TUNE, len(onsets)))
    for seed in range(3):
        notes = make("vary", Clip(line, 16 * BEAT), Options("", 1, seed)).notes
        assert struck(notes) != struck(line)
        assert set(notes["onset"] % BEAT) == set(within_a_beat)


def test_a_tune_in_octaves_stays_in_octaves():
    lower = make_notes(PLAIN["onset"], BEAT, TUNE - 12)
    notes = make("vary", Clip(np.concatenate([PLAIN, lower]), 16 * BEAT), Options("", 0.5)).notes
    tune, rest = notes[notes["voice"] == 0], notes[notes["voice"] > 0]
    rest["pitch"] += 12
    assert struck(rest) == struck(tune) != struck(PLAIN)


def test_chords_keep_the_notes_that_double_a_varied_bass():
    roots = make_notes(CHORDS["onset"][::3], 4 * BEAT, CHORDS["pitch"][::3] - 12)
    clip = Clip(np.concatenate([roots, CHORDS]), 16 * BEAT)
    assert struck(make("vary", clip, Options("", 1, role="bass")).notes) >= struck(CHORDS)


@pytest.mark.parametrize("other_bars", [1, 16])
@pytest.mark.parametrize("swapped", [False, True])
def test_no_step_of_a_morph_is_spent_on_rests(other_bars, swapped):
    sparse = Clip(make_notes(np.r_[0:8, 48:56] * BEAT, BEAT, TUNE), 64 * BEAT)
    riff = make_notes(np.arange(8) * BEAT // 2, BEAT // 2, [60, 63, 65, 67, 70, 67, 65, 63])
    source, target = (sparse, Clip(riff, other_bars * 4 * BEAT))[:: -1 if swapped else 1]
    amounts = np.linspace(1e-6, 1, 7)
    steps = [struck(make("morph", source, Options("", a, target=target)).notes) for a in amounts]
    assert len(set(map(frozenset, steps))) == len(steps)


def test_a_take_keeps_the_tracks_instruments_pedal_and_drums(tmp_path):
    tune = PLAIN.copy()
    tune["voice"] = 1
    band = Clip(np.concatenate([CHORDS, tune]), 16 * BEAT, tracks=named("Keys", "Flute"))
    before, data = mido.MidiFile(file=io.BytesIO(clip_file(band))), io.BytesIO()
    before.tracks[0].insert(1, mido.Message("control_change", control=64, value=127))
    before.tracks[1].insert(1, mido.Message("program_change", channel=1, program=73))
    before.add_track("Kit").extend(
        mido.Message("note_on", channel=9, note=36, velocity=v, time=480) for v in (90, 0)
    )
    before.save(file=data)
    after = mido.MidiFile(file=io.BytesIO(varied(data.getvalue(), tmp_path, "--amount", "1")))
    keys, flute, kit = after.tracks
    assert list(keys) == list(before.tracks[0])
    assert flute[:2] == before.tracks[1][:2]
    assert list(flute) != list(before.tracks[1])
    assert {message.channel for message in flute if not message.is_meta} == {1}
    assert kit[:-1] == before.tracks[2][:]


def test_a_take_on_one_track_is_one_track_with_no_key_struck_twice(tmp_path):
    data = varied(clip_file(Clip(CHORDS, 16 * BEAT)), tmp_path, "--amount", "1")
    notes = np.sort(parse_clip(data).notes, order=["pitch", "onset"])
    assert not notes["voice"].any()
    again = np.diff(notes["pitch"]) == 0
    assert (np.diff(notes["onset"]) >= notes["length"][:-1])[again].all()


def test_accompanying_parts_in_unison_stay_in_their_own_tracks(tmp_path):
    held, short = (make_notes(CHORDS["onset"][::3], n * BEAT, 48, 90, n) for n in (2, 1))
    source = np.concatenate([PLAIN, short, held])
    notes = parse_clip(varied(clip_file(Clip(source, 16 * BEAT)), tmp_path)).notes
    assert notes[notes["voice"] > 0].tolist() == source[len(PLAIN) :].tolist()


@pytest.mark.parametrize("style", ["bach", "folk"])
def test_a_reimagining_leaves_silent_bars_silent(style):
    clip = Clip(make_notes(np.r_[0:4, 12:16] * BEAT, BEAT, TUNE[:8]), 16 * BEAT)
    notes = make("transfer", clip, Options(style, model="vae")).notes
    assert ((ends(notes) <= 4 * BEAT) | (notes["onset"] >= 12 * BEAT)).all()


def test_a_morph_says_when_repeating_a_loop_would_pass_the_limit():
    loop = Clip(make_notes(np.arange(32) * BEAT // 8, BEAT // 8, 60), 4 * BEAT)
    with pytest.raises(StylebridgeError, match="Shorten the longer"):
        make("morph", loop, Options("", 0.5, target=Clip(PLAIN, 16_000 * BEAT)))
