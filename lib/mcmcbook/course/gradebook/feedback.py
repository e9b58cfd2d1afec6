"""What each student is told: the questions, their answers, the marks, the verdicts and the comments.

It holds no solution, no hidden test and nothing about anyone else.
"""

import io
import zipfile
from collections.abc import Iterator, Mapping

from mcmcbook.course.assignment.handout import MARKS_LINE
from mcmcbook.course.assignment.key import points
from mcmcbook.course.assignment.work import Reader, Work
from mcmcbook.course.folder import Assignment
from mcmcbook.course.gradebook.cells import as_notebook, inert, markdown, pictures, plain, shown, task
from mcmcbook.course.gradebook.history import Past
from mcmcbook.course.gradebook.page import as_page
from mcmcbook.course.gradebook.rows import Award, Row, number
from mcmcbook.course.platforms.export import SYSTEMS
from mcmcbook.exercises.notebooks import Cell, exercises_in


def write_feedback(assignment: Assignment, row: Row, work: Work, reader: Reader, past: Past) -> dict[str, bytes]:
    """Write a student's page. If the score is final, return the file for their course system, under its name."""
    name, receipt = assignment.name, row.receipt
    cells = _cells(name, row, work, reader, past)
    page = as_page(f"{name}: feedback for {receipt.name}", cells)
    assignment.publish(assignment.path("feedback", row.folder, ".html"), page)
    if not receipt.prefix or row.total is None:
        return {}
    suffix = SYSTEMS[receipt.lms].FEEDBACK_SUFFIX
    return {f"{receipt.prefix}{name}-feedback{suffix}": page if suffix == ".html" else as_notebook(cells)}


def _cells(name: str, row: Row, work: Work, reader: Reader, past: Past) -> list[Cell]:
    cells = [markdown(f"# {name}: feedback"), plain(row.receipt.name), markdown(_total(row, past))]
    if work.problem:
        cells.append(plain(f"Your work could not be marked automatically: {work.problem}."))
    cells += [cell for entry in work.entries if entry.exercise is None and entry.changed for cell in shown(entry)]
    # The handout's statements, since the key's may hold a mark scheme.
    for score, posted in zip(row.scores, exercises_in(reader.handout.cells), strict=True):
        for statement in posted.with_role("statement"):
            cells += [markdown(statement["source"].partition(MARKS_LINE)[0]), *pictures(statement)]
        cells += task(score.awards[0].finding)

        own = work.written(score.exercise)
        if answer := [cell for entry in own or work.elsewhere(score.exercise) for cell in shown(entry)]:
            cells += [markdown("#### Your answer" if own else "#### From elsewhere in your notebook"), *answer]
        earned = f"{number(score.final)} out of {number(points(score.exercise.cells))}"
        cells.append(markdown("#### Waiting for your instructor" if score.final is None else f"#### Mark: {earned}"))
        cells += map(plain, dict.fromkeys(text for award in score.awards for text in _told(award)))
        cells += [markdown(f"**Comment**\n\n{comment}") for comment in score.comments]
    return cells


def _total(row: Row, past: Past) -> str:
    if row.total is None:
        return "**The total is not final yet.**"
    total = f"**Total: {number(row.total)} out of {number(row.out_of)}.**"
    if past.kept:
        return f"{total} Your instructor entered {inert(past.kept)} in the gradebook, and that mark stands."
    if past.out_of and row.out_of and past.out_of != row.out_of:
        scaled = row.total / row.out_of * past.out_of
        return f"{total} In the gradebook that is {number(scaled)} out of {number(past.out_of)}."
    return total


def _told(award: Award) -> Iterator[str]:
    """What to say of one cell's marks. The check's verdict gives way to the instructor's."""
    finding = award.finding
    automatic = None if finding.share is None else round(finding.share * award.out_of, 2)
    if award.by_hand in (None, automatic):
        yield from filter(None, [finding.message])
    elif finding.outcome.status:
        yield "Your instructor set this mark by hand, in place of the automatic check."
        if award.marks < award.out_of and finding.share != 1 and finding.attempted:
            yield f"The check had said: {finding.message}"


def as_zip(files: Mapping[str, bytes]) -> bytes:
    """The same files always give the same bytes."""
    with zipfile.ZipFile(content := io.BytesIO(), "w") as archive:
        for name in sorted(files):
            archive.writestr(zipfile.ZipInfo(name), files[name], zipfile.ZIP_DEFLATED)
    return content.getvalue()
