"""The turn loop, for any seat and any number of people."""

import ast
import json
import random
import re
from dataclasses import asdict
from pathlib import Path

import pytest

import spades_env.table
from spades_env import Game, SpadesError
from spades_env.record import read_record
from spades_env.table.lobby import Lobby
from spades_env.table.match import Match, MatchInfo, Occupant
from spades_env.table.profile import Profile
from spades_env.table.scene import BackgroundJob
from spades_env.wording import CARD
from tests.support import deal, play, random_position, random_rules
from tests.table.support import (
    open_lobby,
    play_on,
    played,
    run_loop,
    seated,
    sit,
    sound_move,
    stored_matches,
    type_in,
    words_of,
)

FRIENDS = [
    Occupant("Ann", True),
    Occupant("champion", True),
    Occupant("easy"),
    Occupant("standard"),
]


def test_a_hand_is_a_deal_then_moves_and_tricks_then_its_score():
    with seated(Game("max_hands=2", 3)) as lobby:
        kinds, table = [], lobby.session
        while "end" not in kinds:
            kinds += [event.kind for event in run_loop(table)]
            if not table.is_over:
                table.move(0, sound_move(table.game))
    hand = r"deal (move ){4,6}(move move move trick ){13}"
    assert re.fullmatch(f"{hand}hand {hand}end", " ".join(kinds).replace("turn ", ""))
    assert table.game.actions == played(Game("max_hands=2", 3)).actions


def test_the_one_person_need_not_sit_south():
    game = played(Game("target=100", 4))
    with seated(Game("target=100", 4), "career", seat=3) as lobby:
        play_on(lobby.session)
        (end,) = run_loop(lobby.session)
        career = lobby.profile.careers.read()
    won, (theirs, ours) = game.winner == 1, game.scores
    assert f"You and West {'win' if won else 'lose'} the match, {ours} to {theirs}" in words_of(
        end.page
    )
    assert [seat.name for seat in end.scene.seats] == ["South", "West", "North", "You"]
    assert (career.points, career.lives) == (2 * (ours + 200 * won), 2 + won)


def test_an_agents_move_that_began_before_an_undo_is_dropped():
    with seated(Game("classic", 1, dealer=3)) as lobby:
        table = lobby.session
        table.move(0, "3")
        steps = table.steps()
        thought = next(step for step in steps if isinstance(step, BackgroundJob))
        table.undo(0)
        thought.work()
        assert [step.kind for step in steps] == ["deal", "turn"]
        assert table.game.actions == []


@pytest.mark.parametrize("seed", range(2))
def test_friends_are_told_no_card_before_they_could_see_it(seed):
    rules = f"{('suicide', 'classic')[seed % 2]},max_hands=2,nil_exchange=2,blind_nil_exchange=4"
    with open_lobby() as lobby:
        match = Match(MatchInfo.new("friends"), Game(rules, seed, scores=(0, 100)), FRIENDS)
        table, rng = lobby.resume(match), random.Random(seed)
        while not table.is_over:
            for step in table.steps():
                if isinstance(step, BackgroundJob):
                    step.work()
                    continue
                game = table.game
                for seat in table.people:
                    event, view = step.seen_by(seat), game.view(seat)
                    known = {*(view.hand or ()), *view.passed, *view.received}
                    known |= {card for _, card in view.plays}
                    sent = json.dumps(asdict(event))
                    if event.scene.hand_number == game.hand_number and not game.over:
                        assert set(CARD.findall(sent)) <= known
                    assert "seed" not in sent
            if not table.is_over:
                table.move(table.game.turn, rng.choice(table.game.legal_actions))


def test_with_several_people_nobody_is_coached_and_every_move_stands():
    with open_lobby() as lobby:
        table = lobby.start_with_friends(FRIENDS)
        play_on(table, lambda game: game.history and game.plays and game.turn == 0)
        run_loop(table)
        assert table.scene(0).can == ["last"]
        assert table.comment(0)() is None
        for ask in (table.hint, table.chance, table.undo, table.replay, table.review):
            with pytest.raises(SpadesError):
                ask(0)
        before = list(table.game.actions)
        for seat, cause in ((1, "not your turn"), (2, "no person")):
            with pytest.raises(SpadesError, match=cause):
                table.move(seat, table.game.legal_actions[0])
        assert table.game.actions == before
        assert not table.scene(1).choices
        assert lobby.profile.careers.read().totals == {}


def test_a_seat_is_handed_to_an_agent_and_the_record_says_who_played():
    with open_lobby(preset="max_hands=1") as lobby:
        table = lobby.start_with_friends(FRIENDS, hidden=True)
        play_on(table, lambda game: game.plays)
        scene = table.scene(0)
        assert [(seat.name, seat.agent) for seat in scene.seats][:3] == [
            ("You", ""),
            ("champion", ""),
            ("North", ""),
        ]
        assert "champion" not in lobby.profile.agents._agents  # a person's name loads nothing
        table.hand_over(1, Occupant("easy"))
    with open_lobby() as lobby:
        assert not list(lobby.saved_matches())
        table = lobby.resume(*stored_matches())
        play_on(table)
        assert "easy" not in json.dumps(asdict(run_loop(table)[-1]))
    record = read_record(table.record_path)
    assert (record.players, record.people) == (("Ann", "easy", "easy", "standard"), (0,))
    assert [(h["seat"], h["name"]) for h in record.table["handovers"]] == [(1, "champion")]


def test_each_card_that_cannot_be_played_says_why():
    game = play(Game("classic", 1, hands=deal("AS 2C"), dealer=3), "3 3 3 3")
    refusals = {held.card: held.illegal_reason for held in seated(game).session.scene(0).hand}
    assert refusals["AS"] == "Spades are not broken: lead another suit."
    assert refusals["2C"] is None


@pytest.mark.parametrize(
    ("flags", "partner"),
    [
        ({}, "champion-search"),
        ({"opponents": "Champion"}, "champion-search"),
        ({"partner": "champion"}, "champion"),
        ({"opponents": "expert"}, "expert"),
    ],
)
def test_a_partner_at_the_trained_level_also_searches(flags, partner):
    with Lobby(Profile(flags)) as lobby:
        assert lobby.start("practice").match.occupants[2].name == partner
    with Lobby(Profile({"opponents": "easy"})) as lobby:
        assert lobby.resume_newest().match.occupants[1:] == [Occupant("easy")] * 3


def your_positions():
    """Your turn in every phase: unseen cards, bidding, the exchange and the play."""
    wanted, seed = {"unseen", "bidding", "exchange", "playing"}, 0
    while wanted:
        seed += 1
        phase = ("bidding", "exchange", "playing")[seed % 3]
        game = random_position(random_rules(random.Random(seed)), seed, phase)
        kind = "unseen" if game.view().hand is None else game.phase
        if game.turn == 0 and kind in wanted and len(game.plays) < 40:
            wanted.remove(kind)
            yield game


def with_hidden_cards(game, twin):
    """Swap the hidden cards of an open match."""
    lobby = seated(game, coach="champion")
    run_loop(lobby.session)
    lobby.notices.take()
    lobby.session.match.game = twin
    return lobby


@pytest.mark.slow
def test_no_line_and_no_screen_depends_on_a_hidden_card():
    async def script(you):
        await you.settle()
        await you.press("h")
        await you.settle()
        await you.see("Press H for more")
        return you.text()

    def lines(lobby):
        with lobby:
            return type_in(lobby, "hint", "chance", "table", "last", "score", "AS 2C")

    for game in your_positions():
        twin = game.redeal(0, 99)
        assert twin.hands != game.hands
        assert lines(with_hidden_cards(game, twin)) == lines(with_hidden_cards(game, game))
    assert sit(with_hidden_cards(game, twin), script) == sit(with_hidden_cards(game, game), script)


def test_the_opponents_exchange_is_told_without_its_cards():
    game = play(Game("nil_exchange=2", 0, dealer=0), "nil 3 3")
    told = type_in(seated(game), "3")
    assert told.count("West passes a card.") == told.count("East passes a card.") == 2


def test_the_table_reads_no_private_field_of_anything_else():
    for path in Path(spades_env.table.__file__).parent.rglob("*.py"):
        for node in ast.walk(ast.parse(path.read_text(encoding="utf-8"))):
            if isinstance(node, ast.Attribute):
                assert node.attr not in ("_table", "_tables"), path
