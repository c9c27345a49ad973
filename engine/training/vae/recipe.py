"""Trains the VAE by the paper's equation 7."""

from functools import partial

import numpy as np
import torch
from torch import Tensor, nn
from torch.nn import functional

from stylebridge.engine.models.vae.design import PAPER_STYLES, SIZES
from stylebridge.engine.models.vae.network import Vae
from stylebridge.engine.models.vae.tokens import END, PITCH, START, locate
from stylebridge.engine.training.corpus import PHRASE_STYLES
from stylebridge.engine.training.export import save_weights
from stylebridge.engine.training.loop import DEVICE, Run, Schedule, fit
from stylebridge.engine.training.vae.batches import Batch, Shuffler, gather
from stylebridge.engine.training.vae.examples import Example, Kind, read_examples
from stylebridge.engine.training.vae.export import export_vae, load_vae

_STEPS, _BATCH = 13_000, 64
_LOSS_WEIGHTS = (3, 1, 1)
_KL_WEIGHT, _MU_MARGIN, _GUMBEL = 0.8, 1.3, 0.02
_ANNEALING = 0.3  # the share of a run over which the KL weight rises


def train_vae(
    run: Run,
    styles: tuple[str, ...] = (),
    size: str = "medium",
    variant: str = "guided",
    fuse: bool = False,
) -> None:
    torch.manual_seed(run.seed)
    name = "vae" if variant == "guided" else f"vae-{variant}"
    if run.start_from:
        model = load_vae(run.start_from / f"{name}.safetensors")
    else:
        usual = PHRASE_STYLES if variant == "guided" else PAPER_STYLES
        model = Vae(list(styles or usual), size, variant)
    if fuse:
        model.encoder.fuse()
        model.decoder.fuse()
    known, guided = model.metadata["styles"], model.variant.guided
    shuffler = Shuffler(read_examples(run.corpus, known, "train", 1, guided), guided)
    schedule = Schedule(run.steps or _STEPS, SIZES[model.metadata["size"]].rate, check_every=500)

    def loss(random: np.random.Generator) -> Tensor:
        model.annealed.add_(1 / (_ANNEALING * schedule.steps)).clamp_(max=1)
        return batch_loss(model, shuffler.draw(random, _BATCH))

    whole = [name for name in known if name in PAPER_STYLES or not guided]
    validate = partial(reconstruct, examples=read_examples(run.corpus, whole, "valid"))
    fit(model, loss, validate, schedule, run.out / f"{name}.checkpoint", run.seed)
    model.metadata["steps"] = model.metadata.get("steps", 0) + schedule.steps
    save_weights(model, run.out / f"{name}.safetensors", model.metadata)
    if guided:
        export_vae(model, run.out)


def batch_loss(model: Vae, batch: Batch) -> Tensor:
    put = partial(torch.as_tensor, device=DEVICE)
    mean, log_variance, logits = model.encode(*_placed(batch.heard, batch, model))
    content = mean + torch.randn_like(mean) * (log_variance / 2).exp()
    noise = put(batch.noise)[:, None]
    content = content * (1 - noise**2).sqrt() + torch.randn_like(content) * noise
    category = torch.where(
        put(batch.kind == Kind.COPY)[:, None],
        functional.gumbel_softmax(logits, _GUMBEL),
        functional.one_hot(put(batch.style), logits.shape[1]),
    )
    pairs = _written(model, batch, content, model.style_vector(category))
    losses = [functional.cross_entropy(logits, truth) for logits, truth in pairs]
    return (
        sum(weight * loss for weight, loss in zip(_LOSS_WEIGHTS, losses, strict=True))
        + _KL_WEIGHT * model.annealed * _divergence(mean, log_variance).mean()
        + functional.cross_entropy(logits, put(batch.heard_style))
        + functional.relu(_MU_MARGIN - mean.var(0, correction=0).mean())
    )


@torch.no_grad()
def reconstruct(
    model: nn.Module, examples: list[Example], zero_style: bool = False
) -> dict[str, float]:
    """Table 1: the share of notes predicted from the true ones before them and a sampled z_c."""
    assert isinstance(model, Vae)
    random = torch.Generator(model.annealed.device).manual_seed(0)
    ordered = sorted(examples, key=lambda example: len(example.written))
    hits, divergences = [], []
    for first in range(0, len(ordered), _BATCH):
        batch = gather(ordered[first : first + _BATCH])
        mean, log_variance, logits = model.encode(*_placed(batch.heard, batch, model))
        content = torch.normal(mean, (log_variance / 2).exp(), generator=random)
        style = model.style_vector(functional.one_hot(logits.argmax(1), logits.shape[1]).float())
        pairs = _written(model, batch, content, style * (not zero_style))
        hits.append(torch.stack([logits.argmax(1) == truth for logits, truth in pairs], 1))
        divergences.append(_divergence(mean, log_variance))
    shares = torch.cat(hits).float().mean(0).tolist()
    scores = dict(zip(("pitch", "dt", "duration"), shares, strict=True))
    return scores | {"KL": torch.cat(divergences).mean().item()}


def _placed(tokens: np.ndarray, batch: Batch, model: Vae) -> tuple[Tensor, Tensor]:
    put = partial(torch.as_tensor, device=model.annealed.device)
    return put(tokens), put(locate(tokens, batch.metres))


def _written(
    model: Vae, batch: Batch, content: Tensor, style: Tensor
) -> list[tuple[Tensor, Tensor]]:
    """Logits and truths of pitch, dt and duration, for every note and each closing END."""
    put = partial(torch.as_tensor, device=content.device)
    before = np.concatenate([np.broadcast_to(START, batch.written[:1].shape), batch.written[:-1]])
    counted = before[..., PITCH] != END
    counted[0] = True
    begun = model.begin(content, style, put(batch.noise), put(batch.key), put(batch.tune_alone))
    logits = model.decode(begun, *_placed(before, batch, model))
    truths = put(batch.written[counted]).unbind(1)
    return [(part[put(counted)], truth) for part, truth in zip(logits, truths, strict=True)]


def _divergence(mean: Tensor, log_variance: Tensor) -> Tensor:
    """From the prior, in each dimension of each phrase."""
    return (mean**2 + log_variance.exp() - 1 - log_variance) / 2
