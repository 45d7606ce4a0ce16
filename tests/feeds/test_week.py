"""docs/week.md, played. The clock of `expect` is emulated."""

from datetime import datetime
from decimal import Decimal

import pytest
from feeds.sheets import assert_adds_up, read, write
from support.pages import Reader
from support.project import REPOSITORY


@pytest.mark.not_on("spark", reason="Its many runs would take minutes there.")
@pytest.mark.slow
def test_the_week_adds_up_after_every_step(project, monkeypatch):
    reader = Reader(project.path, project.warehouse, statuses=(0, 1, 2))
    start, *parts = (REPOSITORY / "docs/week.md").read_text(encoding="utf-8").split("\n## ")
    reader.follow(start)

    def deliver(day, amounts):
        rows = "".join(f"{day * 100_000 + number},007,{amount}\n" for number, amount in enumerate(amounts))
        project.write(f"landing/payments_2024060{day}.csv", f"id,account,amount\n{rows}")

    def play(day):
        """The table's rows and sum, and the exit status of `status`."""
        monkeypatch.setattr("dqrun._feeds.schedule.now", lambda: datetime(2024, 6, day, 9))
        reader.follow(parts.pop(0))
        assert_adds_up(project, "payments")
        ((rows, total),) = project.sql("select count(*), sum(amount) from main.payments where account = '007'")
        return rows, Decimal(total), project.dqrun("status").status

    def outcome(day):
        return read(project.path / f"outbox/payments_2024060{day}.receipt.csv")[0]["value"]

    deliver(3, [-2] * 12 + [1] * 51_525)
    assert play(3) == (51_525, 51_525, 0)
    *wrong, test = read(project.path / "repair.csv")
    write(project.path / "repair.csv", [*(row | {"amount": "2"} for row in wrong), test | {"_dq_discard": "yes"}])
    assert play(3) == (51_536, 51_547, 0)
    assert play(4) == (51_536, 51_547, 0)
    deliver(5, [1000, 1000])
    assert (play(5), outcome(5)) == ((51_536, 51_547, 0), "WITHDRAWN")
    deliver(5, [10, 20, 30])
    assert (play(5), outcome(5)) == ((51_539, 51_607, 0), "PUBLISHED")
    deliver(6, [-7, 100])
    assert (play(6), parts) == ((51_541, 51_700, 0), [])

    assert project.sql(
        "select status, count(*), min(settled_by) from main_dq.data_quality_quarantined_row group by 1 order by 1"
    ) == [("DISCARDED", 1, "ann"), ("REPAIRED", 11, "ann")]
    assert project.sql("select action_code, given_name from main_dq.data_quality_action order by acted_at") == [
        ("SET_ASIDE", "ann"), ("REPAIR", "ann"), ("EXCUSE", "bob"), ("WITHDRAW", "bob"),
        ("OVERRIDE", "ann"), ("OVERRIDE", "bob"),
    ]  # fmt: skip
