"""What a run of a student's notebook is worth.

A mark is final only if it is what the key's check gives the work under Restart and Run All. Wherever the grader might
be the cause of a failure, or an answer might have been missed, the mark is held and a note says why.
"""

import json
import re
from collections.abc import Iterator, Mapping, Sequence
from dataclasses import dataclass, field, replace

from mcmcbook.course.assignment.handout import VISIBLE_PASS
from mcmcbook.course.assignment.key import grade_id, marked_cells
from mcmcbook.course.assignment.work import Entry, Work, saved
from mcmcbook.course.folder import digest
from mcmcbook.course.running.messages import Outcome, Step, Taken
from mcmcbook.exercises.notebooks import Cell, Exercise, role


@dataclass(frozen=True)
class Finding:
    """What the grader makes of one cell that carries marks."""

    share: float | None  # of the cell's marks, or None when a person must decide
    message: str = ""  # for the student
    note: str = ""  # for the instructor
    held: bool = False  # the share, if there is one, stands only once the instructor accepts it
    work: str = ""  # the fingerprint of the student's work on the exercise
    attempted: bool = True
    student_id: str = ""
    task: str = ""  # the one for that ID, in Markdown
    outcome: Outcome = field(default_factory=Outcome)

    def hold(self, note: str) -> "Finding":
        return replace(self, note=note, held=True)


_NOT_ATTEMPTED = Finding(0, "Not attempted.", attempted=False)
_SAME_EVERYWHERE = ("NameError", "UnboundLocalError", "IndentationError", "NotImplementedError")
_UNSEEDED = re.compile(r"default_rng\(\)|\brandom\.(?!default_rng)\w+\(|\.rvs\(")


def assess(
    work: Work, exercises: Sequence[Exercise], taken: Taken, faults: Mapping[str, str], scans: str, doubt: str
) -> dict[str, Finding]:
    """The finding for each cell that carries marks, by its nbgrader ID.

    `faults` says what is wrong with any of the key's checks, by exercise. `scans` is the fingerprint of any other
    files that may hold a written answer, and `doubt` a reason to hold the whole submission.
    """
    if work.blank:
        doubt = "nothing is written in the notebook, so it may be an unsaved copy"
    findings = {}
    for exercise in exercises:
        entries = work.written(exercise) + work.elsewhere(exercise)
        written = [(entry.cell.source, entry.cell.get("attachments")) for entry in entries]
        fingerprint = digest(json.dumps(written).encode()) + scans * exercise.written
        tasks = (seen for step, seen in taken if seen and (step.kind, step.exercise) == ("task", exercise.id))
        personal = next(tasks, Outcome())
        for cell in marked_cells(exercise.cells):
            if not work.section(exercise):
                finding = Finding(None).hold(work.problem or "its cells are not in the notebook")
            elif role(cell) != "check":
                finding = _written(work, exercise, scans)
            else:
                finding = _checked(work, exercise, cell, taken, personal)
                finding = finding.hold(faults[exercise.id]) if exercise.id in faults else finding
            finding = finding.hold(doubt) if doubt and not work.problem else finding
            findings[grade_id(cell)] = replace(
                finding, work=fingerprint, student_id=personal.student_id, task=personal.task
            )
    return findings


def lenient_checks(blank: Taken) -> dict[str, str]:
    """A note for each exercise that earned marks in a run of the untouched handout."""
    earning = (step.exercise for step, outcome in blank if step.kind == "check" and outcome and outcome.share)
    return dict.fromkeys(filter(None, earning), "the key's check gives marks to the blank answer")


def _written(work: Work, exercise: Exercise, scans: str) -> Finding:
    if work.written(exercise):
        return Finding(None)
    if cells := [str(entry.number) for entry in work.elsewhere(exercise)]:
        return Finding(None, note=f"its own cell is untouched, but the answer may be in cell {', '.join(cells[:5])}")
    return Finding(None, note="the answer may be in another file") if scans else _NOT_ATTEMPTED


def _checked(work: Work, exercise: Exercise, check: Cell, taken: Taken, personal: Outcome) -> Finding:
    own = [(step, outcome) for step, outcome in taken if step.exercise == exercise.id]
    step, outcome = next(pair for pair in own if pair[0].kind == "check")
    for other, seen in own:
        if seen and (seen.status == "broken" or (seen.obstacle and other.kind in ("prepare", "task"))):
            return Finding(None).hold(f"the key's set-up failed: {seen.secret or seen.obstacle}")
    if outcome is None:
        return Finding(None).hold("it was not reached, since too many cells before it had to be stopped")

    passed = outcome.status == "passed"
    cells = [(other, seen) for other, seen in taken[: taken.index((step, outcome))] if seen and other.kind == "cell"]
    errors = [
        seen.message for other, seen in cells if seen.raised and (other.exercise == exercise.id or outcome.raised)
    ]
    message = "\n".join([outcome.message, *([] if passed else errors[-3:])])
    share = outcome.share if check["metadata"]["exercise"].get("shares") else float(passed)
    finding = Finding(share, message, outcome=outcome)

    section = work.section(exercise)
    answers = [entry for entry in section if entry.role == "answer"]
    tried = outcome.share or len(answers) < len(exercise.with_role("answer")) or any(map(_is_attempt, section))
    if tried and exercise.personalised and not personal.student_id:
        told = "This exercise is personalised. It earns marks only with your own ID, in quotes, as student_id."
        return Finding(0, told).hold("no student ID")
    if passed:
        return finding
    for other, seen in own:
        if other.kind == "second look" and seen and (seen.share > outcome.share or (tried and seen.obstacle)):
            return finding.hold(f"the answer may be the one that stands at cell {other.cell}, away from its check")
    if not tried:
        return replace(_NOT_ATTEMPTED, outcome=outcome)
    if difference := next(_differences(work, [(step, outcome), *reversed(cells)]), ""):
        return finding.hold(difference)
    if outcome.status == "undecided":
        return finding.hold("the check could not decide")
    tasks = [text for entry in section if entry.role == "setup" for _, text in saved(entry.cell, "text/markdown")]
    if personal.task and tasks and not any(text in personal.task for text in tasks):
        return finding.hold("the task saved in the notebook is not the one that its ID gives here")
    # A plainly wrong answer is wrong wherever it stands. But the check may have missed it, or met it on a bad day.
    unseeded = any(_UNSEEDED.search(entry.code) for entry in work.entries if entry.changed)
    unsure = outcome.raised or outcome.status == "not attempted" or unseeded
    oddity = next(_oddities(section, check), "")
    return replace(finding, note=oddity, held=bool(oddity and unsure))


def _is_attempt(entry: Entry) -> bool:
    """Whether the student wrote in this cell, and it is not the one for a written answer."""
    return entry.changed and not (entry.role == "answer" and entry.original and entry.original["cell_type"] != "code")


def _differences(work: Work, steps: Sequence[tuple[Step, Outcome]]) -> Iterator[str]:
    """Signs that these steps go otherwise on the student's own computer."""
    for step, outcome in steps:
        if outcome.obstacle:
            yield f"cell {step.cell} may fail only here: {outcome.obstacle}"
        # No list of errors covers every way in which two computers differ, but the saved run shows when they do.
        run = work.entries[step.cell - 1].saved_run
        if outcome.raised and run == "clean" and step.kind == "cell":
            yield f"cell {step.cell} raises {outcome.raised} here, but not in its saved output"
        if outcome.raised and run == "none" and outcome.raised not in _SAME_EVERYWHERE:
            yield f"cell {step.cell} was saved without being run, so its {outcome.raised} may happen only here"


def _oddities(section: list[Entry], check: Cell) -> Iterator[str]:
    """Signs that the student believed a failing answer to be right."""
    # Passing the visible tests and failing the hidden ones is no such sign.
    passes = ("Passed.",) if "BEGIN HIDDEN TESTS" in check["source"] else ("Passed.", VISIBLE_PASS)
    for entry in section:
        if entry.role == "check" and entry.changed:
            yield "the check cell was edited, and the original was used"
        if entry.role == "answer" and _is_attempt(entry) and entry.cell.cell_type != "code":
            yield "the answer cell is no longer a code cell"
        if entry.code and any(text.startswith(passes) for _, text in saved(entry.cell, "text/plain")):
            yield "it fails, though its saved output shows a pass"
