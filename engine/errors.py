"""The one error that users see, and the checks that options and OSC fields share."""


class StylebridgeError(Exception):
    """A job that cannot be done. `code` is for programs; the message tells a person what to do."""

    def __init__(self, code: str, message: str) -> None:
        super().__init__(code, message)
        self.code = code
        self.message = message

    def __str__(self) -> str:
        return self.message


def must_be(name: str, allowed: str) -> StylebridgeError:
    return StylebridgeError("bad_value", f"The {name} must be {allowed}.")


def check_number(name: str, value: float, low: float, high: float, *, whole: bool) -> None:
    if not low <= value <= high:  # true of NaN too
        raise must_be(name, f"from {low:,} to {high:,}, not {value:,.10g}")
    if whole and value % 1:
        raise must_be(name, f"a whole number, not {value:g}")


def check_length(name: str, text: str, most: float) -> None:
    if len(text) > most:
        raise StylebridgeError("too_large", f"Keep the {name} to {most:,} characters.")
