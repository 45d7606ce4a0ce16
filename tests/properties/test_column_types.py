"""For random column types and values, `dqrun check` on a table that was just published agrees with its gate."""

import os
import random
import re
from decimal import Decimal

import pytest
from gates.gating import failure, gate
from support.project import rule

SEED = int(os.environ.get("DQRUN_SEED", "1"))
WHOLE = ["0", "1", "2", "-7", "100"]
FRACTIONS = [*WHOLE, "1.5", "1.50", "1.004", "1.005", "0.1", "-0.0", "99.999"]
WORDS = ["a", "A", "b", "ä", "ab", "ab ", "", "1.50", "longer"]
MOMENTS = ["2024-01-31", "2024-01-31 12:00:00", "2024-01-31 23:59:59.9", "2024-02-01 00:00:00.004"]
# {family: {type: values}}. A table is given another type of its model's family, so that publishing has to cast.
TYPES = {
    "number": {
        "integer": WHOLE,
        "bigint": WHOLE,
        "decimal(8,2)": FRACTIONS,
        "decimal(20,6)": FRACTIONS,
        "decimal(9,0)": FRACTIONS,
        "real": [*FRACTIONS, "NaN"],
        "double precision": [*FRACTIONS, "NaN", "Infinity"],
    },
    "text": {"text": WORDS, "varchar(9)": WORDS},
    "moment": {"date": MOMENTS[:1], "timestamp": MOMENTS, "timestamptz": MOMENTS},
    "other": {"json": ["[1.5]", "[1.50]", "{}"]},
    "list": {"decimal(8,1)[]": ["[1.5]", "[1.54]", "[]"], "decimal(8,3)[]": ["[1.5]", "[1.54]", "[]"]},
}
POSTGRES_TYPES = {
    "number": {"numeric": [*FRACTIONS, "NaN", "Infinity"], "main.price": [*FRACTIONS, "NaN"], "money": FRACTIONS},
    "text": {"char(6)": WORDS, "main.citext": WORDS},
    "moment": {"timestamp(0)": MOMENTS},
    "other": {"jsonb": ["[1.5]", "[1.50]", "{}"]},
}
NOCASE = {"duckdb": "nocase", "postgres": "main.nocase"}
BOUNDS = {"number": ["0", "1", "2", "100"], "text": ["a", "A", "ab"], "moment": ["2024-01-31", "2024-02-01"]}


class Column:
    def __init__(self, chance, engine, family, way):
        types = TYPES[family] | (POSTGRES_TYPES.get(family, {}) if engine == "postgres" else {})
        self.name, self.family, self.engine = f"a_{family}", family, engine
        self.type = chance.choice(list(types))
        if way == "contract":
            # dbt refuses a contract of another type, but on PostgreSQL it does not look at a decimal's size.
            others = [other for other in types if other.startswith("decimal") and engine == "postgres"]
            self.type = chance.choice(others or [self.type])
        else:
            others = [other for other in types if not {self.type, other} & {"money", "jsonb"} and chance.random() < 0.3]
        self.other_type = chance.choice(others or [self.type])
        # No warehouse casts NaN to a type that lacks it.
        special = {"NaN", "Infinity"} - set(types[self.other_type])
        self.values = [value for value in types[self.type] if value not in special]
        self.collation = f" collate {NOCASE[engine]}" if self.type == "text" and chance.random() < 0.5 else ""

    def select(self, chance, type_name):
        value = chance.choice([*self.values, None])
        if value and self.family == "list" and self.engine == "postgres":
            value = f"{{{value[1:-1]}}}"
        return f"cast({'null' if value is None else repr(value)} as {type_name}){self.collation} as {self.name}"

    def rules(self, chance, group):
        rules = [
            rule("unique", self.name),
            rule("unique", "one", group_by=self.name, value="keep_first"),
            rule("distinct_count", f"{self.name}|{group}", min=4),
            rule("row_count", group_by=self.name, max=1),
        ]
        if self.family in BOUNDS:
            bound = chance.choice(BOUNDS[self.family])
            rules += [
                rule("between", self.name, max=bound),
                rule("strictly_between", self.name, min=bound),
                rule("in_set", self.name, value=bound),
                rule(chance.choice(["min", "max"]), self.name, min=bound),
            ]
        if self.family == "number":
            rules += [rule("avg", self.name, min=1), rule("zscore", self.name, max=1)]
        if self.family == "text":
            rules.append(rule("length", self.name, max=2))
        # A sum shows any rounding.
        always = [rule("sum", self.name, min=3)] if self.family == "number" else []
        return always + chance.sample(rules, 4 - len(always))


def write_gate(project, chance, name, way):
    """A model of random types and values. Returns its rules, which never hold it."""
    families = ["number", *chance.sample([family for family in TYPES if family != "number"], 2)]
    columns = [Column(chance, project.engine, family, way) for family in families]
    rows = [
        f"select {number} as id, 1 as one, " + ", ".join(column.select(chance, column.type) for column in columns)
        for number in range(8)
    ]
    stored = {"id": "integer", "one": "integer"} | {column.name: column.other_type for column in columns}
    select = f"select * from ({' union all '.join(rows)}) as incoming"
    if way == "contract":
        declared = [{"name": column, "data_type": type_name} for column, type_name in stored.items()]
        model = {"name": name, "config": {"contract": {"enforced": True}}, "columns": declared}
        project.write_yaml(f"models/{name}.yml", {"models": [model]})
    elif way == "append":
        # Empty, so that the table then holds just the rows that the gate judged.
        project.table(name, ", ".join(f"{column} {type_name}" for column, type_name in stored.items()), [])
    gate(project, name, "key='id'" + (", publish='append'" if way == "append" else ""), select)
    rules = [each for column in columns for each in column.rules(chance, chance.choice(columns).name)]
    return [each | {"data_quality_data_source_code": name, "rule_type_code": "PASSIVE"} for each in rules]


def number(text):
    """Only a number is compared: a group's label is written as the type of its column writes it."""
    return Decimal(text) if re.fullmatch(r"-?\d+(\.\d+)?", text or "") else None


def judgements(project, kind):
    """{(model, rule id): (passed, failed, the actual number, the ids of the failing rows)}"""
    summaries = project.sql(
        "select batch_id, data_quality_data_source_code, data_quality_rule_id, pass_count, fail_count, actual_value "
        "from main_dq.data_quality_rule_summary "
        f"where batch_id in (select batch_id from main_dq.data_quality_batch where batch_kind = '{kind}')"
    )
    records = project.sql(
        "select batch_id, data_quality_rule_id, table_row_identifier from main_dq.data_quality_rule_results"
    )
    return {
        (model, rule_id): (
            passed,
            failed,
            number(actual),
            sorted(str(row[2]) for row in records if row[:2] == (batch_id, rule_id)),
        )
        for batch_id, model, rule_id, passed, failed, actual in summaries
    }


@pytest.mark.not_on("spark", reason="Its column types are those of DuckDB and PostgreSQL.")
def test_a_check_of_the_published_table_agrees_with_its_gate(project):
    if project.engine == "postgres":
        project.sql(
            "create extension citext schema main;"
            "create domain main.amount as numeric(8,2); create domain main.price as main.amount;"
            "create collation main.nocase (provider = icu, locale = 'und-u-ks-level2', deterministic = false)"
        )
    chance = random.Random(SEED)
    ways = {f"{way}_{number}": way for way in ("replace", "append", "contract") for number in range(3)}
    project.rules(*(each for name, way in ways.items() for each in write_gate(project, chance, name, way)))

    built = project.dbt("build")
    published = [name for name in ways if built.nodes[name] == "success"]
    # A gate may refuse a cast that would change what it judged, but may not fail in another way.
    for name in ways.keys() - published:
        assert ways[name] != "replace" and "Nothing was published" in failure(built, name), failure(built, name)
    for name in published:
        assert project.dqrun("check", name, name, "--key", "id").status == 0

    checked = judgements(project, "CHECK")
    assert checked == {key: judged for key, judged in judgements(project, "GATE").items() if key[0] in published}
    assert len(checked) == 12 * len(published)
    assert {ways[name] for name in published} == set(ways.values())
