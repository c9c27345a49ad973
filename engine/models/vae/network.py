"""The VAE. Tokens are [note, phrase, 3] and places [note, phrase, 4], as in tokens.py.

A guided model also knows where each note falls. Its encoder sums its states beat by beat, and its
decoder reads at each note what the latent says of that beat and the next, where the paper's has
to carry the whole phrase in its state.
"""

from typing import Any

import torch
from torch import Tensor, nn
from torch.nn import functional

from stylebridge.engine.models.vae.cell import Recurrence
from stylebridge.engine.models.vae.design import CONTENT, SIZES, STYLE, VARIANTS
from stylebridge.engine.models.vae.tokens import (
    CLASSES,
    DT,
    DURATION,
    END,
    METRES,
    NO_KEY,
    PHASES,
    PITCH,
    SLOTS,
)

_PITCH_WIDTH, _HEAD = 32, 512
_NOTE_WIDTH = _PITCH_WIDTH + CLASSES[DT] + CLASSES[DURATION]
_PLACE_WIDTH, _HEARD, _CUE, _MOOD = 30, 24, 48, 32


class _Spelling(nn.Module):
    """A note as a cell takes it: an embedded pitch, and one-hot times."""

    def __init__(self, guided: bool) -> None:
        super().__init__()
        self.pitch = nn.Embedding(CLASSES[PITCH], _PITCH_WIDTH)
        # Height, and the circles of fifths and semitones, so that keys share what they learn.
        pitches = torch.arange(CLASSES[PITCH])[:, None]
        turns = pitches * 2 * torch.pi / torch.tensor([12 / 7, 12, 6, 4, 3, 24, 48, 96])
        self.pitch.weight.data *= 0.3
        self.pitch.weight.data[:END, :16] = torch.cat([turns.sin(), turns.cos()], 1)[:END]
        self.place = nn.Embedding(SLOTS + PHASES + METRES, _PLACE_WIDTH) if guided else None
        self.width = _NOTE_WIDTH + guided * _PLACE_WIDTH

    def forward(self, tokens: Tensor, places: Tensor) -> Tensor:
        times = [functional.one_hot(tokens[..., k], CLASSES[k]).float() for k in (DT, DURATION)]
        parts = [self.pitch(tokens[..., PITCH]), *times]
        if self.place is not None:
            slot, _, phase, metre = places.unbind(-1)
            rows = torch.stack([slot, SLOTS + phase, SLOTS + PHASES + metre], -1)
            parts.append(0.3 * self.place(rows).sum(-2))
        return torch.cat(parts, -1)


class Vae(nn.Module):
    annealed: Tensor

    def __init__(self, styles: list[str], size: str, variant: str) -> None:
        super().__init__()
        self.metadata: dict[str, Any] = {"styles": styles, "size": size, "variant": variant}
        sizes, self.variant = SIZES[size], VARIANTS[variant]
        hyper, guided = self.variant.hyper, self.variant.guided
        self.register_buffer("annealed", torch.zeros(()))  # the share of the KL weight reached
        self.spell = _Spelling(guided)
        self.encoder = Recurrence(
            self.spell.width, sizes.encoder, hyper * sizes.encoder_hyper, 2, sizes.dropout[0]
        )
        heard = 2 * self.encoder.width
        self.content = nn.Sequential(
            nn.Linear(heard, _HEAD), nn.ReLU(), nn.Linear(_HEAD, 2 * CONTENT)
        )
        self.style = nn.Sequential(nn.Linear(heard, 64), nn.ReLU(), nn.Linear(64, len(styles)))
        codebook = torch.rand(len(styles), STYLE) * 2 - 1
        self.codebook = nn.Parameter(codebook) if self.variant.codebook else None
        latent = CONTENT + (STYLE if self.variant.codebook else len(styles))
        self.decoder = Recurrence(
            self.spell.width + guided * (2 * _CUE + _MOOD),
            sizes.decoder,
            hyper * sizes.decoder_hyper,
            1,
            sizes.dropout[1],
        )
        self.first_state = nn.Linear(latent, 2 * self.decoder.width)
        self.odds = nn.Linear(sizes.decoder, sum(CLASSES))
        if guided:
            self.beat = nn.Sequential(nn.Linear(heard, 128), nn.GELU(), nn.Linear(128, _HEARD))
            self.gather = nn.Linear(SLOTS * _HEARD, CONTENT)
            self.cues = nn.Linear(CONTENT, (SLOTS + 1) * _CUE)
            self.mood = nn.Linear(latent + 3, _MOOD)
            self.key = nn.Embedding(NO_KEY + 1, _MOOD)

    def both_ways(self, tokens: Tensor, places: Tensor) -> Tensor:
        """What the encoder's cells take: [note, direction, phrase, width]."""
        spelt = self.spell(tokens, places)
        return torch.stack([spelt, _reversed(spelt, tokens)], 1)

    def summarise(self, states: Tensor, tokens: Tensor, places: Tensor) -> tuple[Tensor, ...]:
        """From the encoder's states: z_c's mean and log variance, and the style's logits."""
        sounds = tokens[..., PITCH] != END
        last = (sounds.sum(0) - 1).clamp(min=0)
        final = states.permute(2, 0, 1, 3)[torch.arange(last.shape[0]), last].flatten(1)
        mean, log_variance = self.content(final).float().chunk(2, 1)
        if self.variant.guided:
            notes = torch.cat([states[:, 0], _reversed(states[:, 1], tokens)], -1)
            member = (functional.one_hot(places[..., 0], SLOTS) * sounds[..., None]).to(notes.dtype)
            beats = member.permute(1, 2, 0) @ self.beat(notes).transpose(0, 1)
            mean = mean + self.gather(beats.flatten(1))
        return mean, log_variance, self.style(final).float()

    def encode(self, tokens: Tensor, places: Tensor) -> tuple[Tensor, ...]:
        inputs = self.both_ways(tokens, places)
        blank = inputs.new_zeros(2, tokens.shape[1], self.encoder.width).requires_grad_()
        return self.summarise(self.encoder(inputs, blank, blank), tokens, places)

    def style_vector(self, category: Tensor) -> Tensor:
        """z_s, from a one-hot or blended z_cat."""
        return category if self.codebook is None else category @ self.codebook

    def begin(
        self, content: Tensor, style: Tensor, noise: Tensor, key: Tensor, tune_alone: Tensor
    ) -> list[Tensor]:
        """The decoder's first states, and its cues by slot: [phrase, SLOTS + 1, width].

        `noise` tells a guided model how much of `content` is noise, as an amplitude from 0 to 1.
        """
        if self.variant.guided:
            content = content * (1 - noise[:, None] ** 2).sqrt()
        latent = torch.cat([content, style], 1)
        states = self.first_state(latent)[None].chunk(2, -1)
        if not self.variant.guided:
            return [*states, content.new_zeros(content.shape[0], SLOTS + 1, 0)]
        asked = 6 * torch.stack([noise, noise**3, tune_alone.float()], 1)
        mood = self.mood(torch.cat([latent, asked], 1))
        mood = (mood + 0.5 * self.key(key))[:, None].expand(-1, SLOTS + 1, -1)
        return [*states, torch.cat([self.cues(content).unflatten(1, (SLOTS + 1, -1)), mood], -1)]

    def prompt(self, last: Tensor, places: Tensor, cues: Tensor) -> Tensor:
        """What the decoder's cell takes after these notes. END stands before the first."""
        spelt = self.spell(last, places)
        if not self.variant.guided:
            return spelt
        phrases = torch.arange(cues.shape[0])
        now, soon = cues[phrases, places[..., 0]], cues[..., :_CUE][phrases, places[..., 1]]
        return torch.cat([spelt, now, soon], -1)

    def predict(self, hidden: Tensor) -> tuple[Tensor, ...]:
        """The logits of pitch, dt and duration."""
        return self.odds(hidden[..., : self.decoder.size]).float().split(CLASSES, -1)

    def decode(self, begun: list[Tensor], before: Tensor, places: Tensor) -> tuple[Tensor, ...]:
        """The three sets of logits that follow each note of `before`, which starts with END."""
        hidden, cell, cues = begun
        inputs = self.prompt(before, places, cues)[:, None]
        return self.predict(self.decoder(inputs, hidden, cell)[:, 0])


def _reversed(values: Tensor, tokens: Tensor) -> Tensor:
    """[note, phrase, width] with each phrase's notes backwards, and the padding still last."""
    count = (tokens[..., PITCH] != END).sum(0)
    source = (count - 1 - torch.arange(tokens.shape[0], device=tokens.device)[:, None]).clamp(min=0)
    return values[source, torch.arange(tokens.shape[1])]
