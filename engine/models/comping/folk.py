"""A folk guitarist's part: one shape for each chord, a figure, and a bass that alternates."""

from bisect import bisect_right
from functools import lru_cache
from itertools import pairwise

from stylebridge.engine.models.comping.chart import CHORDS, Chart, Note
from stylebridge.engine.models.comping.colour import chord_scale, fifth_of, seventh_of, third_of
from stylebridge.engine.models.comping.folk_figures import (
    bar_contents,
    figure_for,
    kinds_by_bar,
    variant_of,
)
from stylebridge.engine.models.comping.strokes import Stroke, read_figure
from stylebridge.engine.models.comping.voicings import Instrument, Voicing, shapes
from stylebridge.engine.music.chords import Chord
from stylebridge.engine.music.clip import BEAT

_LOWEST_BASS = 39  # a semitone under the guitar's lowest string, so that D is the open one
_WHOLE = slice(None)
_STRINGS = {"1": slice(0, 1), "2": slice(1, 2), "3": slice(2, None), "u": slice(-2, None)}
_STRINGS |= {"P": slice(-1, None), "p": slice(-1, None), "C": _WHOLE, "S": _WHOLE, "s": _WHOLE}
_RUN_DENSITY = 0.4


def folk_part(chart: Chart, density: float, seed: int) -> tuple[list[Stroke], list[Note]]:
    """The strokes on the upper strings, and the bass."""
    contents = bar_contents(chart)
    kinds, variant = kinds_by_bar(chart, contents, seed), variant_of(seed)
    beats = round((len(chart.beats) - 1) / (len(chart.bar_lines) - 1))
    # A polka has its bass on each beat and its chord between.
    cells = chart.cells(halved=chart.sheet.tempo < {2: 140, 4: 66}.get(beats, 0))
    events: dict[int, tuple[int, str]] = {}
    for cell in cells:
        bar = bisect_right(chart.bar_lines, cell.edges[0]) - 1
        figure, ticks = figure_for(chart, cell, kinds[bar], variant, density)
        events |= {onset: (end, letter) for onset, end, letter in read_figure(figure, ticks)}
    _mark_changes(chart, events)

    # With one bass note to a bar, the bars take turns; a bar that comes again does as it did.
    first = next((cell.bar for cell in cells), 0)
    turns: dict[object, int] = {}
    for bar, content in enumerate(contents):
        turns.setdefault(content or bar, bar + first)
    turn = [turns[content or bar] for bar, content in enumerate(contents)]

    strokes: list[Stroke] = []
    bass: list[Note] = []
    for onset, (end, letter) in sorted(events.items()):
        index = chart.span_at(onset)
        if index is None or onset > chart.stop:
            continue
        span = chart.spans[index]
        if letter in _STRINGS:
            # A picked string rings on.
            ring = onset + BEAT if letter in "123Pp" else 0
            strokes.append(Stroke(onset, min(max(end, ring), span.end), index, _STRINGS[letter]))
        if letter in "BbSsPp":
            bar = bisect_right(chart.bar_lines, onset) - 1
            alone = bool(bass) and bass[-1].onset <= chart.bar_lines[bar - 1] < onset
            other = letter.islower() or (letter == "B" and alone and turn[bar] % 2 == 1)
            other &= span.onset < onset - BEAT // 2 and onset != chart.stop
            bass.append(
                Note(
                    onset,
                    span.end,
                    _bass_pitch(chart, span.chord, onset, other * (1 + (variant == 1))),
                )
            )
    if density >= _RUN_DENSITY:
        bass = _with_runs(chart, bass, turn, 2 if seed % 3 == 2 else 4)
    held = [note._replace(end=min(note.end, after.onset)) for note, after in pairwise(bass)]
    return _with_every_tone(strokes, chart), held + bass[-1:]


def _mark_changes(chart: Chart, events: dict[int, tuple[int, str]]) -> None:
    """Start each chord with its bass note, and close the piece with a strum."""
    onsets = sorted(events)
    for onset, end, _ in chart.spans:
        until, letter = events.get(onset, (end, "S"))
        if onset not in events or not chart.on_beat(onset):
            # It is struck whole, in place of the next stroke: a pushed chord is tied over the beat.
            after = bisect_right(onsets, onset)
            reach = min(end - 1, onset + (BEAT if chart.on_beat(onset) else BEAT * 3 // 4))
            if after < len(onsets) and onsets[after] <= reach:
                events.pop(onsets[after], None)
                after += 1
            until, letter = onsets[after] if after < len(onsets) else end, "S"
        events[onset] = until, "B" if letter in "Bb" else "P" if letter in "Pp123" else "S"
    if chart.stop < chart.spans[-1].end:
        events[chart.stop] = chart.spans[-1].end, "S"


def _with_every_tone(strokes: list[Stroke], chart: Chart) -> list[Stroke]:
    """A chord too short for its figure to reach every string is plucked whole."""
    by_span: dict[int, list[Stroke]] = {index: [] for index in range(len(chart.spans))}
    for stroke in strokes:
        by_span[stroke.span].append(stroke)
    for index, own in by_span.items():
        if len({string for stroke in own[:8] for string in range(3)[stroke.notes]}) < 3:
            first = own[0] if own else Stroke(*chart.spans[index][:2], index)
            own[:1] = [first._replace(notes=_WHOLE)]
    return [stroke for own in by_span.values() for stroke in own]


def _bass_pitch(chart: Chart, chord: Chord, tick: int, alternate: int = 0) -> int:
    """The chord's bass on the three low strings; or what alternates with it, 1 being its fifth
    and 2 its third."""
    tune = [note.pitch for note in chart.tune_within(tick, tick + BEAT)]
    second = chord.root + ((alternate == 2 and third_of(chord)) or fifth_of(chord))
    other = alternate and chord.bass == chord.root and 8 not in chord.intervals
    other = other and all((n - second) % 12 != 1 for n in chart.long_notes(tick, tick + BEAT))
    pitch = _LOWEST_BASS + ((second if other else chord.bass) - _LOWEST_BASS) % 12
    lowest = min(tune, default=127)
    return pitch - 12 * (pitch >= lowest or (pitch > 48 and lowest < 60))


def _with_runs(chart: Chart, bass: list[Note], turn: list[int], every: int) -> list[Note]:
    """At the end of a phrase, walk up or down the scale to the next chord's bass."""
    line: list[Note] = []
    for note, target in pairwise(bass):
        line.append(note)
        beat, bar = chart.beat_at(target.onset), bisect_right(chart.bar_lines, note.onset) - 1
        index = chart.span_at(note.onset)
        assert index is not None
        if not target.onset == chart.spans[index].end == chart.bar_lines[bar + 1]:
            continue
        if turn[bar] % every != every - 1 or chart.beats[beat - 1] <= note.onset:
            continue
        scale, chord = chord_scale(chart, index), chart.spans[index].chord
        way = 1 if target.pitch > note.pitch else -1
        between = [p for p in range(note.pitch + way, target.pitch, way) if p % 12 in scale]
        ticks = [tick for tick in chart.beats[beat - 2 : beat] if tick > note.onset]
        if note.pitch % 12 != chord.bass and note.onset > chart.bar_lines[bar] and len(line) > 1:
            # The run starts from the root, in place of the alternate bass note.
            way = 1 if target.pitch > line[-2].pitch else -1
            steps = [p for p in range(line[-2].pitch + way, target.pitch, way) if p % 12 in scale]
            if len(steps) == 2:
                between, ticks = steps, [note.onset, *ticks]
        run = [Note(t, target.onset, p) for t, p in zip(ticks[::-1], between[::-1], strict=False)]
        jars = any(
            (sung.pitch - step.pitch) % 12 in (1, 11) or sung.pitch <= step.pitch
            for step in run
            for sung in chart.tune_within(step.onset, step.onset + BEAT // 2)
        )
        if run and len(run) == len(between) and not jars and chord.bass == chord.root:
            line[len(line) - (run[-1].onset == note.onset) :] = run[::-1]
    return line + bass[-1:]


def folk_voicings(chart: Chart, strokes: list[Stroke], density: float, seed: int) -> list[Voicing]:
    """Each chord has one shape, as it has for a guitarist, and a lower one where the tune dips."""
    pitches = sorted(note.pitch for note in chart.tune) or [127]
    kept = sorted(chart.fixed_within(CHORDS, 0, chart.beats[-1]))
    centre = min(max(kept[len(kept) * 3 // 5], 55), 64) if kept else 59
    voicings, last = [], None
    for stroke in strokes:
        bar = bisect_right(chart.bar_lines, stroke.onset) - 1
        if last != (bar, stroke.span):
            last, (onset, end, chord) = (bar, stroke.span), chart.spans[stroke.span]
            stretch = max(onset, chart.bar_lines[bar]), min(end, chart.bar_lines[bar + 1])
            lowest = min(
                [pitches[len(pitches) // 8], *(n.pitch for n in chart.tune_within(*stretch))]
            )
            bass = _bass_pitch(chart, chord, stretch[0])
            held = frozenset(chart.long_notes(*stretch))
            fitting = _shapes(chord, bass, lowest, held, centre, density < 0.06)
            voicing = fitting[seed % 3 % len(fitting)]
        voicings.append(voicing)
    return voicings


@lru_cache(4096)
def _shapes(
    chord: Chord, bass: int, lowest: int, held: frozenset[int], centre: int, thin: bool
) -> list[Voicing]:
    """The good shapes of three strings or four, best first. The fifth is the first to go."""
    steps, size = list(chord.intervals), 2 if thin else 3
    in_bass = (chord.bass - chord.root) % 12
    plain = [step for step in steps if step not in (0, third_of(chord), seventh_of(chord))]
    spare = [(in_bass, size), (7, size), (0, 4), *((step, 4) for step in plain[::-1])]
    for step, limit in spare:
        if len(steps) > limit and step in steps and (step != third_of(chord) or thin):
            steps.remove(step)
    tones = frozenset((chord.root + step) % 12 for step in steps)
    scored = []
    for grip, shape in shapes(tones, Instrument.FOLK_GUITAR):
        voicing = (*shape, shape[0] + 12) if len(shape) == 2 and not thin else shape
        cost = grip + 0.2 * abs(sum(voicing) / len(voicing) - centre) + 9 * (voicing[0] < bass + 3)
        cost += (voicing[-1] >= lowest > 56) * (0.8 + 0.5 * (voicing[-1] - lowest))
        cost += 1.5 * (voicing[0] <= _LOWEST_BASS + 11)  # the alternate bass may be there
        rubs = sum(abs(pitch - note) == 1 for pitch in voicing for note in held)
        scored.append((cost + 2 * rubs, voicing))
    return [voicing for cost, voicing in sorted(scored) if cost < min(scored)[0] + 1.3]
