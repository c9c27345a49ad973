"""MIDI files: read one as a clip, and write a result back among its other events."""

from dataclasses import dataclass, replace
from pathlib import Path

import numpy as np
from numpy.typing import ArrayLike

from stylebridge.engine.errors import StylebridgeError
from stylebridge.engine.midi import events as kinds
from stylebridge.engine.midi import timeline
from stylebridge.engine.midi.events import EVENT, Events, Smf
from stylebridge.engine.midi.parts import DRUM_CHANNEL, find_parts, pair_notes, track_names
from stylebridge.engine.midi.reader import MAX_FILE_BYTES, decode
from stylebridge.engine.midi.writer import encode
from stylebridge.engine.music.clip import (
    BEAT,
    MAX_BEATS,
    Bools,
    Clip,
    Floats,
    Ints,
    Notes,
    check_size,
    ends,
    make_notes,
)

_SONG_EVENTS = (
    *(kinds.TEMPO, kinds.TIME_SIGNATURE, kinds.KEY_SIGNATURE),
    *(kinds.MARKER, kinds.COPYRIGHT, kinds.LYRIC),
)
_PITCHED_CHANNELS = np.delete(np.arange(16), DRUM_CHANNEL)


class _Contents:
    """A file's events, with what is known of each."""

    def __init__(self, smf: Smf) -> None:
        self.smf, self.names = smf, track_names(smf)
        self.times: Floats = timeline.event_times(smf)
        self.parts, self.is_drums = find_parts(smf, self.names)
        self.strikes, self.releases = pair_notes(smf)
        self.end = float(self.times.max())
        if self.end > MAX_BEATS * BEAT:  # some programs put End of Track as late as they can
            self.end = float(self.times[self.parts >= 0].max(initial=0))
        check_size(len(self.strikes), self.end)

    def in_fine_ticks(self) -> tuple[Events, int]:
        """The events at a resolution that has room for triplets, and that resolution."""
        own = self.smf.division if self.smf.division > 0 else BEAT
        division = own if own % 12 == 0 and own >= 96 else own * max(BEAT // own, 1)
        events = self.smf.events.copy()
        events["tick"] = np.rint(self.times * division / BEAT)
        return events, division

    def song(self, chosen: Bools, drums: bool) -> "Song":
        strikes, releases = self.strikes[chosen], self.releases[chosen]
        parts, firsts, voices = np.unique(
            self.parts[strikes], return_index=True, return_inverse=True
        )
        entries = firsts.argsort()
        onsets, stops = (np.rint(np.minimum(self.times[i], self.end)) for i in (strikes, releases))
        pitches, velocities = (self.smf.events[name][strikes] for name in ("first", "second"))
        clip = Clip(
            make_notes(onsets, stops - onsets, pitches, velocities, entries.argsort()[voices]),
            length=round(self.end),
            tempo=timeline.main_tempo(self.smf, self.times, self.end),
            metres=timeline.metres(self.smf, self.times, self.end),
            drums=drums,
            voice_names=tuple(self.names[part >> 4] for part in parts[entries].tolist()),
        )
        return Song(clip, self, strikes)


@dataclass(frozen=True)
class Song:
    """A MIDI file and the clip of its pitched notes. A track's channel or MPE zone is a voice."""

    clip: Clip
    _file: _Contents
    _strikes: Ints  # the event that starts each of the clip's notes

    def drums(self) -> "Song":
        """The same file with its drums as the clip. If it marks none, a lone track is taken."""
        file = self._file
        chosen = file.is_drums[file.strikes]
        if not chosen.any():
            if len(np.unique(file.smf.events["track"][file.strikes])) > 1:
                raise StylebridgeError(
                    "no_drums",
                    "None of its tracks is marked as drums. Put them on channel 10, name their "
                    "track Drums, or export that clip alone.",
                )
            chosen = ~chosen
        return file.song(chosen, drums=True)

    def markers(self, text: str) -> list[int]:
        """The ticks of the markers with this text."""
        found = self._file.smf.metas(kinds.MARKER)
        return [round(self._file.times[index]) for index, body in found if body == text.encode()]

    def with_velocities(self, velocities: Ints) -> bytes:
        """The same file, with one new velocity for each of the clip's notes."""
        events = self._file.smf.events.copy()
        events["second"][self._strikes] = velocities
        return encode(replace(self._file.smf, events=events))

    def with_notes(self, notes: Notes) -> bytes:
        """The same file, with these notes for the clip's. Each voice has its track and channel."""
        file, firsts = self._file, np.unique(self.clip.notes["voice"], return_index=True)[1]
        old, division = file.in_fine_ticks()
        keys = np.isin(old["status"] & 0xF0, (kinds.NOTE_ON, kinds.NOTE_OFF))
        goes = keys & (file.is_drums == self.clip.drums) | file.smf.is_meta(kinds.END_OF_TRACK)
        parts, stays = file.parts[self._strikes[firsts]], old[~goes & (file.times <= file.end)]
        return _write(replace(self.clip, notes=notes), parts, stays, file.smf.bodies, division)

    def with_arrangement(self, arrangement: Clip) -> bytes:
        """A track for each voice, the first with the file's tempo and metre, then its drums."""
        file = self._file
        old, division = file.in_fine_ticks()
        song_events = old[file.smf.is_meta(*_SONG_EVENTS) & (file.times <= file.end)]
        song_events["track"] = 0

        drummers = np.unique(old["track"][file.strikes[file.is_drums[file.strikes]]])
        drums = old[file.is_drums & np.isin(old["track"], drummers)]
        drums["track"] = len(arrangement.voice_names) + drummers.searchsorted(drums["track"])
        names = [*arrangement.voice_names, *(file.names[n] or "Drums" for n in drummers.tolist())]
        return _write_voices(arrangement, names, [song_events, drums], file.smf.bodies, division)


def read_song(path: Path) -> Song:
    try:
        with path.open("rb") as file:
            data = file.read(MAX_FILE_BYTES + 1)
    except OSError as error:
        raise StylebridgeError("bad_file", f"It cannot be read: {error.strerror}.") from error
    return parse_song(data)


def parse_song(data: bytes) -> Song:
    file = _Contents(decode(data))
    drums = file.is_drums[file.strikes]
    return file.song(~drums, drums=bool(drums.any() and drums.all()))


def clip_file(clip: Clip) -> bytes:
    """A new file with the clip's tempo and metres, and a track for each voice."""
    bodies = [min(round(60e6 / clip.tempo), 0xFFFFFF).to_bytes(3)]
    bodies += [bytes([m.numerator, m.denominator.bit_length() - 1, 24, 8]) for m in clip.metres]
    types = [kinds.TEMPO, *[kinds.TIME_SIGNATURE] * len(clip.metres)]
    ticks = [0, *(metre.onset for metre in clip.metres)]
    events = _events(ticks, 0, kinds.META, types, body=np.arange(len(bodies)))
    unnamed = int(clip.notes["voice"].max(initial=0)) + 1 - len(clip.voice_names)
    return _write_voices(clip, [*clip.voice_names, *[""] * unnamed], [events], bodies, BEAT)


def _write_voices(
    clip: Clip, names: list[str], others: list[Events], bodies: list[bytes], division: int
) -> bytes:
    """Each voice in a track of its own, and on a channel of its own while they last."""
    tracks = np.arange(len(names))
    channels = DRUM_CHANNEL if clip.drums else _PITCHED_CHANNELS.take(tracks, mode="wrap")
    named = _events(0 * tracks, tracks, kinds.META, kinds.TRACK_NAME, body=len(bodies) + tracks)
    bodies = [*bodies, *(name.encode("latin-1", "replace") for name in names)]
    return _write(clip, tracks * 16 + channels, np.concatenate([named, *others]), bodies, division)


def _write(clip: Clip, parts: Ints, others: Events, bodies: list[bytes], division: int) -> bytes:
    """`parts` has each voice's track times 16, plus its channel."""
    notes, scale = clip.notes, division / BEAT
    onsets = np.rint(notes["onset"] * scale)
    releases = np.maximum(np.rint(ends(notes) * scale), onsets + 1)
    (track, channel), pitch = np.divmod(parts[notes["voice"]], 16), notes["pitch"]
    events = np.concatenate(
        [
            others,
            # Releases go in first, so that a repeated pitch is let go before it is struck again.
            _events(releases, track, kinds.NOTE_OFF | channel, pitch, 64),
            _events(onsets, track, kinds.NOTE_ON | channel, pitch, notes["velocity"]),
        ]
    )
    tracks = np.arange(int(events["track"].max()) + 1)
    last = np.full(len(tracks), round(clip.length * scale))
    np.maximum.at(last, events["track"], events["tick"])
    events = np.append(events, _events(last, tracks, kinds.META, kinds.END_OF_TRACK, body=-1))
    order = np.lexsort((events["tick"], events["track"]))
    return encode(Smf(events[order], [*bodies, b""], division))


def _events(tick: ArrayLike, track: ArrayLike, *message: ArrayLike, body: ArrayLike = 0) -> Events:
    events = np.zeros(np.size(tick), EVENT)
    events["tick"], events["track"], events["body"] = tick, track, body
    for name, values in zip(("status", "first", "second"), message, strict=False):
        events[name] = values
    return events
