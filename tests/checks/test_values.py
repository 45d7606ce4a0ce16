"""Values are judged by what they are, not by the name of their type or by how they are written."""

from checks.judged import check, failing_ids, summary
from support.project import rule

NOCASE = {"duckdb": "text collate nocase", "postgres": "text collate main.nocase", "spark": "string collate utf8_lcase"}
DOUBLE = {"duckdb": "double", "postgres": "double precision", "spark": "double"}


def select(project, name, types, rows):
    """Create main.<name> from text, which each engine casts to the types. The column `id` numbers the rows."""
    selects = [
        f"select {number} as id, "
        + ", ".join(
            f"cast({'null' if value is None else repr(value)} as {kind}) as {column}"
            for (column, kind), value in zip(types.items(), row, strict=True)
        )
        for number, row in enumerate(rows, 1)
    ]
    project.sql(f"create table main.{name} as {' union all '.join(selects)}")


def assert_judged(project, rows=(), tables=(), arguments=("--key", "id")):
    """`rows` are (rule, the ids that fail it), and `tables` are (rule, how many pass, how many fail)."""
    project.rules(*(case[0] for case in [*rows, *tables]))
    result = check(project, *arguments)
    failed = {number: count for number, (_, _, count) in result.counts.items()}
    if arguments[:2] == ("--key", "id"):
        ids = failing_ids(project, result)
        assert [(each, ids[n]) for n, (each, _) in enumerate(rows, 1)] == list(rows)
    assert [failed[n] for n in range(1, len(rows) + 1)] == [len(ids) for _, ids in rows]
    assert [(case[0], *result.counts[n][1:]) for n, case in enumerate(tables, len(rows) + 1)] == list(tables)
    return result


def group_counts(project):
    return sorted(project.sql("select group_value, row_count from main_dq.data_quality_group_statistics"))


def test_a_number_is_the_same_however_it_is_written(project):
    double = DOUBLE[project.engine]
    # Only PostgreSQL can hold 1.5 and 1.50 in one column.
    loose = "numeric" if project.engine == "postgres" else "decimal(10,3)"
    types = {"rate": loose, "x": double, "amount": "integer"}
    select(project, "t", types, [("1.5", "0", "1"), ("1.50", "-0.0", "1"), ("100", "1e-5", "7"), ("10", "1e15", "9")])
    select(
        project, "u", types, [("1.500", "-0.0", "1"), ("1.5", "0", "1"), ("100.0", "1e-5", "7"), ("10", "1e15", "9")]
    )
    parent = {"price": "decimal(30,8)", "share": "decimal(2,2)", "single": "real", "x": double}
    select(project, "parent", parent, [("0.00001", "0", "1e-5", "1.5"), ("1" + "0" * 15, "0.5", "0", "100")])
    assert_judged(
        project,
        rows=[
            (rule("unique", "amount", group_by="rate"), [1, 2]),
            (rule("unique", "amount", group_by="x", value="keep_first"), [2]),
            (rule("fuzzy_unique", "amount", group_by="rate|x", max=1), [2]),
            (rule("zscore", "id", group_by="rate|x", max=0), [2]),
            (rule("zscore", "id", group_by="rate|x", max=0, value="main.u"), [2]),
            (rule("references", "x", value="main.parent.price"), [1, 2]),
            (rule("references", "x", value="main.parent.share"), [3, 4]),
            (rule("references", "x", value="main.parent.single"), [4]),
            (rule("references", "rate", value="main.parent.x"), [4]),
        ],
        tables=[
            (rule("distinct_count", "rate|x", value=3), 1, 0),
            (rule("same_as", "rate|x", value="main.u"), 1, 0),
            (rule("row_count", group_by="rate|x", value=1), 2, 1),
        ],
    )


def test_a_group_keeps_its_baseline_when_it_is_written_otherwise(project):
    def load(scale, zero):
        project.sql("drop table if exists main.t")
        types = {"rate": f"decimal(10,{scale})", "x": DOUBLE[project.engine], "code": "varchar(9)"}
        select(project, "t", types, [("1.5", zero, "1.50"), ("1.5", zero, "1.5"), ("100", "2", "a|+b"), (None,) * 3])

    project.rules(rule("row_count_change", group_by="code|rate|x", max=10))
    load(2, "-0.0")
    assert check(project).counts == {1: ("P", 4, 0)}
    # As every release has stored it.
    stored = project.sql("select group_signature from main_dq.dqrun_ledger_volume where group_label like '1.50|%'")
    assert [signature.replace("-0", "0") for (signature,) in stored] == ["1.50|+1.50|+0"]
    load(1, "0")
    assert check(project).counts == {1: ("P", 4, 0)}


def test_a_long_bound_is_read_whole(project):
    big = "123456789012345678901234567890"
    types = {"whole": "decimal(38,0)", "part": "decimal(38,10)", "small": "integer", "x": DOUBLE[project.engine]}
    select(project, "t", types, [(big, "1", "1", "1e29"), (big[:-1] + "1", "2", "2", "1e30")])
    assert_judged(
        project,
        rows=[
            (rule("between", "whole", max=big), [2]),
            (rule("between", "whole", min="1.23456789012345678901234567891e29"), [1]),
            (rule("not_in_set", "whole", value=big), [1]),
            (rule("between", "x", min=big), [1]),
            (rule("between", "part", max=big), []),
            (rule("between", "small", max=big), []),
            (rule("between", "small", max=big, value="decimal"), []),
        ],
        tables=[(rule("avg", "small", max=big), 1, 0), (rule("avg", "whole", min=0), 0, 1)],
    )
    project.rules(rule("between", "whole", max="1" * 39))
    refused = project.dqrun("check", "test", "main.t")
    assert refused.status == 2
    assert "of up to 38 digits" in refused.text


def test_a_collation_plays_no_part(project):
    if project.engine == "postgres":
        project.sql("create collation main.nocase (provider = icu, locale = 'und-u-ks-level2', deterministic = false)")
    for name, names in (("t", ["ä", "Ä", "b", "B"]), ("u", ["ä", "ä", "b", "b"])):
        project.table(name, f"id integer, name {NOCASE[project.engine]}, one integer", [])
        project.warehouse.insert(f"main.{name}", [(number, each, 1) for number, each in enumerate(names, 1)])
    assert_judged(
        project,
        rows=[
            (rule("in_set", "name", value="ä|b"), [2, 4]),
            (rule("between", "name", min="a", max="z"), [1, 2, 4]),
            (rule("matches", "name", value="[a-z]"), [1, 2, 4]),
            (rule("format", "name", value="country_code"), [1, 2, 3, 4]),
            (rule("unique", "name"), []),
            (rule("unique", "name", value="ignore_case|keep_first"), [2, 4]),
            (rule("unique", "one", group_by="name"), []),
            (rule("fuzzy_unique", "name", max=0), []),
            (rule("references", "name", value="main.u.name"), [2, 4]),
        ],
        tables=[
            (rule("distinct_count", "name", value=4), 1, 0),
            (rule("min", "name", value="B"), 1, 0),
            (rule("groups_present", "name", value="b|B", row_filter="id = 3"), 1, 1),
            (rule("row_count", group_by="name", value=1), 4, 0),
            (rule("aggregate", group_by="name", value="name is not null and count(*) = 1"), 4, 0),
            (rule("row_count_change", group_by="name", max=1), 4, 0),
            (rule("same_as", value="main.u"), 0, 1),
        ],
        arguments=("--key", "id", "--statistics-by", "name"),
    )
    assert group_counts(project) == [("B", 1), ("b", 1), ("Ä", 1), ("ä", 1)]


def test_types_that_cannot_be_compared_go_by_their_text(project):
    columns = {
        "duckdb": ["cast('[#]' as json)", "map {1: #}", "[chr(33 + 32 * #) collate nocase]"],
        "postgres": ["cast('[#]' as json)", "xml '<a>#</a>'", "point(1, #)", "array[json '#']", "box '(#,0),(3,3)'"],
        "spark": ["map(1, #)", "array(map(1, #))"],
    }[project.engine]
    selects = [
        f"select {number} as id, " + ", ".join(f"{sql.replace('#', value)} as c{n}" for n, sql in enumerate(columns))
        for number, value in enumerate("112", 1)
    ]
    project.sql(f"create table main.t as {' union all '.join(selects)}")
    names = [f"c{n}" for n in range(len(columns))]
    rows, tables = [], [(rule("same_as", value="main.t"), 1, 0)]
    for name in names:
        rows += [
            (rule("unique", name), [1, 2]),
            (rule("unique", name, value="keep_first"), [2]),
            (rule("references", name, value=name), []),
        ]
        tables += [
            (rule("distinct_count", name, value=2), 1, 0),
            (rule("row_count", group_by=name, value=1), 1, 1),
            (rule("row_count_change", group_by=name, max=1), 2, 0),
        ]
    keys = [argument for name in names for argument in ("--key", name)]
    assert_judged(project, rows, tables, (*keys, "--statistics-by", "c0"))
    assert sorted(count for _, count in group_counts(project)) == [1, 2]


def test_references_finds_a_column_with_a_dot_in_its_name(project):
    dotted = "`cust.id`" if project.engine == "spark" else '"cust.id"'
    project.sql(f"create table main.parent as select 1 as {dotted}")
    project.sql(f"create table main.t as select 1 as id, 2 as {dotted} union all select 2, 2")
    assert_judged(
        project,
        rows=[
            (rule("references", "id", value="main.parent.cust.id"), [2]),
            (rule("references", "id", value='main.parent."cust.id"'), [2]),
            (rule("references", "id", value='"cust.id"'), [1]),
        ],
    )


def test_nan_and_infinity_in_a_numeric(postgres_project):
    project = postgres_project
    types = {"fixed": "numeric(12,2)", "loose": "numeric", "huge": "numeric"}
    select(project, "t", types, [("NaN", "Infinity", "1e400"), ("1", "1", "1"), ("3", "3", "3")])
    aggregates = [rule(name, column, min=0) for name in ("sum", "avg", "stddev") for column in types]
    assert_judged(
        project,
        rows=[
            (rule("between", "fixed", min=0), [1]),
            (rule("strictly_between", "fixed", min=0), [1]),
            (rule("between", "loose", max=9), [1]),
            *((rule("zscore", column, max=3, group_by="id"), [1]) for column in types),
            *((rule("robust_zscore", column, min=-3), [1]) for column in types),
        ],
        tables=[(each, 0, 1) for each in [*aggregates, rule("max", "fixed", min=0)]],
        arguments=("--key", "id", "--statistics"),
    )
    assert project.sql("select mean_value from main_dq.data_quality_column_statistics") == [(2,)] * 4


def test_domains_money_and_citext_are_what_they_hold(postgres_project):
    project = postgres_project
    project.sql(
        "create extension citext schema main; create type main.mood as enum ('sad', 'glad');"
        "create domain main.amount as numeric(8,2); create domain main.price as main.amount not null;"
        "create domain main.stamp as timestamptz; create domain main.document as json;"
        "create domain main.feeling as main.mood; create domain main.ratio as real"
    )
    types = {"price": "main.price", "cash": "money", "at": "main.stamp", "name": "main.citext"}
    types |= {"document": "main.document", "feeling": "main.feeling", "ratio": "main.ratio"}
    rows = [
        ("0", "0", "2024-01-31 12:00+00", "a", "{}", "sad", "0.1"),
        ("1.5", "1000.5", "2024-01-31 23:00-02", "A", "{}", "glad", "0.2"),
    ]
    select(project, "t", types, rows)
    result = assert_judged(
        project,
        rows=[
            (rule("not_in_set", "price", value="0"), [1]),
            (rule("not_in_set", "cash", value="0"), [1]),
            (rule("between", "cash", max="1000.499"), [2]),
            (rule("between", "at", max="2024-01-31"), [2]),
            (rule("between", "ratio", max="0.1"), [2]),
            (rule("between", "feeling", max="sad"), [2]),
            (rule("references", "cash", value="price"), [2]),
            (rule("zscore", "cash", max=0), [2]),
            (rule("in_set", "name", value="a"), [2]),
            (rule("unique", "name"), []),
            (rule("unique", "document"), [1, 2]),
            (rule("unique", "feeling"), []),
        ],
        tables=[
            (rule("sum", "price", value="1.5"), 1, 0),
            (rule("avg", "cash", value="500.25"), 1, 0),
            (rule("has_columns", value="price:main.price|price:decimal(8,2)|at:timestamp|cash:money"), 1, 0),
            (rule("row_count", group_by="name", value=1), 2, 0),
            (rule("row_count_change", group_by="|".join(types), max=1), 2, 0),
            (rule("same_as", value="main.t"), 1, 0),
        ],
        arguments=("--key", "id", "--statistics-by", "name"),
    )
    assert summary(project, result, "actual_value")[13] == "1.50"
    assert group_counts(project) == [("A", 1), ("a", 1)]
