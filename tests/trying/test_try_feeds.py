"""`dqrun try` on a feed's past files."""

import os
import random
import signal
import sys

import pytest
from feeds.orders import RULES, accept, deliver, set_up
from notices.conftest import Endpoint
from support.forks import forked
from support.project import rule

import dqrun
from dqrun._cli import main
from dqrun._ledger.macros import Macros

STRICTER = [*RULES[:2], rule("between", "amount", min=0, max=100), RULES[3]]


def try_and_die():
    """The real CLI, killed when the macros have judged the second file and their work tables are still there."""

    def try_batches(macros, pasts, trial, rows, real=Macros.try_batches):
        results = real(macros, pasts, trial, rows)
        if rows and trial["earlier"] and "needs" not in results[0]:
            os.kill(os.getpid(), signal.SIGKILL)
        return results

    Macros.try_batches = try_batches
    main(["try"])


def everything(project):
    tables = [f"{schema}.{name}" for schema in ("main", "main_dq") for name in project.tables(schema)]
    files = [path for path in project.path.glob("archive/**/*") if path.is_file()]
    stored = {table: sorted(project.sql(f"select * from {table}"), key=repr) for table in tables}
    return stored | {path: path.read_bytes() for path in files}


def endings(tried):
    return [(batch["file_name"], batch["state"], batch["would_be"], batch["differs"]) for batch in tried["batches"]]


def test_a_changed_bound_holds_one_file_and_lets_another_through(duckdb_project):
    project = duckdb_project
    set_up(project, [*RULES, rule("row_count_change", max=80, group_by="amount", type="PASSIVE")])
    deliver(project, "1.csv", "1,10", "2,500", "3,20")
    deliver(project, "2.csv", "4,-1", "5,")
    first, second = (batch["batch_id"] for batch in project.dqrun("run", "--json").json["batches"])
    changed = [rule("between", "amount", min=-5, max=100), RULES[3], rule("row_count_change", max=50, type="PASSIVE")]
    project.rules(*RULES[:2], *changed, rule("anomaly"), rule("schema_change"), source="orders")
    before = everything(project)

    tried = project.dqrun("try", "--json")
    assert (tried.status, tried.err) == (1, "")
    assert endings(tried.json) == [
        ("1.csv", "PUBLISHED", "HELD_POST_STAGE", True),
        ("2.csv", "HELD_POST_STAGE", "PUBLISHED", True),
    ]
    bound = tried.json["rules"][0]
    assert (bound["would_hold"], bound["would_let_through"], bound["tightest_threshold"]) == (
        [first],
        [second],
        66.6666,
    )
    assert [list(cell.values()) for cell in bound["cells"]] == [["min_value", "0", "-5"], ["max_value", None, "100"]]
    held, let_through = tried.json["batches"]
    assert held["rules"][0]["failing_rows"] == [{"row": "2", "value": "500"}]
    # The first file would not have been published, so the second has nothing to be compared with.
    assert (let_through["would_quarantine"], let_through["rules"][1]["actual"]) == (1, "2")
    assert everything(project) == before


@pytest.mark.slow
def test_what_cannot_be_judged_is_named_and_an_override_stands(duckdb_project):
    project = set_up(duckdb_project)
    assert "has no batches to try rules on" in project.dqrun("try").err
    for name, amount in (("lost", 1), ("edited", 2), ("overridden", -3), ("fine", 4)):
        deliver(project, f"{name}.csv", f"{abs(amount)},{amount}")
    batches = {batch["file_name"]: batch for batch in project.dqrun("run", "--json").json["batches"]}
    assert project.dqrun("resume", accept(project, batches["overridden.csv"])).status == 0
    next(project.path.glob("archive/orders/*/lost.csv")).unlink()
    next(project.path.glob("archive/orders/*/edited.csv")).write_text("id,amount\n2,3\n")

    assert project.dqrun("try").out == "No rule differs from the deployed ones. Nothing was deployed.\n"
    unchanged = project.dqrun("try", "ORDERS", "--batches", 3, "--json")
    assert (unchanged.status, [batch["would_be"] for batch in unchanged.json["batches"]]) == (0, ["PUBLISHED"] * 3)

    project.rules(*RULES, rule("between", "id", max=9), source="orders")
    tried = dqrun.try_rules(project_dir=project.path)
    assert [(batch.would_be, batch.reason and batch.reason.split(".csv ")[1]) for batch in tried.batches] == [
        (None, "has changed since it was checked."),
        ("PUBLISHED", None),
        (None, "is not in the archive."),
        ("PUBLISHED", None),
    ]
    assert (tried.exit_status, tried.rules[0].published_batches) == (2, 2)

    project.rules(*RULES, rule("expression", value="cast('x' || id as integer) > 0"), source="orders")
    assert endings(project.dqrun("try", "--batches", 1, "--json").json) == [
        ("overridden.csv", "PUBLISHED", "ERROR", True)
    ]
    project.rules(*RULES, rule("references", "id", value="orders.id"), source="orders")
    assert "Rule 5 reads orders, which is no longer as this batch found it." in project.dqrun("try").out
    project.rules(*RULES, rule("between", "price", max=9), source="orders")
    for arguments, message in ((), 'orders has no column "price"'), (["other"], "There is no data source, feed"):
        refused = project.dqrun("try", *arguments)
        assert (refused.status, message in refused.err) == (2, True), refused.text


@pytest.mark.slow
def test_only_the_difference_from_the_deployed_rules_counts(duckdb_project):
    project = set_up(duckdb_project, columns={"id": "integer", "amount": "text"}, publish={"mode": "merge"}, rules=[])
    once = rule("unique", "id", value="keep_first", type="DROP")
    project.rules(once, source="orders")
    deliver(project, "1.csv", "1,<b>@all `x`", "2,a")
    deliver(project, "2.csv", "3,a", "3,b")
    first, second = (batch["batch_id"] for batch in project.dqrun("run", "--json").json["batches"])

    project.rules(rule("length", "amount", id=2, max=3, name="short | [a](b)"), source="orders")
    comment = project.dqrun("try", "--markdown").out
    assert comment.startswith("### dqrun try\n\n2 rules changed. 2 of 2 batches would end differently.")
    assert (
        "#### Rule 2 (`short | [a](b)`) of the feed `orders`: added\n\n- Would have held 1 batch:\n"
        f"  - `1.csv, batch {first}`: 1 of 2 fail\n    - row `1`: `` <b>@all `x` ``\n"
        "- Tightest threshold met by 2 published batches: 50%\n"
    ) in comment
    assert f"- `2.csv, batch {second}`: ERROR instead of PUBLISHED with 1 row quarantined. `Cannot merge" in comment

    project.rules(once, rule("length", "amount", max=3), source="orders")
    assert project.dqrun("run").status == 0
    project.rules(once, rule("length", "amount", max=2), source="orders")
    tried = project.dqrun("try", "--json")
    assert [(batch["state"], batch["as_deployed"], batch["would_be"]) for batch in tried.json["batches"]] == [
        ("PUBLISHED", "HELD_POST_STAGE", "HELD_POST_STAGE"),
        ("PUBLISHED", "PUBLISHED", "PUBLISHED"),
    ]
    assert tried.status == 0


@pytest.mark.slow
def test_nothing_changes_and_nobody_is_told_also_when_it_is_killed(postgres_project, request):
    project = postgres_project
    judge = "import sys; [print('fail' if '7' in line else 'pass') for line in list(sys.stdin)[1:]]"
    settings = {"scripts": {"judge": {"command": [sys.executable, "-c", judge]}}}
    set_up(project, settings=settings)
    deliver(project, "1.csv", "1,500")
    deliver(project, "2.csv", "2,7")
    assert project.dqrun("run").status == 0
    hook = Endpoint()
    request.addfinalizer(hook.close)
    more = [rule("script", "amount", value="judge"), rule("row_count_change", max=50, group_by="id", type="PASSIVE")]
    more += [rule("anomaly", "amount", value="avg"), rule("schema_change")]
    set_up(project, [*STRICTER, *more], settings | {"notify": [hook.entry()]})
    before = everything(project)

    assert forked(project, try_and_die).status == -signal.SIGKILL
    assert everything(project) == before
    said = project.dqrun("try").out
    assert said.count("Would have held 1 batch:") == said.count("passed 2 batches with too little history") == 2
    assert (everything(project), hook.requests) == (before, [])


def test_a_rule_of_the_whole_table_sees_it_as_it_would_have_been(duckdb_project):
    project = set_up(duckdb_project, RULES[2:3])
    files = {"1": ["1,1"], "2": ["1,2", "2,2"], "3": ["2,3"], "4": ["4,-4"], "5": ["5,5"]}
    for stem, records in files.items():
        deliver(project, f"{stem}.csv", *records)
    assert project.dqrun("run").status == 1
    project.rules(RULES[2] | {"min_value": -9}, rule("unique", "id", rule_scope_code="TABLE"), source="orders")

    batches = project.dqrun("try", "--json").json["batches"]
    assert [(batch["would_be"], [each["pass_count"] for each in batch["rules"]]) for batch in batches] == [
        ("PUBLISHED", [1, 1]),
        ("HELD_POST_STAGE", [2, 1]),
        ("PUBLISHED", [1, 2]),
        ("PUBLISHED", [1, 3]),
        (None, [1]),
    ]
    assert "what orders would have held then is not kept" in batches[-1]["reason"]


def thirty_files():
    """{name: (records, the count in its control file)}, with every way in which a file can be held."""
    pick, files = random.Random(18), {}
    for number in range(30):
        amounts = [pick.choices([pick.randint(1, 99), 900, ""], [94, 1, 5])[0] for _ in range(40)]
        size = {11: 4, 27: 26}.get(number, pick.randint(39, 40))
        records = [f"{number * 100 + line},{amount}" for line, amount in enumerate(amounts[:size])]
        files[f"{number:02}"] = (records, size + (number % 9 == 4))
    files["03"][0][1] = "301,-2"
    files["05"] = ([f"{line},500" for line in range(6000, 6040)], 40)
    files["07"] = ([*files["07"][0], "x,1"], files["07"][1] + 1)
    files["16"] = files["15"]
    files["17"] = ([f"{line}," for line in range(7000, 7040)], 40)
    files["25"] = files["05"]
    return files


def run_thirty(project, rules):
    """Each file is of the next day, and the last two have another column."""
    batches_before = "run_query('select count(distinct batch_id) from main_dq.dqrun_ledger_batch')[0][0] | int"
    day = f"{{{{ modules.datetime.date(2024, 5, 1) + modules.datetime.timedelta({batches_before}) }}}}"
    project.edit("dbt_project.yml", "name: invoices\n", f'name: invoices\nvars: {{dq_date: "{day}"}}\n')
    files, batches = list(thirty_files().items()), []
    for more, some in (({}, files[:28]), ({"note": "text"}, files[28:])):
        columns = {"id": "integer", "amount": "integer"} | more
        set_up(project, rules, control={"file": "{stem}.ctl"}, columns=columns)
        for stem, (records, count) in some:
            lines = [",".join(columns), *(record + ",x" * len(more) for record in records)]
            project.write(f"landing/{stem}.csv", "".join(f"{line}\n" for line in lines))
            project.write(f"landing/{stem}.ctl", f"Rows={count}\nMost={100 + int(stem) * 30}\n")
        batches += project.dqrun("run", "--json").json["batches"]
    return batches


@pytest.mark.slow
def test_it_agrees_with_really_running_thirty_files_in_a_fresh_project(shared_project):
    same = [RULES[1], RULES[3], rule("row_count_change", max=45)]
    count = rule("row_count", value="control.Rows", step="PRE_STAGE")
    old = [*same, count, rule("between", "amount", min=0), rule("not_in_set", "amount", value="900")]
    new = [
        *same,
        count | {"rule_type_code": "PASSIVE"},
        rule("between", "amount", min=0, max="control.Most", threshold=90),
        rule("not_in_set", "amount", value="900", type="DROP"),
        rule("expression", value="id <> 2602 or dq_date < date '2024-05-27'"),
        rule("anomaly"),
        rule("schema_change"),
    ]
    project = shared_project("duckdb")
    past = run_thirty(project, old)
    project.rules(*new, source="orders")
    tried = project.dqrun("try", "--json").json

    real = run_thirty(shared_project("duckdb"), new)
    assert len(real) == 30
    for would, did, was in zip(tried["batches"], real, past, strict=True):
        assert (would["file_name"], would["as_deployed"]) == (did["file_name"], was["state"])
        assert (would["would_be"], would["reason"]) == (did["state"], did["reason"]), did["file_name"]
        assert (would["rows_received"], would["would_quarantine"]) == (
            did["rows"]["received"],
            did["rows"]["quarantined"],
        )
        shown = [each for each in did["rules"] if each["rule_id"] > len(same) or each["blocking"]]
        assert sorted(would["rules"], key=lambda each: each["rule_id"]) == [
            each | ({} if each["rule_id"] > len(same) else {"failing_rows": []})
            for each in sorted(shown, key=lambda each: each["rule_id"])
        ], did["file_name"]
    turns = {(batch["state"], batch["would_be"]) for batch in tried["batches"] if batch["differs"]}
    assert turns >= {
        ("PUBLISHED", "HELD_POST_STAGE"),
        ("HELD_POST_STAGE", "PUBLISHED"),
        ("HELD_PRE_STAGE", "PUBLISHED"),
    }
    held_by = {(batch["file_name"], each["rule_id"]) for batch in real for each in batch["rules"] if each["blocking"]}
    assert {pair for pair in held_by if pair[1] > 6} == {("26.csv", 7), ("27.csv", 8), ("28.csv", 9), ("29.csv", 9)}
