"""What a clip carries beside its notes, and what of it a result keeps."""

from dataclasses import replace

import mido
import numpy as np
import pytest
from midi_files import (
    BEAT_PATTERN,
    TUNE,
    control,
    file_of,
    line,
    messages,
    meta,
    of_type,
    sysex,
    track,
)

from stylebridge.engine.errors import StylebridgeError
from stylebridge.engine.midi.file import clip_file, parse_clip
from stylebridge.engine.music.arrangement import join_arrangement
from stylebridge.engine.music.clip import BEAT, Clip, Metre, make_notes, named
from stylebridge.engine.music.passages import passages
from stylebridge.engine.music.pedal import pedal_spans, sustained, with_pedal
from stylebridge.engine.music.tracks import find_voices, pitched_part, with_part

CHORDS = [(4 * bar, 1, pitch) for bar in range(4) for pitch in (48, 52, 55)]
PEDAL = [
    control(4 * bar + at, 64, value, 1)
    for bar in range(4)
    for at, value in ((0.25, 127), (3.75, 0))
]
BAND = file_of(
    track(
        events=[
            meta(0, "set_tempo", tempo=600_000),
            meta(12, "set_tempo", tempo=750_000),
            meta(7, "marker", text="fermata"),
        ]
    ),
    track(BEAT_PATTERN, "Kit", 9),
    track(line(TUNE), "Lead", 0, 73),
    track(CHORDS, "Keys", 1, 4, PEDAL),
)


def arranged(data, backing=None, names=("Melody", "Accompaniment"), keep=()):
    """The first voice as the tune, over one long low note or over `backing`."""
    source = parse_clip(data)
    backing = make_notes([0], 16 * BEAT, 41, 70, 1) if backing is None else backing
    notes = np.concatenate([source.notes[source.notes["voice"] == 0], backing])
    result = Clip(notes, source.length, tracks=named(*names))
    return messages(clip_file(join_arrangement(source, result, keep)))


def programs(events):
    return [(change.time, change.program) for change in of_type(events, "program_change")]


def pedal(events):
    return [(e.time, e.value) for e in of_type(events, "control_change") if e.control == 64]


def test_a_clip_knows_its_tracks_tempos_and_markers():
    clip = parse_clip(BAND)
    assert [each[:4] for each in clip.tracks] == [
        ("Lead", 73, False, 0),
        ("Keys", 4, False, 1),
        ("Kit", None, True, 9),
    ]
    assert np.array(clip.tempo_map).tolist() == [[0, 12 * BEAT], [100, 80]]
    assert clip.fermatas == [7 * BEAT]
    assert clip_file(clip) == BAND


def test_a_track_is_found_by_name_or_number():
    clip = parse_clip(BAND)
    assert [find_voices(clip, wanted) for wanted in ("lead", "2", 3, "1")] == [
        (0,),
        (0,),
        (1,),
        (2,),
    ]
    with pytest.raises(StylebridgeError, match=r"1 \(Kit\), 2 \(Lead\), 3 \(Keys\)"):
        find_voices(clip, "Bass")


def test_the_pedal_holds_its_own_voice_until_a_key_is_struck_again():
    notes = sustained(parse_clip(BAND))
    assert set(notes["length"][notes["voice"] == 1]) == {3.75 * BEAT}
    assert set(notes["length"][notes["voice"] == 0]) == {BEAT}
    repeats = Clip(make_notes(np.arange(3) * BEAT, 100, [60, 60, 62]), 4 * BEAT)
    held = sustained(with_pedal(repeats, [[0, 4 * BEAT]]))
    assert held["length"].tolist() == [BEAT, 3 * BEAT, 2 * BEAT]


@pytest.mark.parametrize(
    ("names", "length"), [(("Piano right", "Piano L.H."), 3.75), (("Keys", "Strings"), 1)]
)
def test_two_hands_on_one_channel_share_a_pedal(names, length):
    data = file_of(track(line(TUNE), names[0], 1, events=PEDAL), track(CHORDS, names[1], 1))
    assert sustained(parse_clip(data))["length"][-1] == length * BEAT


def test_a_performance_goes_back_on_its_tracks():
    clip = parse_clip(BAND)
    part = pitched_part(clip)
    notes = part.notes.copy()
    notes["onset"], notes["length"], notes["velocity"] = notes["onset"] + 20, 500, 33
    played = with_pedal(replace(part, notes=notes), [[0, BEAT]], [1]).with_tempo_map(
        [0, BEAT], [60, 75]
    )
    data = clip_file(with_part(clip, part, played))
    again = parse_clip(data)
    assert pitched_part(again).notes.tolist() == notes.tolist()
    assert again.tracks == clip.tracks
    assert pedal_spans(again, 1).tolist() == [[0, BEAT]]
    assert np.array(again.tempo_map).tolist() == [[0, BEAT], [60, 75]]
    assert sorted(map(str, messages(data)[1])) == sorted(map(str, messages(BAND)[1]))


def test_another_tempo_scales_the_map_and_an_impossible_one_is_refused():
    clip = parse_clip(BAND)
    assert parse_clip(clip_file(replace(clip, tempo=50))).tempo_map[1].tolist() == [50, 40]
    with pytest.raises(StylebridgeError, match="4 or more"):
        clip_file(replace(clip, tempo=1))


def test_a_short_first_bar_is_a_pickup_both_ways():
    clip = Clip(make_notes([0], BEAT, 60), 7 * BEAT, metres=(Metre(3, 4),), pickup=BEAT // 2)
    signatures = of_type(messages(clip_file(clip))[0], "time_signature")
    assert [(s.time, s.numerator, s.denominator) for s in signatures] == [(0, 1, 8), (0.5, 3, 4)]
    again = parse_clip(clip_file(clip))
    assert (again.metres, again.pickup) == (clip.metres, clip.pickup)


def test_bars_of_three_and_four_in_turn_have_no_pickup():
    turns = [meta(at, "time_signature", numerator=n) for at, n in ((0, 3), (3, 4), (7, 3), (10, 4))]
    assert parse_clip(file_of(track(line(TUNE), events=turns))).pickup == 0


def test_passages_are_whole_bars():
    first, second = passages(pitched_part(parse_clip(BAND)), bars=2)
    assert (first.length, second.notes["pitch"][:8].tolist()) == (8 * BEAT, TUNE[8:])


def test_new_parts_get_fitting_programs_and_the_tune_keeps_its_own():
    choir = arranged(BAND, names=("Soprano", "Alto", "Tenor", "Bass"))
    assert [programs(events) for events in choir[:4]] == [[(0, 73)], *[[(0, 52)]] * 3]
    assert programs(arranged(BAND, names=("Melody", "Piano", "Bass"))[2]) == [(0, 32)]
    assert not pedal(choir[1])


def test_drums_keep_their_channel_port_kit_and_volume_and_share_them_with_no_voice():
    setup = [
        sysex("4110421240007f0041"),
        control(0, 7, 50, 1),
        (0, mido.Message("program_change", channel=1, program=25)),
    ]
    far = track(BEAT_PATTERN, "Perc", 9, 48, [meta(0, "midi_port", port=1)])
    melody, backing, kit, percussion = arranged(
        file_of(
            track(line(TUNE), "Lead"), track(BEAT_PATTERN, "Drums", 1), far, track(events=setup)
        )
    )
    assert of_type(melody, "sysex") == [setup[0][1]]
    assert {event.channel for event in melody + backing if hasattr(event, "channel")} == {0, 2}
    assert [event.type for event in kit[:4]] == [
        "track_name",
        "control_change",
        "program_change",
        "note_on",
    ]
    assert {event.channel for event in kit[1:]} == {1}
    assert sorted(map(str, percussion)) == sorted(map(str, messages(file_of(far))[0]))


def test_no_voice_gets_a_channel_that_is_set_up_for_drums():
    result = arranged(file_of(track(line(TUNE), events=[sysex("411042124012150217")])))
    assert of_type(result[1], "note_on")[0].channel == 2


def test_a_kept_track_passes_through():
    assert sorted(map(str, arranged(BAND, keep=[1])[3])) == sorted(map(str, messages(BAND)[3]))


def test_karaoke_words_survive():
    texts = [meta(0, "text", text="@TTitle"), *(meta(n, "text", text=f" la{n}") for n in range(16))]
    data = file_of(track(name="Words", events=texts), track(line(TUNE), "Melody"))
    assert [word.onset for word in parse_clip(data).words] == list(range(0, 16 * BEAT, BEAT))
    assert of_type(arranged(data)[0], "text") == of_type(messages(data)[0], "text")


def test_an_accompaniment_that_stays_keeps_its_pedal_and_program():
    notes = parse_clip(BAND).notes
    backing = arranged(BAND, notes[notes["voice"] == 1])[1]
    assert (programs(backing), pedal(backing)) == ([(0, 4)], pedal(messages(BAND)[3]))


def test_kept_notes_among_new_ones_have_their_own_channel_in_that_track():
    notes = parse_clip(BAND).notes
    kept = notes[(notes["voice"] == 1) & (notes["onset"] < 8 * BEAT)]
    new = make_notes(np.arange(8, 16) * BEAT, BEAT, 48, 61, 1)
    backing = arranged(BAND, np.concatenate([kept, new]))[1]
    sounds = {change.channel: change.program for change in of_type(backing, "program_change")}
    assert [sounds[note.channel] for note in of_type(backing, "note_on")] == [4] * 6 + [0] * 8
    assert pedal(backing) == pedal(messages(BAND)[3])[:4]


def test_a_track_of_an_earlier_result_stays_one_instrument():
    names = ("Violin 1", "Violin 2", "Viola")
    players = zip(names, (0, 1, 2), (40, 48, 41), strict=True)
    source = parse_clip(file_of(*(track(line(TUNE), *player) for player in players)))
    notes = source.notes.copy()
    notes["pitch"][notes["onset"] >= 8 * BEAT] += 1
    result = join_arrangement(source, Clip(notes, source.length, tracks=named(*names)))
    assert result.tracks == source.tracks


def test_a_tune_that_passes_between_parts_changes_program():
    source = parse_clip(
        file_of(track(line(TUNE), "Sax", 0, 65), track(line(TUNE, start=16), "Flute", 1, 73))
    )
    notes = source.notes.copy()
    notes["voice"] = 0
    result = join_arrangement(source, Clip(notes, source.length, tracks=named("Melody")))
    assert programs(messages(clip_file(result))[0]) == [(0, 65), (16, 73)]


def test_mpe_notes_take_their_bends_with_them():
    events = []
    for n, pitch in enumerate(TUNE):
        channel = 1 + n % 4
        events += [
            (n, mido.Message("pitchwheel", channel=channel, pitch=pitch)),
            (n, mido.Message("note_on", channel=channel, note=pitch)),
            (n + 0.25, mido.Message("aftertouch", channel=channel, value=pitch)),
            (n + 0.5, mido.Message("note_off", channel=channel, note=pitch)),
        ]
    clip = parse_clip(file_of(track(events=events)))
    moved, changed = clip.notes.copy(), clip.notes.copy()
    moved["onset"] += BEAT // 2
    changed["pitch"][5:8] = 80
    for notes in (moved, changed):
        (played,) = messages(clip_file(replace(clip, notes=notes)))
        bends = {(bend.time, bend.channel): bend.pitch for bend in of_type(played, "pitchwheel")}
        presses = {(press.time, press.channel) for press in of_type(played, "aftertouch")}
        assert len(bends) == len(presses) == len(TUNE)
        for note in of_type(played, "note_on"):
            assert bends[note.time, note.channel] == (0 if note.note == 80 else note.note)
            assert (note.time + 0.25, note.channel) in presses
