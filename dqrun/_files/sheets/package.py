"""The parts of a zipped workbook."""

import posixpath
from collections.abc import Iterator
from dataclasses import dataclass
from typing import NamedTuple
from xml.etree.ElementTree import Element, iterparse
from zipfile import ZipFile


@dataclass(frozen=True)
class Book:
    """What its sheets share. `formats` has each style's number format."""

    archive: ZipFile
    strings: list[str]
    formats: list[str]
    from_1904: bool
    awaits_calculation: bool

    def format_of(self, style: int) -> str:
        return self.formats[style] if style < len(self.formats) else "General"


class Link(NamedTuple):
    """`kind` is such as worksheet or styles, and `part` is a name in the archive."""

    kind: str
    part: str


def links(archive: ZipFile, part: str = "") -> dict[str, Link]:
    """What a part, or the whole archive, refers to, by id."""
    folder, name = posixpath.split(part)
    # Programs differ in the letter case and the slashes of a part's name.
    stored = {member.lower().replace("\\", "/"): member for member in archive.namelist()}
    listing = stored.get(posixpath.join(folder, "_rels", f"{name}.rels").lower())
    found = {}
    for link in elements(archive, listing, "Relationship"):
        target = posixpath.normpath(posixpath.join("/", folder, link.attrib["Target"])).lstrip("/")
        found[link.attrib["Id"]] = Link(link.attrib["Type"].rpartition("/")[2], stored.get(target.lower(), target))
    return found


def part_of_kind(among: dict[str, Link], kind: str) -> str | None:
    return next((link.part for link in among.values() if link.kind == kind), None)


def elements(archive: ZipFile, part: str | None, *names: str) -> Iterator[Element]:
    """Streams the elements with these names, in any namespace. Each is emptied once the next is asked for."""
    if part is None:
        return
    endings = tuple(f"}}{name}" for name in names)
    with archive.open(part) as file:
        for _, element in iterparse(file):
            if element.tag.endswith(endings):
                yield element
                element.clear()


def local_name(name: str) -> str:
    return name.rpartition("}")[2]


def attributes(element: Element) -> dict[str, str]:
    return {local_name(name): value for name, value in element.items()}
