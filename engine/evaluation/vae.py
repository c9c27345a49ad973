"""The tables and figures of the VAE's paper, for every variant in a folder of weights."""

from collections import defaultdict
from dataclasses import dataclass, field
from pathlib import Path

import numpy as np
from sklearn.linear_model import LogisticRegression
from sklearn.manifold import TSNE

from stylebridge.engine.errors import StylebridgeError
from stylebridge.engine.models.vae.codec import Codec, Encoding
from stylebridge.engine.models.vae.design import CONTENT, PAPER_STYLES, PAPER_TEMPERATURE
from stylebridge.engine.models.vae.samplers import Sampler
from stylebridge.engine.models.vae.stages import eager_codec
from stylebridge.engine.models.vae.tokens import DT, PITCH, to_tokens
from stylebridge.engine.music.clip import Floats, Ints
from stylebridge.engine.plots.charts import bar_chart, scatter
from stylebridge.engine.training.vae.examples import Example, read_examples
from stylebridge.engine.training.vae.export import load_vae
from stylebridge.engine.training.vae.recipe import reconstruct

Table = dict[str, dict[str, float]]
_SAMPLES = 500  # generated in each style, as in the paper
_GUIDED_TEMPERATURE = 0.85  # its chords and pitches are then nearest the training data's
_PROBED = 2000  # training phrases for the classifier of z_c
_IN_A_CHORD = (
    2  # notes struck together; so counted, our training data has about the paper's figures
)
_TITLES = {
    "Table 1: reconstruction": ("pitch", "dt", "duration", "KL"),
    "Table 2: per phrase": ("bach chords", "folk chords", "bach pitches", "folk pitches"),
    "Table 3: the encoder names the source's style": ("before", "after"),
    "Table 4: z_c gives away the source's style": ("before", "after"),
    "Figure 5: the encoder on generated phrases": tuple(
        f"{style} {measure}" for style in PAPER_STYLES for measure in ("precision", "recall")
    ),
}
_ONE, _TWO, _THREE, _FOUR, _FIVE = _TITLES
_PUBLISHED: dict[str, dict[str, tuple[float, ...]]] = {
    _ONE: {
        "lstm": (0.77, 0.94, 0.81, 0.94),
        "proposed, style zeroed": (0.21, 0.63, 0.45, 1.10),
        "proposed": (0.82, 0.96, 0.83, 1.13),
    },
    _TWO: {
        "training": (16.20, 5.13, 20.10, 13.83),
        "one-hot": (6.82, 4.68, 15.20, 15.63),
        "proposed": (13.94, 4.94, 21.48, 16.68),
        "one-hot, transfer": (5.03, 15.46, 13.55, 19.20),
        "proposed, transfer": (13.84, 5.33, 19.12, 16.29),
    },
    _THREE: {"one-hot": (1.0, 0.95), "proposed": (1.0, 0.13)},
    _FOUR: {"one-hot": (0.97, 0.94), "proposed": (0.86, 0.71)},
}


@dataclass(frozen=True)
class Report:
    tables: dict[str, Table] = field(default_factory=lambda: {title: {} for title in _TITLES})
    pictures: dict[str, bytes] = field(default_factory=dict)  # PNG files, by name

    def add(self, title: str, row: str, figures: "Floats | tuple[float, ...]") -> None:
        self.tables[title][row] = dict(zip(_TITLES[title], figures, strict=True))


def evaluate(corpus: Path, split: str, weights: Path) -> Report:
    paths = sorted(weights.glob("vae*.safetensors"))
    if not paths:
        raise StylebridgeError(
            "bad_weights", f"{weights} has no VAE. Name a folder that `train vae` wrote."
        )
    train, held = (read_examples(corpus, list(PAPER_STYLES), part) for part in ("train", split))
    report = Report()
    for title, rows in _PUBLISHED.items():
        for row, figures in rows.items():
            report.add(title, f"paper: {row}", figures)
    report.add(_TWO, "training", _counts([one.written for one in train], _styles(train)))
    for path in paths:
        model = load_vae(path)
        if tuple(model.metadata["styles"][:2]) != PAPER_STYLES:
            raise StylebridgeError(
                "bad_weights", f"The paper's tables need a VAE of bach and folk: {path}."
            )
        name = "{variant} ({size}, {steps:,} steps)".format(**model.metadata)
        for row, zeroed in ((name, False), (f"{name}, style zeroed", True)):
            report.tables[_ONE][row] = reconstruct(model, held, zeroed)
        codec = eager_codec(model)
        _generate(report, name, codec, train, model.variant.guided)
        heard = _transfer(report, name, codec, train, held)
        flat = TSNE(perplexity=min(30, len(held) - 1), random_state=0).fit_transform(heard.content)
        points = {style: flat[_styles(held) == n] for n, style in enumerate(PAPER_STYLES)}
        report.pictures[f"{path.stem}-tsne.png"] = scatter(f"z_c by t-SNE: {name}", points)
    groups: Table = defaultdict(dict)
    for name, scores in report.tables[_FIVE].items():
        for measure, score in scores.items():
            groups[measure][name] = score
    report.pictures["vae-figure-5.png"] = bar_chart("The encoder on generated phrases", groups)
    return report


def _generate(report: Report, name: str, codec: Codec, train: list[Example], guided: bool) -> None:
    """A guided model is told that its z_c is all noise, and has to invent: it is cooled less."""
    random, styles = np.random.default_rng(0), np.arange(2).repeat(_SAMPLES)
    pools = [np.flatnonzero(_styles(train) == style) for style in range(2)]
    frames = [train[n] for pool in pools for n in random.choice(pool, _SAMPLES)]
    samplers = [
        Sampler(one.metre, random, _GUIDED_TEMPERATURE if guided else PAPER_TEMPERATURE)
        for one in frames
    ]
    content, category = random.standard_normal((len(samplers), CONTENT)), np.eye(len(codec.styles))
    codec.decode(content, category[styles], samplers, float(guided), [one.key for one in frames])
    phrases = [to_tokens(sampler.notes()) for sampler in samplers]
    named = _encode(codec, phrases, frames).style_log_probabilities.argmax(1)
    report.add(_TWO, name, _counts(phrases, styles))
    right = np.bincount(styles[named == styles], minlength=2)
    claimed = np.maximum(np.bincount(named, minlength=2)[:2], 1)
    report.add(_FIVE, name, np.column_stack([right / claimed, right / _SAMPLES]).ravel())


def _transfer(
    report: Report, name: str, codec: Codec, train: list[Example], held: list[Example]
) -> Encoding:
    random, styles = np.random.default_rng(0), _styles(held)
    before = _encode(codec, [one.heard for one in held], held)
    samplers = [Sampler(one.metre, random, PAPER_TEMPERATURE) for one in held]
    codec.decode(before.drawn(random), np.eye(len(codec.styles))[1 - styles], samplers)
    phrases = [to_tokens(sampler.notes()) for sampler in samplers]
    both = before, _encode(codec, phrases, held)
    report.add(_TWO, f"{name}, transfer", _counts(phrases, 1 - styles))
    report.add(
        _THREE,
        name,
        tuple((one.style_log_probabilities.argmax(1) == styles).mean() for one in both),
    )
    known = train[:: -(-len(train) // _PROBED)]
    probe = LogisticRegression(max_iter=1000)
    probe.fit(_encode(codec, [one.heard for one in known], known).content, _styles(known))
    report.add(_FOUR, name, tuple(probe.score(one.content, styles) for one in both))
    return before


def _encode(codec: Codec, phrases: list[Ints], frames: list[Example]) -> Encoding:
    return codec.encode(phrases, [one.metre for one in frames])


def _styles(examples: list[Example]) -> Ints:
    return np.array([one.style for one in examples])


def _counts(phrases: list[Ints], styles: Ints) -> Floats:
    """The mean number of chords in each style, then of different pitches."""
    counts = np.array(
        [
            (
                (np.bincount(tokens[:-1, DT].cumsum()) >= _IN_A_CHORD).sum(),
                len(np.unique(tokens[:-1, PITCH])),
            )
            for tokens in phrases
        ]
    )
    return np.array([counts[styles == style].mean(0) for style in range(2)]).T.ravel()
