"""The styles that a touch model knows."""

from stylebridge.engine.errors import StylebridgeError

STYLES = ("jazz", "classical", "pop")  # of the shipped models
SWUNG_STYLES = ("jazz", "drums-jazz")


def style_number(style: str, styles: tuple[str, ...]) -> int:
    """The style's row in a model's codebook."""
    if style not in styles:
        raise unknown_touch(style, styles)
    return styles.index(style)


def unknown_touch(style: str, styles: tuple[str, ...]) -> StylebridgeError:
    return StylebridgeError(
        "unknown_style",
        f"There is no touch called {style[:40]!r}. Choose from {', '.join(styles)}.",
    )
