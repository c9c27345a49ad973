"""Your tune as a Bach chorale, your playing with a jazz pianist's touch.

>>> import stylebridge as sb
>>> sb.transfer(sb.read("tune.mid"), "bach", seed=3).save("chorale.mid")  # doctest: +SKIP
"""

from pathlib import Path as _Path
from typing import TYPE_CHECKING, Any

_HERE = _Path(__file__).parent
if not (_HERE / "engine").is_dir():  # in a checkout, the other packages lie beside this one
    __path__.append(str(_HERE.parent))

from stylebridge.api import (  # noqa: E402
    analyse,
    classify,
    connect,
    dynamics,
    generate,
    morph,
    perform,
    read,
    styles,
    transfer,
    vary,
)
from stylebridge.engine.errors import StylebridgeError  # noqa: E402
from stylebridge.engine.jobs import Engine  # noqa: E402

if TYPE_CHECKING:
    from stylebridge.clip import Clip, Note

__all__ = [
    "Clip",
    "Engine",
    "Note",
    "StylebridgeError",
    "analyse",
    "classify",
    "connect",
    "dynamics",
    "generate",
    "morph",
    "perform",
    "read",
    "styles",
    "transfer",
    "vary",
]

if not TYPE_CHECKING:

    def __getattr__(name: str) -> Any:
        """These two need NumPy, which is imported only once there is music."""
        if name not in ("Clip", "Note"):
            raise AttributeError(f"module 'stylebridge' has no attribute {name!r}")
        import stylebridge.clip

        return getattr(stylebridge.clip, name)
