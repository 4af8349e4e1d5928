"""`spades advise`: the coach's advice on a position that is typed in."""

import sys
from json import dumps
from typing import Annotated, Literal, get_args

import tyro

from spades_env.errors import SpadesError

Seat = Literal["south", "west", "north", "east"]
Cards = Annotated[str, tyro.conf.arg(metavar="CARDS", help_behavior_hint="")]
Pair = Annotated[str, tyro.conf.arg(metavar="OURS,THEIRS", help_behavior_hint="")]


def main(
    hand: Annotated[tuple[str, ...], tyro.conf.arg(metavar="HAND", help_behavior_hint="")] = (),
    /,
    *,
    bids: Annotated[str, tyro.conf.arg(metavar="BIDS", help_behavior_hint="")] = "",
    played: Cards = "",
    score: Pair = "",
    bags: Pair = "",
    rules: Annotated[str, tyro.conf.arg(metavar="RULES", help_behavior_hint="")] = "",
    passed: Cards = "",
    received: Cards = "",
    dealer: Annotated[Seat | None, tyro.conf.arg(metavar="SEAT", help_behavior_hint="")] = None,
    hands_played: Annotated[int | None, tyro.conf.arg(metavar="N", help_behavior_hint="")] = None,
    coach: Annotated[str, tyro.conf.arg(metavar="AGENT")] = "champion",
    json: tyro.conf.FlagCreatePairsOff[bool] = False,
) -> None:
    """Advise on a position from a real table. You sit South, and it is your turn.

    Args:
        hand: AKQ2.T93.8.J7654 (spades, hearts, diamonds, clubs), "S: A K Q 2 H: 10 9 3 ...", a
            list of cards, or "unseen" before a blind nil.
        bids: The bids so far, in the order made: "3 nil 4".
        played: Every card of this hand so far, in the order played: "2C 9C KC AC 5D".
        score: As the hand began: 120,95.
        bags: As the hand began: 3,7.
        rules: A preset and any changes: jokers,target=300.
        passed: In an exchange, the cards that you gave.
        received: In an exchange, the cards that you took.
        dealer: south, west, north or east. By default, whoever makes it your turn.
        hands_played: How many hands came before this one, for the rule max_hands.
        coach: Who advises: any agent.
        json: One line of JSON. With no hand, one for each protocol request on standard input.
    """
    flags = {"bids": bids, "played": played, "score": score, "bags": bags, "rules": rules}
    flags |= {"passed": passed, "received": received}
    typed = {flag: text for flag, text in flags.items() if text}
    if not hand and (typed or dealer or hands_played is not None or not json):
        raise SpadesError("give your hand, like: spades advise AKQ2.T93.8.J7654 --bids '3 nil'")

    # These are slow to import, and `--help` does not need them.
    from spades_env.agents import load_agent
    from spades_env.agents.coach.judge import Judge
    from spades_env.agents.coach.notation import typed_view
    from spades_env.agents.coach.presentation import as_json, as_lines, reply_to
    from spades_env.agents.external.protocol import read_lines
    from spades_env.cli.output import stdout_to_stderr, warn_of_caveats

    dealt_by = None if dealer is None else get_args(Seat).index(dealer)
    view = None
    if hand:
        view = typed_view(" ".join(hand), dealer=dealt_by, hands_played=hands_played, **typed)
    with stdout_to_stderr():
        agent = load_agent(coach)
    with agent:
        judge = Judge(agent)
        if view is None:
            for line in read_lines(sys.stdin.buffer):
                with stdout_to_stderr():
                    reply = reply_to(judge, line)
                print(dumps(reply), flush=True)
            return
        with stdout_to_stderr():
            lines = [dumps(as_json(judge, view))] if json else as_lines(judge, view)
        if not json:
            warn_of_caveats([agent], view.rules)
        print(*lines, sep="\n")
