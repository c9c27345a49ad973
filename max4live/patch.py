"""Boxes by name and the cords between them, in rows for whoever opens the device in Max."""

from itertools import pairwise
from typing import Any

from stylebridge.max4live.boxes import Box, max_object


class Patch:
    def __init__(self, boxes: dict[str, Box]) -> None:
        self.boxes = boxes
        self.ids: dict[str, str] = {}
        self.lines: list[dict[str, Any]] = []
        self._top = 200.0

    def row(self, *names: str, outlet: int = 0, **new: Box | str) -> None:
        """Place the named boxes, then the new ones, and join each to the next.

        A new box may be given as an object's text. `outlet` is that of the first box.
        """
        for name, box in new.items():
            self.boxes[name] = max_object(box) if isinstance(box, str) else box
        chain = [*names, *new]
        for column, name in enumerate(chain):
            if name not in self.ids:
                self._place(name, 20.0 + 220 * column)
        for column, (source, destination) in enumerate(pairwise(chain)):
            self.join(source, destination, outlet if column == 0 else 0)
        self._top += 56

    def join(self, source: str, destination: str, outlet: int = 0, inlet: int = 0) -> None:
        ends = {"source": [self.ids[source], outlet], "destination": [self.ids[destination], inlet]}
        self.lines.append({"patchline": ends})

    def tell(self, source: str, words: str, through: str = "queue", outlet: int = 0) -> None:
        """Send what a box says to the script, after some words of our own."""
        self.row(source, outlet=outlet, **{f"{source}_words": f"prepend {words}"})
        self.join(f"{source}_words", through)

    def _place(self, name: str, left: float) -> None:
        box = self.boxes[name]
        self.ids[name] = f"obj-{len(self.ids) + 1}"
        size = box.get("presentation_rect", [0, 0, 30.0 + 6 * len(box.get("text", "")), 22.0])[2:]
        box |= {"id": self.ids[name], "varname": name, "patching_rect": [left, self._top, *size]}
