"""The shape of an OSC message, and the checks that follow from it."""

from collections.abc import Sequence
from dataclasses import dataclass
from typing import Any

from stylebridge.engine.errors import StylebridgeError, check_length, check_number

Value = int | float | str


@dataclass(frozen=True)
class Field:
    name: str
    kind: str  # its OSC type: i, f or s; or * for any of them
    about: str = ""
    low: float = 0  # for a string, `low` and `high` bound its length
    high: float = (1 << 31) - 1
    choices: tuple[str, ...] = ()
    default: Value | None = None
    caseless: bool = False  # capitals count as small letters
    takes_numbers: bool = False  # a string that may come as a number
    repeats: bool = False  # an option that may be given several times, and is read as a tuple

    def read(self, value: object) -> Any:
        """The value as this field's type. Whole floats are integers, and integers are floats."""
        if self.kind == "*":
            return value
        if self.kind == "s":
            return self._read_string(value)
        if not isinstance(value, int | float):
            raise StylebridgeError(
                "bad_message", f"Send a number for {self.name}, not {value!r:.40}."
            )
        check_number(self.name, value, self.low, self.high, whole=self.kind != "f")
        return float(value) if self.kind == "f" else int(value)

    def read_all(self, values: list[Any]) -> list[Any]:
        """Like `read`, but quick for a column of integers."""
        whole = self.kind == "i" and set(map(type, values)) == {int}
        if whole and self.low <= min(values) and max(values) <= self.high:
            return values
        return [self.read(value) for value in values]

    def _read_string(self, value: object) -> str:
        if self.takes_numbers and isinstance(value, int | float):
            return f"{value:g}"
        if not isinstance(value, str):
            raise StylebridgeError(
                "bad_message", f"Send a string for {self.name}, not {value!r:.40}."
            )
        check_length(self.name, value, self.high)
        if self.choices and value not in self.choices:
            raise StylebridgeError(
                "bad_value",
                f"{value!r:.40} is not a {self.name}. Use one of: {', '.join(self.choices)}.",
            )
        return value.lower() if self.caseless else value


@dataclass(frozen=True)
class Message:
    """Arguments come in this order: every field, any options as name and value, then rows."""

    address: str
    about: str
    fields: tuple[Field, ...]
    options: tuple[Field, ...] = ()
    row: tuple[Field, ...] = ()
    reply: str = ""  # the name of a request's reply

    def read(self, arguments: Sequence[object]) -> dict[str, Any]:
        """Each field and option by name, and under "rows" all the rows' values in one list."""
        at = len(self.fields)
        if len(arguments) < at:
            names = ", ".join(field.name for field in self.fields)
            raise StylebridgeError(
                "bad_message", f"{self.address} is cut short. It needs: {names}."
            )
        values = {f.name: f.read(value) for f, value in zip(self.fields, arguments, strict=False)}
        values |= {option.name: option.default for option in self.options}
        while self.options and at < len(arguments) and isinstance(arguments[at], str):
            option = self._option(arguments[at])
            if at + 1 == len(arguments):
                raise StylebridgeError("bad_message", f"Give the option {option.name} a value.")
            value = option.read(arguments[at + 1])
            values[option.name] = (*(values[option.name] or ()), value) if option.repeats else value
            at += 2
        return values | {"rows": self._read_rows(arguments[at:])}

    def write(self, values: dict[str, Any]) -> list[Value]:
        """The arguments that `read` turns back into `values`."""
        arguments = [values[field.name] for field in self.fields]
        for option in self.options:
            if (given := values.get(option.name)) is not None:
                for value in given if option.repeats else [given]:
                    arguments += [option.name, value]
        return [*arguments, *values.get("rows", ())]

    def _option(self, name: object) -> Field:
        for option in self.options:
            if option.name == name:
                return option
        names = ", ".join(option.name for option in self.options)
        raise StylebridgeError(
            "bad_message", f"There is no option {name!r:.40}. Use one of: {names}."
        )

    def _read_rows(self, values: Sequence[object]) -> list[Any]:
        if not values:
            return []
        width = len(self.row)
        if not width:
            raise StylebridgeError(
                "bad_message", f"{self.address} has {len(values)} too many arguments."
            )
        if len(values) % width:
            names = ", ".join(field.name for field in self.row)
            raise StylebridgeError("bad_message", f"Send {width} values for each row: {names}.")
        rows = list(values)
        for place, field in enumerate(self.row):
            rows[place::width] = field.read_all(rows[place::width])
        return rows
