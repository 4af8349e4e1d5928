"""A clone without symbolic links, as Git for Windows and source archives make."""

import shutil
import subprocess
import sys
from pathlib import Path

import pytest

ROOT = Path(__file__).parents[2]
LINKED = ("agents", "models", "training")


@pytest.mark.parametrize("as_text", [True, False], ids=["links as text files", "links left out"])
def test_the_folders_beside_the_package_are_found(tmp_path, as_text):
    skipped = shutil.ignore_patterns(*LINKED, "benchmarks", "table", "__pycache__")
    shutil.copytree(ROOT / "spades_env", tmp_path / "spades_env", ignore=skipped)
    for name in LINKED:
        (tmp_path / name).mkdir()
        (tmp_path / name / "__init__.py").touch()
        if as_text:
            (tmp_path / "spades_env" / name).write_text(f"../{name}")
    program = (
        f"for name in {LINKED}: print(__import__('spades_env.' + name, fromlist='_').__file__)"
    )
    found = subprocess.check_output([sys.executable, "-c", program], cwd=tmp_path, text=True)
    assert found.splitlines() == [str(tmp_path / name / "__init__.py") for name in LINKED]
