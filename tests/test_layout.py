"""Commands start lightly, and the wheel holds all that the checkout does."""

import os
import shutil
import subprocess
import sys
import zipfile
from pathlib import Path

import pytest

from spades_env.cli import _COMMANDS

ROOT = Path(__file__).parents[1]
FOLDERS = ("spades_env", "agents", "training", "models", "benchmarks")


def sources():
    for folder in FOLDERS:
        for place, _, names in os.walk(ROOT / folder):
            for path in (Path(place, name) for name in names if name.endswith(".py")):
                parts = path.relative_to(ROOT).with_suffix("").parts
                yield ".".join(parts).removeprefix("spades_env."), path


def modules_after(code):
    script = f"import sys\ntry:\n    {code}\nfinally:\n    print(*sys.modules)"
    done = subprocess.run(
        [sys.executable, "-c", script], capture_output=True, text=True, check=True
    )
    return set(done.stdout.splitlines()[-1].split())


@pytest.mark.parametrize("command", ["", *_COMMANDS])
def test_help_loads_nothing_heavy(command):
    code = f"from spades_env.cli import main; main({[*command.split(), '--help']})"
    assert not modules_after(code) & {"numba", "torch", "textual"}


@pytest.mark.slow
def test_champion_plays_without_torch():
    code = "from spades_env.agents import evaluate; evaluate('champion', 'easy', pairs=1)"
    assert "torch" not in modules_after(code)


@pytest.mark.slow
def test_the_wheel_holds_every_file_under_one_name(tmp_path):
    source = tmp_path / "source"
    for folder in FOLDERS:
        skipped = shutil.ignore_patterns("__pycache__")
        shutil.copytree(ROOT / folder, source / folder, symlinks=True, ignore=skipped)
    for name in ("pyproject.toml", "README.md", "LICENSE"):
        shutil.copy(ROOT / name, source)
    build = [
        sys.executable,
        "-m",
        "build",
        "--wheel",
        "--no-isolation",
        "--outdir",
        tmp_path,
        source,
    ]
    subprocess.run(build, check=True, capture_output=True)
    with zipfile.ZipFile(next(tmp_path.glob("*.whl"))) as wheel:
        packed = {name for name in wheel.namelist() if ".dist-info/" not in name}
    modules = {f"spades_env/{module.replace('.', '/')}.py" for module, _ in sources()}
    data = ("models/champion.safetensors", "models/exploiter.toml", "py.typed")
    assert modules | {f"spades_env/{name}" for name in data} <= packed
    page = (ROOT / "spades_env/table/web/static").rglob("*.*")
    assert {path.relative_to(ROOT).as_posix() for path in page} <= packed
    assert all(name.startswith("spades_env/") for name in packed)
