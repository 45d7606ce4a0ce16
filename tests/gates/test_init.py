"""`dqrun init` in a dbt project that exists."""

import re
import shutil

import pytest
import yaml
from gates.gating import gate

import dqrun

VENDORED = {"local": "vendor/dqrun"}


def files(root):
    return {path: path.read_bytes() for path in root.rglob("*") if path.is_file() and "vendor" not in path.parts}


@pytest.fixture
def root(tmp_path):
    (tmp_path / "dbt_project.yml").write_text("name: shop\nprofile: shop\nseed-paths: [data]\n")
    return tmp_path


def test_it_adds_empty_rule_seeds_and_the_package_and_nothing_the_second_time(root):
    assert dqrun.init(root).written == [
        "data/data_quality_rule.csv",
        "data/data_quality_rule_execute.csv",
        "data/data_quality_rules.yml",
        "macros/dqrun.sql",
        "dqrun.yml",
        "packages.yml",
        "vendor/dqrun/",
    ]
    assert len((root / "data" / "data_quality_rule.csv").read_text().splitlines()) == 1
    assert (root / "dbt_packages" / "dqrun" / "macros" / "gate" / "gate.sql").is_file()
    before = files(root)
    assert dqrun.init(root).written == ["vendor/dqrun/"]
    assert files(root) == before


def test_it_hands_on_only_the_macros_that_the_project_lacks(root):
    (root / "macros").mkdir()
    (root / "macros" / "dqrun.sql").write_text("{%- macro is_incremental() %}{% endmacro %}")
    assert "macros/dqrun_bridges.sql" in dqrun.init(root).written
    assert re.findall(r"macro (\w+)", (root / "macros" / "dqrun_bridges.sql").read_text()) == ["get_test_sql"]


@pytest.mark.parametrize(
    ("name", "text", "others"),
    [
        ("packages.yml", "# ours\npackages:\n    - package: a/b  # pinned\n", [{"package": "a/b"}]),
        ("packages.yml", "packages: []  # ours\n", []),
        ("packages.yml", "# ours", []),
        ("dependencies.yml", "projects:\n  - name: ours\npackages:\n- local: ../b\n", [{"local": "../b"}]),
    ],
)
def test_other_packages_and_comments_stay(root, name, text, others):
    (root / name).write_text(text)
    assert ("dbt deps" in dqrun.init(root).next_commands) == bool(others)
    assert yaml.safe_load((root / name).read_text())["packages"] == [VENDORED, *others]
    assert "ours" in (root / name).read_text()


def test_the_line_ends_stay_and_a_list_on_one_line_is_not_rewritten(root):
    listing = root / "packages.yml"
    listing.write_bytes(b"packages: [{package: a/b}]\r\n")
    with pytest.raises(dqrun.DqrunError, match="Add `local: vendor/dqrun`"):
        dqrun.init(root)
    assert listing.read_bytes() == b"packages: [{package: a/b}]\r\n"
    listing.write_bytes(b"packages:\r\n- package: a/b\r\n")
    dqrun.init(root)
    assert listing.read_bytes() == b"packages:\r\n- local: vendor/dqrun\r\n- package: a/b\r\n"


def test_a_package_from_git_is_left_alone(root):
    text = "packages:\n  - git: https://example.com/dqrun.git\n"
    (root / "packages.yml").write_text(text)
    assert "dbt deps" in dqrun.init(root).next_commands
    assert (root / "packages.yml").read_text() == text
    assert not (root / "vendor").exists()


@pytest.mark.slow
def test_it_fits_the_column_types_to_seeds_that_are_there(duckdb_project, recwarn):
    project = duckdb_project
    shutil.rmtree(project.path / "seeds")
    project.write(
        "seeds/data_quality_rule.csv",
        "\ufeffData_Quality_Rule_Id;Rule_Name;Rule_Type_Code;Check_Name;Data_Name;Check_Value\r\n"
        "1;Agent;GATING;in_set;code;007\r\n",
    )
    gate(project, "coded", "", "select '007' as code")
    assert project.dbt("parse").status == 0
    assert project.dqrun("init").status == 0
    with (project.path / "seeds" / "data_quality_rule_execute.csv").open("a") as seed:
        seed.write("coded,1,POST_STAGE,,\n")

    built = project.dbt("build", "--warn-error", "--select", "+coded")
    assert built.status == 0, built.out
    assert project.sql("select code from main.coded") == [("007",)]
    assert not [warning for warning in recwarn if "does not match the name of any column" in str(warning.message)]
