"""docs/checks.md covers every check, and its examples run."""

import re

from checks.judged import check
from support.project import REPOSITORY, rule

PAGE = (REPOSITORY / "docs" / "checks.md").read_text()


def documented(*headings):
    """{check: its example's cells}, from the tables under those headings."""
    examples = {}
    for heading in headings:
        section = PAGE.split(f"\n## {heading}\n")[1].split("\n## ")[0]
        for line in re.findall(r"(?m)^\| `.*", section):
            name, example, meaning, on_null, _ = (cell.strip() for cell in re.split(r"(?<!\\)\|", line)[1:-1])
            assert example and meaning and on_null, line
            examples[name.strip("`")] = dict(re.findall(r"(\w+) `([^`]+)`", example.replace(r"\|", "|")))
    return examples


def test_every_check_and_format_is_documented():
    source = "".join(path.read_text() for path in (REPOSITORY / "macros").rglob("*.sql"))
    checks = set(re.findall(r"{%-? macro dq_check_(\w+)", source))
    assert checks == set(documented("Row checks", "Table checks", "File checks"))

    formats = re.findall(r"(?m)^ +'(\w+)': ", (REPOSITORY / "macros/checks/row/format.sql").read_text())
    section = PAGE.split("\n## Formats\n")[1].split("\n## ")[0]
    assert set(formats) == set(re.findall(r"(?m)^\| `(\w+)`", section)) - {"check_value"}


def test_the_examples_run(duckdb_project):
    project = duckdb_project
    for name in ("t", "customer"):
        project.table(name, "id integer, name text, email text, phone text, amount decimal(10,2), due date", [])
    examples = documented("Row checks", "Table checks")
    del examples["script"]
    project.rules(*(rule(name) | cells for name, cells in examples.items()))
    assert len(check(project).counts) == len(examples)
