"""What every result says about how it was made, and how a notebook shows it."""

import hashlib
import json
import pickle
import shutil
from importlib.metadata import version
from xml.etree import ElementTree

import pytest

from spades_env.agents import (
    evaluate,
    evaluate_crossplay,
    evaluate_hands,
    evaluate_ladder,
    load_agent,
)
from spades_env.agents.arena.provenance import agent_details
from spades_env.agents.names import model_path
from spades_env.cli import main
from spades_env.cli.measuring import save_plot

CHAMPION_V1 = "3c0ee4da06ee2f7127ea196abef2ffd4d992f2e1ef00260b7bb8e4ca76b2f8d5"
ROOKIE_1 = "eabece6eee11e05415ae3b4bf0bb3357aeece1b51289604ed8b8efd2594eca81"
ROOKIE_2 = "5b47b0f99988e282e692542c0ddf36c2f81ae880bfcb0b494564b946630bc96a"
STANDARD = {"name": "standard", "sha256": None}


@pytest.mark.parametrize(
    ("name", "resolved", "sha256"),
    [
        ("Medium", "standard", None),
        ("hard:30", "expert:30", None),
        ("Champion-v1", "champion-v1", CHAMPION_V1),
        ("Champion-v1-search:8", "champion-v1-search:8", CHAMPION_V1),
        ("baiter", "baiter", CHAMPION_V1),
        ("rookie-1-v1", "rookie-1-v1", ROOKIE_1),
        ("rookie-2-v1", "rookie-2-v1", ROOKIE_2),
        ("cmd:cat", "cmd:cat", None),
    ],
)
def test_an_agent_has_its_resolved_name_and_its_files_hash(name, resolved, sha256):
    with load_agent(name) as agent:
        assert agent_details([agent]) == {name: {"name": resolved, "sha256": sha256}}


def test_the_hash_is_of_the_file_that_was_loaded_even_in_a_copy(tmp_path):
    file = shutil.copy(model_path("rookie-1"), tmp_path / "model.safetensors")
    assert hashlib.sha256(file.read_bytes()).hexdigest() == ROOKIE_1
    agent = load_agent(f"bids=medium,cards={tmp_path}-search+medium")
    shutil.copy(model_path("rookie-2"), file)  # as a run that is still training does
    (details,) = agent_details([pickle.loads(pickle.dumps(agent))]).values()
    search = {"name": f"{file.as_posix()}-search", "sha256": ROOKIE_1}
    spliced = f"bids=standard,cards={search['name']}"
    assert details == {
        "name": f"{spliced}+standard",
        "sha256": None,
        "parts": [{"name": spliced, "sha256": None, "parts": [STANDARD, search]}, STANDARD],
    }


def test_two_models_with_one_name_are_both_listed():
    agents = [load_agent(name) for name in ("rookie-1", "rookie-2", "rookie-1")]
    for agent in agents:
        agent.name = "mine"
    hashes = {name: entry["sha256"] for name, entry in agent_details(agents).items()}
    assert hashes == {"mine": ROOKIE_1, "mine (2)": ROOKIE_2}


@pytest.mark.parametrize(
    "command", ["eval --pairs 1", "eval --hands 2", "ladder --pairs 1", "crossplay --pairs 1"]
)
def test_every_result_says_what_made_it_and_repeats_byte_for_byte(command, capsys):
    name, *flags = command.split()
    printed = []
    for workers in "12":
        flags_here = [*flags, "--rules", "max_hands=1", "--json", "--workers", workers]
        assert main([name, "rookie-1", "medium", *flags_here]) == 0
        printed.append(capsys.readouterr().out)
    assert printed[0] == printed[1]
    result = json.loads(printed[0])
    assert result["version"] == version("spades-env")
    assert list(result["agents"].items()) == [
        ("rookie-1", {"name": "rookie-1", "sha256": ROOKIE_1}),
        ("medium", STANDARD),
    ]


@pytest.mark.slow
@pytest.mark.parametrize("suffix", [".svg", ".pdf"])
def test_a_plot_holds_no_date_and_no_random_id(suffix, tmp_path, monkeypatch):
    from matplotlib.figure import Figure

    for day in "12":
        monkeypatch.setenv("SOURCE_DATE_EPOCH", f"{day}000000")  # matplotlib's clock
        figure = Figure(figsize=(1, 1))
        figure.subplots().plot([0, 1], "o")
        save_plot(figure, tmp_path / f"{day}{suffix}")
    assert (tmp_path / f"1{suffix}").read_bytes() == (tmp_path / f"2{suffix}").read_bytes()


def test_a_notebook_shows_the_figures_and_a_name_as_text():
    odd = load_agent("noisy")
    odd.name = "<script>$a$ & b\x1b"
    how = {"rules": "target=100", "seed": 1}
    matches, hands = evaluate(odd, "easy", pairs=9, **how), evaluate_hands(odd, "easy", hands=20)
    ladder = evaluate_ladder(["easy", odd], pairs=9, **how)
    crossplay = evaluate_crossplay(["easy", odd], pairs=2, **how)
    for result, figure in [
        (matches, f"{matches.win_rate:.1%} ({matches.win_rate_ci[0]:.1%} to "),
        (hands, f"{hands.chance_per_hand:+.2%}"),
        (ladder, f"{ladder.ratings[0].elo:.0f} ("),
        (crossplay, f"{crossplay.points_per_hand[0][1]:+.1f}"),
    ]:
        text = "".join(ElementTree.fromstring(f"<div>{result._repr_html_()}</div>").itertext())
        assert r"<script>$a$ & b\x1b" in text
        assert figure in text
