"""The names of the drum styles."""

DRUMS = "drums"
STYLES = (DRUMS, *(f"{DRUMS}-{g}" for g in ("funk", "hiphop", "jazz", "latin", "rock", "soul")))


def is_drums(style: str) -> bool:
    return style.partition("-")[0] == DRUMS
