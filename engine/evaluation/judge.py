"""Names a phrase's style from its accompaniment's texture. It shares nothing with the arranger."""

from sklearn.ensemble import RandomForestClassifier

from stylebridge.engine.music.clip import Clip
from stylebridge.engine.styles.texture import texture


class Judge:
    def __init__(self, real: dict[str, list[Clip]]) -> None:
        self._forest = RandomForestClassifier(200, class_weight="balanced", random_state=0)
        self._forest.fit(
            [texture(clip) for clips in real.values() for clip in clips],
            [style for style, clips in real.items() for _ in clips],
        )

    def hit_rate(self, clips: list[Clip], style: str) -> float:
        if style not in self._forest.classes_:
            return float("nan")
        return float((self._forest.predict([texture(clip) for clip in clips]) == style).mean())
