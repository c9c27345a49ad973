"""The arranger's network. It reads the content both ways, then writes frame by frame and, within
a frame, note by note from the bottom up."""

from dataclasses import dataclass

import torch
from torch import Tensor, nn
from torch.nn.functional import embedding, relu

from stylebridge.engine.styles.format1 import voicings
from stylebridge.engine.styles.format1.features import NUMBERS, ROWS, SYMBOLS
from stylebridge.engine.styles.format1.voicings import LANES, SAME, TOKENS, Setting

NEVER = -1e4  # a logit that rules a token out, and is finite in half precision
_PITCH = torch.from_numpy(voicings.PITCH)
_HELD = torch.from_numpy(voicings.IS_HELD)
_KIND = torch.from_numpy(voicings.IS_STRUCK + 2 * voicings.IS_HELD)
_INTERVAL = torch.where(
    (_PITCH[:, None] > 0) & (_PITCH > 0), (_PITCH - _PITCH[:, None]).clamp(-20, 20) + 21, 0
)
_STILL_SOUNDING = (_HELD & (_PITCH[:, None] == _PITCH)).float()  # [token, what may follow it]


@dataclass(frozen=True)
class Sizes:
    style: int = 32
    reader: int = 128
    frame: int = 192
    writer: int = 288
    chooser: int = 192
    dropout: float = 0.1


def _grammar() -> tuple[Tensor, Tensor]:
    """What may not follow a lane's last token in time, and not stand above its present one."""
    after, above = torch.zeros(2, LANES, TOKENS, TOKENS, dtype=torch.bool)
    after[:], above[:] = True, (_PITCH[:, None] < _PITCH) | (_PITCH == 0)
    after[1 : Setting.TUNE, :, SAME] = False
    voices = slice(Setting.VOICES, Setting.TUNE)
    after[voices] = (_PITCH > 0) & (~_HELD | _STILL_SOUNDING.bool())
    above[voices] = _PITCH[:, None] <= _PITCH
    return ~after, ~above


class LaneEmbedding(nn.Module):
    """A vector for each lane * TOKENS + token. Lanes and octaves share what they learn."""

    def __init__(self, size: int) -> None:
        super().__init__()
        self.pitch = nn.Parameter(0.1 * torch.randn(128, size))
        self.pitch_class = nn.Parameter(0.2 * torch.randn(12, size))
        self.height = nn.Parameter(0.2 * torch.randn(size))
        self.kind = nn.Parameter(0.2 * torch.randn(LANES, 3, size))
        self.gain = nn.Parameter(0.8 + 0.6 * torch.randn(LANES, 3, size))

    def table(self) -> Tensor:
        pitch, kind = _PITCH.to(self.pitch.device), _KIND.to(self.pitch.device)
        note = self.pitch[pitch] + self.pitch_class[pitch % 12]
        note = (note + self.height * (pitch[:, None] - 58) / 12) * (pitch > 0)[:, None]
        return (note * self.gain[:, kind] + self.kind[:, kind]).flatten(0, 1)


class Tables(nn.Module):
    """All that is looked up by lane and token. The engine builds the tables as it loads."""

    after_grammar: Tensor
    above_grammar: Tensor

    def __init__(self, sizes: Sizes) -> None:
        super().__init__()
        self.last = LaneEmbedding(sizes.frame)
        self.bar_before = LaneEmbedding(sizes.frame)
        self.was = LaneEmbedding(sizes.chooser)
        self.below = LaneEmbedding(sizes.chooser)
        self.intervals = nn.Parameter(torch.zeros(2, LANES, 42))
        for name, grammar in zip(("after_grammar", "above_grammar"), _grammar(), strict=True):
            self.register_buffer(name, grammar, persistent=False)

    def forward(self) -> dict[str, Tensor]:
        melodic, harmonic = 4 * self.intervals[:, :, _INTERVAL.to(self.intervals.device)]
        tables = {name: child.table() for name, child in self.named_children()}  # type: ignore[operator]
        return tables | {
            "after": melodic.masked_fill(self.after_grammar, NEVER).flatten(0, 1),
            "above": harmonic.masked_fill(self.above_grammar, NEVER).flatten(0, 1),
            "sounding": _STILL_SOUNDING.to(melodic.device).repeat(LANES, 1),
        }


class ArrangerNetwork(nn.Module):
    def __init__(self, styles: int, sizes: Sizes) -> None:
        super().__init__()
        self.codebook = nn.Parameter(torch.randn(styles, sizes.style))
        self.symbols = nn.Parameter(0.1 * torch.randn(SYMBOLS, sizes.frame))
        self.features = nn.Linear(ROWS * 12 + NUMBERS + sizes.style, sizes.frame)
        self.reader = nn.LSTM(sizes.frame, sizes.reader, bidirectional=True)
        self.context = nn.Linear(2 * sizes.reader + sizes.frame, sizes.frame + sizes.chooser)
        self.tables = Tables(sizes)
        self.writer = nn.LSTM(sizes.frame, sizes.writer)
        self.intent = nn.Linear(sizes.writer, sizes.chooser)
        self.heed = nn.Linear(sizes.writer, ROWS)
        self.hidden = nn.Linear(sizes.chooser, sizes.chooser)
        self.out = nn.Linear(sizes.chooser, TOKENS)
        self.sizes = sizes

    def drop(self, frames: Tensor) -> Tensor:
        """Dropout with one mask for all of a clip's frames, which is much cheaper to draw."""
        if not self.training:
            return frames
        return frames * nn.functional.dropout(torch.ones_like(frames[:1]), self.sizes.dropout)

    def read(
        self, symbols: Tensor, rows: Tensor, numbers: Tensor, blend: Tensor
    ) -> tuple[Tensor, Tensor, Tensor]:
        """Content [frame, clip, ...] and style weights [clip, style] -> what `write` needs."""
        style = (blend @ self.codebook).expand(symbols.shape[0], -1, -1)
        frames = self.features(torch.cat([2 * rows.flatten(2), numbers, style], -1))
        frames = self.drop(frames + _summed(symbols, self.symbols))
        both_ways = self.drop(self.reader(frames)[0])
        context = self.context(torch.cat([both_ways, relu(frames)], -1))
        cue, aim = context.split([self.sizes.frame, self.sizes.chooser], -1)
        pitch = _PITCH.to(rows.device)
        return cue, aim, rows[..., pitch % 12] * (pitch > 0)  # hints: [frame, clip, ROWS, TOKENS]

    def write(
        self,
        tables: dict[str, Tensor],
        context: tuple[Tensor, Tensor, Tensor],
        history: tuple[Tensor, Tensor],
        state: tuple[Tensor, Tensor] | None,
    ) -> tuple[Tensor, Tensor, tuple[Tensor, Tensor]]:
        """Advance in time. `history` is the last frame and the one a bar before, in lane tokens.

        Gives each frame's intent [frame, clip, chooser] and its leaning [frame, clip, TOKENS].
        """
        (cue, aim, hints), (last, bar_before) = context, history
        heard = _summed(last, tables["last"]) + _summed(bar_before, tables["bar_before"])
        memory, new_state = self.writer(self.drop(cue + heard), state)
        memory = self.drop(memory)
        # Chord, scale and melody tones are favoured the same way in every key and octave.
        leaning = (3 * self.heed(memory).unsqueeze(-2) @ hints).squeeze(-2)
        silent = _HELD.to(cue.device).float() - _summed(last, tables["sounding"]).clamp(max=1)
        return self.intent(memory) + aim, leaning + NEVER * silent, new_state

    def choose(
        self, tables: dict[str, Tensor], intent: Tensor, leaning: Tensor, was: Tensor
    ) -> Tensor:
        """Log probabilities [row, TOKENS] for a lane whose token in the last frame `was` this."""
        hidden = relu(self.hidden(relu(intent + embedding(was, tables["was"]))))
        return (self.out(hidden) + leaning + embedding(was, tables["after"])).log_softmax(-1)

    def forward(
        self,
        content: tuple[Tensor, Tensor, Tensor, Tensor],
        history: tuple[Tensor, Tensor],
        lanes: Tensor,
        asked: Tensor,
    ) -> Tensor:
        """Log probabilities at the `asked` places of `lanes`, which is [frame, clip, WIDTH]."""
        tables = self.tables()
        intent, leaning, _ = self.write(tables, self.read(*content), history, None)
        frame, clip, lane = asked.nonzero(as_tuple=True)
        row = frame * lanes.shape[1] + clip
        lower = torch.arange(lanes.shape[2], device=lane.device) < lane[:, None]
        beneath = nn.functional.embedding_bag(
            lanes[frame, clip], tables["below"], mode="sum", per_sample_weights=lower.float()
        )
        above = embedding(lanes[frame, clip, lane - 1], tables["above"]) * (lane > 0)[:, None]
        return self.choose(
            tables,
            embedding(row, intent.flatten(0, 1)) + beneath,
            embedding(row, leaning.flatten(0, 1)) + above,
            history[0][frame, clip, lane],
        )


def _summed(indices: Tensor, table: Tensor) -> Tensor:
    if torch.onnx.is_in_onnx_export():  # a bag would be exported as a slow loop
        return embedding(indices, table).sum(-2)
    bags = nn.functional.embedding_bag(indices.flatten(0, -2), table, mode="sum")
    return bags.unflatten(0, indices.shape[:-1])
