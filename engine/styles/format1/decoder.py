"""Runs the exported arranger over one clip, a frame and a lane at a time."""

from collections.abc import Callable
from dataclasses import dataclass
from typing import Any

import numpy as np
from numpy.typing import NDArray

from stylebridge.engine.models.runtime import Graph
from stylebridge.engine.music.clip import Floats, Ints
from stylebridge.engine.styles.format1.conditioning import Conditioning
from stylebridge.engine.styles.format1.features import encode
from stylebridge.engine.styles.format1.voicings import LANES, TOKENS, WIDTH, lane_starts

State = tuple[Floats, Floats]  # the network's memory, for each of several drafts
# In frames. A long clip is read in overlapping passages, so that memory stays small.
_PASSAGE, _OVERLAP, _LOOK_ROUND = 512, 48, 12
GRAPH_NAMES = ("arranger-read", "arranger-start", "arranger-stack")
_LANE_TOKENS = np.arange(LANES * TOKENS).reshape(LANES, TOKENS)


@dataclass(frozen=True)
class Graphs:
    read: Callable[..., list[NDArray[Any]]]
    start: Graph
    stack: Graph
    styles: dict[str, dict[str, Any]]  # the statistics of each, in codebook order
    memory: int  # the size of the decoder's state


class Decoder:
    """Tokens here are moved by the conditioning's shift. Rows are drafts, written side by side."""

    def __init__(self, graphs: Graphs, conditioning: Conditioning, blend: Floats) -> None:
        self._graphs = graphs
        # The reader sees a loop's start again after its end, and so writes towards it.
        frames = np.arange(len(conditioning.grid))
        if conditioning.loop:
            frames = np.append(
                frames, frames[conditioning.restart : conditioning.restart + _LOOK_ROUND]
            )
        self._content, self._shift = (
            conditioning.content[frames, None],
            conditioning.shift[frames, None],
        )
        self._blend, self._passage = blend[None], -1
        self._context: list[Floats] = []
        self._starts = lane_starts(conditioning.setting)[None, None]
        self._lanes = _LANE_TOKENS[conditioning.setting :]
        memory = np.zeros((1, 1, graphs.memory), np.float32)
        self.first_state: State = (memory, memory)
        self.blank = np.zeros(WIDTH, int)

    def start(
        self, frame: int, last: Ints, bar_before: Ints, state: State
    ) -> tuple[Floats, Floats, Floats, State]:
        """Begin a frame. Gives the lowest lane's log probabilities, then what `stack` needs."""
        passage, place = divmod(frame, _PASSAGE)
        if passage != self._passage:
            self._read(passage)
        cue, aim, hints = self._context
        now, last = slice(place, place + 1), last + self._starts
        log_probs, intent, leaning, hidden, cell = self._graphs.start(
            cue[now], aim[now], hints[now], last, bar_before + self._starts, last[0, :, 0], *state
        )
        return log_probs, intent, leaning, (hidden, cell)

    def stack(
        self, lane: int, intent: Floats, leaning: Floats, below: list[int], was: list[int]
    ) -> list[Floats]:
        """A higher lane's log probabilities, and the intent for the lane above it."""
        return self._graphs.stack(
            intent, leaning, self._lanes[lane - 1].take(below), self._lanes[lane].take(was)
        )

    def _read(self, passage: int) -> None:
        start = passage * _PASSAGE
        lead_in = min(start, _OVERLAP)
        frames = slice(start - lead_in, start + _PASSAGE + _OVERLAP)
        inputs = encode(self._content[frames], self._shift[frames])
        self._context = [part[lead_in:] for part in self._graphs.read(*inputs, self._blend)]
        self._passage = passage
