"""MIDI files: read one as a clip, and write any clip as one."""

from dataclasses import dataclass, replace
from pathlib import Path

import numpy as np

from stylebridge.engine.errors import StylebridgeError
from stylebridge.engine.midi import timeline
from stylebridge.engine.midi.parts import assign_voices, pair_notes, struck_notes
from stylebridge.engine.midi.reader import MAX_FILE_BYTES, decode
from stylebridge.engine.midi.saving import file_events
from stylebridge.engine.midi.writer import encode
from stylebridge.engine.music.arrangement import join_arrangement
from stylebridge.engine.music.clip import BEAT, MAX_BEATS, Clip, Ints, Notes, check_size
from stylebridge.engine.music.events import NOTE_OFF, NOTE_ON, SYSEX, is_kind, is_strike
from stylebridge.engine.music.tracks import drum_part, pitched_part, with_part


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


@dataclass(frozen=True)
class Song:
    """A whole clip and one part of it."""

    clip: Clip
    whole: Clip

    def drums(self) -> "Song":
        return Song(drum_part(self.whole), self.whole)

    def markers(self, text: str) -> list[int]:
        return [marker.onset for marker in self.whole.markers if marker.text == text]

    def with_velocities(self, velocities: Ints) -> bytes:
        notes = self.clip.notes.copy()
        notes["velocity"] = velocities
        return self.with_notes(notes)

    def with_notes(self, notes: Notes) -> bytes:
        return clip_file(with_part(self.whole, self.clip, replace(self.clip, notes=notes)))

    def with_arrangement(self, arrangement: Clip) -> bytes:
        return clip_file(join_arrangement(self.whole, arrangement))


def read_song(path: Path) -> Song:
    whole = read_clip(path)
    return Song(pitched_part(whole), whole)


def parse_song(data: bytes) -> Song:
    whole = parse_clip(data)
    return Song(pitched_part(whole), whole)
