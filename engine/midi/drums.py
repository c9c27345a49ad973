"""Tells drums by a part's channel and name and, where those leave doubt, by its notes."""

import re
from collections.abc import Sequence
from enum import Enum, auto

import numpy as np

from stylebridge.engine.music.clip import BEAT, Ints, Notes, Track, time_order
from stylebridge.engine.music.events import DRUM_CHANNEL

# A clip exported from Live is on channel 1 whatever it plays, so its name and notes must tell.
_DRUMS = re.compile(
    r"\w*drum(s|z|mer|kit|rack|set|loop|track|machine|beat)?|drms?|perc\w*|kick(s|drum)?|snares?|"
    r"(hi|high)?hats?|claps?|handclaps?|cymbals?|shakers?|tamb\w*|congas?|bongos?|cowbell|"
    r"rimshot|timbales?|cabasa|maracas?|claves?|cajon|bater[ií]?a|batterie|batteria|schlagzeug|"
    r"trommeln?|slag[vw]erk|rummut|ударные|барабаны|ドラム\w*"
)
_MAYBE_DRUMS = re.compile(
    r"kit|toms?|ride|crash|splash|china|rim|sticks?|sidestick|dr|hh|oh|ch|bd|sd|snr|cym|beats?|"
    r"breaks?|breakbeat|grooves?|rh?ythm|fills?|loops?|tops?|snaps?|click|triangle|guiro|agogo|"
    r"woodblock|djembe|tabla|taiko|gong|battery|impulse|bfd|ssd|linn|dmx|tr|909|707|606"
)
_PITCHED = re.compile(
    r"steel\w*|hang|tongue|tuned|pitched|chromatic|timpani|\w*bass|sub|808|organ|piano|keys|"
    r"guitar|gtr|synth|lead|melody|vocals?|voice|vox|pad|chords?|arp|strings?|violin|viola|cello|"
    r"flute|sax\w*|horn|trumpet|brass|choir|marimba|vibes|xylophone|glockenspiel|bells|harp"
)
# These name a drum, or its maker, beside a word for one.
_OF_A_DRUM = re.compile(r"bass(?=[\W\d_]*drum)|(?<=tr.)808|(?<=tr)808|synth(?=[\W_]*drum)")
_KIT_PROGRAMS = (None, 0, 1, 8, 16, 24, 25, 32, 40, 48, 56)
_UNPITCHED_PROGRAMS = range(115, 128)  # from Woodblock to the sound effects

_KICK, _SNARE, _CYMBAL = range(1, 4)
_ROLES = np.zeros(128, int)  # General MIDI's, with the hi-hat's edges on a Roland kit
_ROLES[[35, 36]], _ROLES[[37, 38, 39, 40]] = _KICK, _SNARE
_ROLES[[22, 26, 42, 44, 46, 51, 53, 54, 59, 69, 70, 82]] = _CYMBAL
_SCALES = np.array([np.roll([1, 0, 1, 0, 1, 1, 0, 1, 0, 1, 0, 1], tonic) for tonic in range(12)])
_FEW = 3  # pitches: one drum's


class _Name(Enum):
    DRUMS = auto()
    MAYBE_DRUMS = auto()
    PITCHED = auto()
    SILENT = auto()


def find_drums(
    tracks: Sequence[Track], notes: Sequence[Notes], hinted: Sequence[bool]
) -> list[bool]:
    """For each part, whether it is drums. `hinted` parts have a bank that may be a kit's."""
    counts = np.bincount([track.number or 0 for track in tracks])
    # The name of a track with several channels is the song's or the band's.
    names = [_read_name(t.name) if counts[t.number or 0] == 1 else _Name.SILENT for t in tracks]
    found = list(map(_is_drums, tracks, names, notes, hinted))

    # A kit with a track for each drum shows only when they are heard together.
    single = [
        part
        for part, (track, name, own) in enumerate(zip(tracks, names, notes, strict=True))
        if name is not _Name.PITCHED
        and track.program in _KIT_PROGRAMS
        and _ROLES[own["pitch"]].all()
        and np.ptp(_ROLES[own["pitch"]]) == 0
    ]
    if len(single) > 2 and _is_a_kit(np.concatenate([notes[part] for part in single])):
        for part in single:
            found[part] = True
    return found


def _read_name(name: str) -> _Name:
    spaced = re.sub(r"(?<=[a-z])(?=[A-Z])", " ", name[:200]).lower()
    words = re.findall(r"[^\W\d_]+|\d+", _OF_A_DRUM.sub(" ", spaced))
    drums, maybe, pitched = (
        [word for word in words if pattern.fullmatch(word)]
        for pattern in (_DRUMS, _MAYBE_DRUMS, _PITCHED)
    )
    if pitched == ["808"] and (drums or maybe):  # alone, it is a bass
        pitched = []
    if pitched:
        return _Name.PITCHED
    return _Name.DRUMS if drums else _Name.MAYBE_DRUMS if maybe else _Name.SILENT


def _is_drums(track: Track, name: _Name, notes: Notes, hinted: bool) -> bool:
    if track.zone:
        return False
    if track.channel == DRUM_CHANNEL:
        # Programs that know nothing of General MIDI put their tenth instrument there.
        return name is not _Name.PITCHED or not _is_tonal(notes)
    has_pitched_sound = track.program not in (*_KIT_PROGRAMS, *_UNPITCHED_PROGRAMS)
    if hinted or (name is _Name.DRUMS and not has_pitched_sound):
        return not _is_tonal(notes)
    if name in (_Name.DRUMS, _Name.MAYBE_DRUMS) or track.program in _UNPITCHED_PROGRAMS:
        return _is_a_kit(notes) or _is_unpitched(notes)
    return _is_a_kit(notes, doubted=name is _Name.PITCHED or has_pitched_sound)


def _is_tonal(notes: Notes) -> bool:
    """Whether it ranges over a scale, away from where a kit's main drums lie."""
    pitches = notes["pitch"]
    classes = np.bincount(pitches % 12, minlength=12) / len(pitches)
    return bool(
        (classes > 0.03).sum() >= 5
        and (_SCALES @ classes).max() > 0.85
        and (_ROLES[pitches] > 0).mean() < 0.5
        and not _is_a_kit(notes)
    )


def _is_unpitched(notes: Notes) -> bool:
    """Whether it strikes a few keys that make no chords, or keeps to a kit's main drums."""
    pitches = notes["pitch"]
    in_chords = len(np.unique(notes["onset"])) < 0.6 * len(notes)
    is_few = len(np.unique(pitches)) <= _FEW and not in_chords
    is_toms = np.isin(pitches, (41, 43, 45, 47, 48, 50)).all()
    is_short = np.median(notes["length"]) <= BEAT // 4
    return bool(is_few or (is_short and (is_toms or (_ROLES[pitches] > 0).mean() > 0.8)))


def _is_a_kit(notes: Notes, doubted: bool = False) -> bool:
    """Whether kick, snare and cymbals carry it, and meet in intervals that no bass would play."""
    main = notes[_ROLES[notes["pitch"]] > 0]
    if len(main) < max(8, 0.5 * len(notes)) or np.median(main["length"]) > BEAT:
        return False
    counts = np.bincount(main["pitch"], minlength=128)
    _, kicks, snares, cymbals = np.bincount(_ROLES, counts)
    keeps_time = cymbals >= (1 if doubted else 0.6) * max(kicks, snares)
    is_whole = keeps_time and (kicks and snares if doubted else kicks or snares)
    if not is_whole and counts[35:41].sum() < len(notes):
        return False
    if not doubted and counts[[36, 38, 42]].all() and counts[[36, 38, 42, 46]].sum() == len(notes):
        return bool(cymbals >= kicks)  # the plainest beat, even with one drum at a time
    lower, upper = _struck_together(notes)
    if np.count_nonzero(upper - lower == 12) > 0.1 * len(main):
        return False  # a left hand in octaves
    lower, upper = _struck_together(main)
    is_open = np.isin((upper - lower) % 12, (0, 5, 7))
    if cymbals > 1.5 * kicks:  # in power chords, the two would be struck as often
        is_open &= lower != 35
    meetings = np.count_nonzero((_ROLES[lower] != _ROLES[upper]) & ~is_open)
    # A left hand in tenths or sevenths moves about; a kit has few kicks, snares and cymbals.
    is_steady = np.sort(counts)[-6:].sum() >= 0.8 * len(main)
    return bool(is_steady and meetings >= (0.12 if doubted else 0.06) * len(main))


def _struck_together(notes: Notes) -> tuple[Ints, Ints]:
    """The lower and the upper pitch of each two neighbours in a chord."""
    notes = notes[time_order(notes)]
    together = np.diff(notes["onset"]) <= np.minimum(BEAT // 16, notes["length"][:-1] // 2)
    lower, upper = np.sort([notes["pitch"][:-1][together], notes["pitch"][1:][together]], axis=0)
    return lower, upper
