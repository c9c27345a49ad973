"""The checks of `stylebridge doctor`. Each must work when everything else is broken."""

from typing import Literal, NamedTuple

from stylebridge.bridge.faults import as_error


class Finding(NamedTuple):
    """A `note` is something that is not set up, and need not be. The text says how to mend."""

    verdict: Literal["ok", "note", "FAULT"]
    text: str


REINSTALL = "Install Stylebridge again."


def remedy(error: ImportError) -> str:
    """For a library that cannot load."""
    if "asound" in str(error):
        return "The package is libasound2 or alsa-lib."
    known = as_error(error)
    return REINSTALL if known.code == "internal" else str(known)
