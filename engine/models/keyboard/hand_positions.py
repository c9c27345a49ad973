"""Takes go round a few hand positions, so that even a style with one figure has several."""

from stylebridge.engine.models.keyboard.figures import HEIGHTS, Cell, Figure

# Semitones by which the bass's register moves, and whether close chords are inverted up or down.
_POSITIONS = ((0, 0), (-7, 1), (0, -1), (-7, 0), (0, 1), (-7, -1))
_LOWEST_REGISTER = 39


def in_position(figure: Figure, seed: int, register: int | None) -> Figure:
    """`register` is that of a bass which the figure has to continue."""
    lower, direction = _POSITIONS[seed % len(_POSITIONS)]
    return figure._replace(
        register=register or max(figure.register + lower, min(figure.register, _LOWEST_REGISTER)),
        bars=tuple(tuple(_inverted(cell, direction) for cell in bar) for bar in figure.bars),
    )


def _inverted(cell: Cell, direction: int) -> Cell:
    """If its top three voices are a close triad that is always struck as one."""
    if not direction or len(cell.heights) < 4 or any(cell.passing[-3:]):
        return cell
    *below, low, middle, high = cell.heights
    rhythms = {
        tuple(onset for onset, _, struck in cell.notes if struck == voice)
        for voice in range(len(below), len(cell.heights))
    }
    chord = (middle, high, low + 12) if direction > 0 else (high - 12, low, middle)
    if len(rhythms) > 1 or high - low >= 12 or chord[0] <= below[-1] or chord[-1] >= HEIGHTS:
        return cell
    return cell._replace(top=cell.top + chord[-1] - high, heights=(*below, *chord))
