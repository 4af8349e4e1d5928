"""The flags that the manual of release 0.2 shows."""

import pytest

from tests.compat.support import words_of_help

FLAGS = {
    "play": "ascii coach continue mode opponents partner plain rules seed",
    "web": "coach host no-browser opponents partner port rules url",
    "review": "ascii coach hand json plain seat",
    "train": "against hands keep-every learn minutes out resume rules seed set start-from",
    "eval": "critic hands json no-critic pairs records rules scores seed sprt workers",
    "ladder": "json pairs plot rules seed workers",
    "crossplay": "json opponents pairs plot rules seed workers",
    "bench": "no-training seconds training",
    "serve": "seed",
}


@pytest.mark.parametrize("command", FLAGS)
def test_the_documented_flags_are_still_offered(command, capsys):
    assert {f"--{flag}" for flag in FLAGS[command].split()} <= words_of_help(command, capsys)
