"""The Max for Live device and the code that builds it."""

from pathlib import Path

DEVICE = Path(__file__).with_name("Stylebridge.amxd")
