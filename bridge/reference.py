"""Writes the files that follow from the tables of jobs and messages. Run it in the checkout."""

from pathlib import Path

from stylebridge.bridge.osc.reference import with_reference
from stylebridge.engine.jobs import JOBS
from stylebridge.engine.options import OPTIONS, Option

COMMAND = "python -m stylebridge.bridge.reference"
_TYPES_HEAD = f'''"""Each job's options, for type checkers. Written by `{COMMAND}`."""

from collections.abc import Iterable
from typing import Literal, TypedDict

from stylebridge.engine.jobs import Runner
'''


def option_types() -> str:
    classes = [
        f"\n\nclass {job.name.title()}(TypedDict, total=False):\n    engine: Runner\n"
        + "".join(f"    {n}: {_type(o)}\n" for n, o in job.options.items() if n != "style")
        for job in JOBS.values()
    ]
    return _TYPES_HEAD + "".join(classes)


def _type(option: Option) -> str:
    if option.choices:
        return "Literal[" + ", ".join(f'"{choice}"' for choice in option.choices) + "]"
    if option.repeats or option.name in ("bars", "lock"):
        return "str | int | Iterable[str | int]"
    if option.takes_numbers:
        return "str | int"
    return option.kind.__name__ + " | None" * (OPTIONS[option.name].default is None)


def written(checkout: Path) -> dict[Path, str]:
    """Each file, and what it should hold."""
    osc = checkout / "docs/osc.md"
    return {
        checkout / "stylebridge/option_types.py": option_types(),
        osc: with_reference(osc.read_text("utf-8")),
    }


if __name__ == "__main__":
    for path, text in written(Path()).items():
        path.write_text(text, "utf-8")
