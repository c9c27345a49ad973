"""The VAE's sizes, and the variants that the paper compares."""

from dataclasses import dataclass

CONTENT = 120  # the width of z_c
STYLE = 80  # and of z_s
PAPER_STYLES = ("bach", "folk")  # a guided model writes only the tunes of any others
PAPER_TEMPERATURE = 0.2


@dataclass(frozen=True)
class Size:
    encoder: int
    encoder_hyper: int
    decoder: int
    decoder_hyper: int
    rate: float = 2e-3
    dropout: tuple[float, float] = (0.0, 0.0)  # of the encoder and the decoder


@dataclass(frozen=True)
class Variant:
    hyper: bool = True  # False: plain LSTMs
    codebook: bool = True  # False: the decoder is given the one-hot style
    guided: bool = False  # our additions: see docs/vae.md


SIZES = {
    "small": Size(96, 32, 128, 32),
    "medium": Size(128, 32, 256, 64),
    "paper": Size(512, 256, 512, 256, rate=5e-4, dropout=(0.5, 0.2)),
}
VARIANTS = {
    "guided": Variant(guided=True),
    "proposed": Variant(),
    "lstm": Variant(hyper=False),
    "one-hot": Variant(codebook=False),
}
