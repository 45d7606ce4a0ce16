"""The databases that tools run on. Whichever is in use is called `dq`, so that no profile changes and nothing is parsed
anew."""

import shutil
import sys
from abc import ABC, abstractmethod
from contextlib import closing
from pathlib import Path
from typing import Any

import duckdb

from benchmarks.workload import Invoices
from tests.support.warehouses import PostgresServer

FLOOR = [sys.executable, str(Path(__file__).with_name("floor.py"))]


class Databases(ABC):
    engine: str
    profile: dict[str, Any]
    floor: list[str]

    def __init__(self, data: Path) -> None:
        self.data = data
        self._made: set[str] = set()
        self._in_use: str | None = None

    def use(self, invoices: Invoices, name: str | None = None, anew: bool = False) -> None:
        """Switch to the database `name`, which starts as a copy of the generated tables."""
        name = name or invoices.name
        if self._in_use:
            self._rename("dq", self._in_use)
        if anew or name not in self._made:
            self._create(name, invoices)
            self._made.add(name)
        self._rename(name, "dq")
        self._in_use = name

    @abstractmethod
    def sql(self, statement: str) -> list[Any]: ...

    @abstractmethod
    def close(self) -> None: ...

    @abstractmethod
    def _create(self, name: str, invoices: Invoices) -> None: ...

    @abstractmethod
    def _rename(self, old: str, new: str) -> None: ...


class DuckDBFiles(Databases):
    engine = "duckdb"

    def __init__(self, data: Path) -> None:
        super().__init__(data)
        self._folder = data.parent / "databases"
        self.close()
        self._folder.mkdir(parents=True)
        self.path = self._folder / "dq.duckdb"
        self.profile = {"type": "duckdb", "path": str(self.path), "threads": 4}
        self.floor = [*FLOOR, "duckdb", str(self.path)]

    def sql(self, statement: str) -> list[Any]:
        with duckdb.connect(self.path) as connection:
            return connection.execute(statement).fetchall()

    def close(self) -> None:
        shutil.rmtree(self._folder, ignore_errors=True)

    def _create(self, name: str, invoices: Invoices) -> None:
        shutil.copyfile(invoices.database(self.data), self.path.with_stem(name))

    def _rename(self, old: str, new: str) -> None:
        self.path.with_stem(old).rename(self.path.with_stem(new))


class PostgresDatabases(Databases):
    engine = "postgres"

    def __init__(self, data: Path) -> None:
        super().__init__(data)
        self._server = PostgresServer()
        address = {"host": "127.0.0.1", "port": self._server.port, "user": "dqrun", "dbname": "dq"}
        self.profile = {"type": "postgres", **address, "password": "unused", "schema": "main", "threads": 4}
        self.floor = [*FLOOR, "postgres", " ".join(f"{name}={value}" for name, value in address.items())]

    def sql(self, statement: str, database: str = "dq") -> list[Any]:
        with closing(self._server.connect(database)) as connection, connection.cursor() as cursor:
            cursor.execute(statement)
            return cursor.fetchall() if cursor.description else []

    def close(self) -> None:
        self._server.remove()

    def _create(self, name: str, invoices: Invoices) -> None:
        self.sql(f"drop database if exists {name}", "postgres")
        self.sql(f"create database {name}", "postgres")
        with closing(self._server.connect(name)) as connection, connection.cursor() as cursor:
            cursor.execute("create schema main")
            for table in ("customer", "invoice"):
                with duckdb.connect(invoices.database(self.data), read_only=True) as source:
                    columns = [f"{column} {kind}" for column, kind, *_ in source.sql(f"describe {table}").fetchall()]
                cursor.execute(f"create table main.{table} ({', '.join(columns)})")
                with invoices.csv(self.data, table).open("rb") as file:
                    cursor.copy_expert(f"copy main.{table} from stdin (format csv, header)", file)
            cursor.execute("vacuum analyze")

    def _rename(self, old: str, new: str) -> None:
        self.sql(f"alter database {old} rename to {new}", "postgres")
