"""A walking bass: the cheapest line through the chords, by a search over every pitch."""

from bisect import bisect_left
from random import Random

import numpy as np

from stylebridge.engine.models.comping.chart import BASS, Chart, Note
from stylebridge.engine.models.comping.colour import chord_scale, fifth_of
from stylebridge.engine.music.clip import BEAT, Floats
from stylebridge.engine.music.metre import DOWNBEAT, MID_BAR

_PITCHES = np.arange(28, 49)  # from a double bass's open E to below the pianist's left hand
_NEVER = 50.0
_MOVES = _PITCHES - _PITCHES[:, None]  # [from, to]
_SIZE = np.abs(_MOVES)
_MOVE_COST = np.array([2.2, 0, 0, 0.25, 0.25, 0.5, 2.2, 0.75, 1.6, 1.5, 2.5, 5, 1.1, *[9] * 8])[
    _SIZE
]
# Into a new chord: by a semitone best, then by a tone or from its fifth.
_APPROACH_COST = np.array([0.8, 0, 0.3, 1.1, 1.1, 0.35, 1.1, 0.35, *[1.2] * 13])[_SIZE]
_FIRST, _SECOND = _MOVES[:, :, None], _MOVES[None]
_TURN_COST = (  # [before, from, to]: a line keeps its direction, and turns back after a leap
    1.0 * (_FIRST == -_SECOND)
    + 0.25 * ((_FIRST * _SECOND < 0) & (np.abs(_FIRST) < 5))
    + 0.9 * ((_FIRST * _SECOND > 0) & (np.abs(_FIRST + _SECOND) > 8))
    + 0.6 * ((np.abs(_FIRST) > 4) & (np.abs(_SECOND) > 4))
).astype(np.float32)
_RANGE_COST = 0.15 * (np.maximum(32 - _PITCHES, 0) + np.maximum(_PITCHES - 45, 0))
_CHORD_TONE, _SCALE_TONE, _CHROMATIC = range(3)
# [kind, from, to]: a note outside the chord goes on by step, and a chromatic one by a semitone.
_LEAVING_COST = np.stack([0 * _SIZE, 2.5 * ((_SIZE > 2) | (_SIZE == 0)), _NEVER * (_SIZE != 1)])


def walking_bass(chart: Chart, density: float, random: Random) -> list[Note]:
    """A note on every beat, with the chord's own bass note at each change."""
    steps = []
    for index, span in enumerate(chart.spans):
        stop = min(span.end, chart.stop + 1)
        beats = chart.beats[
            bisect_left(chart.beats, span.onset + 1) : bisect_left(chart.beats, stop)
        ]
        steps += [(tick, index) for tick in (span.onset, *beats)]
    costs, kinds, changes = _note_costs(chart, steps)
    costs += 0.7 / 256 * np.frombuffer(random.randbytes(costs.size), np.uint8).reshape(costs.shape)
    if chart.sheet.loop:
        # The line walks back to its first note, so that note is settled beforehand.
        costs[0] += _NEVER * (np.arange(len(_PITCHES)) != (costs[0] + 0.3 * _SIZE[10]).argmin())
        costs, kinds = np.vstack([costs, costs[:1]]), np.vstack([kinds, kinds[:1]])
        changes = [*changes, True]
    pitches = _cheapest_line(costs, kinds, changes)

    notes = []
    nexts = [tick for tick, _ in steps[1:]] + [chart.spans[-1].end]
    for (tick, index), end, pitch in zip(steps, nexts, pitches, strict=False):
        notes.append(Note(tick, min(end, chart.spans[index].end), pitch))
    return _with_skips(chart, notes, density, random)


def _note_costs(chart: Chart, steps: list[tuple[int, int]]) -> tuple[Floats, Floats, list[bool]]:
    """[step, pitch] costs and kinds of note, and whether each step starts a chord."""
    stresses = chart.sheet.beats.stress.tolist()
    chromatic = _NEVER if chart.sheet.modal else 0.55
    rows, kinds, changes, ceilings, pinned = [], [], [], [], {}
    for number, (tick, index) in enumerate(steps):
        span, beat = chart.spans[index], chart.beat_at(tick)
        chord = span.chord
        if tick == span.onset:
            scale, tones = chord_scale(chart, index), {*chord.tones, chord.bass}
            kind = [(pitch not in tones) + (pitch not in scale) for pitch in range(12)]
            tone_costs = dict.fromkeys(tones, 0.6)
            tone_costs |= {(chord.root + step) % 12: 0.2 for step in (3, 4, fifth_of(chord))}
            tone_costs |= {chord.root: 0.1, chord.bass: 0.0}
        # A pushed chord's bass note is played again on the beat.
        pushed = tick - span.onset < BEAT * 3 // 4 and not chart.on_beat(span.onset)
        if tick in (span.onset, chart.stop) or pushed:
            row = [0.0 if pitch == chord.bass else _NEVER for pitch in range(12)]
        else:
            weight, *others = {
                DOWNBEAT: (3.0, 6.0, _NEVER),
                MID_BAR: (0.8, 0.9, 1.2 + chromatic),
            }.get(stresses[beat], (0.4, 0.25, chromatic))
            row = [others[k - 1] if k else weight * tone_costs[p] for p, k in enumerate(kind)]
            for pitch in chart.long_notes(tick, chart.beats[beat + 1]):
                row[(pitch - 1) % 12] += 12
                row[(pitch + 1) % 12] += 1.0 * bool(kind[(pitch + 1) % 12])
        rows.append(row)
        kinds.append(kind)
        changes.append(tick == span.onset)
        ceilings.append(min((n.pitch for n in chart.tune_within(tick, tick + BEAT)), default=127))
        if not chart.is_free(BASS, tick) and (kept := chart.fixed_within(BASS, tick, tick + BEAT)):
            pinned[number] = kept[0]
    costs = np.array(rows)[:, _PITCHES % 12] + _RANGE_COST
    costs += 4.0 * (np.array(ceilings)[:, None] - 2 <= _PITCHES)
    kind_of = np.array(kinds)[:, _PITCHES % 12]
    for number, pitch in pinned.items():
        costs[number], kind_of[number] = 10.0 * np.abs(_PITCHES - pitch), _CHORD_TONE
    return costs, kind_of, changes


def _cheapest_line(costs: Floats, kinds: Floats, changes: list[bool]) -> list[int]:
    rows = np.arange(len(_PITCHES))
    totals = [np.broadcast_to(costs[0], _SIZE.shape).astype(np.float32)]  # [from, to]
    for step in range(1, len(costs)):
        move = _MOVE_COST + _LEAVING_COST[kinds[step - 1], rows] + costs[step]
        if changes[step]:
            move += _APPROACH_COST
        total = (totals[-1][:, :, None] + _TURN_COST).min(0) + move
        totals.append((total - total.min()).astype(np.float32))
    before, now = divmod(int(totals[-1].argmin()), len(_PITCHES))
    line = [now]
    for total in totals[-2::-1]:
        line.append(before)
        before, now = int((total[:, before] + _TURN_COST[:, before, now]).argmin()), before
    return list(_PITCHES[line[::-1]].tolist())


def _with_skips(chart: Chart, notes: list[Note], density: float, random: Random) -> list[Note]:
    """In a busy line, some notes are played again on the off-beat."""
    every = round(2 / max(density - 0.5, 0.01))
    skipped = set()
    for first in range(0, len(notes) - every + 1, every):
        plain = [n for n in range(first, first + every) if notes[n].end - notes[n].onset >= BEAT]
        plain = [n for n in plain if notes[n].onset < chart.stop]
        weak = [n for n in plain if chart.sheet.beats.place[chart.beat_at(notes[n].onset)] % 2]
        skipped.update(random.sample(weak or plain, min(len(plain), 1)))
    line = []
    for number, note in enumerate(notes):
        if number in skipped:
            length = note.end - note.onset
            skip = note.onset + round(length * (chart.off_beat if length == BEAT else 2 / 3))
            line += [note._replace(end=skip), note._replace(onset=skip)]
        else:
            line.append(note)
    return line
