"""`mcmcbook grade`: from a download to marks, feedback and a file to import."""

from collections import Counter
from collections.abc import Sequence
from contextlib import closing
from pathlib import Path

from mcmcbook.course.assignment.key import read_key
from mcmcbook.course.assignment.work import Reader
from mcmcbook.course.folder import Assignment
from mcmcbook.course.gradebook.database import register
from mcmcbook.course.gradebook.entering import Import
from mcmcbook.course.gradebook.feedback import as_zip, write_feedback
from mcmcbook.course.gradebook.history import Past, read_history, write_history
from mcmcbook.course.gradebook.marking import mark_all
from mcmcbook.course.gradebook.receipts import collect, read_receipts, write_receipt
from mcmcbook.course.gradebook.rows import Row, by_exercise, by_student, flag_submissions, number
from mcmcbook.course.platforms.download import open_download
from mcmcbook.course.platforms.export import SYSTEMS, Export, as_csv
from mcmcbook.course.running import confinement
from mcmcbook.course.running.runner import Limits
from mcmcbook.exercises.notebooks import Exercise


def grade(
    assignment: Assignment,
    download: Path | None,
    *,
    limits: Limits,
    export: Export | None = None,
    jobs: int | None = None,
    rerun: bool = False,
) -> None:
    """Store the download, run whatever has changed, and write the reports for everyone."""
    key = read_key(assignment.key)
    reader, history = Reader(key), read_history(assignment)
    assignment.keep_out_of_git()
    register(assignment, key)
    if download:
        with open_download(download, assignment, export.members if export else ()) as parcels:
            collect(assignment, parcels, reader)
    receipts = read_receipts(assignment)
    if not receipts:
        raise ValueError(f"{assignment.name} has no submissions yet. Give the zip or folder that holds them.")
    if upload := Import(export, receipts) if export else None:
        for student, receipt in receipts.items():
            upload.update_receipt(student, receipt)
            write_receipt(assignment, student, receipt)

    print(confinement.description(), flush=True)
    rows, returns = [], dict[str, bytes]()
    with closing(mark_all(assignment, reader, receipts, limits, jobs, rerun)) as marked:
        for row, work in marked:
            rows.append(row)
            past = history.setdefault(row.folder, Past())
            if upload:
                upload.enter(row, past)
            returns |= write_feedback(assignment, row, work, reader, past)
            standing = row.status if row.total is None else f"{number(row.total)} out of {number(row.out_of)}"
            print(f"[{len(rows)}/{len(receipts)}] {row.folder}: {standing}", flush=True)

    rows.sort(key=lambda row: row.folder)
    flag_submissions(rows)
    _list("Marks that have changed", [change for row in rows for change in history[row.folder].update(row)])
    if upload:
        upload.flag_borrowed_ids(rows)
        _list("Marks in the gradebook that the import replaces", sorted(upload.replaced))
    write_history(assignment, history)
    _report(assignment, rows + (upload.absent() if upload else []), reader.exercises)
    _hand_back(assignment, upload, returns, rows)


def _report(assignment: Assignment, rows: Sequence[Row], exercises: Sequence[Exercise]) -> None:
    summary = by_exercise(rows, exercises)
    assignment.publish(assignment.report(".csv"), as_csv(by_student(rows, exercises)))
    assignment.publish(assignment.report("-exercises.csv"), as_csv(summary))
    widths = list(map(len, summary[0]))
    _list("How the class did", ["  ".join(map(str.ljust, line, widths)) for line in summary])
    _list("Notes", [f"{row.folder} ({row.status}): {'; '.join(row.notes)}" for row in rows if row.notes])
    counts = Counter(row.status for row in rows)
    print("\n" + ", ".join(f"{status}: {count}" for status, count in counts.most_common()))
    if counts["needs marking"] or counts["needs attention"]:
        print("Some scores wait for you. Run `jupyter lab` in the course folder, mark them, and grade again.")
    print(f"Grades:    {assignment.report('.csv')}\nFeedback:  {assignment.course / 'feedback'}")


def _hand_back(assignment: Assignment, upload: Import | None, returns: dict[str, bytes], rows: Sequence[Row]) -> None:
    """Write the two files that go to the course system."""
    marks, pages = assignment.report("-import.csv"), assignment.report("-feedback.zip")
    if upload:
        assignment.publish(marks, upload.export.to_import(upload.marks))
        print(f"To import: {marks} (marks: {len(upload.marks)}, each out of {upload.export.out_of:g})")
        print(f"           {upload.export.system.HOW_TO_IMPORT}")
    elif marks.exists():
        print(f"{marks.name} is from an earlier run. Add --gradebook to bring it up to date.")
    if returns or pages.exists():
        assignment.publish(pages, as_zip(returns))
        print(f"To return: {pages} (final scores: {len(returns)})")
        for system in sorted({row.receipt.lms for row in rows if row.receipt.prefix}):
            print(f"           {SYSTEMS[system].HOW_TO_RETURN}")
    left_out = [row.folder for row in rows if row.receipt.lms and not row.receipt.prefix and row.total is not None]
    _list("Not in the zip of feedback, until you grade a download that holds their notebooks", left_out)


def _list(heading: str, lines: Sequence[str]) -> None:
    """Print lines that may hold students' text, without the characters that a terminal would obey."""
    if lines:
        print(f"\n{heading}:", *(f"  {''.join(filter(str.isprintable, line))}".rstrip() for line in lines), sep="\n")
