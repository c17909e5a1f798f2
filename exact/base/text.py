"""Short text for messages."""

from flint import fmpz


def brief(item: object, width: int = 80) -> str:
    """`item` as text for a message, with the middle left out if it is long."""
    text = str(fmpz(item) if type(item) is int else item)
    return text if len(text) <= width else f"{text[: width // 2]}...{text[-width // 4 :]}"


def printable(text: str, filler: str = " ") -> str:
    """`text` with `filler` for each character that is not printable, such as a line break."""
    return "".join(c if c.isprintable() else filler for c in text)


def quoted(item: object) -> str:
    """The `repr` of what a caller passed, for a message."""
    try:
        return brief(item if type(item) is int else repr(item))
    except ValueError:  # it holds an integer past Python's limit on digits
        return f"a {type(item).__name__}"
