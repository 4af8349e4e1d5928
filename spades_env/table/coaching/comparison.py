"""How the coach would have done with your cards."""

from contextlib import suppress

from spades_env.agents.coach.judge import Judge
from spades_env.agents.coach.review import replay
from spades_env.errors import SpadesError
from spades_env.game import Game
from spades_env.scorecard import HandResult
from spades_env.table.page import Page, Text
from spades_env.table.roster import Roster
from spades_env.table.seats import short_name
from spades_env.table.staging import Stage
from spades_env.table.wording.words import bid_words, does, is_unbid, plural


def comparison(judge: Judge, roster: Roster, game: Game, hand: int, stage: Stage) -> Page:
    """The stage's seat follows every hint. The coach also sits in for whoever cannot play again."""
    seat, side, coach = stage.seat, stage.seat % 2, short_name(judge.name)
    agents = {seat: judge.agent}
    for other, player in enumerate(stage.players):
        if other != seat and not player.is_person:
            with suppress(SpadesError):
                agents[other] = roster.agent(player.name)
    absent = [stage.names[other] for other in range(4) if other not in agents]
    real = game.history[hand]
    again = replay(judge, game, hand, seat, [agents.get(s, judge.agent) for s in range(4)])

    def outcome(name: str, result: HandResult) -> str:
        bid = "" if is_unbid(result) else f"bid {bid_words(result, seat)}, "
        points = f"{result.points[side]:+} to {result.points[1 - side]:+}"
        return f"{name} {bid}took {plural(result.tricks[seat], 'trick')}, and scored {points}."

    gap = again.points[side] - again.points[1 - side] - real.points[side] + real.points[1 - side]
    ahead = f"{does(coach if gap > 0 else stage.names[seat], 'come')} out"
    stand_ins = f"The coach also sat in for {', '.join(absent)}. " * bool(absent)
    return Page.of(
        f"Hand {hand + 1}: how would the coach have done?",
        outcome(stage.names[seat], real),
        outcome(coach, again),
        f"{ahead} {plural(abs(gap), 'point')} ahead." if gap else "That is a tie.",
        Text(f"{stand_ins}One deal holds a lot of luck: the review judges the moves.", "note"),
    )
