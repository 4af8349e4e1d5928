"""Seeded random gestures in Chromium. The page sends a move only when the manual says that it does.

The page's clock is the test's, so a gesture takes exactly as long as the test says.
"""

import random

import pytest

from tests.table.web.pages import PHONE, PLAYABLE, STATE, dealt, press, state

pytestmark = pytest.mark.slow

# It notes each move that is sent, and then holds the server's messages until `deliver` is called.
WIRETAP = """{
    window.clock = 0;
    performance.now = () => window.clock;
    window.moves = [];
    let held = null;
    const send = WebSocket.prototype.send;
    WebSocket.prototype.send = function (text) {
        const { do: command, action } = JSON.parse(text);
        if (command === "move") {
            moves.push(action);
            const receive = this.onmessage;
            held = [];
            this.onmessage = (m) => (m.data.includes("heartbeat") ? receive(m) : held.push(m));
            window.deliver = () => {
                this.onmessage = receive;
                held.forEach(receive);
            };
        }
        send.call(this, text);
    };
}"""
CENTRES = """(selector) => [...document.querySelectorAll(selector)].map((element) => {
    const box = element.getBoundingClientRect();
    return [Number(element.dataset.action), box.x + box.width / 2, box.y + box.height / 2];
})"""
FELT = (180, 130)
LONG_PAUSE = 3000


class Player:
    def __init__(self, page, seed):
        self.page, self.random = page, random.Random(seed)
        self._devtools = page.context.new_cdp_session(page)
        self.expected, self.lifted = [], None

    def wait(self, milliseconds):
        self.page.evaluate("time => { window.clock += time }", milliseconds)

    def find(self, selector):
        return {action: (x, y) for action, x, y in self.page.evaluate(CENTRES, selector)}

    def touch(self, kind, *points):
        points = [{"x": x, "y": y, "id": number} for number, (x, y) in enumerate(points)]
        self._devtools.send("Input.dispatchTouchEvent", {"type": kind, "touchPoints": points})

    def stroke(self, start, offsets=(), rest=0, duration=80, end="touchEnd", meanwhile=None):
        self.touch("touchStart", start)
        if meanwhile:
            meanwhile()
        self.wait(rest + duration)
        for dx, dy in offsets:
            self.touch("touchMove", (start[0] + dx, start[1] + dy))
            self.page.evaluate("new Promise(requestAnimationFrame)")  # or moves would be merged
        self.touch(end)

    def check(self, gesture):
        assert self.page.evaluate("moves") == self.expected, gesture

    # On the player's turn. Each returns the card that it must play, if any.

    def tap(self, card, at):
        self.stroke(at, duration=self.random.randint(30, 400))
        is_second, self.lifted = self.lifted == card, card
        return card if is_second else None

    def tap_twice(self, card, at):
        played = self.tap(card, at)
        return self.tap(card, at) if played is None else played

    def flick(self, card, at):
        rise, drift = self.random.randint(45, 120), self.random.randint(-15, 15)
        self.stroke(at, [(0, -20), (drift, -rise)], duration=self.random.randint(40, 250))
        return card

    def click(self, card, at):
        self.page.mouse.click(*at)
        return card

    def arrow_and_enter(self, card, at):
        while card not in self.find("#hand .chosen"):
            self.page.keyboard.press("ArrowRight")
        self.page.keyboard.press(self.random.choice(["Enter", " "]))
        return card

    def fumble(self, card, at):
        far, side = self.random.randint(25, 60), 1 if at[0] < 180 else -1
        slips = {
            "push down": lambda: self.stroke(at, [(0, far)]),
            "slide sideways": lambda: self.stroke(at, [(side * 2 * far, -far)]),
            "up and back": lambda: self.stroke(at, [(0, -40 - far), (0, -2)]),
            "up and half back": lambda: self.stroke(at, [(0, -80 - far), (0, -45)]),
            "rest, then up": lambda: self.stroke(at, [(0, -40 - far)], rest=10 * far + 100),
            "nudge up": lambda: self.stroke(at, [(0, -25)]),
            "long press": lambda: self.stroke(at, rest=900),
            "interrupted": lambda: self.stroke(at, [(0, -60)], end="touchCancel"),
            "two fingers": lambda: self.stroke(
                at, meanwhile=lambda: self.touch("touchStart", at, FELT)
            ),
            "tap the felt": lambda: self.stroke(FELT),
            "right click": lambda: self.page.mouse.click(*at, button="right"),
            "drag the mouse off": lambda: self._drag_mouse(at, (at[0] + side * 70, at[1])),
            "escape": lambda: self.page.keyboard.press("Escape"),
        }
        if self.lifted != card:
            self.tap(card, at)
        name = self.random.choice(list(slips))
        slips[name]()
        self.lifted = None
        assert not self.find("#hand .chosen"), name

    def _drag_mouse(self, start, end):
        self.page.mouse.move(*start)
        self.page.mouse.down()
        self.page.mouse.move(*end)
        self.page.mouse.up()

    def take_turn(self):
        gestures = [self.tap, self.tap_twice, self.flick, self.click, self.arrow_and_enter]
        played, self.lifted = None, None
        while played is None:
            self.wait(LONG_PAUSE)
            gesture = self.random.choice([*gestures, *[self.fumble] * 6])
            played = gesture(*self.random.choice(list(self.find(PLAYABLE).items())))
            self.expected += [] if played is None else [played]
            self.check(gesture.__name__)

    # While the others play

    def _let_the_others_play(self):
        self.page.evaluate("deliver()")
        return state(self.page)

    def be_impatient(self):
        """Whatever begins now, and however long it goes on, makes no move and closes no sheet."""
        at = self.random.choice(list(self.find("#hand .card").values()))
        habits = {
            "taps": lambda: self.stroke((at[0] + self.random.randint(-9, 9), at[1])),
            "clicks": lambda: self.page.mouse.click(*at),
            "flicks": lambda: self.stroke(at, [(0, -70)]),
            "space": lambda: self.page.keyboard.press(" "),
            "mashes keys": lambda: [self.page.keyboard.press(k) for k in ("ArrowLeft", "Enter")],
        }
        name = self.random.choice([*habits, "keeps a finger down"])
        self.wait(LONG_PAUSE)
        if name not in habits:
            self.stroke(at, [(0, -70)], meanwhile=self._let_the_others_play, duration=250)
        else:
            habits[name]()
            before = self._let_the_others_play()
            for _ in range(4):
                self.wait(self.random.randint(100, 1000))
                habits[name]()
            assert self.page.evaluate(STATE) == before, name
        self.check(name)
        assert not self.find("#table .chosen"), name


@pytest.fixture
def player(serve, open_page):
    def sit_down(seed, rules="max_hands=1"):
        link = dealt(serve, rules, seed).link
        page = open_page(link, PHONE, WIRETAP, has_touch=True, is_mobile=True)
        assert state(page) == "bidding"
        return Player(page, seed)

    return sit_down


@pytest.mark.parametrize("seed", [1, 2])
def test_only_a_deliberate_gesture_makes_a_move(player, seed):
    you = player(seed)
    you.wait(LONG_PAUSE)
    you.page.keyboard.type("3\n")
    you.expected.append(57)
    you.be_impatient()
    while state(you.page) != "sheet":
        you.take_turn()
        you.be_impatient()
    assert len(you.expected) == 14


@pytest.mark.parametrize("habit", ["space", "tap"])
def test_hurrying_the_last_trick_closes_no_result_and_makes_no_bid(player, habit):
    you = player(3, "max_hands=2,losing_score=none")
    page, keys = you.page, you.page.keyboard
    you.wait(LONG_PAUSE)
    keys.type("13\n")
    for _ in range(13):
        page.evaluate("deliver()")
        state(page)
        you.wait(LONG_PAUSE)
        keys.press("ArrowRight")
        keys.press("Enter")
    at = (180, 530)
    hurry = {"space": lambda: keys.press(" "), "tap": lambda: you.stroke(at)}[habit]
    hurry()
    page.evaluate("deliver()")
    assert state(page) == "sheet"
    if habit == "tap":
        assert (
            page.evaluate("at => document.elementFromPoint(...at).textContent", at) == "Next hand"
        )
    for _ in range(5):
        you.wait(900)
        hurry()
    assert page.evaluate(STATE) == "sheet"
    you.wait(LONG_PAUSE)
    hurry()
    page.wait_for_selector("#table[data-asked=bidding]")
    for _ in range(5):
        you.wait(LONG_PAUSE)
        hurry()
    assert len(page.evaluate("moves")) == 14


def test_a_double_click_passes_one_card(player):
    you = player(3, "nil_exchange=3")
    you.wait(LONG_PAUSE)
    you.page.keyboard.type("0\n")
    you.page.evaluate("deliver()")
    assert state(you.page) == "exchange"
    you.wait(LONG_PAUSE)
    at = list(you.find(PLAYABLE).values())[2]
    you.page.mouse.click(*at)
    you.page.evaluate("deliver()")
    assert state(you.page) == "exchange"
    you.wait(350)
    you.page.mouse.click(at[0] + 10, at[1])
    assert len(you.page.evaluate("moves")) == 2


def test_digits_hints_and_double_clicks(player):
    you = player(3)
    page, keys = you.page, you.page.keyboard
    for pause, chosen in ((300, "10"), (3000, "Nil")):
        you.wait(LONG_PAUSE)
        keys.press("1")
        you.wait(pause)
        keys.press("0")
        assert page.inner_text("#pad .chosen") == chosen
    keys.type("3\n")
    page.evaluate("deliver()")
    state(page)

    you.wait(LONG_PAUSE)
    keys.press("h")
    page.wait_for_selector("#hand .suggested")
    keys.press("Enter")
    you.stroke(*you.find("#hand .suggested").values())
    assert (page.evaluate("moves"), len(you.find("#hand .chosen"))) == ([57], 1)

    keys.press("n")
    page.get_by_role("button", name="Options").dblclick()
    page.wait_for_selector("#option-help")
    assert page.locator("dialog").count() == 1
    you.wait(LONG_PAUSE)
    press(page, "Done")
