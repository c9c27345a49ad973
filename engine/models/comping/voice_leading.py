"""Rootless voicings for jazz and bossa, joined by the smallest moves."""

from bisect import bisect_right
from functools import lru_cache
from itertools import combinations, groupby
from random import Random

from stylebridge.engine.models.comping.chart import BASS, CHORDS, Chart
from stylebridge.engine.models.comping.colour import fifth_of, seventh_of, tensions, third_of
from stylebridge.engine.models.comping.strokes import Stroke
from stylebridge.engine.models.comping.voicings import (
    Instrument,
    Voicing,
    motion,
    pitch_costs,
    shapes,
)
from stylebridge.engine.music.chords import Chord
from stylebridge.engine.music.clip import BEAT

_BEAM = 6
_CENTRE = 59.5
_LOW_TUNE = 57  # there is no room under such a tune, so the chords go round it


def lead_voices(
    chart: Chart, strokes: list[Stroke], sizes: list[int], instrument: Instrument, random: Random
) -> list[Voicing]:
    """A voicing for each stroke, of about its size. A chord keeps one voicing through a bar."""

    def place(number: int) -> tuple[int, int]:
        stroke = strokes[number]
        return stroke.span, bisect_right(chart.bar_lines, stroke.onset + BEAT * 3 // 5)

    groups = [list(group) for _, group in groupby(range(len(strokes)), place)]
    centre = _CENTRE + random.uniform(-2.5, 3.5)
    options = [
        _options(chart, [strokes[n] for n in group], sizes[group[0]], instrument, centre, random)
        for group in groups
    ]
    # Each path is its cost, its last voicing and the path before that.
    paths: list[tuple[float, Voicing, int]] = []
    history = []
    for number, choices in enumerate(options):
        # Under a chord that stays, a pianist moves the hand anyway.
        still = number and place(groups[number][0])[0] == place(groups[number - 1][0])[0]
        boredom = 1.6 * bool(still and instrument is Instrument.PIANO)
        before, paths = paths, []
        for cost, voicing in choices:
            joins = [
                (total + motion(last, voicing) + boredom * (last == voicing), index)
                for index, (total, last, _) in enumerate(before)
            ]
            total, index = min(joins, default=(0.0, 0))
            paths.append((total + cost, voicing, index))
        history.append(paths)
    if not history:
        return []
    first = min(history[0])[1]
    index = min(
        range(len(paths)), key=lambda n: paths[n][0] + chart.sheet.loop * motion(paths[n][1], first)
    )
    voicings: list[Voicing] = []
    for group, paths in zip(groups[::-1], history[::-1], strict=True):
        _, voicing, index = paths[index]
        voicings += [voicing] * len(group)
    return voicings[::-1]


def _options(
    chart: Chart,
    strokes: list[Stroke],
    size: int,
    instrument: Instrument,
    centre: float,
    random: Random,
) -> list[tuple[float, Voicing]]:
    """The best few voicings for strokes of one chord."""
    start, stop, index = strokes[0].onset, strokes[-1].end, strokes[0].span
    chord = chart.spans[index].chord
    stretches = [(stroke.onset, stroke.end) for stroke in strokes]
    costs, lowest = pitch_costs(chart, stretches)
    held = {(p - chord.root) % 12 for stretch in stretches for p in chart.long_notes(*stretch)}
    ceiling = lowest - 1 if lowest > _LOW_TUNE else 127
    floor = max(chart.fixed_within(BASS, start, stop), default=0)
    kept = _kept_neighbours(chart, start, stop)
    own = chart.sheet.own_chords
    scale = chart.scale_at(start)
    sixth = not chart.sheet.modal or (chord.root + 9) % 12 in scale
    choices = []
    for cost, middle, voicing in _candidates(
        chord, tensions(chart, index), frozenset(held & {0, 5}), sixth, size, own, instrument
    ):
        cost += 0.22 * abs(middle - centre) + 0.6 * random.random()
        if voicing[-1] > ceiling:
            cost += 1.2 + 0.3 * (voicing[-1] - ceiling)
        if voicing[0] <= floor:
            cost += 2
        for pitch in voicing:
            if pitch in costs:
                cost += costs[pitch]
        for neighbour in kept:
            cost += motion(neighbour, voicing)
        choices.append((cost, voicing))
    return sorted(choices)[:_BEAM]


def _kept_neighbours(chart: Chart, start: int, stop: int) -> list[Voicing]:
    """The kept chords that these strokes follow or lead to."""
    if not len(chart.sheet.fixed):
        return []
    before = chart.fixed_within(CHORDS, start - 4 * BEAT, start)[-4:]
    after = chart.fixed_within(CHORDS, stop, stop + 4 * BEAT)[:4]
    return [tuple(sorted(set(pitches))) for pitches in (before, after) if pitches]


@lru_cache(4096)
def _candidates(
    chord: Chord,
    extra: tuple[int | None, int | None],
    held: frozenset[int],
    sixth: bool,
    size: int,
    own: bool,
    instrument: Instrument,
) -> list[tuple[float, float, Voicing]]:
    """Each voicing's cost and mean pitch: the third and seventh, and colours up to the size."""
    third, fifth, seventh = third_of(chord) or 4, fifth_of(chord), seventh_of(chord) or 10
    guides = [(0.0, {third, seventh})]
    # A tune that holds the root or the fourth would make a minor ninth with these.
    if seventh == 11 and 0 in held and sixth:
        guides.append((1.0, {third, 9}))
    if third == 4 and 5 in held:
        guides.append((1.0, {5, seventh} if seventh == 10 else {5, 9 if sixth else 7}))
    # What the symbol spells out is played, where there is room.
    spelt = [step for step in chord.intervals if step not in (0, 7, third, seventh)]
    if chord.bass != chord.root and (chord.bass - chord.root) % 12 in (third, fifth, seventh):
        spelt.append(0)
    needed = spelt[:2] if own or size > 2 else []
    colours = {fifth: 0.2 if own else 0.5, 0: 1.4}
    for step, cost in zip(extra, (0.0, 0.4 if third == 4 and seventh == 10 else 1.1), strict=True):
        if step is not None:
            colours[step] = cost
    found = []
    for penalty, guide in guides:
        base = guide | set(needed)
        wanted = max(size - len(base), 0)
        for count in range(max(wanted - 1, 0), wanted + 1):
            for added in combinations([step for step in colours if step not in base], count):
                steps = base.union(added)
                cost = penalty + sum(colours[step] for step in added) + 2.6 * (wanted - count)
                cost += 4 * ({7, 8} <= steps or {0, 1} <= steps)
                tones = frozenset((chord.root + step) % 12 for step in steps)
                for shape, voicing in shapes(tones, instrument):
                    # The third or seventh at the bottom tells the ear the chord.
                    rooted = 0.7 * ((voicing[0] - chord.root) % 12 not in guide)
                    found.append((cost + shape + rooted, sum(voicing) / len(voicing), voicing))
    found.sort(key=lambda each: each[0] + 0.15 * abs(each[1] - _CENTRE + 2))
    return found[:48]
