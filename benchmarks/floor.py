"""The counts of failures from hand-written SQL, as JSON: the floor for time, and the right answers.

Usage: floor.py duckdb FILE [COPIES]    floor.py postgres DSN    floor.py load FILE CSV
"""

import json
import re
import sys
from pathlib import Path
from typing import Any

QUERIES = (Path(__file__).parent / "workload" / "floor.sql").read_text().strip().rstrip(";").split(";")


def counts(cursor: Any, queries: list[str], copies: int = 1) -> dict[str, int]:
    found = {}
    for copy in range(copies):
        for query in queries:
            some = f"with invoice as (select * from main.invoice where storeid <> {copy}) " if copy else ""
            cursor.execute(some + query)
            for column, count in zip(cursor.description, cursor.fetchone(), strict=True):
                found[column[0] + (f"_{copy}" if copy else "")] = int(count)
    return found


def main(mode: str, where: str, extra: str = "1") -> dict[str, int]:
    if mode == "postgres":
        import psycopg2

        queries = [re.sub(r"regexp_matches\((\w+), ('.*?')\)", r"\1 ~ \2", query) for query in QUERIES]
        return counts(psycopg2.connect(where, options="-c search_path=main").cursor(), queries)

    import duckdb

    with duckdb.connect(where, read_only=mode != "load") as connection:
        if mode == "duckdb":
            return counts(connection, QUERIES, int(extra))
        types = "{'billingpostalcode': 'text', 'total': 'decimal(10,2)'}"
        connection.execute(f"create table invoice as from read_csv(?, types = {types})", [extra])
        return counts(connection, QUERIES)


if __name__ == "__main__":
    print(json.dumps(main(*sys.argv[1:])))
