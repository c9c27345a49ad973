"""Scores `perform` against real players, from flat clips on the grid."""

from collections.abc import Sequence
from pathlib import Path

import numpy as np

from stylebridge.engine.evaluation.dynamics import FLAT, mean_r, mean_spread
from stylebridge.engine.models.performance.clip import ClipTouch
from stylebridge.engine.models.performance.drums.clip import DRUM_MODEL, DrumTouch
from stylebridge.engine.models.performance.drums.features import SIXTEENTH
from stylebridge.engine.models.performance.drums.styles import DRUMS
from stylebridge.engine.models.performance.heads import Head
from stylebridge.engine.models.performance.perform import perform
from stylebridge.engine.models.performance.swing import STRAIGHT, swing
from stylebridge.engine.models.performance.timing import predicted_offsets, ticks_per_second
from stylebridge.engine.music.clip import BEAT, Clip, Floats, Ints, Metre, Notes
from stylebridge.engine.music.metre import find_beats
from stylebridge.engine.music.pedal import pedal_spans
from stylebridge.engine.options import Options
from stylebridge.engine.training.performance.datasets import CONCERT, CONCERT_STYLE, read_concerts
from stylebridge.engine.training.performance.grooves import read_grooves
from stylebridge.engine.training.performance.pieces import read_pieces
from stylebridge.engine.training.performance.recordings import timing_targets
from stylebridge.engine.training.performance.transcription import transcribe

_OVER_NOTES = 60
_Pairs = dict[str, list[tuple[Ints | Floats, Ints | Floats]]]  # for each clip, ours and the real
_Figures = dict[str, float]


def evaluate(corpus: Path, split: str, weights: Path) -> dict[str, _Figures]:
    """A row for each measure, with a column for each kind of music that the corpus has."""
    columns, touch = {}, ClipTouch(weights)
    if (corpus / CONCERT).is_dir():
        columns[CONCERT] = concert_figures(touch, list(read_concerts(corpus, split)))
    if (corpus / "jazz").is_dir():
        columns |= jazz_figures(touch, read_pieces(corpus, "jazz", split))
    if (corpus / DRUMS).is_dir() and (weights / f"{DRUM_MODEL}.onnx").exists():
        columns |= drum_figures(DrumTouch(weights), corpus, split)
    table: dict[str, _Figures] = {}
    for column, figures in columns.items():
        for row, figure in figures.items():
            table.setdefault(row, {})[column] = figure
    return table


def concert_figures(touch: ClipTouch, concerts: Sequence[tuple[Clip, Clip]]) -> _Figures:
    pairs: _Pairs = {}
    pedal = []
    for score, real in concerts:
        ours = perform(_flat(score), Options(CONCERT_STYLE, rubato=True), touch, touch)
        _compare(pairs, score, ours.notes, real.notes)
        beats = find_beats(score).onset
        beats = beats[(beats >= score.notes["onset"].min()) & (beats <= score.notes["onset"].max())]
        pairs.setdefault("Beat tempo", []).append((_tempos(ours, beats), _tempos(real, beats)))
        pedal.append([_pedal_down(clip) for clip in (ours, real)])
    down, real_down = np.mean(pedal, 0)
    return _figures(pairs) | {"Pedal down, share": down, "Pedal down, real share": real_down}


def jazz_figures(touch: ClipTouch, pieces: Sequence[Clip]) -> dict[str, _Figures]:
    """On the files that swing and were played to the beat, written down with straight eighths."""
    charts = [chart for chart in map(transcribe, pieces) if chart and chart.off_beat != STRAIGHT]
    columns: dict[str, _Figures] = {}
    for name in ("jazz", "plain swing") if charts else ():
        pairs: _Pairs = {}
        off_beats = []
        for straight, played, _ in charts:
            plain = swing(straight)
            ours = (
                perform(_flat(straight), Options(name), touch, touch) if name == "jazz" else plain
            )
            _compare(pairs, straight, ours.notes, played)
            swung = plain.notes["onset"] != straight.notes["onset"]
            off_beats.append(np.median(ours.notes["onset"][swung] % BEAT) / BEAT)
        if name != "jazz":
            del pairs["Velocity"]
        columns[name] = _figures(pairs) | {"Off-beat, place": float(np.mean(off_beats))}
        columns[name]["Files"] = len(charts)
    return columns


def drum_figures(touch: DrumTouch, corpus: Path, split: str) -> dict[str, _Figures]:
    """On the 4/4 grooves of over 60 notes, snapped to sixteenths."""
    grooves = [
        groove
        for groove in read_grooves(corpus, split)
        if len(groove.targets) > _OVER_NOTES and groove.clip.metres == (Metre(),)
    ]
    columns: dict[str, _Figures] = {}
    for name in (DRUMS, "own genre") if grooves else ():
        pairs: _Pairs = {}
        errors = []
        for groove in grooves:
            style = groove.style if name != DRUMS and groove.style in touch.styles else DRUMS
            drawn, real = groove.on_grid(SIXTEENTH).clip, groove.clip.notes
            ours = perform(_flat(drawn), Options(style), touch, touch)
            _compare(pairs, drawn, ours.notes, real)
            late = (real["onset"] - drawn.notes["onset"]) / ticks_per_second(drawn)
            said = predicted_offsets(touch.predict(drawn, style, timed=True), drawn)
            errors.append([np.abs(late - said).mean(), np.abs(late).mean()])
        del pairs["Length"]
        error, grid = np.mean(errors, 0)
        columns[name] = _figures(pairs) | {"Onset error, of the grid's": error / grid}
        columns[name] |= {"Onset error, ms": 1000 * error, "Files": len(grooves)}
    return columns


def _flat(clip: Clip) -> Clip:
    """One track at one velocity, with no pedal and one tempo."""
    notes = clip.notes.copy()
    notes["velocity"], notes["voice"] = FLAT, 0
    return Clip(notes, clip.length, clip.tempo, clip.metres, drums=clip.drums)


def _compare(pairs: _Pairs, written: Clip, ours: Notes, real: Notes) -> None:
    said, played = (timing_targets(written.notes, notes, written.tempo) for notes in (ours, real))
    pairs.setdefault("Velocity", []).append((ours["velocity"], real["velocity"]))
    for name, head in (("Length", Head.LENGTH), ("Onset", Head.ONSET)):
        pairs.setdefault(name, []).append((said[head], played[head]))


def _figures(pairs: _Pairs) -> _Figures:
    figures: _Figures = {}
    for name, results in pairs.items():
        figures |= {f"{name}, r": mean_r(results), f"{name}, spread": mean_spread(results)}
    return figures


def _tempos(clip: Clip, beats: Ints) -> Floats:
    starts, tempos = clip.tempo_map
    return np.log2(tempos[np.maximum(starts.searchsorted(beats, "right") - 1, 0)])


def _pedal_down(clip: Clip) -> float:
    return float(np.diff(pedal_spans(clip, int(clip.notes["voice"][0]))).sum() / clip.length)
