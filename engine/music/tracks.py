"""Takes a part out of a clip for a job, and puts the result back."""

from collections.abc import Collection, Iterator, Sequence
from dataclasses import replace
from itertools import count

import numpy as np

from stylebridge.engine.errors import StylebridgeError
from stylebridge.engine.music.clip import Clip, Track
from stylebridge.engine.music.events import DRUM_CHANNEL

_MOST_LISTED = 24


def drum_voices(clip: Clip) -> list[int]:
    return [voice for voice, track in enumerate(clip.tracks) if track.drums]


def pitched_part(clip: Clip, keep: Collection[int] = ()) -> Clip:
    """The clip without the notes of its drums, or of the voices in `keep`."""
    notes = clip.notes[~np.isin(clip.notes["voice"], [*drum_voices(clip), *keep])]
    return replace(clip, notes=notes)


def drum_part(clip: Clip) -> Clip:
    """The clip with only its drums' notes. If it has none, a lone track is taken for drums."""
    notes = clip.notes[np.isin(clip.notes["voice"], drum_voices(clip))]
    if not len(notes):
        notes = clip.notes
        if len({clip.track(voice).number for voice in np.unique(notes["voice"]).tolist()}) > 1:
            raise StylebridgeError(
                "no_drums",
                "None of its tracks is marked as drums. Put them on channel 10, name their "
                "track Drums, or export that clip alone.",
            )
    return replace(clip, notes=notes, drums=True)


def with_part(clip: Clip, part: Clip, changed: Clip) -> Clip:
    """The whole clip, with the notes, pedal and tempo map of `changed` in place of `part`'s."""
    inside = np.isin(clip.notes["voice"], np.unique(part.notes["voice"]))
    if inside.sum() == len(changed.notes):
        notes = clip.notes.copy()
        notes[inside] = changed.notes
    else:
        notes = np.concatenate([changed.notes, clip.notes[~inside]])
    events = changed.events if len(changed.events.table) else clip.events
    length = max(clip.length, changed.length)
    return replace(clip, notes=notes, events=events, length=length, remarks=changed.remarks)


def track_numbers(clip: Clip) -> list[int]:
    """By voice, the number that a user gives: from 1, over the file's tracks that have notes.

    A file with all its notes in one track, as type 0 has them, counts its channels instead.
    """
    voices = range(max(len(clip.tracks), int(clip.notes["voice"].max(initial=-1)) + 1))
    places = [clip.track(voice).number for voice in voices]
    if len(set(places)) == 1:
        places = [clip.track(voice).channel for voice in voices]
    if None in places:
        return [voice + 1 for voice in voices]
    numbers: list[int] = (np.unique(np.array(places), return_inverse=True)[1] + 1).tolist()
    return numbers


def track_label(clip: Clip, voice: int) -> str:
    """Such as `2 (Lead)`, or `3` for a track with no name."""
    return _label(track_numbers(clip)[voice], clip.track(voice))


def find_voices(clip: Clip, wanted: str | int) -> tuple[int, ...]:
    """The voices of the track with this number, or of the tracks with this name in any case."""
    numbers, text = track_numbers(clip), _plain(str(wanted))
    by_number = [voice for voice, number in enumerate(numbers) if str(number) == text]
    by_name = [voice for voice, track in enumerate(clip.tracks) if _plain(track.name) == text]
    if text and (found := by_number or by_name):
        return tuple(found)
    labels = {n: _label(n, clip.track(voice)) for voice, n in enumerate(numbers)}
    listed = [labels[number] for number in sorted(labels)[:_MOST_LISTED]]
    raise StylebridgeError(
        "bad_value",
        f"It has no track {str(wanted)[:40]!r}. Choose by number or name from {', '.join(listed)}.",
    )


def placed(tracks: Sequence[Track], taken: Collection[int] = ()) -> tuple[Track, ...]:
    """The tracks, each with a place in a file and a channel. `taken` channels are avoided."""
    numbers = count(max((t.number + 1 for t in tracks if t.number is not None), default=0))
    used = {(t.port, channel) for t in tracks for channel in (t.channel, *t.zone)}
    free = _free_channels(used | {(0, channel) for channel in taken})
    result = []
    for track in tracks:
        if track.channel is None:
            port, channel = (track.port, DRUM_CHANNEL) if track.drums else next(free)
            track = track._replace(port=port, channel=channel)
        result.append(track._replace(number=next(numbers)) if track.number is None else track)
    return tuple(result)


def _free_channels(used: Collection[tuple[int, int | None]]) -> Iterator[tuple[int, int]]:
    for port in count():
        for channel in range(16):
            if channel != DRUM_CHANNEL and (port, channel) not in used:
                yield port % 128, channel


def _label(number: int, track: Track) -> str:
    name = " ".join("".join(c if c.isprintable() else " " for c in track.name[:40]).split())
    return f"{number} ({name})" if name else str(number)


def _plain(name: str) -> str:
    return " ".join(name.casefold().split())
