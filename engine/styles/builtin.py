"""The styles that ship, and what each can do. It imports no model, so any process may use it."""

from collections.abc import Container

from stylebridge.engine.models.style import Part, Style

PREFIX = "builtin."  # reaches a built-in style whose name a learned one has; no name has a dot

_PIANO, _NYLON_GUITAR, _STEEL_GUITAR, _UPRIGHT_BASS = 0, 24, 25, 32
_VIOLIN, _VIOLA, _CELLO, _CHOIR_AAHS = 40, 41, 42, 52

CHOIR = tuple(Part(name, _CHOIR_AAHS) for name in ("Soprano", "Alto", "Tenor", "Bass"))
KEYBOARD = (Part("Melody", _PIANO), Part("Accompaniment", _PIANO))
_STRINGS = (
    *(Part("Violin 1", _VIOLIN), Part("Violin 2", _VIOLIN)),
    *(Part("Viola", _VIOLA), Part("Cello", _CELLO)),
)
_FOLK = (KEYBOARD[0], Part("Accompaniment", _STEEL_GUITAR))
_JAZZ = (KEYBOARD[0], Part("Piano", _PIANO), Part("Bass", _UPRIGHT_BASS))
_BOSSA = (KEYBOARD[0], Part("Guitar", _NYLON_GUITAR), Part("Bass", _UPRIGHT_BASS))
_GROOVES = ("funk", "hiphop", "jazz", "latin", "rock", "soul")

STYLES = {
    style.name: style
    for style in (
        Style("bach", "voices", "bach", CHOIR, ranges="choir"),
        Style("folk", "comping", "folk", _FOLK),
        Style("pop", "keyboard", "pop", KEYBOARD, touch="pop"),
        Style("ragtime", "keyboard", "ragtime", KEYBOARD),
        Style("hymn", "voices", "hymn", CHOIR, ranges="choir"),
        Style("quartet", "voices", "quartet", _STRINGS, ranges="strings"),
        Style("romantic", "keyboard", "romantic", KEYBOARD),
        Style("jazz", "comping", "standards", _JAZZ, touch="jazz", swing=True),
        Style("bossa", "comping", "standards", _BOSSA, touch="jazz"),
        Style("classical"),
        Style("drums", touch="drums", drums=True),
        *(Style(f"drums-{name}", touch=f"drums-{name}", drums=True) for name in _GROOVES),
    )
}
PHRASE_STYLES = tuple(name for name, style in STYLES.items() if style.texture)


def plain_name(name: str) -> str:
    return name.removeprefix(PREFIX)


def public_name(name: str, learned: Container[str]) -> str:
    """What a user calls a built-in style. A learned one that has its name keeps that name."""
    return PREFIX + name if name in learned else name


def plays_drums(name: str) -> bool:
    """A style that `train drums` made is named after its family too, as `drums-polka` is."""
    family = STYLES.get(plain_name(name).partition("-")[0])
    return bool(family and family.drums)
