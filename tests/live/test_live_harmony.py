"""Live harmony with the shipped model, on a clock that the tests move."""

from itertools import combinations, pairwise

import numpy as np
import pytest
from hypothesis import given, settings
from hypothesis import strategies as st
from midi_rig import Rig, engine, is_strike, keyed, pulses

from stylebridge.bridge.bench.material import mixed_messages
from stylebridge.engine.errors import StylebridgeError
from stylebridge.engine.models.live_harmony import HARMONY_STYLES
from stylebridge.engine.models.live_harmony.model import HarmonyModel
from stylebridge.engine.models.live_harmony.voicings import chord_of
from stylebridge.engine.music.clip import BEAT, Clip, make_notes
from stylebridge.engine.music.key import Key
from stylebridge.engine.options import Options

ODE = [64, 64, 65, 67, 67, 65, 64, 62, 60, 60, 62, 64, 62, 60]
START = [(0, [0xFA])]


def chords(rig, pitches, step=0.6):
    """What sounds under each note of a legato line, from the top down."""
    heard = []
    for pitch in pitches:
        rig.send([0x90, pitch, 80], gap=step)
        down = rig.sounding()
        heard.append(sorted((key for _, key in down), reverse=True))
        rig.send([0x80, pitch, 0], gap=0)
    return heard


@pytest.mark.parametrize("style", HARMONY_STYLES)
@pytest.mark.parametrize("octaves", [-1, 0, 1, 3])
def test_each_note_has_a_chord_beneath_it_without_parallels(style, octaves):
    line = [pitch + 12 * octaves for pitch in ODE]
    heard = chords(Rig(harmony=style), line)
    assert [chord[0] for chord in heard] == line
    assert all(len(chord) == 4 and chord_of(*chord) >= 0 for chord in heard)
    for before, after in pairwise(heard):
        for upper, lower in combinations(range(4), 2):
            intervals = {(chord[upper] - chord[lower]) % 12 for chord in (before, after)}
            assert intervals not in ({0}, {7}) or (before[upper] - after[upper]) % 12 == 0


def test_the_played_note_goes_first_and_all_four_get_the_touch():
    rig = Rig(harmony="bach")
    assert rig.send([0x90, 72, 80])[0][:2] == [0x90, 72]
    chords(rig, ODE)
    assert len({m[2] for m in rig.out if is_strike(m) and m[1] < 60}) > 3


def test_a_tune_in_c_ends_on_the_dominant_and_the_tonic():
    *_, dominant, tonic = chords(Rig(harmony="hymn", key="C"), ODE)
    assert {7, 11, 2} <= {pitch % 12 for pitch in dominant}
    assert ({pitch % 12 for pitch in tonic} - {7}, tonic[-1] % 12) == ({0, 4}, 0)


@pytest.mark.parametrize("key", ["D dorian", "E phrygian", "F lydian", "G mixolydian", "A aeolian"])
def test_a_church_mode_keeps_to_its_scale(key):
    scale = Key.parse(key).scale
    line = [60 + scale[0] + (scale[d] - scale[0]) % 12 for d in (0, 2, 3, 4, 5, 6, 4, 3, 2, 1, 0)]
    heard = chords(Rig(harmony="bach", key=key), line)
    assert {pitch % 12 for chord in heard for pitch in chord} <= set(scale)


def test_the_key_is_followed_when_it_changes():
    rig = Rig(harmony="hymn")
    chords(rig, ODE)
    heard = chords(rig, [pitch + 6 for pitch in ODE * 2])[-len(ODE) :]
    assert {pitch % 12 for chord in heard for pitch in chord} <= set(Key.parse("F#").scale)


def test_the_key_is_remembered_over_a_pause():
    rig = Rig(harmony="hymn")
    chords(rig, ODE)
    rig.wait(60)
    assert {pitch % 12 for pitch in chords(rig, [64])[0]} <= {0, 4, 7}


def test_a_detached_note_strikes_its_chord_again():
    rig = Rig(harmony="hymn", key="C")
    first, again = (rig.send([0x90, 72, 80], [0x80, 72, 0], gap=0.15) for _ in range(2))
    assert [message[:2] for message in again] == [message[:2] for message in first]


def test_common_tones_are_held():
    rig = Rig(harmony="hymn", channels=1)
    chords(rig, ODE)
    for channel in (1, 2, 3):
        line = [m[1] for m in rig.out if m[0] == 0x90 | channel]
        assert 2 < len(line) <= len(ODE)
        assert all(before != after for before, after in pairwise(line))


@pytest.mark.parametrize("clock", [[], START + pulses(8)])
def test_quick_notes_pass_over_a_held_chord(clock):
    rig = Rig(harmony="bach", key="C", channels=1)
    rig.perform(clock + keyed([72, 74, 76, 74, 72, 71, 72, 74] * 4, 0.125))
    changes = {time - 100 for time, m in zip(rig.times, rig.out, strict=True) if 0x90 < m[0] < 0x94}
    assert 3 < len(changes) <= 10
    assert not clock or all(round(time, 6) % 0.5 == 0 for time in changes)


def test_a_passing_note_that_stays_gets_a_chord_of_its_own():
    rig = Rig(harmony="hymn", key="C")
    rig.perform([*keyed([72], 0.3), (0.3, [0x90, 74, 80])])
    assert chord_of(*(pitch for _, pitch in rig.sounding())) < 0
    rig.wait(0.6)
    assert chord_of(*(pitch for _, pitch in rig.sounding())) >= 0


@pytest.mark.parametrize(
    ("keys", "tones"),
    [([44, 48, 51], {8, 0, 3}), ([41], {5, 9, 0}), ([38, 41, 45, 48], {2, 5, 9, 0})],
)
def test_keys_below_the_split_choose_the_chord(keys, tones):
    rig = Rig(harmony="bach", key="C", split=55, channels=1)
    assert len(rig.send(*([0x90, key, 70] for key in keys), gap=0.005)) == len(keys)
    for pitch in (72, 74, 77, 72):
        rig.send([0x90, pitch, 80], gap=0.6)
        voices = [pitch % 12 for channel, pitch in rig.sounding() if channel]
        assert (set(voices) <= tones, voices[-1]) == (True, keys[0] % 12)
        rig.send([0x80, pitch, 0], gap=0)


def test_a_new_chord_below_the_split_moves_the_voices_under_a_held_note():
    rig = Rig(harmony="bach", split=55, channels=1)
    rig.send(*([0x90, key, 70] for key in (48, 52, 43, 72)), gap=0.01)
    rig.send(*([0x80, key, 0] for key in (48, 52, 43)), [0x90, 41, 70], [0x90, 44, 70], gap=0.005)
    rig.send([0x90, 48, 70])
    assert {pitch % 12 for channel, pitch in rig.sounding() if channel} | {0} == {5, 8, 0}


def test_voices_skip_the_drum_channel_and_drums_get_none():
    rig = Rig(harmony="bach", channels=1)
    rig.send([0x97, 72, 80], [0x99, 38, 80])
    assert [channel for channel, _ in rig.sounding()] == [7, 8, 9, 10, 11]


ENDINGS = {
    "key": lambda rig: rig.send([0x80, 72, 0]),
    "style": lambda rig: rig.stream.change(harmony="hymn"),
    "off": lambda rig: rig.stream.change(harmony="off"),
    "controller": lambda rig: rig.send([0xB0, 20, 0], gap=0),
    "bypass": lambda rig: rig.stream.change(bypass=1),
    "channels": lambda rig: rig.stream.change(channels=1 - rig.stream.settings.channels),
    "all notes off": lambda rig: rig.send([0xB0, 123, 0], gap=0),
    "panic": lambda rig: rig.stream.panic(),
    "quit": lambda rig: rig.stream.close(),
}


@pytest.mark.parametrize("channels", [0, 1])
@pytest.mark.parametrize("ending", ENDINGS)
def test_the_voices_are_released(ending, channels):
    rig = Rig(harmony="bach", channels=channels, cc_harmony=20)
    rig.send([0xB0, 64, 127], [0x90, 72, 80])
    assert len(rig.sounding()) == 4
    ENDINGS[ending](rig)
    assert set(rig.sounding()) <= {(0, 72)}
    rig.send([0xB0, 64, 0])
    pedals = {m[0]: m[2] for m in rig.out if m[0] >> 4 == 11 and m[1] == 64}
    assert len(pedals) >= 1 + 3 * channels
    assert not any(pedals.values())


@settings(max_examples=40)
@given(
    st.lists(st.tuples(st.integers(40, 76), st.sampled_from([0, 0.02, 0.15, 0.7])), max_size=40),
    st.sampled_from([0, 55]),
)
def test_every_played_key_sounds_while_it_is_down_and_nothing_outlasts_them(presses, split):
    rig, down = Rig(harmony="quartet", split=split), set()
    for pitch, gap in presses:
        down ^= {pitch}
        rig.send([0x90, pitch, 80 * (pitch in down)], gap=gap)
        assert {(0, key) for key in down} <= set(rig.sounding())
    rig.send(*([0x80, pitch, 0] for pitch in down), [0xFE])
    assert (rig.sounding(), rig.stream.fault) == ([], "")


def test_a_mixed_stream_leaves_nothing_stuck():
    rig = Rig(harmony="bach", channels=1)
    messages = mixed_messages(np.random.default_rng(2), 4000)
    assert len(rig.send(*messages, gap=0.002)) > len(messages)
    rig.wait(0.1)
    assert (rig.sounding(), rig.stream.fault, rig.stream.looped) == ([], "", False)


def test_the_line_passes_alone_while_the_model_fails(monkeypatch):
    rig = Rig(harmony="bach")
    chords(rig, ODE[:2])
    with monkeypatch.context() as patch:
        patch.setattr(HarmonyModel, "harmonise", lambda *_: 1 / 0)
        assert chords(rig, [65, 67]) == [[65], [67]]
        assert "passing alone" in rig.stream.fault
    assert len(chords(rig, [64])[0]) == 4


def test_the_line_passes_alone_while_the_model_is_behind(monkeypatch):
    rig, harmonise = Rig(harmony="bach"), HarmonyModel.harmonise

    def slowly(*arguments):
        rig.now += 0.03
        return harmonise(*arguments)

    monkeypatch.setattr(HarmonyModel, "harmonise", slowly)
    assert [len(chord) for chord in chords(rig, ODE[:5])] == [4, 4, 4, 1, 1]
    assert "busy" in rig.stream.fault


@pytest.mark.parametrize("length", range(1, len(ODE)))
def test_a_long_note_comes_to_rest_on_a_triad_in_root_position(length):
    rig = Rig(harmony="bach", key="C")
    chords(rig, ODE[:length])
    (last,) = chords(rig, [ODE[length]], step=3)
    assert {(pitch - last[-1]) % 12 for pitch in last} - {7} in ({0, 3}, {0, 4})


def test_transfer_live_gives_the_notes_that_the_ports_would():
    line = [*ODE[:6], 64, 65, 64, 62, *ODE[8:]]
    lengths = np.array([2] * 6 + [1] * 4 + [2] * 5 + [8]) * BEAT // 2
    onsets = lengths.cumsum() - lengths
    clip = Clip(make_notes(onsets, lengths, line), lengths.sum())
    notes = engine().run("transfer", clip, Options("bach", live=True, key="C")).notes
    rig, scale = Rig(harmony="bach", key="C", channels=1), 0.5 / BEAT
    spans = zip(line, lengths * scale, onsets * scale, strict=True)
    rig.perform(START + pulses(17) + [m for pitch, *span in spans for m in keyed([pitch], *span)])
    played = zip(rig.times, rig.out, strict=True)
    heard = {(round((time - 100) / scale), m[1], m[0] & 15) for time, m in played if is_strike(m)}
    assert heard == set(notes[["onset", "pitch", "voice"]].tolist())


@pytest.mark.parametrize("options", [{"style": "pop"}, {"style": "bach", "chords": "C F"}])
def test_transfer_live_refuses_what_it_cannot_do(options):
    clip = Clip(make_notes(np.arange(4) * BEAT, BEAT, ODE[:4]), 4 * BEAT)
    with pytest.raises(StylebridgeError, match=r"(?i)live"):
        engine().run("transfer", clip, Options(live=True, **options))
