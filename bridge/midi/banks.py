"""Choosing a live style by controller.

Styles come in banks, so that a knob or pad keeps its meaning when styles are added, and so that
no slip of it puts a drummer on the piano.
"""

from stylebridge.bridge.midi.messages import chosen
from stylebridge.engine.models.performance.drums.styles import is_drums

_BANKS = 3


class Banks:
    """The pianists, the drummers and the learned styles."""

    def __init__(self, built_in: tuple[str, ...], styles: tuple[str, ...]) -> None:
        self.styles = styles
        self._banks = (
            [style for style in built_in if not is_drums(style)],
            [style for style in built_in if is_drums(style)],
            [style for style in styles if style not in built_in],
        )

    def in_bank_of(self, style: str, value: int) -> str:
        """The style that a controller's value chooses in the present style's bank."""
        bank = next((bank for bank in self._banks if style in bank), [style])
        return chosen(bank, value)

    def from_bank(self, style: str, value: int) -> str:
        """The first style of the bank that the value chooses, unless it is empty or playing."""
        bank = self._banks[value * _BANKS // 128]
        return bank[0] if bank and style not in bank else style
