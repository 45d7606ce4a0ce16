"""dbt's parse of a project, and whether it still holds."""

import os
from collections.abc import Iterator
from contextlib import suppress
from pathlib import Path
from typing import Any


class Parse:
    def __init__(self, manifest: Any, flags: list[str], config: Any, started_ns: int) -> None:
        """`config` is dbt's, and says where the project and its packages keep their files."""
        self.manifest = manifest
        self._flags, self._environment = flags, dict(os.environ)
        self._patterns = list(_patterns(config))
        self._files = self._look()
        # A file that was saved during the parse may have been read before.
        self.is_spent = any(changed_ns >= started_ns for changed_ns, *_ in self._files.values())

    def holds_for(self, flags: list[str]) -> bool:
        return not self.is_spent and (self._flags, self._environment, self._files) == (flags, os.environ, self._look())

    def _look(self) -> dict[Path, tuple[int, int, int, int]]:
        files = {}
        for folder, pattern in self._patterns:
            with suppress(OSError):  # A folder that goes meanwhile is a change like any other.
                for path in folder.glob(pattern):
                    with suppress(OSError):
                        found = path.stat()
                        files[path] = (found.st_ctime_ns, found.st_mtime_ns, found.st_size, found.st_ino)
        return files


def _patterns(config: Any) -> Iterator[tuple[Path, str]]:
    yield Path(config.args.PROFILES_DIR), "profiles.yml"
    packages = Path(config.project_root, config.packages_install_path)
    yield packages, "*/dbt_project.yml"
    for project in config.load_dependencies().values():
        root = Path(project.project_root)
        if project is config or root.is_relative_to(packages):  # The others are dbt's own macros.
            yield from ((root, pattern) for pattern in ("*.yml", ".dbtignore"))
            yield from ((root / folder, "**/*") for folder in {*project.all_source_paths, *project.docs_paths})
