"""A folk guitarist's figures, and which of them each section of a tune gets."""

from bisect import bisect_left, bisect_right
from itertools import pairwise

from stylebridge.engine.models.comping.chart import Cell, Chart
from stylebridge.engine.music.clip import BEAT

# In eighths: B bass, b the other bass note, C chord, u an upstroke on its top strings, S bass and
# chord at once, P bass and top string, 1 to 3 single strings from the lowest.
# Each row is one density, whose figures have as many notes as each other, and has a bass-chord
# figure, a strum and a picking figure.
_REEL = (
    ("B---C---", "S-------", "B-1-2-3-"),
    ("B-C-b-3-", "S-----u-", "P-12b-3-"),
    ("B-C.b-C.", "S--u--u-", "B213b213"),
    ("B-Cub-Cu", "S-Cu--C-", "P1u1p1u1"),
    ("BuCubuCu", "S-Cu-uCu", "P1Cup1Cu"),
    ("S-CusuCu", "SuCuCuuu", "PuCusuCu"),
)
_WALTZ = (
    ("B-C---", "S-----", "B12-3-"),
    ("B-u-u-", "S---1-", "B123-2"),
    ("B-C.C.", "S---C-", "P12321"),
    ("B-CuC-", "S-u-C-", "P1u1u1"),
    ("BuCuC1", "S-CuC-", "P1CuC1"),
    ("SuCuCu", "SuCuCu", "SuCuCu"),
)
_JIG = (
    ("B--C--", "S-----", "B-12-3"),
    ("B-Cb-3", "S----u", "B12321"),
    ("B-Cb-C", "S-uu--", "P12p21"),
    ("B-CbuC", "S-uu-u", "P1up1u"),
    ("BuCbCC", "S-uCuu", "PuupCu"),
    ("SuCsuC", "SuCsuC", "SuCsuC"),
)
BASS_CHORD, STRUM, PICKING = range(3)
# Successive sections, and successive takes, go through these in turn.
_FOR_DANCES = (BASS_CHORD, PICKING, BASS_CHORD, STRUM, BASS_CHORD)
_FOR_AIRS = (PICKING, BASS_CHORD, STRUM, PICKING, BASS_CHORD)
_SECTION = 8  # bars
_LEVELS = (0.12, 0.37, 0.62, 0.8, 0.93)  # the densities at which the next row starts


def figure_for(
    chart: Chart, cell: Cell, kind: int, variant: int, density: float
) -> tuple[str, list[int]]:
    """A cell's figure, and the ticks of its steps."""
    level = bisect_right(_LEVELS, density)
    if cell.compound and all(b - a == BEAT * 3 // 2 for a, b in pairwise(cell.edges)):
        figure = _varied(_JIG[level][kind], variant)
        figure = figure + figure[3:] if cell.pulses == 3 else (figure * 2)[: 3 * cell.pulses]
        return figure, list(range(cell.edges[0], cell.edges[-1] + 1, BEAT // 2))
    figure = _varied((_WALTZ if cell.pulses == 3 else _REEL)[level][kind], variant)
    return figure[: 2 * cell.pulses], chart.steps(cell)


def variant_of(seed: int) -> int:
    """From 0 to 2, and different for near seeds that get the same kind of figure."""
    turn, place = divmod(seed, len(_FOR_DANCES))
    return (turn + place // 2) % 3


def _varied(figure: str, variant: int) -> str:
    """The figure with as many notes: its strings in another order, or one chord broken."""
    if variant and {"1", "2"} <= set(figure):
        return figure.translate(str.maketrans("123", "213" if variant == 1 else "132"))
    for whole, broken in (("C.", "u3"), ("C-", "u3"), ("-C", "1u"), ("u-", "23")):
        before, found, after = figure.partition(whole) if variant == 1 else figure.rpartition(whole)
        if variant and found:
            return before + broken + after
    return figure


def bar_contents(chart: Chart) -> list[tuple[object, ...] | None]:
    """For each bar, something equal for bars with the same tune and chords. None has no tune."""
    contents: list[tuple[object, ...] | None] = []
    for start, stop in pairwise(chart.bar_lines):
        tune = [
            (round(4 * (n.onset - start) / BEAT), n.pitch) for n in chart.tune_within(start, stop)
        ]
        first = chart.span_at(start)
        spans = {*chart.spans_within(start, stop), *([] if first is None else [first])}
        chords = [
            (max(chart.spans[i].onset - start, 0), chart.spans[i].chord) for i in sorted(spans)
        ]
        contents.append((stop - start, *tune, *chords) if tune else None)
    return contents


def kinds_by_bar(chart: Chart, contents: list[tuple[object, ...] | None], seed: int) -> list[int]:
    """The kind of figure in each bar. It changes only where a phrase ends after eight bars, and
    sections that have a bar in common have the same figure."""
    first = bisect_left(chart.bar_lines, chart.spans[0].onset - BEAT // 2)
    phrase_ends = {bisect_right(chart.bar_lines, tick) for tick in chart.sheet.phrase_ends.tolist()}
    section, parents = [], [0]
    seen: dict[object, int] = {}

    def root(number: int) -> int:
        while parents[number] != number:
            parents[number] = number = parents[parents[number]]
        return number

    for bar, content in enumerate(contents):
        after_phrase = not phrase_ends.isdisjoint((bar - 1, bar))
        room = len(contents) - bar >= _SECTION // 2
        if bar > first and (bar - first) % _SECTION == 0 and after_phrase and room:
            parents.append(len(parents))
        section.append(len(parents) - 1)
        if content is not None:
            one, other = sorted((root(seen.setdefault(content, section[-1])), root(section[-1])))
            parents[other] = one

    # A dance tune wants a beat under it, and a slow air leaves room for picking.
    minutes = (chart.spans[-1].end - chart.spans[0].onset) / BEAT / chart.sheet.tempo
    order = _FOR_DANCES if len(chart.tune) > 110 * minutes else _FOR_AIRS
    kinds: dict[int, int] = {}
    for number in map(root, range(len(parents))):
        kinds.setdefault(number, order[(seed + len(kinds)) % len(order)])
    return [kinds[root(number)] for number in section]
