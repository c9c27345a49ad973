"""Learns a phrase style and a touch, if the files have them. Needs the `train` extra."""

from dataclasses import dataclass

from stylebridge.engine.styles.file import LearnedStyle
from stylebridge.engine.training.fine_tuning.folder import Material
from stylebridge.engine.training.fine_tuning.loop import FineTuning
from stylebridge.engine.training.fine_tuning.phrase_style import PhraseScore, learn_phrasing
from stylebridge.engine.training.fine_tuning.touch import TouchScore, learn_touch


@dataclass(frozen=True)
class Outcome:
    style: LearnedStyle
    phrasing: PhraseScore | None
    touch: tuple[TouchScore, TouchScore] | None  # for clips, and live


def learn_style(material: Material, fine_tuning: FineTuning) -> Outcome:
    learned, phrasing, touch = [], None, None
    if material.has_phrase_style:
        style, phrasing = learn_phrasing(material.accompanied, fine_tuning)
        learned.append(style)
    if material.has_touch:
        style, clips, live = learn_touch(material.played, fine_tuning)
        learned.append(style)
        touch = clips, live
    metadata = {part: value for style in learned for part, value in style.metadata.items()}
    arrays = {part: value for style in learned for part, value in style.arrays.items()}
    return Outcome(LearnedStyle(metadata, arrays), phrasing, touch)
