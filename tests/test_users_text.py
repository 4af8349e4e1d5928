"""Whatever a user types stays text in what `serve`, `export` and tyro print."""

import pytest

from spades_env import Game
from spades_env.cli import main
from tests.table.support import seated

TYPED, SHOWN = "[red]\x1b[2J\n\udcff", r"[red]\x1b[2J\n\udcff"


@pytest.mark.parametrize(
    "arguments",
    [
        [TYPED],
        ["serve", f"./{TYPED}"],
        ["serve", "easy", TYPED],
        ["serve", "easy", f"--{TYPED}"],
        ["export", "out", TYPED],
        ["export", "out"],
    ],
    ids=ascii,
)
def test_an_error_escapes_control_characters(arguments, tmp_path, monkeypatch, capfd):
    monkeypatch.setenv("SPADES_HOME", str(tmp_path / TYPED))
    try:
        status = main(arguments)
    except SystemExit as stop:
        status = stop.code
    assert status == 2
    assert SHOWN in capfd.readouterr().err


def test_export_escapes_its_folder(tmp_path, monkeypatch, capfd):
    monkeypatch.setenv("SPADES_HOME", str(tmp_path))
    seated(Game(seed=1)).close()
    assert main(["export", str(tmp_path / TYPED)]) == 0
    assert capfd.readouterr().out == f"Wrote 1 record to {tmp_path / SHOWN}.\n"
