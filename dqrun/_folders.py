"""Where dqrun keeps its working files in a project."""

from pathlib import Path


def work_folder(root: Path) -> Path:
    return root / "target" / "dqrun"
