"""A consumer's dbt project, which a test drives as a user would."""

import csv
import gc
import io
import json
import os
import shutil
import subprocess
import sys
from contextlib import chdir, redirect_stderr, redirect_stdout
from dataclasses import dataclass
from pathlib import Path
from unittest import mock

import yaml

from dqrun._cli import main
from dqrun._warehouse.dbt_session import DbtSession
from support import dbt_programs

REPOSITORY = Path(__file__).resolve().parents[2]
SHARED_DATA = REPOSITORY.parent / "shared" / "data"
EXAMPLE = REPOSITORY / "examples" / "invoices"
RULE_COLUMNS = (EXAMPLE / "seeds" / "data_quality_rule.csv").read_text().splitlines()[0].split(",")
EXECUTE_COLUMNS = (EXAMPLE / "seeds" / "data_quality_rule_execute.csv").read_text().splitlines()[0].split(",")
# A seed has these only where a rule fills them in.
LATER_COLUMNS = ["rule_scope_code", "owner", "tags"]
POLICY_COLUMNS = ["override_policy_code", "approvers"]
SEED_DISPATCH = "dispatch:\n  - macro_namespace: dbt\n    search_order: [invoices, dqrun, dbt]\n"
_SHORT_NAMES = {
    "id": "data_quality_rule_id",
    "name": "rule_name",
    "type": "rule_type_code",
    "level": "rule_level_code",
    "code": "rule_script_type_code",
    "value": "check_value",
    "min": "min_value",
    "max": "max_value",
    "source": "data_quality_data_source_code",
    "step": "rule_process_step_code",
    "scope": "rule_scope_code",
    "policy": "override_policy_code",
    "status": "rule_execute_status_code",
    "threshold": "threshold_pass_percent",
}


def rule(check, column=None, **cells):
    """A rule's cells in both seeds, by their seed names or the short ones above."""
    return {"check_name": check, "data_name": column} | {_SHORT_NAMES.get(name, name): v for name, v in cells.items()}


@dataclass
class Result:
    status: int
    out: str
    err: str = ""

    @property
    def text(self):
        return self.out + self.err

    @property
    def json(self):
        return json.loads(self.out)

    @property
    def batch(self):
        assert len(self.json["batches"]) == 1, self.text
        return self.json["batches"][0]

    @property
    def counts(self):
        """{rule id: (verdict, passed, failed)}"""
        return {
            each["rule_id"]: (each["verdict"], each["pass_count"], each["fail_count"]) for each in self.batch["rules"]
        }


class Project:
    """Tests share one for each engine, so that dbt parses only what a test changes."""

    def __init__(self, path, warehouse, dbt_program=None):
        """`dbt_program` is the dbt 2 of --dbt. The runner is always the one in the tests' own environment."""
        self.path, self.warehouse, self.engine, self.dbt_program = path, warehouse, warehouse.name, dbt_program
        self._parse = None

    def reset(self):
        """An empty warehouse, and a project with no rules, feeds or models."""
        self.warehouse.empty()
        for path in self.path.iterdir():
            if path.name != "target":
                shutil.rmtree(path) if path.is_dir() and not path.is_symlink() else path.unlink()
        if self.dbt_program:
            self.warehouse.create_for_older_duckdb()
            shutil.rmtree(self.path / "target" / "schemas", ignore_errors=True)  # What dbt 2 knows of the old tables.
        (self.path / "dbt_packages").mkdir()
        (self.path / "dbt_packages" / "dqrun").symlink_to(REPOSITORY)
        self.write_yaml("packages.yml", {"packages": [{"local": str(REPOSITORY)}]})
        self.write_yaml("profiles.yml", {"invoices": {"target": "dev", "outputs": {"dev": self.warehouse.output()}}})
        shutil.copy(EXAMPLE / "dbt_project.yml", self.path)
        if self.engine == "spark":
            self.write("dbt_project.yml", (EXAMPLE / "dbt_project.yml").read_text() + SEED_DISPATCH)
        # With new times: dbt does not read a file again that is older than its last parse.
        shutil.copytree(EXAMPLE / "seeds", self.path / "seeds", copy_function=shutil.copyfile)
        # In a project with no macro at all, dbt raises and catches an error in every dispatch, which is slow.
        self.write("macros/own.sql", "{% macro own() %}{% endmacro %}")
        self.rules()
        self.settings()
        if hasattr(self.warehouse, "prove"):
            self.warehouse.prove(self)
        return self

    def type_name(self, name):
        """How dqrun describes a column of this type here."""
        return getattr(self.warehouse, "type_names", {}).get(name, name)

    def use_example(self, name="invoices"):
        """Everything of an example but its connection."""
        skipped = ("profiles.yml", "packages.yml", "dbt_project.yml", "dbt_packages", "target", "logs", "*.duckdb")
        source = REPOSITORY / "examples" / name
        shutil.copytree(source, self.path, dirs_exist_ok=True, ignore=shutil.ignore_patterns(*skipped))
        if (source / "dqrun.yml").exists():
            self.settings(**yaml.safe_load((source / "dqrun.yml").read_text()))
        return self

    def write(self, name, content):
        path = self.path / name
        path.parent.mkdir(parents=True, exist_ok=True)
        path.write_bytes(content if isinstance(content, bytes) else content.encode())
        return path

    def write_yaml(self, name, document):
        return self.write(name, yaml.safe_dump(document, sort_keys=False, allow_unicode=True))

    def edit(self, name, old, new):
        text = (self.path / name).read_text()
        assert old in text
        self.write(name, text.replace(old, new))

    def override_dialect(self, macros):
        dispatch = "dispatch:\n  - macro_namespace: dqrun\n    search_order: [invoices, dqrun]\n"
        self.write("macros/dialect.sql", macros)
        self.write("dbt_project.yml", (self.path / "dbt_project.yml").read_text() + dispatch)

    def settings(self, **settings):
        """Write dqrun.yml. Files count as settled at once."""
        self.write_yaml("dqrun.yml", {"settle_seconds": 0} | settings)

    def rules(self, *rules, source="test"):
        """Write both seeds. By default a rule is GATING, at POST_STAGE, with its position as its id."""
        rows = [
            {"data_quality_rule_id": number, "rule_name": f"rule {number}", "rule_type_code": "GATING"}
            | {"data_quality_data_source_code": source, "rule_process_step_code": "POST_STAGE"}
            | cells
            for number, cells in enumerate(rules, 1)
        ]
        used = {name for row in rows for name in row}
        assert not used - {*RULE_COLUMNS, *EXECUTE_COLUMNS, *LATER_COLUMNS, *POLICY_COLUMNS}
        of_rule = RULE_COLUMNS + [name for name in LATER_COLUMNS if name in used]
        of_execute = EXECUTE_COLUMNS + [name for name in POLICY_COLUMNS if name in used]
        for name, columns in (("data_quality_rule", of_rule), ("data_quality_rule_execute", of_execute)):
            text = io.StringIO()
            writer = csv.DictWriter(text, columns, extrasaction="ignore", lineterminator="\n")
            writer.writeheader()
            writer.writerows(rows)
            self.write(f"seeds/{name}.csv", text.getvalue())

    def sql(self, statement):
        return self.warehouse.sql(statement)

    def table(self, name, columns, rows):
        """Create main.<name> anew. `columns` is SQL, such as "id integer, name text"."""
        self.sql(f"drop table if exists main.{name}")
        self.sql(f"create table main.{name} ({columns})")
        if rows:
            self.warehouse.insert(f"main.{name}", rows)

    def tables(self, schema):
        if hasattr(self.warehouse, "tables"):
            return self.warehouse.tables(schema)
        rows = self.sql(f"select table_name from information_schema.tables where table_schema = '{schema}'")
        return sorted(name for (name,) in rows)

    def dqrun(self, *arguments):
        """The CLI, in this process: a new one would spend seconds importing dbt."""
        out, err = io.StringIO(), io.StringIO()
        with chdir(self.path), redirect_stdout(out), redirect_stderr(err), self._keeping_the_parse():
            try:
                main([str(argument) for argument in arguments])
            except SystemExit as ended:
                result = Result(ended.code, out.getvalue(), err.getvalue())
        if self.engine == "spark":
            gc.collect()  # The JVM keeps a statement's memory until Python has let go of its DataFrame.
        assert "failed unexpectedly" not in result.err, result.err
        return result

    def _keeping_the_parse(self):
        """As a Session does: dbt parses again only when a file, a flag or the environment has changed."""
        load = DbtSession._load

        def load_or_keep(session, earlier):
            self._parse = load(session, earlier or self._parse)
            return self._parse

        return mock.patch.object(DbtSession, "_load", load_or_keep)

    def start(self, *arguments, program=("-m", "dqrun")):
        """The CLI as a process of its own."""
        return subprocess.Popen(
            [sys.executable, *program, *map(str, arguments)],
            cwd=self.path,
            env=os.environ | {"PYTHONPATH": str(REPOSITORY)},
            stdout=subprocess.PIPE,
            stderr=subprocess.PIPE,
            text=True,
        )

    def dbt(self, *arguments):
        """The result also has `nodes`, {name: status}, and `messages`, {name: what dbt says of it}."""
        if self.dbt_program:
            status, out, runs = dbt_programs.as_a_process(self.dbt_program, self.path, arguments)
        else:
            status, out, runs = dbt_programs.in_this_process(self.path, arguments)
        result = Result(status, out)
        result.nodes = {name: status for name, (status, _) in runs.items()}
        result.messages = {name: message for name, (_, message) in runs.items()}
        return result


def finish(process):
    out, err = process.communicate(timeout=300)
    return Result(process.returncode, out, err)
