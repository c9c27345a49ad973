"""A lead sheet in, a piano accompaniment out."""

from collections.abc import Mapping
from dataclasses import fields
from pathlib import Path

import numpy as np

from stylebridge.engine.errors import StylebridgeError
from stylebridge.engine.models.keyboard.choice import Choice, Chooser, Section
from stylebridge.engine.models.keyboard.density import PLAYED, Played, with_count
from stylebridge.engine.models.keyboard.features import Contexts
from stylebridge.engine.models.keyboard.figures import STEPS, Codebook, Feel
from stylebridge.engine.models.keyboard.fixed import (
    TRACK,
    around_fixed,
    fixed_register,
    fixed_texture,
    joins,
)
from stylebridge.engine.models.keyboard.grid import Grid
from stylebridge.engine.models.keyboard.hand_positions import in_position
from stylebridge.engine.models.keyboard.layout import Slot, lay_out
from stylebridge.engine.models.keyboard.sections import Place, find_sections
from stylebridge.engine.models.keyboard.sevenths import with_sevenths
from stylebridge.engine.models.keyboard.voices import CEILING, describe, note_table
from stylebridge.engine.models.keyboard.voicing import Voicer
from stylebridge.engine.models.runtime import Graph
from stylebridge.engine.music.clip import Ints, Notes, make_notes, time_order
from stylebridge.engine.music.lead_sheet import LeadSheet

MODEL = "keyboard"  # its network is MODEL.onnx, and its codebooks and tables MODEL.npz
_OPENING = 6  # notes


class Keyboard:
    """Several threads may use one at once."""

    def __init__(self, weights: Path) -> None:
        network, path = Graph(weights / f"{MODEL}.onnx"), weights / f"{MODEL}.npz"
        if not path.is_file():
            raise StylebridgeError("bad_weights", f"The model {path} is missing. Install it again.")
        with np.load(path) as arrays:
            self.chooser = Chooser(*(arrays[field.name] for field in fields(Chooser)))
            self._voicer = Voicer(network, *(arrays[field.name] for field in fields(Voicer)[1:]))
            self.codebooks = {
                style: Codebook(*(arrays[f"{style}.{field.name}"] for field in fields(Codebook)))
                for style in network.metadata["styles"]
            }

    def accompany(
        self,
        sheet: LeadSheet,
        styles: Mapping[str, float],
        density: float = 0.5,
        seed: int = 0,
        learned: Mapping[str, Codebook] | None = None,
    ) -> Notes:
        """New notes for track 1, with velocity 0. `learned` adds to the built-in codebooks."""
        if not sheet.chords:
            return make_notes([], [], [])
        grid = Grid(sheet.beats, sheet.melody["onset"])
        places = find_sections(sheet, grid)
        codebooks, total = {**self.codebooks, **(learned or {})}, sum(styles.values())
        blend = [(codebooks[name], share / total) for name, share in styles.items() if share]
        choices = self._choose(sheet, grid, places, blend, density, seed)
        figures = {section: each.codebook.figure(each.number) for section, each in choices.items()}
        register = fixed_register(sheet)
        figures = {section: in_position(each, seed, register) for section, each in figures.items()}
        sheet = with_sevenths(sheet, places, figures)
        slots = lay_out(sheet, grid, places, figures)
        if not slots:
            return make_notes([], [], [])
        played = self._voice(sheet, grid, slots)

        section = np.array([slot.place.section for slot in slots])
        beats = np.bincount(section, [slot.cell.end - slot.cell.start for slot in slots]) / STEPS
        order = np.argsort(section[played["slot"]], kind="stable")
        numbers, firsts = np.unique(section[played["slot"]][order], return_index=True)
        played = np.concatenate(
            [
                with_count(part, choices[number].density * beats[number])
                for number, part in zip(numbers, np.split(played[order], firsts[1:]), strict=True)
            ]
        )
        notes = make_notes(played["onset"], played["length"], played["pitch"], 0, TRACK)
        notes = around_fixed(sheet, _one_finger_each(notes))
        return notes[time_order(notes)]

    def _choose(
        self,
        sheet: LeadSheet,
        grid: Grid,
        places: list[Place],
        blend: list[tuple[Codebook, float]],
        density: float,
        seed: int,
    ) -> dict[int, Choice]:
        """A figure for each section, by the bars in which it first comes."""
        runs: dict[int, list[int]] = {}
        for bar, place in enumerate(places):
            run = runs.setdefault(place.section, [bar, bar])
            run[1] += run[1] == bar
        # Tunes differ in their opening, so that one seed does not give them all one figure.
        opening = np.diff(sheet.melody["pitch"][:_OPENING]) % 128
        contexts, random = Contexts(sheet, grid), np.random.default_rng([seed, *opening.tolist()])
        lines, onsets = sheet.beats.bar_lines, sheet.melody["onset"]
        before, choices = fixed_texture(sheet, grid), {}
        for number, (first, stop) in runs.items():
            sizes = np.diff(grid.bar_steps[first : stop + 1])
            middle = first + int(sizes.argsort()[len(sizes) // 2])
            compound = grid.compound[sheet.beats.bar.searchsorted(middle)]
            sung = np.sort(sheet.melody["pitch"][slice(*onsets.searchsorted(lines[[first, stop]]))])
            section = Section(
                contexts.of(first, stop),
                -(-int(sizes[middle - first]) // STEPS),
                Feel.TRIPLETS if compound else grid.feel,
                sung[len(sung) // 4] if len(sung) else np.inf,
            )
            choices[number] = choice = self.chooser.choose(blend, section, before, density, random)
            before = choice.codebook.textures[choice.number]
        return choices

    def _voice(self, sheet: LeadSheet, grid: Grid, slots: list[Slot]) -> Played:
        """The slots' notes, in order of slot, onset and pitch."""
        table = note_table(slots)
        onset, end = _times(sheet, grid, slots, table)
        voices = describe(sheet, slots, table, onset, end)
        step, _, row, slot = table
        meeting = joins(sheet, onset[slot.searchsorted(np.arange(len(slots)))])
        pitch = self._voicer.pitches(slots, voices, sheet.own_chords, meeting)[row]
        start, bar, span, required = np.array(
            [(s.cell.start, s.place.bar, s.span, sum(1 << t for t in s.required)) for s in slots]
        ).T[:, slot]
        number = grid.bar_steps.searchsorted(start, "right") - 1
        spare = (required > 0) & (required >> pitch % 12 & 1 == 0)
        columns = (
            *(onset, end - onset, pitch, slot),
            np.maximum(step - grid.bar_steps[number], 0),
            bar,
            voices.marks[row, CEILING],
            span + number,
            (row > voices.first[slot]) * (1 + spare),
        )
        played = np.stack(columns, 1).astype(np.int32).view(PLAYED)[:, 0]
        _, kept = np.unique((slot << 40) + (onset - onset.min() << 7) + pitch, return_index=True)
        return played[kept[end[kept] > onset[kept]]]


def _times(sheet: LeadSheet, grid: Grid, slots: list[Slot], table: Ints) -> tuple[Ints, Ints]:
    """The ticks at which the table's notes start and end. None outlasts its chord."""
    step, length, _, slot = table
    feel, span, start = np.array([(s.figure.feel, s.span, s.cell.start) for s in slots]).T
    onset, end = grid.ticks(np.stack([step, step + length]).clip(0), feel[slot])
    arrival, leaving = np.array([each[:2] for each in sheet.chords]).T
    span, opens = span[slot], (np.diff(span, prepend=-1) > 0)[slot] & (step <= start[slot])
    # The figure's own anticipations move a chord forward, unless its moment is the user's.
    follows = np.append(False, arrival[1:] == leaving[:-1])[span]
    early = opens & follows & (step < start[slot]) & (not sheet.own_chords)
    onset = np.where(early, onset, np.where(opens, arrival[span], np.maximum(onset, arrival[span])))
    np.minimum.at(leaving, span[early] - 1, onset[early])
    return onset, np.minimum(end, leaving[span])


def _one_finger_each(notes: Notes) -> Notes:
    """Each key is let go before it is struck again."""
    notes = notes[np.lexsort((notes["length"], notes["onset"], notes["pitch"]))]
    gap = np.where(np.diff(notes["pitch"]) == 0, np.diff(notes["onset"]), notes["length"][:-1])
    notes["length"][:-1] = np.minimum(notes["length"][:-1], gap)
    return notes[notes["length"] > 0]
