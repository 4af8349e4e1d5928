"""`spades advise`: the coach's advice on a position that is typed in."""

import sys
from json import dumps
from typing import Annotated, Literal

import tyro

from spades_env.errors import SpadesError


def _value(metavar: str, *aliases: str) -> object:
    return tyro.conf.arg(metavar=metavar, help_behavior_hint="", aliases=aliases or None)


Texts = tyro.conf.UseAppendAction[tuple[str, ...]]  # a flag that may be given several times


def main(
    hand: Annotated[tuple[str, ...], _value("HAND")] = (),
    /,
    *,
    bids: Annotated[str, _value("BIDS")] = "",
    played: Annotated[Texts, _value("CARDS", "--trick")] = (),
    score: Annotated[str, _value("OURS,THEIRS")] = "",
    bags: Annotated[str, _value("OURS,THEIRS")] = "",
    rules: Annotated[str, _value("RULES")] = "",
    passed: Annotated[str, _value("CARDS")] = "",
    received: Annotated[str, _value("CARDS")] = "",
    dealer: Annotated[str, _value("SEAT")] = "",
    tricks: Annotated[str, _value("COUNTS")] = "",
    gone: Annotated[Texts, _value("CARDS")] = (),
    voids: Annotated[Texts, _value("VOIDS")] = (),
    spades: Annotated[Literal["broken", "not broken", "unbroken"] | None, _value("STATE")] = None,
    hands_played: Annotated[int | None, _value("N")] = None,
    coach: Annotated[str, tyro.conf.arg(metavar="AGENT")] = "champion",
    json: tyro.conf.FlagCreatePairsOff[bool] = False,
) -> None:
    """Advise on a position from a real table. You sit South, and it is your turn.

    Args:
        hand: AKQx.T93.8.J7654 (spades, hearts, diamonds, clubs), "S: A K Q 2 H: 10 9 3 ...", a
            list of cards, or "unseen" before a blind nil. An x is a small card.
        bids: The bids so far: "3 nil 4" in the order made, or "West 3, North nil, East 4".
        played: The cards of this hand so far, in the order played: "2C 9C KC AC 5D". With
            --tricks, the current trick is enough. It may be given several times.
        score: As the hand began: 120,95.
        bags: As the hand began: 3,7. By default, the last digits of the score.
        rules: A preset and any changes: jokers,target=300.
        passed: In an exchange, the cards that you gave.
        received: In an exchange, the cards that you took.
        dealer: south, west, north or east. By default, whoever makes it your turn.
        tricks: If you have forgotten the earlier cards, the tricks won so far:
            "you 2, West 3, North 1, East 2".
        gone: With --tricks, any cards that you remember from the earlier tricks.
        voids: Who is known to be out of a suit: "West hearts, East clubs".
        spades: With --tricks: broken or unbroken, if you know.
        hands_played: How many hands came before this one, for the rule max_hands.
        coach: Who advises: any agent.
        json: One line of JSON. With no hand, one for each protocol request on standard input.
    """
    flags = {"bids": bids, "score": score, "bags": bags, "rules": rules, "tricks": tricks}
    flags |= {"passed": passed, "received": received, "dealer": dealer}
    flags |= {"played": "\n".join(played), "gone": "\n".join(gone), "voids": "\n".join(voids)}
    if not hand and (any(flags.values()) or spades or hands_played is not None or not json):
        raise SpadesError("give your hand, like: spades advise AKQ2.T93.8.J7654 --bids '3 nil'")

    # These are slow to import, and `--help` does not need them.
    from spades_env.agents import load_agent
    from spades_env.agents.coach.judge import Judge
    from spades_env.agents.coach.presentation import as_json, as_lines, reply_to
    from spades_env.agents.coach.typed_position import read_position
    from spades_env.agents.coach.typed_text import PositionText
    from spades_env.agents.external.protocol import read_lines
    from spades_env.broken_rules import BrokenRuleError
    from spades_env.cli.output import stdout_to_stderr, warn_of_caveats

    broken = None if spades is None else spades == "broken"
    text = PositionText(" ".join(hand), broken=broken, hands_played=hands_played, **flags)
    try:
        position = read_position(text) if hand else None
    except BrokenRuleError as error:
        raise error.with_remedy("--rules") from None
    with stdout_to_stderr():
        agent = load_agent(coach)
    with agent:
        judge = Judge(agent)
        if position is None:
            for line in read_lines(sys.stdin.buffer):
                with stdout_to_stderr():
                    reply = reply_to(judge, line)
                print(dumps(reply), flush=True)
            return
        with stdout_to_stderr():
            lines = [dumps(as_json(judge, position))] if json else as_lines(judge, position)
        if not json:
            warn_of_caveats([agent], position.facts.rules)
        print(*lines, sep="\n")
