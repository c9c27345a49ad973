"""Gives each job to the model that its style and options call for."""

from dataclasses import replace
from functools import lru_cache
from typing import TYPE_CHECKING

from stylebridge.engine.errors import StylebridgeError
from stylebridge.engine.jobs import MAX_CLASSES, SHARE_PARTS
from stylebridge.engine.models.velocity_networks.clip import RollTouch
from stylebridge.engine.music.clip import BEAT, Clip
from stylebridge.engine.options import Options, choose_model
from stylebridge.engine.styles.builtin import plain_name
from stylebridge.engine.styles.registry import Registry

if TYPE_CHECKING:
    from stylebridge.engine.generate.generator import MusicGenerator

_velocity_network = lru_cache(1)(RollTouch)  # seldom used, and large


def transfer(registry: Registry, clip: Clip, options: Options) -> Clip:
    model = choose_model("transfer", options.model)
    if options.live:
        _check_live(model == "arranger", model)
        return _harmonise_live(registry, clip, options)
    if model == "vae":
        return _generator(registry).reimagine(clip, options)
    return registry.transfer(clip, options)


def perform(registry: Registry, clip: Clip, options: Options) -> Clip:
    from stylebridge.engine.models.performance import perform

    touch, options = (
        registry.touch(options.style),
        replace(options, style=plain_name(options.style)),
    )
    return perform.perform(clip, options, touch, registry.built_in_touch)


def dynamics(registry: Registry, clip: Clip, options: Options) -> Clip:
    model, style = choose_model("dynamics", options.model), plain_name(options.style)
    notes = clip.notes.copy()
    if options.live:
        _check_live(model == "touch", model)
        notes["velocity"] = registry.live_touch.velocities(clip, style, options.amount)
    elif model == "touch":
        notes["velocity"] = registry.touch(options.style).velocities(clip, style, options.amount)
    else:
        network = _velocity_network(registry.weights, model)
        notes["velocity"] = network.velocities(clip, style, options.amount)
    return replace(clip, notes=notes)


def generate(registry: Registry, frame: Clip, options: Options) -> Clip:
    phrase = _generator(registry).generate(frame, options)
    if frame.length not in (0, phrase.length):
        raise StylebridgeError(
            "bad_value",
            f"A new phrase has four bars, which here is {phrase.length / BEAT:g} beats, not "
            f"{frame.length / BEAT:g}. Leave out the length.",
        )
    return phrase


def vary(registry: Registry, clip: Clip, options: Options) -> Clip:
    return _generator(registry).vary(clip, options)


def morph(registry: Registry, clip: Clip, options: Options) -> Clip:
    return _generator(registry).morph(clip, options)


def classify(registry: Registry, clip: Clip, _: Options) -> dict[str, float]:
    """The likeliest styles, as many and as finely as OSC carries them."""
    shares = list(_generator(registry).classify(clip).items())[:MAX_CLASSES]
    return {name: round(share * SHARE_PARTS) / SHARE_PARTS for name, share in shares}


def _check_live(can: bool, model: str) -> None:
    if not can:
        raise StylebridgeError(
            "bad_value", f"{model} cannot play live. Leave out the model, or live."
        )


def _harmonise_live(registry: Registry, clip: Clip, options: Options) -> Clip:
    from stylebridge.engine.models.live_harmony.clip import harmonise_clip

    style, *others = registry.blend(options.style)
    if others:
        raise StylebridgeError("bad_value", "Live harmony takes one style, not a blend.")
    return harmonise_clip(registry.live_harmony, registry.finder, clip, style, options)


def _generator(registry: Registry) -> "MusicGenerator":
    from stylebridge.engine.generate.generator import MusicGenerator  # most commands do without

    return registry.model(MusicGenerator)
