"""Takes the leading line out of a clip, so that it can be rewritten, and puts it back."""

from dataclasses import dataclass, replace

import numpy as np

from stylebridge.engine.models.melody.finder import MelodyFinder
from stylebridge.engine.music.clip import BEAT, Bools, Clip, Ints, Notes, named, time_order
from stylebridge.engine.music.lines import TOGETHER, legato, top_line
from stylebridge.engine.music.metre import Beats
from stylebridge.engine.music.register import folded
from stylebridge.engine.options import Options

_TUNES_LIE_AT = 70  # the VAE knows tunes about this pitch, so a bass line is lent to it higher
_DOUBLED_RUN = 8  # notes in a row; chords have a few of the tune's notes by chance
_MOST_DOUBLINGS = 16


@dataclass(frozen=True)
class LeadingLine:
    """`played`, `doublings` and `others` are the clip's notes, each once and as they are."""

    played: Notes  # the melody; failing that, the bass line or the top of the chords
    doublings: Notes  # of the line, in unison or in octaves
    others: Notes
    backing: Notes  # what accompanies the line, as it is heard
    description: str

    @classmethod
    def find(
        cls, clip: Clip, beats: Beats, finder: MelodyFinder, options: Options
    ) -> "LeadingLine":
        parts = finder.find(clip, beats, options.role, options.melody or None)
        line, backing = np.concatenate([parts.melody, parts.bass]), parts.accompaniment
        description = parts.description
        if not len(line):
            chords = backing if len(backing) else clip.notes[time_order(clip.notes)]
            line, description = chords[top_line(chords)], "the top of the chords"
        notes = clip.notes[time_order(clip.notes)]
        own = np.sort(np.intersect1d(_identities(notes), _identities(line), return_indices=True)[1])
        played, rest = notes[own], np.delete(notes, own)
        doubles = _doubles(played, rest)
        leading = _identities(np.concatenate([played, rest[doubles]]))
        backing = backing[~np.isin(_identities(backing), leading)]
        return cls(played, rest[doubles], rest[~doubles], backing, description)

    @property
    def lift(self) -> int:
        """The semitones by which `line` is raised."""
        pitch = self.played["pitch"]
        octaves = round((_TUNES_LIE_AT - np.median(pitch)) / 12)
        return 12 * int(np.clip(octaves, -(pitch.min() // 12), (127 - pitch.max()) // 12))

    @property
    def line(self) -> Notes:
        """For the VAE: one note at a time, where it knows tunes."""
        line = self.played.copy()
        line["length"], line["pitch"] = (
            np.maximum(line["length"], BEAT // 32),
            line["pitch"] + self.lift,
        )
        return legato(line)

    def put_back(self, line: Notes) -> tuple[Notes, Notes]:
        """A rewritten `line` and the clip's other notes. What doubled the old line doubles it."""
        old, line = self.line, line.copy()
        over = struck_by(old, line)
        stays = line == old[over]
        line["pitch"] = folded(line["pitch"] - self.lift, 0, 127)
        doubled = struck_by(old, self.doublings)
        rest = np.concatenate([self.others, self.doublings[np.isin(doubled, over[stays])]])
        new, over, kept = line[~stays], over[~stays], self.played[over[stays]]

        copies = [new]
        intervals = self.doublings["pitch"] - self.played["pitch"][doubled]
        players = self.doublings["voice"] * 256 + intervals
        for player in np.unique(players):
            own = np.flatnonzero(players == player)
            model = own.take(doubled[own].searchsorted(over), mode="clip")
            copy = new.copy()
            copy["pitch"] = folded(copy["pitch"] + intervals[model], 0, 127)
            for name in ("voice", "velocity"):
                copy[name] = self.doublings[name][model]
            copies.append(copy[doubled[model] == over])
        staying = np.concatenate([kept, rest])
        new, *copies = (_off_held_keys(notes, staying) for notes in copies)
        return np.concatenate([kept, new]), np.concatenate([rest, *copies])


def with_tune_first(clip: Clip, line: Notes, others: Notes) -> Clip:
    """`line` in the first track, and a track for each voice of the others."""
    notes = np.concatenate([line, others])
    voices, voice = np.unique(others["voice"], return_inverse=True)
    notes["voice"] = np.append(np.zeros(len(line)), 1 + voice)
    names = ["Accompaniment"] if len(voices) == 1 else [f"Part {n + 2}" for n in range(len(voices))]
    return replace(clip, notes=notes[time_order(notes)], tracks=named("Melody", *names))


def struck_by(line: Notes, notes: Notes) -> Ints:
    """For each note, the last of `line` to have been struck, or else its first."""
    lenience = np.minimum(TOGETHER, notes["length"] // 2)
    return np.maximum(line["onset"].searchsorted(notes["onset"] + lenience, "right") - 1, 0)


def _identities(notes: Notes) -> Ints:
    """Numbers that sort by voice, then pitch, then onset."""
    return (notes["voice"].astype(np.int64) << 7 | notes["pitch"]) << 32 | notes["onset"]


def _doubles(line: Notes, notes: Notes) -> Bools:
    """Which of these notes, in time order, play a stretch of the line at one interval.

    In another part they must be struck alone: the top of its chords is still accompaniment.
    """
    over = struck_by(line, notes)
    intervals = notes["pitch"] - line["pitch"][over]
    with_line = np.abs(notes["onset"] - line["onset"][over]) <= TOGETHER
    fits = with_line & (intervals % 12 == 0)
    moments = notes["voice"].astype(np.int64) << 32 | over
    in_chord = np.isin(moments, moments[with_line & ~fits])
    is_soloists = notes["voice"] == line["voice"][over]
    players = notes["voice"].astype(np.int64) * 256 + intervals

    doubles = np.zeros(len(notes), bool)
    found, counts = np.unique(players[fits], return_counts=True)
    for player in found[np.argsort(-counts, kind="stable")[:_MOST_DOUBLINGS]]:
        own = np.flatnonzero(fits & (players == player))
        own = own[np.diff(over[own], prepend=-1) > 0]
        run = np.cumsum(np.diff(over[own], prepend=over[own[0]]) > 1)
        sizes, chords = np.bincount(run), np.bincount(run, in_chord[own])
        moves = np.bincount(run, np.diff(notes["pitch"][own], prepend=notes["pitch"][own[0]]) != 0)
        is_long = (sizes >= _DOUBLED_RUN) & (moves >= 3)
        alone = (2 * chords < sizes)[run] | (is_long[run] & is_soloists[own])
        doubles[own] = (is_long | (sizes == len(line)))[run] & alone
    return doubles


def _off_held_keys(new: Notes, staying: Notes) -> Notes:
    """New notes give way on a key that their voice plays, since its first release ends both."""
    if not len(staying):
        return new
    keys = np.sort(_identities(staying))
    released = np.maximum.accumulate(keys + staying["length"][_identities(staying).argsort()])
    wanted, new = _identities(new), new.copy()
    after = keys.searchsorted(wanted, "right")
    is_held = (after > 0) & (wanted < np.maximum(released, keys + 1)[after - 1])
    room = np.append(keys, np.iinfo(np.int64).max)[after] - wanted
    new["length"] = np.minimum(new["length"], room)
    return new[~is_held]
