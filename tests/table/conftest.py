import io
from functools import partial

import pytest

from spades_env.agents.coach.judge import Judge
from spades_env.cli import main
from spades_env.table import agent_pool
from spades_env.table.commands import SECONDS_A_MOVE
from spades_env.table.tui import repeats, table_screen


@pytest.fixture(autouse=True)
def folder(tmp_path, monkeypatch):
    """Every test, and every process that it starts, has a data folder of its own."""
    monkeypatch.setenv("SPADES_HOME", str(tmp_path / "home"))
    monkeypatch.delenv("NO_COLOR", raising=False)
    monkeypatch.setitem(SECONDS_A_MOVE, "normal", 0)
    # So that no test depends on how fast its keys arrive.
    monkeypatch.setattr(repeats, "REPEAT_SECONDS", 0)
    monkeypatch.setattr(table_screen, "_DIGIT_SECONDS", 3600)
    monkeypatch.setattr(agent_pool, "Judge", partial(Judge, playouts=48))
    return tmp_path / "home"


@pytest.fixture
def spades(monkeypatch, capsys):
    def run(*arguments, typed=""):
        stream = io.BytesIO(typed if isinstance(typed, bytes) else typed.encode())
        monkeypatch.setattr("sys.stdin", io.TextIOWrapper(stream, "utf-8"))
        status = main(list(map(str, arguments)))
        return status, "".join(capsys.readouterr())

    return run
