"""`spades export --shared` and the report: who is in them, and how moves are marked."""

from dataclasses import replace

import pytest

from spades_env import Game
from spades_env.record import read_record, rewound
from spades_env.table.lobby import Lobby
from spades_env.table.match import Handover, Match, MatchInfo, Occupant, today
from spades_env.table.profile import MatchLimits, Profile, VisitorProfile
from spades_env.table.research import report
from spades_env.table.store.players import new_token
from tests.table.support import new_match, one_hand_match, play_on, played, run_loop, sound_move


@pytest.fixture
def host():
    with Profile() as profile:
        yield profile


def visitor(host, consents=True):
    profile = VisitorProfile(
        host, host.site.add_visitor(new_token()), host.agents, MatchLimits(100, 100)
    )
    profile.player.set_consent(consents)
    profile.player.set_option("coach", "standard")
    return profile


@pytest.fixture
def export(spades, tmp_path):
    def run():
        assert spades("export", tmp_path / "out", "--shared")[0] == 0
        return [read_record(path) for path in sorted((tmp_path / "out").glob("*"))]

    return run


def moves_of(game, seat):
    again, moves = rewound(game, 0), []
    for index, action in enumerate(game.actions):
        moves += [index] * (again.turn == seat)
        again.step(action)
    return moves


def test_a_match_is_shared_only_while_all_its_people_agree(host, export, tmp_path):
    ann, ben = visitor(host), visitor(host, consents=False)
    game = played(Game("max_hands=1", 123456789))
    for player in (host, ann, ben):
        player.matches.save(new_match(game))
    seats = [
        Occupant("Ann", True, ann.id),
        *map(Occupant, ("offer=Ours", "/secret/a", "/secret/b")),
    ]
    ben_left = Handover(1, 20, "Ben", True, ben.id)
    host.matches.save(stored := Match(MatchInfo.new("friends"), game, seats, [ben_left]))
    (alone,) = export()
    ben.player.set_consent(True)
    together, *others = export()
    assert len(others) == 2
    assert together.players[:2] == (alone.players[0], "offer=Ours")
    assert together.players[2] != together.players[3]
    people_moves = {*moves_of(game, 0), *(move for move in moves_of(game, 1) if move < 20)}
    assert together.table["by_agent"] == sorted(set(range(56)) - people_moves)
    text = "".join(path.read_text() for path in (tmp_path / "out").glob("*"))
    for secret in ("Ann", "Ben", "secret", "123456789", stored.info.id, str(ann.id), str(ben.id)):
        assert secret not in text
    ann.player.set_consent(False)
    (left,) = export()
    assert left.players[0] == together.table["handovers"][0]["name"] != alone.players[0]


def test_each_move_that_had_help_is_marked(host, export):
    ann = visitor(host)
    lobby = Lobby(ann)
    table = lobby.attach(ann.matches.add(new_match(Game("max_hands=3", 2, dealer=3))))

    def move():
        table.move(0, sound_move(table.game))
        run_loop(table)

    table.hint(0)(), move(), table.hint(0), move(), table.chance(0)(), move()
    play_on(table, until=lambda game: game.hand_number == 1 and len(game.plays) > 30)
    table.undo(0)
    undone = len(table.game.actions)
    play_on(table)
    (record,) = export()
    own = moves_of(record.game, 0)
    assert record.table["helped"] == [own[0], own[2], *(m for m in own if undone <= m < 112)]


def test_a_claim_is_marked_apart_from_help(host, export):
    ann, match = visitor(host), one_hand_match(won=True, mode="practice")
    Lobby(ann).attach(ann.matches.add(match.cut_off(4))).claim(0)
    (record,) = export()
    assert (record.table["helped"], record.table["claimed"]) == ([], moves_of(record.game, 0)[1:])
    assert report(host)[0].matches == 1


def test_the_report_counts_each_person_once_and_leaves_out_help(host, spades):
    keen, other, helped = (visitor(host) for _ in range(3))
    won, lost = (one_hand_match(result).game for result in (True, False))
    for player, game in ((keen, won), (keen, won), (keen, won), (other, lost)):
        match = new_match(game, agent="easy")
        match.occupants[2] = Occupant("expert")
        player.matches.save(match)
    table = Lobby(helped).attach(helped.matches.add(new_match(rewound(won, 0), agent="easy")))
    table.hint(0)()
    play_on(table, until=lambda game: game.history)
    against, beside = report(host)
    leads = [game.scores[0] - game.scores[1] for game in (won, lost)]
    assert (against.against, against.beside, beside.beside) == ("easy", None, "expert")
    assert (against.people, against.hands, against.win_rate) == (2, 4, 0.5)
    assert against.lead_interval[0] < against.lead == sum(leads) / 2 < against.lead_interval[1]
    assert "Beside Expert, against Easy" in spades("site", "report")[1]


def test_a_daily_deal_is_shared_only_if_that_gives_away_no_name_and_no_card(host, export):
    named, nameless = visitor(host), visitor(host)
    named.player.set_name("Carol")
    named.player.set_name("")
    for player, day in ((named, "2020-01-01"), (nameless, "2020-01-01"), (nameless, today())):
        match = one_hand_match(won=True, mode="daily")
        player.matches.save(replace(match, info=replace(match.info, day=day), is_for_board=True))
    (record,) = export()
    assert (record.players[0], record.table["day"]) == (
        host.site.pseudonym(nameless.id),
        "2020-01-01",
    )
    assert report(host)[0].matches == 3


def test_a_mistaken_export_neither_mixes_records_nor_removes_any(
    host, spades, export, tmp_path, monkeypatch
):
    host.player.set_consent(True)
    host.matches.save(new_match(played(Game("max_hands=1", 1))))
    assert spades("export", tmp_path / "own")[0] == 0
    assert "holds other records" in spades("export", tmp_path / "own", "--shared")[1]
    assert len(export()) == 1
    assert "add --shared" in spades("export", tmp_path / "out")[1]
    monkeypatch.setenv("SPADES_HOME", str(tmp_path / "another"))
    assert "no site" in spades("export", tmp_path / "out", "--shared")[1]
    Profile().close()
    assert "holds other records" in spades("export", tmp_path / "out", "--shared")[1]
    assert len(list((tmp_path / "out").iterdir())) == 1
