"""`init`: a new project with the invoice example, or the missing pieces of an existing one."""

import os
import re
import shutil
from dataclasses import dataclass, field
from pathlib import Path
from typing import Any

import yaml

from dqrun._errors import DqrunError

_VENDORED = "vendor/dqrun"
_PACKAGE_PARTS = ("dbt_project.yml", "macros", "models", "seeds")
_EXAMPLE_PARTS = ("dbt_project.yml", "profiles.yml", "dqrun.yml", "seeds", "landing")
_RULE_TABLES = ("data_quality_rule", "data_quality_rule_execute")
_SEED_PROPERTIES = "data_quality_rules.yml"
_IGNORED = "target/\nlogs/\ndbt_packages/\nlanding/\narchive/\noutbox/\n*.duckdb\n*.duckdb.wal\n.user.yml\n"
_NO_FEEDS = (
    "# Files to gate, scripts and notices; see docs/feeds.md in dqrun. dbt gates need nothing here.\nfeeds: {}\n"
)


@dataclass
class Scaffold:
    root: Path
    is_new: bool
    written: list[str] = field(default_factory=list)
    needs_deps: bool = False

    def add(self, name: str | Path, content: str) -> None:
        """Never overwrites."""
        path = self.root / name
        if not path.exists():
            path.parent.mkdir(parents=True, exist_ok=True)
            path.write_text(content, encoding="utf-8")
            self.written.append(Path(name).as_posix())


def initialise(root: Path) -> Scaffold:
    scaffold = Scaffold(root, is_new=not (root / "dbt_project.yml").exists())
    example = _bundled() / "examples" / "invoices"
    try:
        if scaffold.is_new:
            for part in _EXAMPLE_PARTS:
                for path in sorted((example / part).glob("*")) or [example / part]:
                    scaffold.add(path.relative_to(example), path.read_text(encoding="utf-8"))
            scaffold.add(".gitignore", _IGNORED)
        project = _read_yaml(root / "dbt_project.yml")
        if project.get("name") == "dqrun":
            raise DqrunError("This is the dqrun package itself. Name another folder: dqrun init DIR")
        _add_rule_seeds(scaffold, project, example)
        scaffold.add("dqrun.yml", _NO_FEEDS)
        _add_package(scaffold, project)
    except OSError as error:
        raise DqrunError(f"Cannot set up {root}: {error}. Check the path and its permissions.") from error
    return scaffold


def _bundled() -> Path:
    """The dbt package: inside the wheel, or at the root of a checkout."""
    python_package = Path(__file__).resolve().parent.parent
    return python_package / "_bundled" if (python_package / "_bundled").is_dir() else python_package.parent


def _read_yaml(path: Path) -> dict[str, Any]:
    try:
        document = yaml.safe_load(path.read_text(encoding="utf-8-sig")) if path.exists() else None
    except (yaml.YAMLError, ValueError):
        raise DqrunError(f"{path} is not valid YAML. Correct it, then run `dqrun init` again.") from None
    return document if isinstance(document, dict) else {}


def _add_rule_seeds(scaffold: Scaffold, project: dict[str, Any], example: Path) -> None:
    """Headers only: an existing project has no use for the example's rules."""
    seed_folders = project.get("seed-paths") or ["seeds"]
    folders = [scaffold.root / name for name in [*seed_folders, *project.get("model-paths", ["models"])]]
    present = {path.stem for folder in folders for path in folder.rglob("data_quality_rule*.[cs][sq][vl]")}
    missing = [name for name in _RULE_TABLES if name not in present]
    for name in missing:
        header = (example / "seeds" / f"{name}.csv").read_text(encoding="utf-8").splitlines()[0]
        scaffold.add(Path(seed_folders[0], f"{name}.csv"), header + "\n")
    if missing:
        heading, *entries = re.split(r"(?m)^(?=  - name: )", (example / "seeds" / _SEED_PROPERTIES).read_text("utf-8"))
        wanted = [entry for entry in entries if entry.split()[2] in missing]
        scaffold.add(Path(seed_folders[0], _SEED_PROPERTIES), heading + "".join(wanted))


def _add_package(scaffold: Scaffold, project: dict[str, Any]) -> None:
    root = scaffold.root
    listing = root / ("dependencies.yml" if "packages" in _read_yaml(root / "dependencies.yml") else "packages.yml")
    packages = _read_yaml(listing).get("packages") or []
    installed = root / project.get("packages-install-path", "dbt_packages") / "dqrun"
    if {"local": _VENDORED} not in packages:
        if installed.exists() or any(
            re.search(r"dqrun(\.git)?/?$", str(v)) for each in packages for v in each.values()
        ):
            scaffold.needs_deps = not installed.exists()
            return
        _list_package(listing, packages)
        scaffold.written.append(listing.name)

    # Renewed each time, which is how the macros follow an upgrade of the runner.
    vendored = root / _VENDORED
    shutil.rmtree(vendored, ignore_errors=True)
    vendored.mkdir(parents=True)
    for part in _PACKAGE_PARTS:
        (shutil.copytree if (_bundled() / part).is_dir() else shutil.copy)(_bundled() / part, vendored / part)
    scaffold.written.append(f"{_VENDORED}/")

    # What `dbt deps` does for a local package, without fetching the project's other packages.
    installed.parent.mkdir(parents=True, exist_ok=True)
    installed.unlink() if installed.is_symlink() else shutil.rmtree(installed, ignore_errors=True)
    try:
        installed.symlink_to(os.path.relpath(vendored, installed.parent), target_is_directory=True)
    except OSError:  # Windows allows links only to some users.
        shutil.copytree(vendored, installed)


def _list_package(listing: Path, packages: list[Any]) -> None:
    """Edits the text, so that the user's comments stay."""
    text = listing.read_text(encoding="utf-8-sig") if listing.exists() else ""
    item = re.search(r"(?m)^( *)- ", text[text.find("packages:") :])
    entry = f"packages:\n{item[1] if item and packages else '  '}- local: {_VENDORED}"
    edited, found = re.subn(r"(?m)^packages:( *\[ *\])?(?= *(#.*)?$)", entry, text)
    if not found and packages:
        raise DqrunError(f"Add `local: {_VENDORED}` to the packages in {listing}, then run `dqrun init` again.")
    listing.write_text(edited if found else f"{text}\n{entry}\n".lstrip("\n"), encoding="utf-8")
