"""What pirkit raises."""


def printable(text: str) -> str:
    """`text` with its control characters escaped, but for line ends: safe for a terminal."""
    return "".join(c if c.isprintable() or c == "\n" else repr(c)[1:-1] for c in text)


class Error(Exception):
    """The base of all. It reads "file: place: cause", less the parts that are empty."""

    def __init__(self, cause: str, place: str = "", file: str = "") -> None:
        super().__init__(cause, place, file)
        self.cause, self.place, self.file = cause, place, file

    def __str__(self) -> str:
        return printable(": ".join(part for part in (self.file, self.place, self.cause) if part))


class FileError(Error):
    """A file cannot be found, read or written."""


class FormatError(Error):
    """The bytes are not what their format allows, or are past a limit."""


class InvalidProgramError(Error):
    """The program breaks a rule of the IR, or an edit would make it do so."""


class UnconvertibleError(Error):
    """The program is sound, but the target cannot express it."""


class UsageError(Error, ValueError):
    """The options make no sense, whatever the model."""


class InternalError(Error):
    """A bug in pirkit. Please report it."""


class ErasedError(Error):
    """The op, value or block has been erased from its program."""


class InputError(Error, ValueError):
    """An input is missing, unknown, or of the wrong type or shape."""


class RunError(Error):
    """The engine could not load or run the model."""


class MissingDependencyError(Error, ImportError):
    """An optional package is needed. The message has the command that installs it."""
