"""The one error that users see."""


class StylebridgeError(Exception):
    """A job that cannot be done. `code` is for programs; the message tells a person what to do."""

    def __init__(self, code: str, message: str) -> None:
        super().__init__(code, message)
        self.code = code
        self.message = message

    def __str__(self) -> str:
        return self.message
