"""Trains the arranger to rebuild each piece's accompaniment from its content and its style."""

from collections.abc import Sequence

import numpy as np
import torch
from torch import Tensor, nn

from stylebridge.engine.styles.format1.voicings import TOKENS
from stylebridge.engine.training.corpus import PHRASE_STYLES
from stylebridge.engine.training.format1.export import export_arranger, load_arranger
from stylebridge.engine.training.format1.network import ArrangerNetwork, Sizes
from stylebridge.engine.training.format1.sampler import Batch, Syllabus
from stylebridge.engine.training.loop import DEVICE, Run, Schedule, fit

_STEPS = 24_000
_BATCH = 24


def train_arranger(run: Run, styles: Sequence[str] = PHRASE_STYLES) -> None:
    torch.manual_seed(run.seed)
    network = ArrangerNetwork(len(styles), Sizes())
    if run.start_from:
        network = for_styles(*load_arranger(run.start_from), styles)
    train = Syllabus(run.corpus, styles, "train", varied=True)
    valid = Syllabus(run.corpus, styles, "valid", varied=False)
    exams = {
        f"{styles[course.style]} {course.setting.name.lower()}": valid.batch(
            64, np.random.default_rng(0), course
        )
        for course in valid.courses
    }
    fit(
        network,
        lambda random: surprise(network, train.batch(_BATCH, random)),
        lambda model: {name: surprise(model, batch).item() for name, batch in exams.items()},
        Schedule(run.steps or _STEPS, rate=2.5e-3, weight_decay=0.08, check_every=1000),
        run.out / "arranger.checkpoint",
        run.seed,
    )
    export_arranger(network, train.habits, run.out)


def surprise(network: nn.Module, batch: Batch) -> Tensor:
    """The negative log likelihood of the batch's voicings, in nats a token."""
    content, history, (lanes, asked) = (
        tuple(torch.from_numpy(array).to(DEVICE) for array in arrays)
        for arrays in (batch.content, batch.history, (batch.lanes, batch.asked))
    )
    return nn.functional.nll_loss(network(content, history, lanes, asked), lanes[asked] % TOKENS)


def for_styles(
    network: ArrangerNetwork, known: dict[str, object], styles: Sequence[str]
) -> ArrangerNetwork:
    """The network with a codebook row for each style. A new one starts amid the known ones."""
    rows = dict(zip(known, network.codebook.detach(), strict=True))
    middle = network.codebook.detach().mean(0)
    network.codebook = nn.Parameter(torch.stack([rows.get(style, middle) for style in styles]))
    return network
