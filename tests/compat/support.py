"""What the tests of every release share."""

import pytest

from spades_env.cli import main


def words_of_help(command, capsys):
    with pytest.raises(SystemExit):
        main([command, "--help"])
    return set(capsys.readouterr().out.replace(",", " ").split())
