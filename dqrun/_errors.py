"""The exceptions that reach users."""

from typing import Self


class Location(str):
    """A file and perhaps a line. It is text, so the macros can show it and a stored plan can keep it."""

    file: str
    line: int | None

    @classmethod
    def of(cls, file: object, line: int | None = None) -> Self:
        location = cls(f"{file}, line {line}" if line else file)
        location.file, location.line = str(file), line
        return location


class DqrunError(Exception):
    """Something a person has to put right. The message says what is wrong and what to do next."""


class FileError(DqrunError):
    """A problem at one line of a file."""

    def __init__(self, at: Location, problem: str) -> None:
        super().__init__(at, problem)
        self.at, self.problem = at, problem

    def __str__(self) -> str:
        return f"{self.at}: {self.problem}"


class GateClosed(DqrunError):
    """A batch is held or a check failed. Raised only by `Outcome.raise_for_status`."""


class Unavailable(DqrunError):
    """The warehouse or the disk failed, through no fault of the batch, so the same work can be tried again."""


class SqlError(DqrunError):
    """The warehouse refused a statement."""
