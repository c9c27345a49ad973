"""Writes the files that follow from the tables of jobs and messages. Run it in the checkout."""

from pathlib import Path

from stylebridge.bridge.osc.reference import with_reference
from stylebridge.engine.jobs import JOBS
from stylebridge.engine.options import OPTIONS, Option

COMMAND = "python -m stylebridge.bridge.reference"
_MARKER = f"<!-- This table is written by `{COMMAND}`. -->\n\n"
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


def with_options(page: str) -> str:
    """The page, with the table that follows its marker written afresh."""
    rows = ["| Option | Of | Meaning |", "|---|---|---|"]
    for name, option in OPTIONS.items():
        takers = {job.name: job.options[name] for job in JOBS.values() if name in job.options}
        if takers and name != "style":
            jobs = ", ".join(f"`{job}`{_default(own, option)}" for job, own in takers.items())
            rows.append(f"| `{_usage(option)}` | {jobs} | {option.about}{_default(option)} |")
    before, _, after = page.partition(_MARKER)
    return before + _MARKER + "\n".join(rows) + after[after.index("\n\n## ") :]


def _usage(option: Option) -> str:
    value = option.metavar or "\\|".join(option.choices) or "N" * (option.kind is not bool)
    return f"--{option.name.replace('_', '-')} {value}".strip()


def _default(option: Option, usual: Option | None = None) -> str:
    if (
        not option.default
        or option.default == "auto"
        or (usual and usual.default == option.default)
    ):
        return ""
    return f" (default {str(option.default).removesuffix('.0')})"


def written(checkout: Path) -> dict[Path, str]:
    """Each file, and what it should hold."""
    osc, commands = checkout / "docs/osc.md", checkout / "docs/commands.md"
    return {
        checkout / "stylebridge/option_types.py": option_types(),
        commands: with_options(commands.read_text("utf-8")),
        osc: with_reference(osc.read_text("utf-8")),
    }


if __name__ == "__main__":
    for path, text in written(Path()).items():
        path.write_text(text, "utf-8")
