"""Each student adds the same work, however large the class. The work is counted, not timed."""

from collections import Counter

from sqlalchemy import Engine, event

from mcmcbook.course import folder
from mcmcbook.course.running.messages import Outcome
from mcmcbook.course.running.runner import Runner


def test_a_student_costs_no_more_in_a_larger_class(new_course, monkeypatch):
    work, write = Counter(), folder.write

    def count_steps(connection, record):
        connection.set_progress_handler(lambda: work.update(["database steps"]), 1)

    def count_bytes(path, content):
        work["bytes written"] += len(content)
        write(path, content)

    def cost(students):
        course = new_course()
        paper = course.paper().write("exP2-answer", "half = 2")
        work.clear()
        for _ in ("first", "with nothing new"):
            course.grade({f"s{number}.ipynb": paper for number in range(10, 10 + students)})
        return work.copy()

    monkeypatch.setattr(Runner, "run", lambda _, job, files: dict.fromkeys(range(len(job.steps)), Outcome("failed")))
    monkeypatch.setattr(folder, "write", count_bytes)
    event.listen(Engine, "connect", count_steps)
    try:
        small, medium, large = map(cost, (2, 12, 22))
    finally:
        event.remove(Engine, "connect", count_steps)
    for kind in ("database steps", "bytes written"):
        assert 0 < large[kind] - medium[kind] < 1.01 * (medium[kind] - small[kind]), kind
