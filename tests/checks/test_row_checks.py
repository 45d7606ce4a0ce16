"""Every row check against an independent oracle, on seeded random rows of awkward values."""

import random
import re
from datetime import date, datetime
from decimal import Decimal

import pytest
from checks import oracle
from checks.judged import check, failing_ids
from support.project import rule

WORDS = ["", " ", "\t\n", "\u00a0", "\u3000", "a", "A", "b", "Z", "ab", "abc", "abc\n", "abd", "a|b", "ä", "Ä", "äö"]
WORDS += ["e\u0301", "日本", "日本語", "😀", "a😀", "NULL", "it's", "a\\b", "%", "_", " a", "café", "cafe", "caffè"]
NUMERALS = ["0", "-0", "+7", "007", "1", "10", "11", "-1", "1.0", "1.5", ".5", "5.", "1e3", " 1", "1 ", "1\n", "1,000"]
NUMERALS += ["2147483647", "2147483648", "-2147483648", "-2147483649", "9223372036854775807", "9223372036854775808"]
NUMERALS += ["9" * 40, "٣", "NaN", "0x1F", "1_0", "", "-", "true", "No", "T", "on", "10.000000000000000001"]
DAYS = ["2024-02-29", "2023-02-29", "1900-02-29", "2000-02-29", "2018-02-30", "2024-04-31", "2024-12-31", "2024-1-5"]
DAYS += ["0000-01-01", "2024-13-01", "31/12/2024", "29/02/2023", "31-12-24", "epoch", "2024-01-01 ", "", "2024-01-01"]
ADDRESSES = ["1.2.3.4", "255.255.255.255", "256.1.1.1", "01.2.3.4", "1.2.3", "1.2.3.4\n", "1a2b3c4", "", "٣.1.1.1"]
NOON, NEXT_DAY = datetime(2024, 1, 31, 12), datetime(2024, 2, 1)
COLUMNS = {
    "word text": WORDS,
    "numeral text": NUMERALS,
    "day_text text": DAYS,
    "address text": ADDRESSES,
    "block text": ["x", "y", ""],
    "whole bigint": [-(2**63), -1, 0, 1, 2, 9, 10, 11, 2**53, 2**53 + 1, 2**63 - 1],
    "amount decimal(10,2)": [Decimal(each) for each in ["-0.01", "0", "0.1", "9.99", "10", "10.01", "25", "400"]],
    "ratio double precision": [0.0, 0.1, 0.30000000000000004, 0.3, -1e300, float("inf"), float("-inf"), float("nan")],
    "due date": [date(2023, 12, 31), date(2024, 1, 1), date(2024, 1, 31), date(2024, 2, 1)],
    "moment timestamp": [datetime(2024, 1, 1), NOON, datetime(2024, 1, 31, 23, 59, 59, 999999), NEXT_DAY],
    "flag boolean": [True, False],
    "parent integer": range(150),
}
NAMES = ["id", *(column.split()[0] for column in COLUMNS)]
PARENTS = [("a", 1), ("a", 1), ("ä", 2), ("", 0), (None, 9), ("日本", None)]
REGEXES = [r"[a-z]+", r"\w{2,3}", r"a|ab", r".", r".{2}", r"\s*", r"[^a]\S?", r"a\\b|a\|b", r"(?i)AB?C?", r"^abc$"]


def readable_within(read, low, high):
    return lambda text: read(text) is not None and low <= read(text) <= high


def value_cases():
    """(rule, what a value that is not NULL must meet)"""
    yield rule("between", "whole", min=0, max=10), lambda v: 0 <= v <= 10
    yield rule("between", "whole", max=2**53), lambda v: v <= 2**53
    yield rule("strictly_between", "whole", min=0, max=10), lambda v: 0 < v < 10
    yield rule("between", "amount", min="0.005", max="1e1"), lambda v: Decimal("0.005") <= v <= 10
    yield rule("between", "amount", min="1e-12"), lambda v: v > 0
    yield rule("between", "ratio", min="0.1", max="0.3"), lambda v: 0.1 <= v <= 0.3
    yield rule("between", "ratio", min=0), lambda v: v >= 0
    yield rule("strictly_between", "ratio", max="0.3"), lambda v: v < 0.3
    yield rule("between", "word", min="Z", max="b"), lambda v: "Z" <= v <= "b"
    yield rule("between", "due", min="2024-01-01", max="2024-01-31"), lambda v: v.month == 1
    yield rule("between", "moment", min="2024-01-01", max="2024-01-31"), lambda v: v.month == 1
    yield rule("between", "moment", max="2024-01-31T14:00:00+02:00"), lambda v: v <= NOON
    yield rule("strictly_between", "moment", min="2024-01-31"), lambda v: v >= NEXT_DAY
    yield rule("between", "numeral", value="integer", min=1, max=10), readable_within(oracle.as_integer, 1, 10)
    yield rule("between", "numeral", value="decimal", min="0.5", max=10), readable_within(oracle.as_decimal, 0.5, 10)
    this_year = readable_within(oracle.as_date, date(2024, 1, 1), date(2024, 2, 29))
    yield rule("between", "day_text", value="date", min="2024-01-01", max="2024-02-29"), this_year
    yield rule("length", "word", value=2), lambda v: len(v) == 2
    yield rule("length", "word", min=1, max=3), lambda v: 1 <= len(v) <= 3
    yield rule("in_set", "word", value=r"a|ä|a\|b|it's|a\b|%"), lambda v: v in ("a", "ä", "a|b", "it's", "a\\b", "%")
    yield rule("in_set", "amount", value="0.10|10"), lambda v: v in (Decimal("0.1"), 10)
    yield rule("in_set", "flag", value="yes"), lambda v: v
    yield rule("not_in_set", "word", value="NULL|A"), lambda v: v not in ("NULL", "A")
    yield rule("not_in_set", "due", value="2024-01-01"), lambda v: v != date(2024, 1, 1)
    yield rule("not_in_set", "moment", value="2024-01-31|2024-02-01 00:00:01"), lambda v: v.day != 31
    for regex in REGEXES:
        yield rule("matches", "word", value=regex), re.compile(regex, re.ASCII | re.DOTALL).fullmatch
    yield rule("format", "address", value="ipv4"), oracle.is_ipv4
    yield rule("is_type", "numeral", value="integer"), lambda v: oracle.as_integer(v) is not None
    yield rule("is_type", "numeral", value="bigint"), lambda v: oracle.as_integer(v, 64) is not None
    yield rule("is_type", "numeral", value="decimal"), lambda v: oracle.as_decimal(v) is not None
    yield rule("is_type", "numeral", value="boolean"), lambda v: v in ("0", "1", "true", "No", "T")
    yield rule("is_date", "day_text"), oracle.as_date
    yield rule("is_date", "day_text", value="%d/%m/%Y"), lambda v: oracle.as_date(v, "%d/%m/%Y")
    yield rule("references", "word", value="main.parents.name"), lambda v: v in [name for name, _ in PARENTS]
    yield rule("references", "numeral", value="main.parents.code"), lambda v: v in ("0", "1", "2", "9")
    yield rule("references", "parent", value="id"), lambda v: v < 120


def row_cases():
    """(rule, what a row must meet, given the rows in scope)"""

    def copies(row, rows, *names, fold=lambda value: value):
        return [each for each in rows if all(fold(each[name]) == fold(row[name]) for name in names)]

    def is_far_from_earlier(row, rows):
        earlier = [each["word"] for each in rows if each["id"] < row["id"] and each["word"] is not None]
        return all(oracle.edit_distance(row["word"], word) > 1 for word in earlier)

    def is_ordinary(row, rows, robust):
        return oracle.within_deviations(row["amount"], [each["amount"] for each in rows], 1.5, robust)

    for cells, meets in value_cases():
        yield cells, lambda row, rows, meets=meets, name=cells["data_name"]: meets(row[name])
    yield rule("unique", "parent"), lambda row, rows: len(copies(row, rows, "parent")) == 1
    yield rule("unique", "word|flag"), lambda row, rows: len(copies(row, rows, "word", "flag")) == 1
    yield rule("unique", "word", group_by="block"), lambda row, rows: len(copies(row, rows, "word", "block")) == 1
    yield rule("unique", "word", value="keep_first"), lambda row, rows: copies(row, rows, "word")[0] is row
    yield (
        rule("unique", "word", value="ignore_case|keep_first"),
        lambda row, rows: copies(row, rows, "word", fold=lambda text: text and text.lower())[0] is row,
    )
    yield rule("fuzzy_unique", "word", max=1), is_far_from_earlier
    yield (
        rule("fuzzy_unique", "word", max=1, group_by="due|block"),
        lambda row, rows: is_far_from_earlier(row, copies(row, rows, "due", "block")),
    )
    yield (
        rule("references", "word|whole", value="main.parents.name|code"),
        lambda row, rows: (row["word"], row["whole"]) in PARENTS,
    )
    for name, robust in (("zscore", False), ("robust_zscore", True)):
        yield rule(name, "amount", min=-1.5, max=1.5), lambda row, rows, robust=robust: is_ordinary(row, rows, robust)
        yield (
            rule(name, "amount", min=-1.5, max=1.5, group_by="block"),
            lambda row, rows, robust=robust: is_ordinary(row, copies(row, rows, "block"), robust),
        )


def null_cases():
    """The checks that decide for themselves what a NULL does."""
    yield rule("not_null", "word|due"), lambda row: None not in (row["word"], row["due"])
    yield rule("not_blank", "word"), lambda row: not oracle.is_blank(row["word"])
    yield rule("not_blank", "word", null_policy="PASS"), lambda row: row["word"] is None or row["word"].strip()
    yield (
        rule("any_present", "word|block"),
        lambda row: not (oracle.is_blank(row["word"]) and oracle.is_blank(row["block"])),
    )
    yield rule("expression", value="amount > 10 or flag"), lambda row: (row["amount"] or 0) > 10 or row["flag"]
    yield rule("expression", value="flag", null_policy="PASS"), lambda row: row["flag"] is not False


@pytest.mark.conformance
def test_row_checks_agree_with_the_oracle(project):
    chance = random.Random(4)
    columns = [list(range(120))]
    for values in COLUMNS.values():
        column = [*values, *[None] * 12, *chance.choices(values, k=120)][:120] if len(values) < 100 else None
        columns.append(chance.sample(column, 120) if column else chance.choices([*values, None, None], k=120))
    rows = [dict(zip(NAMES, values, strict=True)) for values in zip(*columns, strict=True)]
    project.table("t", ", ".join(["id integer", *COLUMNS]), [tuple(row.values()) for row in chance.sample(rows, 120)])
    project.table("parents", "name text, code integer", PARENTS)

    rules, expected = [], []
    for cells, meets in row_cases():
        nulls_fail, is_filtered = chance.random() < 0.5, chance.random() < 0.3
        in_scope = [row for row in rows if row["flag"] or not is_filtered]
        names = cells["data_name"].split("|")
        outcomes = {
            row["id"]: not nulls_fail if any(row[name] is None for name in names) else meets(row, in_scope)
            for row in in_scope
        }
        rules.append(cells | {"null_policy": "FAIL" if nulls_fail else "", "row_filter": "flag" if is_filtered else ""})
        expected.append(outcomes)
    for cells, meets in null_cases():
        rules.append(cells)
        expected.append({row["id"]: meets(row) for row in rows})
    project.rules(*rules)
    result = check(project, "--key", "id")

    found, counts = failing_ids(project, result), result.counts
    if project.engine in ("duckdb", "postgres"):  # A low cap makes the table large, and there that is sifted.
        assert check(project, "--key", "id", "--vars", "{dq_result_cap: 1}").counts == counts
    disagreements = []
    for number, (cells, outcomes) in enumerate(zip(rules, expected, strict=True), 1):
        failing = {key for key, passes in outcomes.items() if not passes}
        names = (cells["data_name"] or "id").split("|")
        differing = [[rows[key][name] for name in names] for key in failing ^ set(found[number])]
        if differing or counts[number][1:] != (len(outcomes) - len(failing), len(failing)):
            disagreements.append((cells, differing, counts[number]))
    assert not disagreements, "\n".join(map(str, disagreements))


FORMATS = {
    "email": (["a@b.co", "o'neil+x@mail.example.org"], ["a@b", "a..b@c.de", "a b@c.de", "@b.co", "ä@b.co", "a@b.co\n"]),
    "url": (["https://example.org", "HTTP://a:80/x?y=ä#z"], ["example.org", "ftp://a.b", "http://", "http://a.b/c d"]),
    "uuid": (["123e4567-E89B-12d3-a456-426614174000"], ["123e4567e89b12d3a456426614174000", "g23e4567-e89b"]),
    "phone": (["+1 (555) 123-4567", "(555) 123-4567", "5551234"], ["555123", "1" * 16, "555-CALL-NOW"]),
    "us_zip": (["02113", "94043-1351"], ["2113", "94043-", "940431351"]),
    "us_state": (["CA", "DC", "PR"], ["ca", "XX", "CA "]),
    "ssn": (["123-45-6789"], ["000-45-6789", "666-45-6789", "900-45-6789", "123-00-6789", "123-45-0000", "123456789"]),
    "country_code": (["GB", "NA"], ["UK", "gb", "GBR"]),
    "currency_code": (["EUR", "USD"], ["eur", "EURO", "ABC"]),
}


@pytest.mark.conformance
def test_formats(project):
    cases = [(name, text, text in bad) for name, (good, bad) in FORMATS.items() for text in [*good, *bad, ""]]
    rows = [(key, name, text) for key, (name, text, _) in enumerate(cases)]
    project.table("t", "id integer, kind text, word text", rows)
    project.rules(*(rule("format", "word", value=name, row_filter=f"kind = '{name}'") for name in FORMATS))
    assert failing_ids(project, check(project, "--key", "id")) == {
        number: [key for key, (kind, text, is_bad) in enumerate(cases) if kind == name and (is_bad or not text)]
        for number, name in enumerate(FORMATS, 1)
    }
