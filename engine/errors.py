"""The one error that users see."""


class StylebridgeError(Exception):
    """A job that cannot be done. `code` is for programs; the sentence tells a person what to do."""

    def __init__(self, code: str, sentence: str) -> None:
        super().__init__(code, sentence)
        self.code = code
        self.sentence = sentence

    def __str__(self) -> str:
        return self.sentence
