"""Writing cards, hands, bids and scorepads in all the ways that people do, for seeded tests."""

from spades_env.cards import suit_of
from spades_env.wording import COMPASS, bid_words, spell_out_cards

SUITS = "SHDC"
SYMBOLS = {"S": "♠♤", "H": "♥♡❤", "D": "♦♢", "C": "♣♧"}
SUIT_WORDS = {"S": "spades", "H": "hearts", "D": "diamonds", "C": "clubs"}
RANK_WORDS = {"A": "ace", "K": "king", "Q": "queen", "J": "jack", "T": "ten", "2": "deuce"}
NUMBERS = "zero one two three four five six seven eight nine ten eleven twelve thirteen"


def any_case(rng, text):
    return rng.choice((str, str, str.lower, str.upper, str.title))(text)


def short_suit(rng, suit):
    symbol = rng.choice(SYMBOLS[suit])
    return rng.choice((suit, symbol, symbol + "\ufe0f"))


def rank(rng, card, deck_suit=None, *, may_be_word=False):
    """In a group of `deck_suit`. A joker, and a 2D among the spades, are written whole."""
    if card[1] == "J":
        return rng.choice((card, spell_out_cards(card))) if may_be_word else card
    if deck_suit not in (None, card[1]):
        return "2" + short_suit(rng, "D")
    if may_be_word and rng.random() < 0.5:
        return RANK_WORDS.get(card[0], card[0])
    return rng.choice(("10", "T")) if card[0] == "T" else card[0]


def card(rng, name):
    if name[1] == "J":
        return any_case(rng, rank(rng, name, may_be_word=True))
    short, suit = rank(rng, name), short_suit(rng, name[1])
    in_words = f"{rank(rng, name, may_be_word=True)} of {SUIT_WORDS[name[1]]}"
    return any_case(rng, rng.choice((name, short + suit, suit + short, in_words)))


def cards(rng, names):
    return rng.choice((" ", ", ", ",", "  ", "\t")).join(card(rng, name) for name in names)


def hand(rng, names, deck):
    """`names` run from low to high, as `View.hand` gives them."""
    by_suit = {s: [c for c in names[::-1] if "CDHS"[suit_of(c, deck)] == s] for s in SUITS}
    void = rng.choice(("-", "—", "void"))

    def group(suit, gap, **options):
        gap = gap or " " * ("2D" in by_suit["S"] and suit == "S")
        return gap.join(rank(rng, each, suit, **options) for each in by_suit[suit]) or void

    gap, order = rng.choice(("", " ")), rng.sample(SUITS, 4)
    held = [suit for suit in order if by_suit[suit]]
    styles = [
        cards(rng, rng.sample(names, len(names))),
        " ".join(short_suit(rng, s) + " " + group(s, gap) for s in order),
        "\n".join(f"{s}: {group(s, gap)}" for s in order),
        " ".join(f"{SUIT_WORDS[s]}: {group(s, ', ', may_be_word=True)}" for s in held),
        *(
            between.join(group(s, gap) for s in SUITS)
            for between in (".", "\n", "\r\n", " / ", "; ")
            if any(each[1] != "J" and each != "2D" for each in names)
        ),
    ]
    if all(each[1] != "J" and suit_of(each, deck) == "CDHS".index(each[1]) for each in names):
        styles += [
            "S:" + ".".join(group(s, "").replace(void, "") for s in SUITS),
            " ".join(group(s, "") for s in SUITS),
            "".join(rng.choice(SYMBOLS[s]) + group(s, "") for s in held),
            " ".join(group(s, gap) + short_suit(rng, s) for s in held),
            ", ".join(f"{group(s, gap)} of {SUIT_WORDS[s]}" for s in held),
        ]
    return any_case(rng, rng.choice(styles))


def seat(rng, place):
    """For a writer who sits South."""
    relative = ("you", "left", "partner", "right")[place]
    return any_case(rng, rng.choice((COMPASS[place], COMPASS[place][0], relative)))


def bid(rng, position, place):
    words = bid_words(position, place)
    if words.isdigit():
        return rng.choice((words, words, NUMBERS.split()[int(words)]))
    return any_case(rng, rng.choice(("nil", "0")) if words == "nil" else words)


def labelled(rng, pairs, verb):
    """Seats with their bids or cards."""
    form = rng.choice(("{0} {1}", "{0}: {1}", f"{{0}} {verb} {{1}}"))
    return rng.choice((", ", "; ", "\n", ". ")).join(form.format(*pair) for pair in pairs)


def bids(rng, position, *, with_seats):
    order = [(position.dealer + place) % 4 for place in range(1, 5)]
    made = [(seat(rng, s), bid(rng, position, s)) for s in order if position.bids[s] is not None]
    if with_seats:
        return labelled(rng, made, "bids")
    return rng.choice((" ", ", ", "-", " / ")).join(words for _, words in made)


def plays(rng, played, *, with_seats):
    if with_seats:
        return labelled(rng, [(seat(rng, s), card(rng, name)) for s, name in played], "plays")
    return cards(rng, [name for _, name in played])


def scorepad(rng, game, start, passed):
    """The finished hands of `game`, which began as `start`. `passed` has each hand's cards."""
    lines = ["Sunday game", "Players: Ada, Bo, Cy, Di", f"Rules: {game.rules}"]
    lines += ["Score: {}, {}".format(*start.scores), "Bags: {} to {}".format(*start.bags)]
    for number, result in enumerate(game.history):
        lines += ["", f"Hand {number + 1}"]
        if not number or rng.random() < 0.5:
            lines.append(f"Dealer: {seat(rng, result.dealer)}")
        if None not in result.bids:
            written = bids(rng, result, with_seats=rng.random() < 0.5)
            lines.append("Bids: " + written.replace("\n", " "))
        if passed[number]:
            lines.append(f"Passed: {cards(rng, passed[number])}")
        for trick in range(13):
            written = plays(rng, result.plays[4 * trick :][:4], with_seats=rng.random() < 0.3)
            label = rng.choice(("", "", f"{trick + 1}. ", f"Trick {trick + 1}: "))
            lines.append(label + written.replace("\n", " "))
        lines += ["Score: {} - {}".format(*result.scores)] * rng.randrange(2)
    return "\n".join(lines)
