"""The transcripts in the README and the tutorial are played, and must print what they show."""

import re
import shutil
from pathlib import Path

import pytest
from support.pages import Reader
from support.project import REPOSITORY


@pytest.mark.parametrize(
    ("page", "commands"), [("README.md", 5), pytest.param("docs/tutorial.md", 11, marks=pytest.mark.slow)]
)
def test_the_commands_print_what_the_page_shows(tmp_path, page, commands):
    reader = Reader(tmp_path)
    reader.follow((REPOSITORY / page).read_text(encoding="utf-8"))
    assert reader.commands == commands


@pytest.mark.slow
def test_the_dbt_tutorial_gates_the_shop_as_it_was_before_dqrun(tmp_path):
    of_dqrun = shutil.ignore_patterns("macros", "packages.yml", "dbt_packages", "target", "*.duckdb")
    shop = shutil.copytree(REPOSITORY / "examples/shop", tmp_path / "shop", ignore=of_dqrun)
    (shop / "dbt_project.yml").write_text((shop / "dbt_project.yml").read_text().split("models:")[0])
    reader = Reader(shop)
    reader.follow((REPOSITORY / "docs/dbt-tutorial.md").read_text(encoding="utf-8"))
    assert reader.commands == 8


def test_every_link_between_pages_leads_somewhere():
    pages = [REPOSITORY / "README.md", *REPOSITORY.glob("docs/*.md"), *REPOSITORY.glob("examples/*/README.md")]
    links = [(page, link) for page in pages for link in re.findall(r"\]\(([\w./-]+)[#)]", page.read_text("utf-8"))]
    assert [(page.name, link) for page, link in links if not (page.parent / link).exists()] == []
    listed = {Path(link).name for page, link in links if page == pages[0]}
    assert {path.name for path in REPOSITORY.glob("docs/*.md")} - listed == set()
