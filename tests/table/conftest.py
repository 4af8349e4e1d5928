import pytest

from spades_env.table.tui import flow


@pytest.fixture(autouse=True)
def folder(tmp_path, monkeypatch):
    """Every test, and every process that it starts, has a data folder of its own."""
    monkeypatch.setenv("SPADES_HOME", str(tmp_path / "home"))
    monkeypatch.delenv("NO_COLOR", raising=False)
    monkeypatch.setitem(flow.BEATS, "normal", 0)
    return tmp_path / "home"
