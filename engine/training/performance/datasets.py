"""Reads a corpus as recordings, and says how often each is drawn under each style."""

from collections.abc import Iterator, Sequence
from dataclasses import replace
from pathlib import Path
from typing import NamedTuple

import numpy as np

from stylebridge.engine.errors import StylebridgeError
from stylebridge.engine.models.performance.drums.styles import DRUMS, is_drums
from stylebridge.engine.models.performance.features import snap
from stylebridge.engine.models.performance.heads import Head
from stylebridge.engine.models.performance.swing import swing
from stylebridge.engine.music.clip import BEAT, Clip, Floats, Ints, Notes
from stylebridge.engine.music.pedal import pedal_spans
from stylebridge.engine.music.tracks import find_voices
from stylebridge.engine.training.performance.grooves import read_grooves
from stylebridge.engine.training.performance.pieces import read_clips, read_pieces
from stylebridge.engine.training.performance.recordings import (
    Recording,
    pedal_targets,
    tempo_targets,
    timing_targets,
)
from stylebridge.engine.training.performance.transcription import swing_amount, transcribe

CONCERT, CONCERT_STYLE = "concert", "classical"
# Of a batch. A style that is not named here has the share of the one with an empty name.
_SHARES = {CONCERT: 0.36, "classical": 0.15, "jazz": 0.14, "pop": 0.22, "": 0.2}
_TRANSCRIBED_SHARE, _BORROWED_SHARE = 0.1, 0.03
_LEAST_TRANSCRIBED = 0.2  # of a style's files; a few may pass for played to the beat by chance
_LEAST_PRESSES = 5
_DRUM_PASSAGE = 64


class Dataset(NamedTuple):
    name: str
    style: str
    recordings: list[Recording]
    chances: Floats  # of each being drawn, against those of other datasets
    borrowed: bool = False  # it is another style's timing, for a style that has none


def piano_datasets(corpus: Path, styles: Sequence[str], split: str) -> list[Dataset]:
    """Every style's own files give velocities and pedal. Timing comes from `concert` for classical,
    from a style's files that were played to the beat, or else is borrowed from `concert`."""
    concerts = []
    if (corpus / CONCERT).is_dir():
        concerts = [concert_recording(*pair) for pair in read_concerts(corpus, split)]
    datasets = []
    for style in styles:
        pieces, in_concert = read_pieces(corpus, style, split), concerts and style == CONCERT_STYLE
        own = [
            Recording.of(clip, style, {} if in_concert else _pedal(clip, snap(clip.notes["onset"])))
            for clip in pieces
        ]
        datasets.append(piano_dataset(style, style, own, _SHARES.get(style, _SHARES[""])))
        charts = [chart for clip in pieces for chart in _charts(clip, style)]
        if in_concert:
            datasets.append(piano_dataset(CONCERT, style, concerts, _SHARES[CONCERT]))
        elif len(charts) >= 2 * _LEAST_TRANSCRIBED * len(pieces):
            datasets.append(piano_dataset(f"{style} charts", style, charts, _TRANSCRIBED_SHARE))
        elif concerts:
            timed = [each.without(Head.LOUDNESS, Head.PEDAL, Head.LIFT) for each in concerts]
            dataset = piano_dataset(f"{CONCERT} as {style}", style, timed, _BORROWED_SHARE)
            datasets.append(dataset._replace(borrowed=True))
    return datasets


def piano_dataset(name: str, style: str, recordings: list[Recording], share: float = 1) -> Dataset:
    """Short pieces come up less often, or they would be learnt by heart."""
    sizes = np.sqrt([len(each.targets) for each in recordings])
    return Dataset(name, style, recordings, share * sizes / sizes.sum())


def drum_datasets(corpus: Path, styles: Sequence[str], split: str) -> list[Dataset]:
    """Each groove is trained under its genre or as plain drums, by turns."""
    grooves, datasets = read_grooves(corpus, split), []
    for style in styles:
        own = [groove for groove in grooves if style in (DRUMS, groove.style)]
        if not is_drums(style) or (split == "train" and not own):
            raise StylebridgeError(
                "unknown_style",
                f"There are no grooves for {style}. A drum style is {DRUMS} or {DRUMS}-GENRE, "
                "learnt from files named like NAME_GENRE_120_beat_4-4.mid.",
            )
        # A long groove repeats itself, so it counts for little more than a short one.
        passages = np.array([len(groove.targets) for groove in own]) / _DRUM_PASSAGE
        turns = [len({DRUMS, groove.style} & {*styles}) for groove in own]
        datasets.append(Dataset(style, style, own, np.minimum(passages, passages**0.3) / turns))
    return datasets


def read_concerts(corpus: Path, split: str) -> Iterator[tuple[Clip, Clip]]:
    """Each file's tracks Score and Played, note for note. The k-th notes of a pitch are a pair."""
    for _, clip in read_clips(corpus, CONCERT, split):
        score, played = (_track(clip, name) for name in ("Score", "Played"))
        if not np.array_equal(score["pitch"], played["pitch"]):
            raise StylebridgeError(
                "bad_file", f"In {CONCERT}, the tracks Score and Played need the same notes."
            )
        score["voice"] = 0
        yield Clip(score, clip.length, clip.tempo, clip.metres), replace(clip, notes=played)


def concert_recording(score: Clip, played: Clip) -> Recording:
    notes = score.notes.copy()
    notes["velocity"] = played.notes["velocity"]
    presses = pedal_spans(played, int(played.notes["voice"][0]))
    known = timing_targets(notes, played.notes, played.tempo)
    known |= tempo_targets(notes["onset"], *played.tempo_map, played.tempo)
    known |= pedal_targets(notes["onset"], played.notes["onset"], presses)
    return Recording.of(replace(score, notes=notes), CONCERT_STYLE, known)


def _track(clip: Clip, name: str) -> Notes:
    notes = clip.notes[np.isin(clip.notes["voice"], find_voices(clip, name))]
    return notes[np.lexsort((notes["onset"], notes["pitch"]))]


def _charts(clip: Clip, style: str) -> Iterator[Recording]:
    """The model reads a chart once it is swung, and learns what plain swing leaves out."""
    for shortest in (BEAT // 2, BEAT // 4):
        if chart := transcribe(clip, shortest):
            amount = swing_amount(chart.off_beat)
            read = swing(chart.straight, 1 if amount else 0)
            known = timing_targets(swing(chart.straight, amount).notes, chart.played, clip.tempo)
            yield Recording.of(read, style, known | _pedal(clip, read.notes["onset"]))


def _pedal(clip: Clip, chords: Ints) -> dict[Head, Floats]:
    """Nothing, for a file that was recorded without its pedal."""
    voices = np.unique(clip.notes["voice"]).tolist()
    presses = max((pedal_spans(clip, voice) for voice in voices), key=len)
    if len(presses) < _LEAST_PRESSES:
        return {}
    return pedal_targets(chords, clip.notes["onset"], presses)
