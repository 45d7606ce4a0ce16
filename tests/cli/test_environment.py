"""dbt's environment variables."""

import shlex

import pytest
from support.project import Project, rule


@pytest.mark.slow
def test_dqrun_opens_the_warehouse_that_dbt_opens(duckdb_project, monkeypatch):
    project = duckdb_project
    output = project.warehouse.output() | {"path": str(project.warehouse.path)}
    wrong = output | {"path": str(project.path / "wrong.duckdb")}
    profile = {"target": "dev", "outputs": {"dev": wrong, "live": wrong}}
    project.write_yaml("profiles.yml", {"invoices": profile, "other": profile})
    chosen = {"target": "dev", "outputs": {"dev": wrong, "live": output}}
    project.write_yaml("jobs/my profiles/profiles.yml", {"invoices": profile, "other": chosen})
    project.rules(rule("not_null", "id"))
    project.write("models/test.sql", "{{ dqrun.gate() }} select cast(null as integer) as id")
    for name, new, old in (
        ("PROJECT_DIR", "..", "."),
        ("PROFILES_DIR", "my profiles", ".."),
        ("PROFILE", "other", "invoices"),
        ("TARGET", "live", "dev"),
    ):
        monkeypatch.setenv(f"DBT_ENGINE_{name}", new)
        monkeypatch.setenv(f"DBT_{name}", old)
    elsewhere = Project(project.path / "jobs", project.warehouse)

    assert elsewhere.dbt("build", "--select", "+test").nodes["test"] == "error"
    override, build, _ = map(shlex.split, elsewhere.dqrun("status", "--json").batch["next_commands"])
    folders = ["--project-dir", str(project.path), "--profiles-dir", str(project.path / "jobs/my profiles")]
    assert override[-6:] == [*folders, "--target", "live"]
    assert build[-8:] == [*folders, "--profile", "other", "--target", "live"]

    project.rules(rule("not_null", "id"), rule("between", "id", max=0))
    project.table("t", "id integer", [(1,)])
    for name, value in (("EXCLUDE_RESOURCE_TYPES", "seed"), ("EMPTY", "true")):
        monkeypatch.setenv(f"DBT_ENGINE_{name}", value)
        monkeypatch.setenv(f"DBT_{name}", value)  # dbt would copy it there, for good.
    assert elsewhere.dqrun("check", "test", "main.t", "--json").counts == {1: ("P", 1, 0), 2: ("F", 0, 1)}
    assert not (project.path / "wrong.duckdb").exists()
