"""Chord symbols, read as people type them and written as a chart would."""

import re
from itertools import cycle, pairwise

import numpy as np

from stylebridge.engine.errors import StylebridgeError
from stylebridge.engine.music.chords import Chord, ChordSpan, Progression, merged
from stylebridge.engine.music.clip import BEAT, Ints
from stylebridge.engine.music.key import ACCIDENTALS, PITCH_CLASS_NAMES, Key, note_name
from stylebridge.engine.music.metre import Beats

NO_CHORD = "N.C."
_DASHES = str.maketrans("\u2013\u2014\u2212", "---")
_SIGNS = str.maketrans("♭♯∆△^°ºØ", "b#ΔΔΔooø", " ,") | _DASHES
_SYMBOL = re.compile(
    r"""(?P<root>[A-Ga-g][#b]?)
    (?P<triad>(?i:minor|min|mi|dim|aug|dom)|m(?!a[j\d])|[-+oø])?
    (?P<major>(?i:major|maj|ma)|[MΔj])?
    (?P<number>6/?9|1[13]|[245679])?
    (?P<changes>[^/]*(?:/[#b+-]?\d[^/]*)*)
    (?:/(?P<bass>[A-Ga-g][#b]?))?""",
    re.VERBOSE,
)
_CHANGE = re.compile(
    r"/?(?:(?i:sus)[24]?|(?i:alt|aug)|(?i:no|omit)[35]|(?:(?i:maj)|[MΔ])[79]"
    r"|(?i:add)?[#b+-]?(?:1[13]|[24569])|\+)"
)
_SEMITONES = {2: 2, 3: 4, 4: 5, 5: 7, 6: 9, 7: 10, 9: 2, 11: 5, 13: 9}
# Chords are parted by spaces, commas, arrows and dashes, but not inside brackets or in `C-7`.
_WORD = re.compile(r"(?:[^\s,;()]|\s?\([#b♯♭+\-\damnosMΔ][^()]{0,20}\)|[()])+")
_JOINS = re.compile(r"->|[→>]|(?<=\S)-(?=[A-G])|(?<!\S)-(?!\S)")
_HOLDS = ("/", ".", "%")


def parse_chord(symbol: str) -> Chord | None:
    """The chord that a symbol such as `F#m7b5` or `E♭Δ/G` names, or None if it names none."""
    if len(symbol) > 40:
        return None
    if symbol.startswith("(") and symbol.endswith(")"):
        symbol = symbol[1:-1]
    # In C(b9) the flat belongs to the ninth, not to the root.
    text = re.sub(r"^([A-Ga-g][#b]?)\((?=[#b]?\d)", r"\1add", symbol.translate(_SIGNS))
    match = _SYMBOL.fullmatch(re.sub("[()]", "", text))
    if not match or _CHANGE.sub("", match["changes"]):
        return None
    degrees = _degrees((match["triad"] or "").lower(), match["major"], match["number"] or "")
    for change in _CHANGE.findall(match["changes"]):
        _alter(degrees, change.lstrip("/"))
    root, bass = (
        (PITCH_CLASS_NAMES.index(name[0].upper()) + ACCIDENTALS[name[1:]]) % 12
        for name in (match["root"], match["bass"] or match["root"])
    )
    return Chord(root, tuple(sorted({0, *degrees.values()})), bass)


def _degrees(triad: str, major: str | None, number: str) -> dict[str, int]:
    """Semitones above the root, by degree."""
    diminished = triad in ("dim", "o", "ø")
    degrees = {"3": 3 if diminished or triad[:1] in ("m", "-") else 4}
    degrees["5"] = 6 if diminished else 8 if triad in ("aug", "+") else 7
    if number in ("7", "9", "11", "13") or triad in ("ø", "dom") or (major == "Δ" and not number):
        degrees["7"] = 11 if major else 9 if triad in ("dim", "o") else 10
    if number[:1] == "6" or number == "13":
        degrees["13" if number == "13" else "6"] = 9
    if number in ("2", "9", "11", "13", "69", "6/9"):
        degrees["9"] = 2
    if number in ("4", "11"):
        degrees["11"] = 5
    # The major third would clash with an eleventh, so players leave it out.
    if number in ("4", "5", "11") and degrees["3"] == 4 and degrees["5"] == 7:
        del degrees["3"]
    return degrees


def _alter(degrees: dict[str, int], change: str) -> None:
    word, sign, number = re.split(r"([#b+-]?)(\d*)$", change, maxsplit=1)[:3]
    word = word.lower()
    if word == "sus":
        degrees.pop("3", None)
        degrees[f"sus{number}"] = 2 if number == "2" else 5
    elif word == "alt":
        degrees |= {"5": 8, "7": 10, "9": 3}
    elif word in ("no", "omit"):
        degrees.pop(number, None)
    elif not number:
        degrees["5"] = 8
    elif word in ("maj", "m", "δ"):
        degrees |= {"7": 11} | ({"9": 2} if number == "9" else {})
    else:
        natural = _SEMITONES[int(number)]
        if degrees.get(number) == natural and (number == "5" or word == ""):
            del degrees[number]
        degrees[word + sign + number] = natural + (sign in ("#", "+")) - (sign in ("b", "-"))


def parse_chords(text: str, beats: Beats) -> Progression:
    """Lay a chart such as `Am F C G` or `Dm7 G7 | C / / A7 | % | N.C.` over a clip's bars.

    It starts at the first full bar, and goes round if it is shorter than the clip.
    """
    bars = _read_chart(text)
    starts = np.flatnonzero(beats.place == 0).tolist()
    starts = starts[int(beats.onset[0] < 0 and len(starts) > 1) :]
    if len(bars) > len(starts) + 1:  # a tune may stop a bar before its chart does
        raise StylebridgeError(
            "bad_value",
            f"The chords fill {len(bars)} bars, but the clip has {len(starts)}. To put several "
            "chords in a bar, part the bars with |, as in 'Dm7 G7 | C'.",
        )
    ticks = [*beats.onset.tolist(), int(beats.bar_lines[-1])]
    spans = []
    for (first, stop), chords in zip(pairwise([*starts, len(ticks) - 1]), cycle(bars)):
        edges = _divide(ticks[first : stop + 1], len(chords))
        for chord, (onset, end) in zip(chords, pairwise(edges), strict=True):
            if chord and end > max(onset, 0):
                spans.append(ChordSpan(max(onset, 0), end, chord))
    return merged(spans)


def _read_chart(text: str) -> list[list[Chord | None]]:
    text = _JOINS.sub(" ", text.translate(_DASHES).strip().strip("\"'“”\u2018\u2019\ufeff"))
    text = re.sub(r"(?i)\bn\.? ?c\b\.?", NO_CHORD, text)
    text = re.sub(r"(?:^|\|:)((?:(?!\|:).)*?):\|", r"|\1|\1|", text, flags=re.DOTALL)
    if "|" in text:
        written = [_WORD.findall(bar) for bar in re.split(r"\|:?|[\r\n]", text)]
    else:
        written = [[word] for word in _WORD.findall(text)]
    known = {word: parse_chord(word) for bar in written for word in bar}
    unread = [
        word for word, chord in known.items() if not chord and word not in (*_HOLDS, NO_CHORD)
    ]
    if unread or not known:
        names = ", ".join(repr(word[:20]) for word in unread[:8]) or repr(text[:20])
        raise StylebridgeError(
            "bad_value",
            f"Cannot read {names} as {'chords' if unread[1:] else 'a chord'}. Write chords like "
            "C, F#m7b5, Bbmaj7/D, C-7, G7sus4 or N.C.",
        )
    bars: list[list[Chord | None]] = []
    for words in filter(None, written):
        if words[0] in _HOLDS and not bars:
            raise StylebridgeError(
                "bad_value", f"The chords start with {words[0]}. Name one first."
            )
        if words == ["%"]:
            bars.append(bars[-1])
            continue
        bar: list[Chord | None] = []
        for word in words:
            bar.append((bar or bars[-1])[-1] if word in _HOLDS else known[word])
        bars.append(bar)
    return bars


def _divide(ticks: list[int], count: int) -> list[int]:
    """A bar's beats shared among its chords. Spare beats go to the first, as in `C . F G`."""
    beats = len(ticks) - 1
    if count > beats:
        return [ticks[0] + (ticks[-1] - ticks[0]) * place // count for place in range(count + 1)]
    each, spare = divmod(beats, count)
    return [ticks[place * each + min(place, spare)] for place in range(count + 1)]


def chord_name(chord: Chord, key: Key) -> str:
    """Its symbol, spelt for the key: F#m in D major, and Gb in Bb minor."""
    minor = 3 in chord.intervals and 4 not in chord.intervals
    # Diminished chords stand on raised degrees, and borrowed major chords on lowered ones.
    root = key.fifths(chord.root, 10 if minor and 6 in chord.intervals else 8 if minor else 5)
    name = note_name(root) + _quality(set(chord.intervals))
    if chord.bass == chord.root:
        return name
    interval = (chord.bass - chord.root) % 12
    in_chord = root + (7 * interval + 6) % 12 - 6
    bass = in_chord if interval in chord.intervals else key.fifths(chord.bass, 8)
    return f"{name}/{note_name(bass)}"


def _quality(left: set[int]) -> str:
    def take(*intervals: int) -> int:
        """The first of these that the chord has, which is then accounted for; or 0."""
        found = next((interval for interval in intervals if interval in left), 0)
        left.discard(found)
        return found

    if left == {0, 7}:
        return "5"
    third, fifth, seventh = take(4, 3, 5, 2), take(7, 6, 8), take(10, 11)
    name = "m" * (third == 3) + "maj" * (seventh == 11)
    if seventh:
        ninth = take(2)
        name += "13" if ninth and take(9) else "11" if ninth and third == 3 and take(5) else ""
        name += "" if name[-1:].isdigit() else "9" if ninth else "7"
    elif (third, fifth) in ((3, 6), (4, 8)):
        name, fifth = "aug" if third == 4 else "dim7" if take(9) else "dim", 7
    elif take(9):
        name += "6/9" if take(2) else "6"
    name = name.replace("mmaj", "mMaj") + {5: "sus4", 2: "sus2"}.get(third, "")
    added = {1: "b9", 2: "add9", 3: "#9", 5: "add11", 6: "#11", 8: "b13", 9: "add13", 11: "maj7"}
    changes = {6: "b5", 8: "#5", 0: "no5"}.get(fifth, "") + ("" if third else "no3")
    changes += "".join(added[interval] for interval in sorted(left - {0}))
    return f"({changes})" if not name and changes[:1] in ("b", "#") else name + changes


def chords_by_bar(progression: Progression, beats: Beats, keys: Ints) -> list[str]:
    """Each bar's symbols, as in `Dm7 G7`. A chord pushed over a bar line belongs to the new bar."""
    lines = beats.bar_lines.tolist()
    bars: list[list[str]] = [[] for _ in lines[1:]]
    for onset, end, chord in progression:
        first, last = beats.at(np.array([onset, end - 1]))
        name = chord_name(chord, Key.from_number(keys[first]))
        start, stop = beats.bar[first], beats.bar[last] + 1
        pushed = stop > start + 1 and lines[start + 1] - onset < BEAT
        for bar in bars[start + pushed : stop]:
            bar.append(name)
    return [" ".join(bar) or NO_CHORD for bar in bars]
