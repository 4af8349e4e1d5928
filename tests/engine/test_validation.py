"""A fault in a config, message or file is reported in one sentence that names the field."""

from dataclasses import dataclass, field
from typing import Annotated, Literal

import pytest
from pydantic import Field

from spades_env.errors import SpadesError
from spades_env.validation import Bool, Int, NewerFileError, Number, split_version, validate

Seat = Annotated[Int, Field(ge=0, le=3)]
Day = Annotated[str, Field(pattern=r"^\d{4}-\d\d-\d\d$", description="a date")]


@dataclass(frozen=True)
class Network:
    widths: tuple[Int, ...] = ()

    def __post_init__(self):
        if len(self.widths) > 2:
            raise SpadesError("two layers are enough")


@dataclass(frozen=True)
class Example:
    seat: Seat
    dealer: Seat | None = None
    rate: Number = 0.5
    hidden: Bool = False
    pace: Literal["slow", "fast"] = "slow"
    scores: tuple[Int, Int] = (0, 0)
    name: str = ""
    move: Int | str = 0
    network: Network | None = None
    daily: dict[Day, Int] = field(default_factory=dict)


def test_sound_input_builds_the_type():
    data = {"seat": 1, "rate": 1, "scores": [3, 4], "network": {"widths": [8]}, "name": "\udcff"}
    expected = Example(1, rate=1.0, scores=(3, 4), network=Network((8,)), name="\udcff")
    assert validate(Example, data) == expected


@pytest.mark.parametrize(
    ("change", "message"),
    [
        ({"seat": 4}, "seat must be a whole number from 0 to 3, not 4"),
        ({"seat": "1"}, "seat must be a whole number from 0 to 3, not '1'"),
        ({"seat": True}, "seat must be a whole number from 0 to 3, not True"),
        ({"dealer": 9}, "dealer must be a whole number from 0 to 3 or null, not 9"),
        ({"rate": float("nan")}, "rate must be a number, not nan"),
        ({"hidden": 1}, "hidden must be true or false, not 1"),
        ({"pace": "fats"}, "unknown pace 'fats': did you mean 'fast'?"),
        ({"pace": 3}, "pace must be one of slow, fast, not 3"),
        ({"scores": [1]}, "scores must be a list of 2 items, not [1]"),
        ({"scores": [1, 2.5]}, "scores[1] must be a whole number, not 2.5"),
        ({"move": []}, "move must be a whole number or text, not []"),
        ({"network": {"widths": [1, "x"]}}, "network.widths[1] must be a whole number, not 'x'"),
        ({"network": {"widths": [1, 2, 3]}}, "two layers are enough"),
        ({"network": {"width": []}}, "unknown key 'width': did you mean 'widths'?"),
        ({"daily": {"today": 1}}, "a key of daily must be a date, not 'today'"),
        ({"daily": {"2026-01-02": "x"}}, "daily.2026-01-02 must be a whole number, not 'x'"),
    ],
)
def test_a_fault_is_named(change, message):
    with pytest.raises(SpadesError) as error:
        validate(Example, {"seat": 0} | change)
    assert str(error.value) == message


def test_a_misspelt_key_is_reported_before_the_key_that_it_leaves_missing():
    with pytest.raises(SpadesError, match="unknown setting 'saet': did you mean 'seat'"):
        validate(Example, {"saet": 0}, noun="setting")
    with pytest.raises(SpadesError, match="seat is missing"):
        validate(Example, {})


def test_a_newer_file_is_told_apart_from_a_damaged_one():
    assert split_version({"format": "f", "version": 1, "a": 2}, "f", 2) == (1, {"a": 2})
    with pytest.raises(NewerFileError):
        split_version({"format": "f", "version": 3}, "f", 2)
    with pytest.raises(SpadesError, match="not a f file"):
        split_version({"version": 1}, "f", 2)
