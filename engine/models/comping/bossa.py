"""Bossa nova: a two-bar guitar pattern, over a bass that rocks between root and fifth."""

from itertools import pairwise
from random import Random

from stylebridge.engine.models.comping.chart import BASS, Cell, Chart, Note
from stylebridge.engine.models.comping.colour import fifth_of
from stylebridge.engine.models.comping.strokes import Stroke, read_figure, syncopate
from stylebridge.engine.music.clip import BEAT

# Two bars of eighths, from sparse to busy. Those in a row have as many strokes as each other, and
# all cross a bar line on the off-beat before it.
_PATTERNS = {
    4: (
        "x--x---x|----x--- x----x-x|---x---- ---x---x|--x----x",
        "x--x---x|--x--x-- x-x--x-x|----x--- --x--x-x|---x---x --x-x--x|--x----x",
        "x-x--x-x|--x--x-- x-x--x-x|-x--x--- --x--x-x|-x-x---x --x-x--x|-x--x--x --x--x-x|--x-x--x",
        "x-x--x-x|-x-x--x- x-x-x--x|-x-x--x- --x-x--x|-x-x-x-x -x-x-x-x|--x--x-x",
        "x-x-xx-x|-x-x--x- x-x--x-x|-x-x-xx- -x-x-x-x|--x-xx-x -x-xx--x|-x-x-x-x",
        "x-x-xx-x|-x-x-xx- x-x-xx-x|-x-xx-x- -x-xx-xx|-x-x-x-x -x-xx-xx|--x-xx-x",
    ),
    3: (
        "x----x|--x--- --x--x|-----x",
        "x--x-x|--x--- --x--x|---x-x",
        "x-x--x|-x--x- x--x-x|--x-x- -x-x-x|--x--x --x--x|-x-x-x",
        "x-xx-x|-x--x- x-x--x|-x-xx- --xx-x|-x-x-x -x-x-x|--xx-x",
        "x-xx-x|-x-xx- -xx-xx|-x-x-x",
        "x-xx-x|-xx-xx -xx-xx|-x-xxx",
    ),
}
_LOWEST, _HIGHEST = 28, 47


def guitar_size(density: float) -> float:
    """Three fingers pluck the chord, or four when it is busy."""
    return 3 + min(max(2.5 * (density - 0.55), 0), 1)


def _cells(chart: Chart) -> list[Cell]:
    """In 2/4, and in a slow 4/4, the pattern is in sixteenths, as it is written in Brazil."""
    beats = round((len(chart.beats) - 1) / (len(chart.bar_lines) - 1))
    return chart.cells(halved=chart.sheet.tempo < {2: 112, 4: 76}.get(beats, 0))


def bossa_strokes(chart: Chart, density: float, seed: int) -> list[Stroke]:
    """One pattern for the whole piece, which the chords' changes do not restart."""
    figure, ticks, cells = "", [], _cells(chart)
    first = sum(cell.bar < 0 for cell in cells)
    changes = [0, 0]  # after each half of the pattern
    for number, cell in enumerate(cells, -first):
        changes[number % 2] += len(chart.spans_within(cell.edges[-1], cell.edges[-1] + 1))
    patterns = {}
    for pulses, levels in _PATTERNS.items():
        row = [each.split("|") for each in levels[int(density * (len(levels) - 1) + 0.5)].split()]
        # Successive takes go through the patterns that anticipate half of this song's changes.
        met = [
            sum(n for n, half in zip(changes, each, strict=True) if half[-1] == "x") for each in row
        ]
        apt = [each for each, count in zip(row, met, strict=True) if 2 * count >= max(met)]
        patterns[pulses] = apt[-1 - seed % len(apt)]
    bars = 0
    for number, cell in enumerate(cells):
        # The short cell of a bar such as 5/4 ends that bar's half of the pattern.
        short = cell.pulses < 3 and number > 0 and cells[number - 1].bar == cell.bar
        bars += not short
        half = patterns[3 if cell.pulses == 3 else 4][(bars - 1 - first) % 2]
        figure += half[-2 * cell.pulses :] if short else half[: 2 * cell.pulses]
        ticks += chart.steps(cell)[:-1]
    rhythm = [stroke[:2] for stroke in read_figure(figure, [*ticks, cells[-1].edges[-1]])]
    if all(onset != chart.spans[0].onset for onset, _ in rhythm):
        rhythm.append(chart.spans[0][:2])
    return syncopate(chart, rhythm)


def bossa_bass(chart: Chart, density: float, random: Random) -> list[Note]:
    """The chord's bass on the first and third pulse, or its fifth if the chord stays. At greater
    densities an eighth leads into the third pulse, and then into the first too."""
    main, pickups = {chart.stop: False}, {}
    for number, cell in enumerate(_cells(chart)):
        steps = chart.steps(cell)
        main[steps[0]] = cell.pulses < 4 and number % 2 == 1
        if cell.pulses == 4:
            main[steps[4]] = True
        if cell.pulses > 2 and density >= (0.15 if cell.pulses == 4 else 0.4):
            pickups[steps[4] if cell.pulses == 4 else steps[3]] = steps[3]
        if density >= (0.3 if number % 2 else 0.45) + 0.3 * (cell.pulses < 4):
            pickups[steps[-1]] = steps[-2]
    main |= {span.onset: False for span in chart.spans} | {chart.stop: False}
    main |= {tick: True for tick, early in pickups.items() if tick == early and tick not in main}

    notes: list[Note] = []
    last = root = random.choice((35, 38, 41))
    for tick in sorted(main):
        index = chart.span_at(tick)
        if index is None or tick > chart.stop:
            continue
        span = chart.spans[index]
        kept = chart.fixed_within(BASS, tick - 2 * BEAT, tick)
        if tick == span.onset:
            root = _nearest(span.chord.bass, (38 + (kept[-1] if kept else root)) / 2)
        elif tick - span.onset < BEAT and not chart.on_beat(span.onset) and tick != chart.stop:
            continue  # a pushed bass note is held over the beat
        pitch = root
        if (
            main[tick]
            and last == root
            and span.chord.bass == span.chord.root
            and fifth_of(span.chord) < 8
        ):
            pitch += fifth_of(span.chord)
            pitch -= 12 * (pitch - 12 >= _LOWEST + 2 or pitch > _HIGHEST)
            if (pitch + 1) % 12 in [p % 12 for p in chart.long_notes(tick, tick + 2 * BEAT)]:
                pitch = root
        early = pickups.get(tick, tick)
        if notes and notes[-1].onset + BEAT // 4 < early < tick <= notes[-1].end:
            # The user's change comes when they put it; the players' own may be led into.
            leads = tick > span.onset or not chart.sheet.own_chords
            notes.append(Note(early, tick, pitch if leads else last))
        notes.append(Note(tick, span.end, pitch))
        last = pitch
    return [note._replace(end=min(note.end, after.onset)) for note, after in pairwise(notes)] + [
        notes[-1]
    ]


def _nearest(pitch_class: int, target: float) -> int:
    pitches = range(_LOWEST + (pitch_class - _LOWEST) % 12, _HIGHEST + 1, 12)
    return min(pitches, key=lambda pitch: abs(pitch - target))
