"""Advice on a hand from a real table, and the review of a file that is uploaded."""

import json
from base64 import b64encode

import pytest
from playwright.sync_api import expect

from spades_env.cards import SUIT_NAMES, SUITS
from spades_env.cli import main
from spades_env.record import record_text
from spades_env.table.agent_pool import AgentPool
from spades_env.table.match_file import MatchFile
from spades_env.wording import spell_out_cards
from tests.support import SCOREPAD
from tests.table.web.pages import PHONE, press, sheet
from tests.table.web.support import Refused

# Ada holds two aces, so her nil is a sure mistake.
BAD_NIL = SCOREPAD.replace("3 nil 4 4", "nil 1 4 4")


def upload(client, data, name="sunday.txt"):
    for start in range(0, len(data), 300):
        part = b64encode(data[start : start + 300]).decode()
        client.ask("upload", size=len(data), start=start, part=part)
    return client.ask("open_upload", name=name)


def test_the_command_reviews_a_scorepad_by_the_players_names(tmp_path, capsys):
    (path := tmp_path / "sunday.txt").write_text(BAD_NIL, encoding="utf-16", newline="\r\n")
    review = ["review", str(path), "--coach", "standard", "--seat", "ada"]
    assert main([*review, "--json"]) == 0
    report = json.loads(capsys.readouterr().out)
    assert [report["mistakes"][0][key] for key in ("name", "action")] == ["Ada", 0]
    assert main([*review, "--plain"]) == 0
    assert "Review of Ada, by" in (out := capsys.readouterr().out)
    assert "Ada leads AH. Bo plays 2H." in out


def test_a_typed_record_is_reviewed_by_names_that_are_no_agents():
    header = {"format": "spades-record", "version": 3, "seed": 1}
    header["players"] = ["Ada", "expert", "Mary Ann", "runs/first"]
    occupants = MatchFile.parse(json.dumps(header), "typed").occupants
    assert [each.label(seat) for seat, each in enumerate(occupants)] == [
        *("Ada", "West", "Mary Ann", "East")
    ]


def test_an_uploads_mistakes_become_puzzles_once(serve):
    server = serve()
    you = server.host()
    counts = []
    for _ in range(2):
        assert upload(you, BAD_NIL.encode("utf-16"))["players"] == ["Ada", "Bo", "Cy", "Di"]
        you.ask("review_upload", seat=0)
        counts += [you.ask("make_puzzles", seat=0), server.profile.puzzles.waiting()]
    assert len(set(counts)) == 1
    assert counts[0] >= 1
    assert "Ada" not in str(server.profile.database.execute("SELECT details FROM puzzles"))
    you.ask("open", key="puzzle")
    you.settle()
    assert "In a game that you brought" in you.scene["lesson"]


def test_no_name_in_an_upload_is_loaded(serve, monkeypatch):
    you, loaded, load = serve().host(), [], AgentPool.agent
    monkeypatch.setattr(AgentPool, "agent", lambda pool, n: loaded.append(n) or load(pool, n))
    record = MatchFile.parse(SCOREPAD, "pad").record
    names = ["easy", "runs/first", "cmd:true", "expert"]
    upload(you, record_text(record.game, names).encode())
    you.ask("review_upload", seat=0)
    assert "also sat in for West, North, East" in str(you.ask("compare", hand=0))
    assert not set(loaded) & set(names)


def test_an_upload_has_a_limit_and_its_slips_have_a_line(serve):
    you = serve(upload_bytes=1000).host()
    with pytest.raises(Refused, match="limit is 1,000"):
        upload(you, b"a" * 1001)
    with pytest.raises(Refused, match="out of place"):
        you.ask("upload", size=2, start=0, part=b64encode(b"abc").decode())
    with pytest.raises(Refused, match="line 8: AH was played already"):
        upload(you, SCOREPAD.replace("kh", "ah").encode())
    with pytest.raises(Refused, match="not UTF-8"):
        upload(you, b"\x89PNG\xff")


@pytest.mark.slow
def test_a_sites_visitor_gets_late_advice_but_no_endless_match(serve_site):
    visitor = serve_site().visitor()
    question = dict.fromkeys(("score", "bags", "rules", "passed", "received", "gone"), "")
    question |= {"hand": "K9.Q4..7", "bids": "W 3, N 2, E 4, S 3", "played": "9H JH"}
    question |= {"tricks": "3, 5", "voids": "West clubs", "spades": ""}
    assert "Play QH." in str(visitor.ask("ask", question=question))
    with pytest.raises(Refused, match="at most 100 hands"):
        visitor.ask("ask", question=question | {"rules": "max_hands=10000"})
    with pytest.raises(Refused, match="at most 100 hands"):
        upload(visitor, f"Rules: max_hands=10000\n{SCOREPAD}".encode())


def tap(page, field, cards):
    keys = page.locator(f".card-field:has([name={field}])")
    for card in cards.split():
        keys.get_by_role("button", name=SUIT_NAMES[SUITS.index(card[1])], exact=True).click()
        name = "A small card" if card[0] == "x" else spell_out_cards(card)
        keys.get_by_role("button", name=name).click()


def test_a_hand_is_tapped_in_on_a_phone(serve, open_page, look):
    page = open_page(serve().link, PHONE)
    press(page, "Ask about a hand")
    tap(page, "hand", "AS KS QS xS TH 9H 3H 8D JC 7C 6C 5C")
    press(page, "Ask the coach")
    expect(page.get_by_role("alert").last).to_contain_text("13 cards, not 12")
    press(page, "Go back")
    page.reload()  # nothing that was tapped is lost
    press(page, "Ask about a hand")
    tap(page, "hand", "4C")
    look(page)
    page.click("summary >> text=The bids")
    for seat in ("West", "North", "East", "you"):
        page.select_option(f"[name='bid {seat}']", "3")
    page.click("summary >> text=The play")
    tap(page, "played", "AH 5H 3S")
    press(page, "Ask the coach")
    sheet(page, "That breaks a rule")
    press(page, "We play that way")
    sheet(page, "The coach")
    expect(page.locator("dialog h3").nth(-2)).to_contain_text("Play 3")
    expect(page.locator("dialog").last).to_contain_text("trumping the first trick")
    look(page)


def test_a_scorepad_is_pasted_or_chosen_and_reviewed(serve, open_page, look, tmp_path):
    page = open_page(serve().link, PHONE)
    press(page, "Ask about a hand")
    press(page, "review a whole game")
    page.get_by_label("A scorepad or a record").fill(SCOREPAD.replace("9H", "9Z"))
    look(page)
    press(page, "Review")
    expect(page.get_by_role("alert").last).to_contain_text("line 7")
    press(page, "Go back")
    (tmp_path / "pad.txt").write_text("\n" * 3000 + BAD_NIL.replace("Ada", "<b>Ada"))
    page.set_input_files("[type=file]", tmp_path / "pad.txt")
    press(page, "Review as <b>Ada")
    sheet(page, "Review of Sunday game")
    look(page)
    press(page, "Make puzzles")
    page.wait_for_selector("text=now among your puzzles")
