"""`anomaly` and `schema_change`, with `learn` and `accept`. Each table holds many series, as the groups of one rule."""

import json
import re
from datetime import date, timedelta

import pytest
from checks.judged import check, numbers, refused, stored, summary
from feeds.orders import deliver, set_up, work_tables
from support.project import rule

SATURDAY = date(2024, 6, 1)
WEEK = [11, 20, 50, 50, 50, 50, 50]  # From Saturday.
OF_THE_DAY = {"row_filter": "due = dq_date"}
NEEDS_RUNNER = pytest.mark.not_on("dbt2", reason="The runner judges these batches.")


def usual(day):
    return WEEK[day % 7]


def store(project, series, days=range(-35, 1)):
    """main.t has as many rows for each series and day as its function says. Day 0 is SATURDAY."""
    sizes = [(name, SATURDAY + timedelta(day), size(day)) for name, size in series.items() for day in days]
    project.table("sizes", "name text, due date, size integer", sizes)
    project.sql("drop table if exists main.t")
    most = max(size for *_, size in sizes)
    project.sql(f"create table main.t as select name, due, n from main.sizes join {numbers(most)} on n < size")


def rebuild(project, columns):
    project.sql("create table main.earlier as select * from main.t")
    project.sql("drop table main.t")
    project.sql(f"create table main.t as select {columns} from main.earlier")


def learn(project, *flags, **arguments):
    """With --dbt, that dbt runs the operation, which takes the `arguments` where the command takes the `flags`."""
    if not project.dbt_program:
        return project.dqrun("learn", "test", "main.t", "--date-column", "due", "--date", SATURDAY, *flags)
    assert project.dbt("build", "--select", "+data_quality_rule", "+data_quality_rule_execute").status == 0
    given = {"data_source": "test", "relation": "main.t", "date_column": "due", "date": str(SATURDAY)} | arguments
    return project.dbt("run-operation", "dqrun.learn", "--args", json.dumps(given))


def check_on(project, day):
    return check(project, "--date", SATURDAY + timedelta(day))


def findings(project, result, rule_id=1):
    return {name: f"{outcome} {text}" for name, text, outcome in stored(project, result)[rule_id]}


def by_name(**cells):
    return rule("anomaly", group_by="name", level="COLUMN", code="GE_P_E", **OF_THE_DAY | cells)


def test_each_series_is_judged_by_its_own_past(project):
    store(
        project,
        {
            "steady": usual,
            "halved": lambda day: usual(day) // (1 if day else 2),
            "a weekday's rows": lambda day: usual(day) if day else 50,
            "growing": lambda day: round(200 * 1.03**day),
            "stalled": lambda day: round(200 * 1.03 ** (day or -7)),
            "after outliers": lambda day: {-7: 200, -9: 1, -16: 150, 0: 22}.get(day, usual(day)),
            "shifted 6 days ago": lambda day: usual(day) * (2 if day >= -6 else 1),
            "shifted 7 days ago": lambda day: usual(day) * (2 if day >= -7 else 1),
            "shifted 17 days ago": lambda day: usual(day) * (2 if day >= -17 else 1),
            "appears": lambda day: 0 if day else 3,
            "young": lambda day: usual(day) * (day >= -5),
            "vanishes": lambda day: usual(day) if day else 0,
            "one a day": lambda day: 1 if day else 0,
            "long gone": lambda day: usual(day) * (day < -7),
            "weekdays only": lambda day: 50 * (day % 7 > 1),
            "now and then": lambda day: int(day % 3 != 0),
        },
    )
    project.rules(by_name(), rule("has_columns", value="name"))
    learnt = learn(project)
    assert "Rule 1 (rule 1): 35 days, the last 2024-05-31 from" in learnt.text
    assert findings(project, check_on(project, 0)) == {
        "steady": "P 11 rows; Saturdays are usually 9 to 13",
        "halved": "F 5 rows; Saturdays are usually 9 to 13",
        "a weekday's rows": "F 50 rows; Saturdays are usually 9 to 13",
        "growing": "P 200 rows; Saturdays are usually 196 to 204",
        "stalled": "F 163 rows; Saturdays are usually 196 to 204",
        "after outliers": "F 22 rows; Saturdays are usually 9 to 13",
        "shifted 6 days ago": "F 22 rows; Saturdays are usually 9 to 13",
        "shifted 7 days ago": "P 22 rows; Saturdays are usually 20 to 24",
        "shifted 17 days ago": "P 22 rows; Saturdays are usually 20 to 24",
        "appears": "F 3 rows; this group is new",
        "young": "P 11 rows; too little history to judge: 5 of 20 days",
        "vanishes": "F no rows; Saturdays are usually 9 to 13",
        "one a day": "F no rows; Saturdays are usually 0 to 7",
    }
    assert work_tables(project) == []


@pytest.mark.slow
def test_every_measure(postgres_project):
    project = postgres_project
    store(project, {"a": lambda day: 100})
    today = f"due = date '{SATURDAY}'"
    rebuild(
        project,
        f"""name, due, n, case when n < case when {today} then 10 else 1 end then null else 'x' end as note,
        cast(n - case when {today} then 60 else 50 end as decimal(10,2)) as amount,
        cast(case when {today} and n = 0 then 'NaN' else '1.5' end as float) as ratio,
        case when not {today} then n end as lost""",
    )
    cases = [
        (rule("anomaly"), "P", "100 rows; Saturdays are usually 98 to 102"),
        (rule("anomaly", max=40), "P", "100 rows; Saturdays are usually 82 to 122"),
        (rule("anomaly", "note", value="null_share"), "F", "10% NULL; Saturdays are usually 0% to 4.98%"),
        (rule("anomaly", "n|name", value="distinct_count"), "P", "100 distinct; Saturdays are usually 98 to 102"),
        (rule("anomaly", "n", value="SUM"), "P", "4950; Saturdays are usually 4852 to 5050"),
        (rule("anomaly", "amount", value="avg"), "F", "-10.5; Saturdays are usually -0.51 to -0.49"),
        (rule("anomaly", "amount", value="min"), "F", "-60; Saturdays are usually -51 to -49"),
        (rule("anomaly", "amount", value="max"), "F", "39; Saturdays are usually 48.03 to 49.99"),
        (rule("anomaly", "ratio", value="sum"), "F", "not a finite number"),
        (rule("anomaly", "lost", value="avg"), "F", "no values; Saturdays are usually 48.52 to 50.5"),
    ]
    project.rules(*(cells | OF_THE_DAY for cells, *_ in cases))
    assert learn(project).status == 0
    assert summary(project, check_on(project, 0), "verdict, actual_value") == {
        number: tuple(outcome) for number, (_, *outcome) in enumerate(cases, 1)
    }


@pytest.mark.slow
def test_learning_a_whole_table_and_rows_of_the_day_before(duckdb_project):
    project = duckdb_project
    store(project, {"a": lambda day: 1000 if day == -60 else 10 * (day % 7 != 1)}, range(-60, 0))
    project.rules(
        rule("anomaly"),
        rule("anomaly", "n", value="avg", group_by="name", level="COLUMN", code="GE_P_E"),
        rule("anomaly", "n", value="distinct_count"),
    )
    learnt = learn(project, "--cumulative", "--lag-days", 1, "--days", 30, cumulative=True, lag_days=1, days=30)
    assert "Rule 1 (rule 1): 30 days, the last 2024-05-31 from 1500 rows." in learnt.text
    assert "Rule 3 (rule 3): distinct values cannot be added up" in learnt.text
    result = check_on(project, 0)
    assert result.counts == {1: ("P", 1, 0), 2: ("P", 1, 0), 3: ("P", 1, 0)}
    assert summary(project, result, "actual_value")[1].startswith("1510 rows; Saturdays are usually 14")
    assert findings(project, result, 2)["a"].startswith("P 332.31; Saturdays are usually 3")
    assert summary(project, result, "actual_value")[3] == "1000 distinct; too little history to judge: 0 of 20 days"


@pytest.mark.slow
@NEEDS_RUNNER
def test_a_check_accepts_a_new_level_and_new_columns(duckdb_project):
    project = duckdb_project

    def size(day):
        return usual(day) * (3 if day >= 0 else 1)

    store(project, {"a": size, "b": lambda day: 30 * (day < 0), "c": lambda day: 30}, range(-28, 2))
    rules = [by_name(), rule("schema_change"), rule("schema_change", value="Added|retyped"), rule("not_null", "n")]
    project.rules(*rules)
    assert learn(project).status == 0
    first = check_on(project, 0)
    assert summary(project, first, "verdict, actual_value") == {
        1: ("F", "a: 33 rows; Saturdays are usually 9 to 13; b: no rows; Saturdays are usually 28 to 32"),
        2: ("P", "no accepted batch to compare with yet"),
        3: ("P", "no accepted batch to compare with yet"),
        4: ("P", None),
    }
    batch_id = first.batch["batch_id"]
    assert f"dqrun accept {batch_id} --rule 1 --reason WHY" in project.dqrun("show", batch_id).out
    refusal = project.dqrun("accept", batch_id, "--rule", 4, "--reason", "grown")
    assert (refusal.status, "These are: 1." in refusal.err) == (2, True)
    for _ in range(2):
        accepted = project.dqrun("accept", batch_id, "--rule", 1, "--reason", "grown", "--by", "steward")
        assert "Rule 1 was accepted as the new normal by steward" in accepted.out
    assert project.sql("select reason, is_new_normal from main_dq.data_quality_override") == [("grown", True)]

    rebuild(project, "name, due, cast(n as decimal(9,1)) as n, due as paid")
    for _ in range(2):
        changed = check_on(project, 1)
        assert [changed.counts[rule_id][0] for rule_id in (1, 2, 3)] == ["P", "F", "P"]
    assert findings(project, changed) == {
        "a": "P 60 rows; Sundays are usually 58 to 62",
        "c": "P 30 rows; Sundays are usually 28 to 32",
    }
    retyped, added = summary(project, changed, "actual_value")[2].split("; ")
    assert (retyped.startswith("n: retyped from int"), added) == (True, "paid: added, as date")
    assert project.dqrun("accept", changed.batch["batch_id"], "--rule", 2, "--reason", "agreed").status == 0

    # A trial sees what was learnt and accepted, as the next check does.
    project.rules(by_name(max=8), rule("schema_change", value="removed"), *rules[2:])
    tried = project.dqrun("try", "--batches", 1, "--json").json["batches"][-1]
    real = check_on(project, 1).batch
    assert (tried["would_be"], real["state"], tried["rules"]) == ("PASSED", "PASSED", real["rules"][:2])


@pytest.mark.slow
def test_a_gate_stays_closed_until_its_new_level_is_accepted(duckdb_project):
    project = duckdb_project
    store(project, {"a": lambda day: 50}, range(-28, 1))
    project.rules(rule("anomaly", source="column:due", **OF_THE_DAY), rule("schema_change"), source="daily")
    project.edit("dbt_project.yml", "name: invoices\n", f"name: invoices\nvars: {{dq_date: '{SATURDAY}'}}\n")
    project.write("models/daily.sql", "{{ dqrun.gate() }} select * from main.t")

    def operation(name, **arguments):
        return project.dbt("run-operation", f"dqrun.{name}", "--args", json.dumps(arguments)).text

    assert "50 rows; too little history to judge: 0 of 20 days" in project.dbt("build", "--select", "+daily").text
    learnt = operation("learn", data_source="daily", relation="daily", date_column="due")
    assert "28 days, the last 2024-05-31 from 50 rows" in learnt

    project.sql(f"delete from main.t where due = date '{SATURDAY}' and n >= 25")
    closed = project.dbt("run", "--select", "daily")
    assert "Actual: 25 rows; Saturdays are usually 48 to 52" in closed.text
    ((batch_id,),) = project.sql("select batch_id from main_dq.dqrun_ledger_batch where state = 'HELD_POST_STAGE'")
    assert f'dqrun.accept --args "{{batch_id: {batch_id}, rule_ids: [1],' in closed.text
    assert "dbt build --select daily+" in operation("accept", batch_id=batch_id, rule_ids="rule 1", reason="halved")
    assert project.dbt("run", "--select", "daily").status == 0
    assert project.sql("select count(*) from main.daily") == [(28 * 50 + 25,)]


@pytest.mark.slow
@NEEDS_RUNNER
def test_a_feed_learns_from_what_was_published_and_not_from_what_is_held(duckdb_project):
    project = set_up(duckdb_project, [rule("anomaly")])

    def run(name, rows):
        deliver(project, f"{name}.csv", *(f"{n},{name}" for n in range(rows)))
        return project.dqrun("run", "--json").batch

    def lasted(batch, days):
        """Emulated: the ledger's measures grow that much older, and this batch's is that of each day since."""
        project.sql(f"update main_dq.dqrun_ledger_measure set day_number = day_number - {days}")
        project.sql(
            f"""insert into main_dq.dqrun_ledger_measure select kept.* replace (day_number + later as day_number)
            from main_dq.dqrun_ledger_measure as kept, range(1, {days}) as days (later)
            where batch_id = '{batch["batch_id"]}'"""
        )

    lasted(run(1, 50), 20)
    held = run(2, 25)
    lasted(held, 7)
    later = run(3, 25)
    assert [each["state"] for each in (held, later)] == ["HELD_POST_STAGE"] * 2

    assert project.dqrun("override", held["batch_id"], "--rule", 1, "--reason", "a slow week").status == 0
    assert project.dqrun("resume", held["batch_id"]).status == 0
    assert re.fullmatch(r"no rows; \w+days are usually 23 to 27", run(4, 0)["rules"][0]["actual"])

    assert project.dqrun("accept", later["batch_id"], "--rule", 1, "--reason", "as before").status == 0
    assert project.dqrun("resume", later["batch_id"], "--json").batch["state"] == "PUBLISHED"


@pytest.mark.slow
def test_wrong_cells_and_arguments_are_named(duckdb_project):
    project = duckdb_project
    store(project, {"a": usual}, range(-400, -398))
    project.rules(rule("anomaly"))
    for flags, arguments, message in [
        ((), {}, "none of its rows is dated in the 91 days"),
        (("--date-column", "n"), {"date_column": "n"}, "Name a date or timestamp column"),
        (("--days", 0), {"days": 0}, "Give a whole number from 1 to 1000"),
    ]:
        result = learn(project, *flags, **arguments)
        assert (result.status > 0, message in result.text) == (True, True), result.text

    cases = [
        (rule("anomaly", "n"), "check_value: it is blank"),
        (rule("anomaly", value="median"), 'check_value: "median" is not known'),
        (rule("anomaly", value="sum"), "data_name: it is blank"),
        (rule("anomaly", "name", value="sum"), "data_name: anomaly needs a number"),
        (rule("anomaly", "n|name", value="null_share"), "data_name: null_share is of one column"),
        (rule("anomaly", max=0), "max_value: a width of 0"),
        (rule("anomaly", max="wide"), 'max_value: "wide" is not'),
        (rule("schema_change", value="added|renamed"), 'check_value: "renamed" is not a kind of change'),
    ]
    project.rules(*(cells for cells, _ in cases))
    said = " ".join(refused(project).split())
    assert [message for number, (_, message) in enumerate(cases, 1) if f"{number}), {message}" not in said] == []
