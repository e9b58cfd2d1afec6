"""Matching submissions with the rows of an export, and deciding which marks go into the import."""

from collections import Counter
from collections.abc import Mapping, Sequence

from mcmcbook.course.gradebook.history import Past
from mcmcbook.course.gradebook.receipts import Receipt
from mcmcbook.course.gradebook.rows import Row, number
from mcmcbook.course.platforms import canvas, moodle
from mcmcbook.course.platforms.export import Export, parse_number
from mcmcbook.course.platforms.names import Member


class Import:
    """The file to import, as it is filled in."""

    def __init__(self, export: Export, receipts: Mapping[str, Receipt]) -> None:
        self.export = export
        self.marks: dict[Member, str] = {}
        self.replaced: list[str] = []
        found = {student: export.members_for(r.name, r.lms, r.lms_id) for student, r in receipts.items()}
        self._claims = Counter(member for rows in found.values() if isinstance(rows, list) for member in rows)
        self._members: dict[str, list[Member]] = {}
        self._unmatched: dict[str, str] = {}
        for student, rows in found.items():
            if isinstance(rows, str) or not rows:
                self._unmatched[student] = str(rows or "it is not found in the gradebook")
            elif any(self._claims[member] > 1 for member in rows):
                self._unmatched[student] = "the student has more than one folder under submitted/"
            else:
                self._members[student] = rows

    def update_receipt(self, student: str, receipt: Receipt) -> None:
        """Take over what Moodle's worksheet says of a submission, and its download does not."""
        statuses = [moodle.status(member) for member in self._members.get(student, []) if member.cell("status")]
        if statuses and receipt.lms == self.export.system.NAME == moodle.NAME:
            receipt.unsent, receipt.late = max(unsent for unsent, _ in statuses), any(late for _, late in statuses)

    def enter(self, row: Row, past: Past) -> None:
        """Enter a final score, over an empty cell or a mark that is not a person's. Flag the row if it cannot go in."""
        past.out_of, past.kept = self.export.out_of, ""
        if row.folder in self._unmatched:
            row.flags.append(f"no mark was entered: {self._unmatched[row.folder]}")
            return
        members = self._members[row.folder]
        fraction = None if row.total is None else row.total / (row.out_of or 1)
        present = {member: member.row[self.export.column].strip().removesuffix("-") for member in members}
        # Canvas can be set to give 0 for a missing submission, and leaves it there when the work comes in late.
        if not past.entered and row.receipt.late and self.export.system is canvas and fraction is not None:
            past.entered = [0] if parse_number(present[members[0]]) == 0 else []
        ours = [float(self._scaled(earlier)) for earlier in past.entered]

        mark = "" if fraction is None else self._scaled(fraction)
        for member, text in present.items():
            value = parse_number(text)
            if not mark:
                if text:
                    row.flags.append(f"the gradebook still holds {text} for {member.name}")
            elif value == float(mark):
                self.marks[member] = mark
            elif refusal := moodle.refusal(member, float(mark) > self.export.out_of):
                row.flags.append(f"{mark} was not entered for {member.name}: {refusal}")
            elif not text:
                self.marks[member] = mark
            elif value in ours:
                self.marks[member] = mark
                self.replaced.append(f"{member.name}: {text} becomes {mark}")
            else:
                row.flags.append(f"the gradebook holds {text!r} for {member.name}, which was kept in place of {mark}")
                past.kept = text if len(members) == 1 else ""

        # Once the gradebook shows one of our marks, an older one that turns up there was typed by a person.
        if seen := [ours.index(value) for value in map(parse_number, present.values()) if value in ours]:
            del past.entered[: min(seen)]
        if fraction is not None and any(member in self.marks for member in members):
            past.entered = [earlier for earlier in past.entered if earlier != fraction] + [fraction]

    def flag_borrowed_ids(self, rows: Sequence[Row]) -> None:
        """Flag each typed ID that is not the student's own. If nobody's is, the class was told to use another kind."""
        typed = [row for row in rows if row.student_ids and row.folder in self._members]
        borrowed = [
            row
            for row in typed
            if not all(any(name in member.logins for member in self._members[row.folder]) for name in row.student_ids)
        ]
        for row in borrowed if len(borrowed) < len(typed) else []:
            row.flags.append("the student ID is not theirs in the gradebook")

    def absent(self) -> list[Row]:
        """A row for each student in the export whom no submission names."""
        members = (member for member in self.export.members if member not in self._claims)
        return [Row(Receipt(member.name, self.export.system.NAME, member.number)) for member in members]

    def _scaled(self, fraction: float) -> str:
        return number(fraction * self.export.out_of)
