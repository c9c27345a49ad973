"""A jazz pianist's rhythms, chosen bar by bar to answer the tune."""

from random import Random

import numpy as np

from stylebridge.engine.models.comping.chart import Chart
from stylebridge.engine.models.comping.strokes import Stroke, clashes, read_figure, syncopate
from stylebridge.engine.music.clip import BEAT

# In eighths, by the beats that they fill. The first step is the off-beat before the bar line.
_FIGURES = {
    4: """
        .x-----.. x------.. ..x----.. x---..... .x--..... ....x---.
        .x--x.... .x..x---. x---x.... x...x--.. ..x..x--. ..x--x... .x----x.. .x..x.... x----x...
        x--...x-. ...x..x-. ..x...x-. .x--.x--. ....x--x. x-----x..
        .x--x..x. x--x..x-. x---x..x. .x..x-x.. ..x..x-x. x.x--x... .xx...x-. x...x.x-. .x-x..x..
        x--x.x--. .x--x--x. x---x.x..
        x.x.x--x. .xx..xx.. x--xx..x. .x-xx.x-. x-x..x-x. .x--xx.x. x--x.xx..
    """,
    3: """
        .x----. x-----. ..x---. .x--...
        .x--x.. ..x..x. x--x... x---x.. .x..x-. ..x--x. x----x. .x-x...
        .xx..x. x.x..x. .x--xx. x--x.x. ..xx.x. x-x.x-.
    """,
    2: ".x--. x---. ..x-. .xx.. x--x. .x-x. x.x-.",
    1: ".x. x-.",
}
_BY_COUNT = {
    (beats, count): [figure for figure in figures.split() if figure.count("x") == count]
    for beats, figures in _FIGURES.items()
    for count in range(1, beats + 1)
}
_BALLAD = 90  # at slower tempos, chords are held


def comping_size(density: float) -> float:
    """Notes in a chord: from the bare third and seventh to four."""
    return float(np.interp(density, (0, 0.15, 0.5), (2, 3, 4)))


def jazz_strokes(chart: Chart, density: float, random: Random) -> list[Stroke]:
    """The density alone sets how many strokes each bar has; `random` chooses among such rhythms."""
    rate = float(np.interp(density, (0, 0.5, 1), (1, 1.9, 3.6))) / 4
    rhythm: list[tuple[int, int]] = []
    recent: list[str] = []
    owed, before = 0.0, -BEAT
    for cell in chart.cells():
        ticks = [before, *chart.steps(cell)]
        before = ticks[-2]
        if ticks[-1] <= chart.spans[0].onset:
            continue
        changes = chart.spans_within(ticks[1], ticks[-1])
        owed += rate * cell.pulses
        count = min(max(round(owed), 1), cell.pulses)
        owed = max(owed - count, -0.5)
        count = min(max(count, len(changes) + (density > 0.7)), cell.pulses)
        costs = _step_costs(chart, ticks, rhythm[-1][0] if rhythm else -BEAT)
        # The steps on which each new chord can be played in good time.
        windows = [
            [step for step, tick in enumerate(ticks[:-1]) if -0.6 < (tick - onset) / BEAT < late]
            for onset, end, _ in (chart.spans[index] for index in changes)
            for late in [min((end - onset) / BEAT - 0.6, 1.7)]
        ]
        scored = []
        for figure in _BY_COUNT[cell.pulses, count]:
            cost = sum(costs[step] for step, letter in enumerate(figure) if letter == "x")
            cost += sum(4.0 for steps in windows if all(figure[step] != "x" for step in steps))
            cost += 1.2 * (figure in recent[-1:]) + 0.5 * (figure in recent[-3:])
            cost += 0.5 * (figure[0] == "x" and all(last[0] == "x" for last in recent[-2:]))
            cost -= 0.6 * (figure[0] == "x" and all(last[0] != "x" for last in recent[-2:]))
            cost += 0.25 * figure.count(".") * (density < 0.3 or chart.sheet.tempo < _BALLAD)
            scored.append((cost + 1.2 * random.random(), figure))
        recent.append(min(scored)[1])
        rhythm += [(onset, end) for onset, end, _ in read_figure(recent[-1], ticks)]
    return syncopate(chart, rhythm)


def _step_costs(chart: Chart, ticks: list[int], last_stroke: int) -> list[float]:
    """A pianist plays in the tune's gaps, and does not bring in a chord that would jar with it."""
    onsets = [note.onset for note in chart.tune_within(ticks[0], ticks[-1])]
    costs = []
    for step, tick in enumerate(ticks[:-1]):
        cost = 0.0
        if step % 2 == 0:  # off the beat
            beat = ticks[step + 1]
            now, coming = chart.span_at(tick), chart.span_at(beat)
            if now is None or (coming not in (now, None) and clashes(chart, coming, tick, beat)):
                cost += 3.0
            # An eighth would stumble against triplets or sixteenths.
            cost += 0.8 * any(BEAT // 12 < abs(onset - tick) < BEAT // 3 for onset in onsets)
        if step > 1:
            cost += 0.25 * sum(abs(onset - tick) <= BEAT // 2 for onset in onsets)
        costs.append(cost + 0.8 * (tick - last_stroke < BEAT * 3 // 4))
    return costs
