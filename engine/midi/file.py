"""MIDI files: read one as a clip, and write any clip as one."""

from dataclasses import replace
from pathlib import Path

import numpy as np

from stylebridge.engine.errors import StylebridgeError
from stylebridge.engine.midi import timeline
from stylebridge.engine.midi.parts import assign_voices, pair_notes, struck_notes
from stylebridge.engine.midi.reader import MAX_FILE_BYTES, decode
from stylebridge.engine.midi.saving import file_events
from stylebridge.engine.midi.writer import encode
from stylebridge.engine.music.clip import BEAT, MAX_BEATS, Clip, check_size
from stylebridge.engine.music.events import NOTE_OFF, NOTE_ON, SYSEX, is_kind, is_strike


def read_clip(path: Path) -> Clip:
    try:
        with path.open("rb") as file:
            data = file.read(MAX_FILE_BYTES + 1)
    except OSError as error:
        raise StylebridgeError("bad_file", f"It cannot be read: {error.strerror}.") from error
    return parse_clip(data)


def parse_clip(data: bytes) -> Clip:
    """Every note, drums too. The pitched voices come first, in the order of the file."""
    events, repairs = decode(data)
    table = events.table
    table["time"] = timeline.event_times(events)
    strikes, releases = pair_notes(table)
    end = float(table["time"].max())
    if end > MAX_BEATS * BEAT:  # some programs put End of Track as late as they can
        end = float(table["time"][table["status"] < SYSEX].max(initial=0))
    check_size(len(strikes), end)

    onsets, stops = (np.rint(np.minimum(table["time"][i], end)) for i in (strikes, releases))
    table["length"][strikes], table["note"][strikes] = stops - onsets, np.arange(len(strikes))
    ending = table[releases]
    is_release = is_kind(ending, NOTE_ON, NOTE_OFF) & ~is_strike(ending)
    table["note"][releases[is_release]] = is_release.nonzero()[0]

    events, tracks = assign_voices(replace(events, length=round(end)))
    events = replace(events, tempo=timeline.main_tempo(events))
    metres, pickup = timeline.read_metres(events)
    return Clip(
        struck_notes(table[strikes]),
        length=events.length,
        tempo=events.tempo,
        metres=metres,
        pickup=pickup,
        drums=bool(tracks) and all(track.drums for track in tracks),
        tracks=tracks,
        events=events,
        repairs=repairs,
    )


def clip_file(clip: Clip) -> bytes:
    """A clip that was read keeps all that it has not changed; a new one has a track a voice."""
    return encode(file_events(clip))
