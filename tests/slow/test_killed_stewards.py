"""A steward's command that is killed at any moment is finished by repeating it, or by the next run, and only once."""

import signal
from itertools import count

import pytest
from feeds.orders import RULES, deliver, published, set_up, work_tables
from feeds.sheets import exported, statuses, write
from slow.dying_dqrun import killed_at

pytestmark = pytest.mark.not_on("spark", reason="A local Spark cannot be shared with another process.")


def test_setting_aside_repairing_withdrawing_and_excusing_survive_a_kill(project, pytestconfig):
    more = {"receipt": "outbox/receipt_{stem}.txt", "expect": {"cron": "0 7 * * *", "start": "2099-01-01"}}
    set_up(project, RULES[2:], publish={"mode": "replace", "file": "outbox/{stem}.csv"}, **more)
    deliver(project, "0.csv", "0,0")
    assert project.dqrun("run").status == 0

    def kill_and_repeat(moment, *command):
        """Whether the command had that many moments."""
        killed = killed_at(project, moment, *command)
        assert killed.status in (0, -signal.SIGKILL), killed.text
        for again in [["run"], command] if moment % 4 < 2 else [command]:
            assert project.dqrun(*again).status == 0, (moment, again)
        return killed.status != 0

    # Moments come in pairs, before and after a write. An odd stride meets both kinds.
    for moment in count(1, 5 if pytestconfig.getoption("quick") else 1):
        deliver(project, f"{moment}.csv", "1,1", "2,-2", "3,-3")
        batch_id = project.dqrun("run", "--json").batch["batch_id"]
        killed = [kill_and_repeat(moment, "override", batch_id, "--rule", 1, "--quarantine", "--reason", "later")]
        killed.append(kill_and_repeat(moment, "resume", batch_id))
        two, three = exported(project, batch_id)
        sheet = write(project.path / "repair.csv", [two | {"amount": "2"}, three | {"_dq_discard": "yes"}])
        killed.append(kill_and_repeat(moment, "repair", batch_id, sheet, "--reason", "corrected"))
        assert (published(project), statuses(project, batch_id)) == ([(1, 1), (2, 2)], {3: "REPAIRED", 4: "DISCARDED"})

        killed.append(kill_and_repeat(moment, "withdraw", batch_id, "--reason", "wrong"))
        assert (published(project), work_tables(project)) == ([(0, 0)], []), moment
        left = [path.suffix for path in (project.path / "outbox").glob(f"{moment}.*")]
        actions = project.sql(f"select action_code from main_dq.dqrun_ledger_action where item_id = '{batch_id}'")
        assert (left, sorted(actions)) == ([".withdrawn"] * 2, [("REPAIR",), ("SET_ASIDE",), ("WITHDRAW",)]), moment
        assert "outcome,WITHDRAWN" in (project.path / f"outbox/receipt_{moment}.txt").read_text(), moment
        if not any(killed):
            break
    assert moment > 10

    for moment in count(1):
        was_killed = kill_and_repeat(moment, "excuse", "orders", "--due", f"2099-01-{moment:02}", "--reason", "shut")
        for view in ("arrival where state = 'EXCUSED'", "action where action_code = 'EXCUSE'"):
            assert project.sql(f"select count(*) from main_dq.data_quality_{view}") == [(moment,)]
        if not was_killed:
            break
    assert moment > 2
