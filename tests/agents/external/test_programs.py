"""`cmd:` programs, well and badly behaved."""

import copy
import shlex
import signal
import sys
import time
from pathlib import Path

import numpy as np
import pytest

from spades_env import Game
from spades_env.agents import AgentError, evaluate, load_agent
from spades_env.agents.external.process import command_line
from spades_env.cards import NIL
from spades_env.cli import main

SHORT = {"pairs": 2, "rules": "max_hands=1"}
OPENINGS = [Game(seed=seed).view() for seed in range(6)]
# It takes each read for one whole request, as many a quick bot does.
FIRST_LEGAL = """
import json, os
while data := os.read(0, 65536):
    print(json.dumps({"action": json.loads(data)["legal"][0]}), flush=True)
"""


def program(code, options=""):
    return f"cmd{options}:" + shlex.join([sys.executable, "-S", "-c", code])


@pytest.mark.slow
def test_a_served_agent_plays_as_it_does_in_process():
    served = shlex.join([sys.executable, "-m", "spades_env", "serve", "standard"])
    rules = "jjdd,nil_exchange=4,target=250,first_hand_bids_itself=true"
    through, direct = (
        evaluate(name, "easy", pairs=2, rules=rules)
        for name in (f"cmd(pipeline=8,timeout=600):{served}", "standard")
    )
    assert through.sides == direct.sides


def test_the_example_program_plays_a_hand_that_bids_itself():
    example = shlex.join(
        [sys.executable, str(Path(__file__).parents[3] / "examples/my_program.py")]
    )
    rules = "first_hand_bids_itself=true,max_hands=2"
    assert evaluate(f"cmd:{example}", "easy", pairs=2, rules=rules).hands_per_match == 2


def test_two_programs_can_be_partners():
    last_legal = FIRST_LEGAL.replace("[0]", "[0+-1]")
    first, last = evaluate(f"{program(FIRST_LEGAL)}+{program(last_legal)}", "easy", **SHORT).seats[
        "a"
    ]
    assert (first["mean_bid"], last["mean_bid"]) == (0, 13)


def test_a_pipeline_sends_requests_before_the_first_is_answered():
    three_at_once = """
while [input(), input(), input()]:
    for bid in (1, 2, 3): print('{"action": %d}' % bid, flush=True)
"""
    with load_agent(program(three_at_once, "(pipeline=3)")) as agent:
        assert (agent.act(OPENINGS, np.arange(6)) - NIL).tolist() == [1, 2, 3, 1, 2, 3]


def test_requests_are_spread_over_processes_that_work_at_once(tmp_path):
    waits_for_the_others = f"""
import json, os, time
seed = json.loads(input())["seed"]
os.mkdir({str(tmp_path)!r} + "/%d" % os.getpid())
while len(os.listdir({str(tmp_path)!r})) < 3: time.sleep(0.01)
print('{{"action": %d}}' % seed, flush=True)
"""
    with load_agent(program(waits_for_the_others, "(processes=3)")) as agent:
        assert (agent.act(OPENINGS[:3], [5, 6, 7]) - NIL).tolist() == [5, 6, 7]


def test_a_copy_has_its_own_process():
    with load_agent(program(FIRST_LEGAL)) as agent:
        twin = copy.deepcopy(agent)
    with twin:
        assert (twin.name, twin.choose(OPENINGS[0])) == (agent.name, NIL)
    with pytest.raises(AgentError, match="closed"):
        agent.choose(OPENINGS[0])


@pytest.mark.parametrize(
    ("code", "message"),
    [
        ("raise SystemExit(3)", r"ended without answering \(exit status 3\)"),
        ("import time; time.sleep(99)", "no answer in"),
        ("while True: print()", "no answer in"),
        ("input(); print('hello')", "answered 'hello'"),
        ('input(); print(\'{"error": "stumped"}\')', "reported the error 'stumped'"),
        ('input(); print(\'{"action": "AS"}\')', "'AS' is illegal: it is time to bid"),
        ("input(); print('{\"action\": 14}')", "from 0 to 13"),
        ("input()\nwhile True: print('x' * 9999, end='')", "longer than the limit"),
    ],
)
def test_a_failing_program_is_named_with_the_match_the_seat_and_the_request(code, message):
    name = program(code, "(timeout=0.05)" if message == "no answer in" else "")
    with pytest.raises(AgentError, match=rf"agent .cmd.*{message}.*match \d.*seat \d.*\"hand\""):
        evaluate(name, "easy", pairs=1)


def is_running(pid):
    try:
        return Path(f"/proc/{pid}/stat").read_text().rpartition(") ")[2][0] not in "ZX"
    except OSError:
        return False


@pytest.mark.skipif(sys.platform != "linux", reason="reads /proc")
@pytest.mark.parametrize("stop", [signal.SIGINT, signal.SIGTERM])
def test_a_signal_ends_the_command_and_all_that_a_stalled_bot_started(stop, tmp_path, capsys):
    stalls = f"""
import os, signal, time
signal.signal(signal.SIGTERM, signal.SIG_IGN)
input()
if child := os.fork():
    with open({str(tmp_path / "pids")!r}, "w") as file: print(os.getpid(), child, file=file)
    os.kill(os.getppid(), {int(stop)})
time.sleep(600)
"""
    before = signal.signal(signal.SIGINT, signal.default_int_handler)  # a shell may ignore it
    assert main(["eval", program(stalls, "(timeout=600)"), "easy"]) == 128 + stop
    signal.signal(signal.SIGINT, before)
    assert capsys.readouterr().err.endswith(f"spades: interrupted by {stop.name}\n")
    pids = (tmp_path / "pids").read_text().split()
    assert any(not any(map(is_running, pids)) or time.sleep(0.05) for _ in range(1200))


def test_on_windows_a_command_keeps_its_own_quoting():
    command = r'"C:\Program Files\python.exe" "my bot.py"'
    assert command_line(f" {command}", "win32") == command
    assert command_line('python "my bot.py"', "linux") == ["python", "my bot.py"]
