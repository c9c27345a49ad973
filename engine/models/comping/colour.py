"""What a jazz player reads into a chord symbol: its seventh, its tensions and its scale."""

from stylebridge.engine.models.comping.chart import Chart
from stylebridge.engine.music.chords import Chord, ChordSpan
from stylebridge.engine.music.clip import BEAT


def third_of(chord: Chord) -> int | None:
    """Its third, or the note that a suspension puts there, in semitones above the root."""
    return next((interval for interval in (4, 3, 5, 2) if interval in chord.intervals), None)


def fifth_of(chord: Chord) -> int:
    return next((interval for interval in (7, 6, 8) if interval in chord.intervals), 7)


def seventh_of(chord: Chord) -> int | None:
    """Its seventh, or else its sixth."""
    return next((interval for interval in (10, 11, 9) if interval in chord.intervals), None)


def is_dominant(chord: Chord) -> bool:
    return 10 in chord.intervals and third_of(chord) in (4, 5)


def with_sevenths(chart: Chart) -> list[ChordSpan]:
    """The chords with a third and a seventh each. None loses a tone or its bass.

    Unless the chords are the user's, a long dominant is prepared by its ii chord.
    """
    spans: list[ChordSpan] = []
    for index, span in enumerate(chart.spans):
        after = chart.following(index)
        span = span._replace(chord=_seventh_chord(chart, span, after))
        own = chart.sheet.own_chords or chart.sheet.modal
        two = None if own else _two_chord(chart, span, spans[-1].chord if spans else None, after)
        spans += [two, span._replace(onset=two.end)] if two else [span]
    return spans


def _above(root: int, pitches: set[int] | list[int]) -> set[int]:
    return {(pitch - root) % 12 for pitch in pitches}


def _resolves(chord: Chord, after: ChordSpan | None) -> bool:
    return after is not None and (after.chord.root - chord.root) % 12 == 5


def _seventh_chord(chart: Chart, span: ChordSpan, after: ChordSpan | None) -> Chord:
    chord = span.chord
    scale = _above(chord.root, chart.scale_at(span.onset))
    tune = _above(chord.root, [note.pitch for note in chart.tune_within(span.onset, span.end)])
    held = _above(chord.root, chart.long_notes(span.onset, span.end))
    third = third_of(chord) or (3 if 3 in (tune & {3, 4} or scale) and 4 not in tune else 4)
    seventh, bass = seventh_of(chord), (chord.bass - chord.root) % 12
    diatonic = scale >= set(chord.intervals)
    if seventh is not None:
        pass
    elif bass in (10, 11):
        seventh = bass
    elif chart.sheet.modal:
        seventh = next((step for step in (10, 11, 9) if step in scale), 10)
    elif third == 3 and fifth_of(chord) == 6:
        seventh = 10 if {0, 10} <= scale and 9 not in held else 9
    elif third == 3:
        seventh = 9 if 11 in held or (9 in held and 10 not in tune) else 10
    elif 11 in tune and 10 not in tune:
        seventh = 11
    elif 10 in tune or third != 4 or fifth_of(chord) != 7:
        seventh = 10
    elif diatonic:
        seventh = 11 if 11 in scale else 10
    else:  # a secondary dominant, or a chord borrowed from the minor key
        seventh = 10 if _resolves(chord, after) or 11 not in scale else 11
    return chord._replace(intervals=tuple(sorted({*chord.intervals, third, seventh})))


def _two_chord(
    chart: Chart, span: ChordSpan, before: Chord | None, after: ChordSpan | None
) -> ChordSpan | None:
    """The ii chord that takes the first half of a dominant, where the tune allows it."""
    chord, middle = span.chord, (span.onset + span.end) // 2
    root = (chord.root + 7) % 12
    if chord != Chord(chord.root, (0, 4, 7, 10), chord.root) or span.end - span.onset < 4 * BEAT:
        return None
    if not after or not _resolves(chord, after) or not before or before.root == root:
        return None
    if not chart.on_beat(span.onset) or not chart.on_beat(middle):
        return None
    scale = chart.scale_at(span.onset)
    two = Chord(root, (0, 3, 7 if (root + 7) % 12 in scale else 6, 10), root)
    for onset, end, pitch in chart.tune_within(span.onset, middle):
        stressed = onset <= span.onset or end - onset >= BEAT
        if pitch % 12 not in ({*two.tones, chord.root} if stressed else scale):
            return None
    return ChordSpan(span.onset, middle, two)


def tensions(chart: Chart, index: int) -> tuple[int | None, int | None]:
    """The ninth, and the eleventh or thirteenth, that suit a chord, in semitones above its root.

    They come from the key, so a dominant on its way to a minor chord gets them flattened.
    """
    onset, end, chord = chart.spans[index]
    scale = _above(chord.root, chart.scale_at(onset))
    tune = _above(chord.root, [note.pitch for note in chart.tune_within(onset, end)])
    given, third = set(chord.intervals), third_of(chord)
    if third == 3 and fifth_of(chord) == 6:
        return None, 5 if 10 in given and 5 in scale else None
    if third == 3:
        ninth = 2 if 2 in scale and 1 not in tune else None
        return ninth, 5 if 5 in scale and not tune & {4, 6} else None

    ninths, thirteenths = [2], [9]
    if is_dominant(chord) and third == 4:
        dark = 9 not in scale and 8 in scale and 0 in scale
        ninths, thirteenths = ([1, 2], [8]) if dark else ([2, 1], [9])
        if not dark and 2 in scale:
            ninths = [1] if tune & {1, 3} and 2 not in tune else [2]
    if chart.sheet.modal:
        ninths, thirteenths = ([n for n in steps if n in scale] for steps in (ninths, thirteenths))
    ninths = [step for step in ninths if step in tune or not tune & {1, 2}]
    thirteenths = [step for step in thirteenths if step in tune or not tune & {8, 9}]
    return (
        ninths[0] if ninths and not given & {1, 2, 3} else None,
        thirteenths[0] if thirteenths and not given & {6, 8, 9} else None,
    )


def chord_scale(chart: Chart, index: int) -> set[int]:
    """The key's pitch classes, bent to the chord: over D7 in C major, F becomes F#."""
    onset, _, chord = chart.spans[index]
    scale, tones = chart.scale_at(onset), {*chord.tones, chord.bass}
    for tone in tones - scale:
        raised = (tone - chord.root) % 12 in (4, 7, 9, 11) or third_of(chord) == 3 != fifth_of(
            chord
        ) - 4
        scale.discard((tone - 1 if raised else tone + 1) % 12)
    if len(scale) == 8:  # a minor key's two sevenths: the raised one only where the chord has it
        leading = next(p for p in scale if {(p - 1) % 12, (p + 1) % 12, (p + 3) % 12} <= scale)
        scale.discard((leading - 1) % 12 if leading in tones else leading)
    return scale | tones
