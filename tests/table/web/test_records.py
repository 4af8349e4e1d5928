"""`spades web --record`: any record opens in the review, with a model's opinion of each move."""

from pathlib import Path

import pytest
from playwright.sync_api import expect

from spades_env import Game
from spades_env.agents.teacher import Teacher
from spades_env.cards import LOOK, NIL
from spades_env.notation import parse_action
from spades_env.record import read_record, rewound, write_record
from spades_env.table.record_review import OpenRecord
from spades_env.table.web.server import WebServer
from spades_env.wording import percent
from tests.table.web.pages import PHONE, press, sheet, sheets_closed
from tests.table.web.support import Refused

COMPAT = Path(__file__).parents[2] / "compat"
BOTS = ("easy", "standard", "runs/lost", "standard")


def played(moves, rules="blind_nil=false", opening=(), **start):
    game = Game(rules, 3, **start)
    for action in opening:
        game.step(action)
    while len(game.actions) < moves:
        game.step(NIL + 3 if game.phase == "bidding" else game.legal_actions[0])
    return game


@pytest.fixture
def record(tmp_path):
    def write(game, players=BOTS, **options):
        write_record(tmp_path / "game.jsonl", game, players, **options)
        return tmp_path / "game.jsonl"

    return write


def reviewing(serve, path, model=None):
    page = serve(record=OpenRecord(path, model)).host()
    return page, page.ask("review_record", seat=0)


def test_an_unfinished_hand_is_reviewed_from_any_seat(serve, record):
    game = played(56 + 10)
    page, opening = reviewing(serve, record(game, ["KC", *BOTS[1:]], people=[0]))
    assert opening["hands"] == 2
    assert opening["names"] == ["KC", "West (Standard)", "North (runs/lost)", "East (Standard)"]
    assert page.ask("record")["result"].startswith("Unfinished, after 1 hand: KC and North ")
    frames = page.ask("judge", hand=1, seat=3)["frames"]
    assert [frame["action"] for frame in frames] == game.actions[56:]
    assert {frame["scene"]["seat"] for frame in frames} == {3}
    assert {frame["seat"] for frame in frames if frame["verdict"]} == {3}
    assert not any("KC bids" in frame["words"] for frame in frames)  # it would be drawn as a card
    ours, theirs = page.ask("chances", seat=0), page.ask("chances", seat=3)
    assert ours[0]["chance"] + theirs[0]["chance"] == pytest.approx(1)
    assert (ours[-1]["hand"], ours[-1]["place"]) == (1, 8)
    with pytest.raises(Refused, match="not finished"):
        page.ask("compare", hand=1)
    with pytest.raises(Refused, match="not something that you can do here"):
        page.ask("open", key="practice")


@pytest.mark.parametrize("name", ["release-1/record.jsonl", "release-2/engine/record.jsonl"])
def test_a_record_of_an_earlier_release_opens(serve, name):
    page, opening = reviewing(serve, COMPAT / name)
    moves = sum(len(page.ask("opinions", hand=hand)) for hand in range(opening["hands"]))
    assert moves == len(read_record(COMPAT / name).game.actions)


def test_the_opinions_are_the_named_models_beside_the_truth(serve, record):
    game = played(56, "jjdd", episode="hand")
    page, _ = reviewing(serve, record(game), "rookie-1")
    teacher, opinions = Teacher("rookie-1"), page.ask("opinions", hand=0)
    assert len(opinions) == 56
    for place, opinion in enumerate(opinions):
        before = rewound(game, place)
        (probs,), (beliefs,) = teacher.probs([before.view()]), teacher.beliefs([before.view()])
        policy = {parse_action(each["move"]): each["probability"] for each in opinion["policy"]}
        assert policy == pytest.approx({action: probs[action] for action in policy}, abs=1e-4)
        assert sum(policy.values()) > 0.986
        (made,) = (each["move"] for each in opinion["policy"] if each["is_played"])
        assert parse_action(made) == game.actions[place]
        assert opinion["others"] == [(before.turn + step) % 4 for step in (1, 2, 3)]
        cards = [card for suit in opinion["beliefs"] for card in suit["cards"]]
        truth = {card: seat for seat in opinion["others"] for card in before.hands[seat]}
        assert {card["card"]: card["holder"] for card in cards} == truth
        for card in cards:
            expected = beliefs[:, parse_action(card["card"])]
            assert card["probabilities"] == pytest.approx(expected, abs=1e-4)
        if cards:
            right = [c["probabilities"][opinion["others"].index(c["holder"])] for c in cards]
            assert f"gets {percent(sum(right) / len(right))} on average" in opinion["accuracy"]
    assert (opinions[-1]["beliefs"], opinions[-1]["accuracy"]) == ([], "")


def test_cards_that_are_face_down_are_hidden_from_their_holder_too(serve, record):
    game = played(1, "jjdd,blind_nil=true", [LOOK], scores=[-200, 0], dealer=3)
    page, _ = reviewing(serve, record(game))
    (opinion,) = page.ask("opinions", hand=0)
    assert opinion["policy"][0]["move"] in ("look", "blind nil")
    trumps = [card["card"] for card in opinion["beliefs"][0]["cards"]]
    assert trumps[:6] == ["BJ", "LJ", "2D", "2S", "AS", "KS"]
    cards = [card for suit in opinion["beliefs"] for card in suit["cards"]]
    assert {card["card"] for card in cards if card["holder"] == 0} == set(game.hands[0])
    assert [sum(card["probabilities"]) for card in cards] == pytest.approx([0.75] * 52)


def test_a_name_in_a_record_starts_no_code(serve, record, tmp_path, monkeypatch):
    marker = tmp_path / "ran"
    (tmp_path / "planted.py").write_text(f"open({str(marker)!r}, 'w').close()")
    monkeypatch.syspath_prepend(tmp_path)
    players = ["easy", f"cmd:touch {marker}", "champion@planted:Net", "planted:move"]
    page, _ = reviewing(serve, record(played(56), players))
    note = page.ask("compare", hand=0)["blocks"][-1]["text"]
    assert note.startswith("The coach also sat in for West, North, East.")
    assert not marker.exists()


def test_the_command_leaves_the_players_folder_and_the_file_alone(
    spades, record, folder, monkeypatch
):
    for method in ("precompile", "serve"):
        monkeypatch.setattr(WebServer, method, lambda _: None)
    path = record(played(5))
    before = path.read_bytes()
    status, output = spades("web", "--record", path, "--port", 0, "--no-browser")
    assert status == 0
    assert output.startswith("The record is at http://127.0.0.1:")
    assert "/#record=" in output
    assert not folder.exists()
    assert path.read_bytes() == before


@pytest.mark.parametrize(
    ("flags", "message"),
    [
        ("--record missing.jsonl", "missing.jsonl"),
        ("--record notes.txt", "notes.txt, line 1"),
        ("--record dealt.jsonl", "dealt.jsonl has no move to review"),
        ("--record game.jsonl --public", "--public is for playing"),
        ("--record game.jsonl --rules jokers", "--rules is for playing"),
        ("--record game.jsonl --model standard", "'standard' is not a model"),
        ("--model champion", "add --record FILE"),
    ],
)
def test_a_mistake_is_one_line_before_the_server_starts(
    spades, record, tmp_path, monkeypatch, flags, message
):
    monkeypatch.setattr(WebServer, "__init__", lambda *_: pytest.fail("the server started"))
    monkeypatch.chdir(tmp_path)
    record(played(5))
    write_record("dealt.jsonl", played(0), BOTS)
    Path("notes.txt").write_text("Sunday's game")
    status, output = spades("web", *flags.split())
    assert (status, output.count("\n")) == (2, 1)
    assert message in output


@pytest.mark.slow
def test_the_page_shows_the_model_by_keyboard_on_a_phone(serve, record, open_page, look):
    game, name = played(10, "jjdd", dealer=3), "<b>Ada</b> of a name that is too long for a phone"
    server = serve(record=OpenRecord(record(game, [name, *BOTS[1:]], people=[0])))
    page = open_page(server.link, PHONE)
    page.wait_for_selector(".verdict .note")
    expect(page.locator(".opinion")).to_be_hidden()
    page.keyboard.press("p")
    expect(page.get_by_role("switch", name="Model")).to_be_checked()
    page.keyboard.press("ArrowRight")
    expect(page.locator(".opinion h3").first).to_have_text("champion in West's seat")
    chance = Teacher().probs([rewound(game, 1).view()])[0, NIL + 3]
    expect(page.locator(".policy .played")).to_have_text(f"3(the move made){percent(chance, 1)}")
    expect(page.locator(".beliefs .holds")).to_have_count(39)
    look(page)
    page.keyboard.press("s")
    expect(page.locator(".holding.south b")).to_have_text("West (Standard)")
    # The player's own token, which this browser may remember, is not replaced.
    assert page.evaluate("localStorage.getItem('host')") is None
    page.reload()
    sheet(page, "Review of game.jsonl")
    page.go_back()
    sheets_closed(page)
    press(page, "Review as East")
    expect(page.locator(".holding.west b")).to_have_text(name)
