"""The checkout, outside which no tool looks."""

import subprocess
import sys
from pathlib import Path

ROOT = (Path(__file__).parent.parent / "checkout").resolve()


def within(folder: Path, name: str) -> Path:
    """The path of this name, unless it leads out of the folder, as `..` or a link can."""
    path = (folder / name).resolve()
    if not path.is_relative_to(folder):
        sys.exit(f"{name} is outside {folder.name}")
    return path


def git(folder: Path, *arguments: str) -> list[str]:
    """The entries that a git command prints with `-z`."""
    if not (ROOT / ".git").exists():
        sys.exit("there is no checkout; `sh setup.sh` makes one")
    # Left to search, git could find another repository.
    command = ["git", f"--git-dir={ROOT / '.git'}", f"--work-tree={ROOT}", "--no-optional-locks", *arguments, "-z"]
    printed = subprocess.run(command, cwd=folder, stdout=subprocess.PIPE, check=True).stdout
    return printed.decode(errors="replace").split("\0")[:-1]
