"""Style names, and blends of them such as `bach:0.7,pop:0.3`."""

import math
from collections.abc import Iterable

from stylebridge.engine.errors import StylebridgeError


def unknown_style(name: str, known: Iterable[str]) -> StylebridgeError:
    return StylebridgeError(
        "unknown_style",
        f"There is no transfer style {name[:40]!r}. Choose from {', '.join(known)}.",
    )


def parse_shares(text: str) -> dict[str, float]:
    """Each style's share, in the order written. They sum to 1."""
    shares: dict[str, float] = {}
    for part in text.lower().split(","):
        name, colon, number = map(str.strip, part.partition(":"))
        try:
            share = float(number) if colon else 1
        except ValueError:
            share = math.nan
        if not 0 <= share <= 1e6:
            raise StylebridgeError(
                "bad_value",
                f"{number[:40]!r} is not a share for {name[:40]}. "
                "Write a blend like bach:0.7,pop:0.3.",
            )
        shares[name] = shares.get(name, 0) + share
    if not (total := sum(shares.values())):
        raise StylebridgeError("bad_value", "The blend's shares are all 0. Raise one of them.")
    return {name: share / total for name, share in shares.items()}
