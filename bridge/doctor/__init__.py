"""The checks of `stylebridge doctor`. Each must work when everything else is broken."""

from typing import Literal, NamedTuple


class Finding(NamedTuple):
    """A `note` is something that is not set up, and need not be. The text says how to mend."""

    verdict: Literal["ok", "note", "FAULT"]
    text: str


REINSTALL = "Install Stylebridge again."
