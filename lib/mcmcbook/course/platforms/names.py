"""How a course system names a student: in the name of a downloaded file, and in a row of an export."""

import re
import unicodedata
from dataclasses import dataclass
from functools import cached_property, lru_cache

NAME_COLUMNS = ("student", "fullname", "firstname", "lastname", "surname")
LOGIN_COLUMNS = ("sisuserid", "sisloginid", "integrationid", "idnumber", "username", "emailaddress")


@dataclass(frozen=True, eq=False)
class Label:
    """What a downloaded file's name says."""

    name: str  # of the student or the group
    file: str  # as the student named it
    lms: str = ""  # "canvas", "moodle" or ""
    lms_id: str = ""
    anonymous: bool = False
    late: bool = False
    upload: int = 0  # Canvas numbers every uploaded file
    prefix: str = ""  # a file whose name starts with this goes back to the same student


@dataclass(frozen=True, eq=False)
class Member:
    """One student's row of an export."""

    titles: list[str]  # simplified
    row: list[str]
    number: str  # the one in the names of the downloaded files, if the export has it

    def cells(self, *titles: str) -> list[str]:
        """The non-empty cells under any of these titles."""
        pairs = zip(self.titles, self.row, strict=True)
        return [cell.strip() for title, cell in pairs if title in titles and cell.strip()]

    def cell(self, title: str) -> str:
        return "".join(self.cells(title))

    @cached_property
    def name(self) -> str:
        return " ".join(self.cells(*NAME_COLUMNS))

    @cached_property
    def group(self) -> str:
        return self.cell("group")

    @cached_property
    def logins(self) -> set[str]:
        """Their student number, login and email address."""
        return {text.casefold() for cell in self.cells(*LOGIN_COLUMNS) for text in (cell, cell.partition("@")[0])}


@lru_cache(maxsize=10_000)
def simplify(text: str) -> str:
    """Text without case, accents, spaces or punctuation."""
    return "".join(filter(str.isalnum, unicodedata.normalize("NFKD", text).casefold()))


def words(name: str) -> list[str]:
    return [word for word in map(simplify, re.split(r"[\s,_]+", name)) if word]


def same_name(one: str, other: str) -> bool:
    """Whether two names are the same but for spelling, as Jane Doe, "Doe, Jane" and doejane are."""
    return not _spellings(one).isdisjoint(_spellings(other))


@lru_cache(maxsize=10_000)
def _spellings(name: str) -> frozenset[str]:
    parts = words(name)
    return frozenset("".join(parts[start:] + parts[:start]) for start in range(len(parts)))
