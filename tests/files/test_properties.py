"""Seeded random tables: any dialect reads back exactly, and damage never loses a record silently."""

import csv
import gzip
import io
import random
from datetime import date, datetime, timedelta
from decimal import Decimal

import pytest

from dqrun._files import source

TYPES = ["text", "text", "integer", "decimal(12,3)", "double", "boolean", "date", "timestamp"]


@pytest.fixture(autouse=True)
def small_blocks(monkeypatch, seed):
    """So that block ends fall inside characters, line ends and quoted fields."""
    monkeypatch.setattr(source, "BLOCK_BYTES", random.Random(seed).choice([7, 101, 1 << 20]))


def random_value(rng, kind, alphabet):
    if rng.random() < 0.15:
        return None
    return {
        "text": "".join(rng.choices(alphabet, k=rng.randint(1, 8))),
        "integer": rng.randint(-(2**63), 2**63 - 1) >> rng.randint(0, 63),
        "decimal(12,3)": Decimal(rng.randint(1 - 10**12, 10**12 - 1)).scaleb(-3),
        "double": rng.uniform(-1, 1) * 10 ** rng.randint(-30, 30),
        "boolean": rng.random() < 0.5,
        "date": date(1900, 1, 1) + timedelta(rng.randint(0, 70_000)),
        "timestamp": datetime(1950, 1, 1) + timedelta(microseconds=rng.randint(0, 10**15)),
    }[kind]


def spell(value, settings, day_format):
    if value is None:
        return settings["null_values"][0]
    if isinstance(value, Decimal):
        return f"{value:,}".translate({ord(","): settings["thousands"], ord("."): settings["decimal"]})
    if isinstance(value, float):
        return repr(value).replace(".", settings["decimal"])
    return value.strftime(day_format) if type(value) is date else str(value)


@pytest.mark.parametrize("seed", range(60))
def test_any_dialect_reads_back_exactly(read, seed):
    rng = random.Random(seed)
    decimal, thousands = rng.choice([(".", None), (".", ","), (",", "."), (",", " ")])
    settings = {
        "encoding": rng.choice(["utf-8", "utf-8-sig", "utf-16", "cp1252", "cp037"]),
        "quote": rng.choice('""\''),
        "header": rng.random() < 0.7,
        "line_breaks_in_fields": rng.random() < 0.5,
        "null_values": [rng.choice(["", "NULL", r"\N"])],
        "decimal": decimal,
        "thousands": thousands,
    }
    delimiter, line_end = rng.choice(",;\t|"), rng.choice(["\n", "\r\n", "\r"])
    if not settings["header"] or rng.random() < 0.5:
        settings["delimiter"] = delimiter
    day_format = rng.choice(["%Y-%m-%d", "%d/%m/%Y", "%m%d%Y", "%d %b %Y"])
    alphabet = [*'ab é\\,;|\t""\'', *(["\n", "\r\n"] if settings["line_breaks_in_fields"] else [])]
    kinds = ["integer", *rng.choices(TYPES, k=rng.randint(1, 5))]
    columns = {f"Col{n}": {"type": k, "format": day_format if k == "date" else None} for n, k in enumerate(kinds)}
    rows = [(n, *(random_value(rng, kind, alphabet) for kind in kinds[1:])) for n in range(rng.randint(1, 15))]
    quoting = rng.choice([csv.QUOTE_MINIMAL, csv.QUOTE_ALL])

    def record(cells):
        out = io.StringIO()
        csv.writer(out, delimiter=delimiter, quotechar=settings["quote"], quoting=quoting).writerow(cells)
        return out.getvalue().removesuffix("\r\n") + line_end

    text, lines = record(columns) if settings["header"] else "", []
    for row in rows:
        text += line_end * (rng.random() < 0.1)
        lines.append(len(text.splitlines()) + 1)
        text += record(spell(value, settings, day_format) for value in row)
    content = text.encode(settings["encoding"])

    result = read(gzip.compress(content) if rng.random() < 0.3 else content, columns, **settings)
    assert (result.fault, result.rejects, result.rows, result.lines) == (None, [], rows, lines)


@pytest.mark.parametrize("seed", range(150))
def test_damage_loses_no_record(read, seed):
    rng = random.Random(seed)
    rows = [(n, rng.choice(["plain", "a,b", 'say "hi"', "é"]), date(2024, 1, n + 1)) for n in range(12)]
    out = io.StringIO()
    csv.writer(out).writerows(rows)
    records = out.getvalue().encode().splitlines()
    damaged = set(rng.sample(range(len(rows)), rng.randint(1, 2)))
    for number in damaged:
        at = rng.randrange(len(records[number]))
        noise = rng.choice([b'"', b'"', b'""', b",", b"\0", b"\x92", b"\n", b"\r", b"x", b""])
        records[number] = records[number][:at] + noise + records[number][at + rng.randint(0, 2) :]
    content = b"\n".join([b"a,b,c", *records])

    result = read(content, line_breaks_in_fields=rng.random() < 0.3)
    if result.fault:
        assert "Line " in result.fault
        return
    assert [row for row in rows if row[0] not in damaged and row not in result.rows] == []
    filled = [number for number, line in enumerate(content.splitlines(), 1) if line.strip(b",")][1:]
    accounted = sorted([*result.lines, *result.reasons])
    assert set(accounted) <= set(filled) and len(accounted) >= len(rows)
