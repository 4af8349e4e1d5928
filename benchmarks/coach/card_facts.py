"""Statements about the cards, the bids and the score, each tested against the position."""

from math import ceil

from spades_env.benchmarks.coach.fact_checker import Evidence, cards_in, form, is_true, seat_of

# Instructions: each must be about the move in question, and do what it says


@form("(?:[Pp]lay|[Ss]pend(?: only)?|risk) CARD(?: now)?", "keep the trick low with CARD")
def plays(at: Evidence, card: str) -> bool:
    return at.is_subject(card)


@form("lead CARD")
def leads(at: Evidence, card: str) -> bool:
    return not at.trick and at.is_subject(card)


@form("(?:lead low|try to lose the lead) with CARD")
def leads_low(at: Evidence, card: str) -> bool:
    is_lowest = at.options[at.of_suit(at.hand, at.suit(card))[0]] is at.options[card]
    return leads(at, card) and bool(at.over(card)) and is_lowest and at.is_low(card)


@form("(lead|play) high with CARD")
def plays_high(at: Evidence, verb: str, card: str) -> bool:
    is_highest = at.options[at.of_suit(at.hand, at.suit(card))[-1]] is at.options[card]
    return (
        at.is_subject(card) and is_highest and at.wins(card) and (verb == "play") == bool(at.trick)
    )


@form("throw CARD( and do not ruff|)")
def throws(at: Evidence, card: str, no_ruff: str) -> bool:
    could_ruff = any(map(at.wins, at.legal))
    is_discard = bool(at.trick) and not at.follows(card) and at.suit(card) != "S"
    return at.is_subject(card) and is_discard and (could_ruff or not no_ruff)


@form("(over|)ruff with CARD")
def ruffs(at: Evidence, over: str, card: str) -> bool:
    is_ruff = bool(at.trick) and at.wins(card) and not at.follows(card)
    return at.is_subject(card) and is_ruff and bool(over) == (at.suit(at.winning()[1]) == "S")


@form("go over WHOSE CARD with CARD")
def go_over(at: Evidence, whose: str, other: str, card: str) -> bool:
    return goes_over(at, card, whose, other)


@form("stay under WHOSE CARD with CARD")
def stay_under(at: Evidence, whose: str, other: str, card: str) -> bool:
    return loses_to(at, card, whose, other)


@form("go over it with CARD")
def overtakes(at: Evidence, card: str) -> bool:
    return at.is_subject(card) and at.wins(card)


@form(
    "(?:leave it on top|let this one go) with CARD",
    "CARD cannot win this trick",
    "get rid of CARD while it cannot win",
)
def loses(at: Evidence, card: str) -> bool:
    return at.is_subject(card) and not at.wins(card)


@form("TEXT while there is still time to lose the lead")
def wins_early(at: Evidence, instruction: str) -> bool:
    return is_true(at, instruction) and at.wins(at.card) and len(at.hand) > 1


@form("spend CARD on a trick that WHOSE side is winning anyway")
def overtakes_partner(at: Evidence, card: str, whose: str) -> bool:
    return overtakes(at, card) and at.is_us(whose) and at.winning()[0] == at.view.seat ^ 2


@form("pass it to WHO")
def passes(at: Evidence, who: str) -> bool:
    return at.view.phase == "exchange" and at.place(who) == 2


@form("that saves CARD for (?:later|a second try)")
def saves(at: Evidence, card: str) -> bool:
    return card in at.hand and not at.are_equal_later(card, at.card)


@form("TEXT and keep CARD for later")
def keeps(at: Evidence, first: str, card: str) -> bool:
    return is_true(at, first.replace(" it", f" {at.card}")) and saves(at, card)


@form("TEXT and keep CARD to cover WHOSE nil later")
def keeps_cover(at: Evidence, first: str, card: str, whose: str) -> bool:
    return keeps(at, first, card) and at.place(whose) == 2 and at.has_nil(whose)


@form("TEXT and keep CARD to (lose a trick|get under) with")
def keeps_lower(at: Evidence, first: str, card: str, purpose: str) -> bool:
    has_one_to_spare = at.short(at.side) != 13 - sum(at.view.tricks) or purpose == "get under"
    return keeps(at, first, card) and at.beats(at.card, card) and has_one_to_spare


@form("TEXT and keep the low CARD for a later attack")
def keeps_low(at: Evidence, first: str, card: str) -> bool:
    return keeps(at, first, card) and at.is_low(card)


@form("Keep the low CARD to attack WHOSE nil with")
def can_attack_with(at: Evidence, card: str, whose: str) -> bool:
    may_go_over = bool(at.over(card)) and not at.is_void(seat_of(whose), at.suit(card))
    is_target = at.has_nil(whose) and not at.is_us(whose)
    return card in at.hand and card != at.best and at.is_low(card) and may_go_over and is_target


@form("TEXT and keep WHOSE spades for later")
def keeps_spades(at: Evidence, first: str, whose: str) -> bool:
    return is_true(at, first) and at.place(whose) == 0 and bool(at.of_suit(at.legal, "S"))


@form("wait with CARD for somebody else to lead SUITs")
def waits(at: Evidence, card: str, suit: str) -> bool:
    return (
        card in at.of_suit(at.hand, suit)
        and at.suit(card) != at.suit(at.card)
        and bool(at.over(card))
    )


@form("to get the lead for a low card such as CARD")
def gets_lead(at: Evidence, card: str) -> bool:
    return card in at.hand and card != at.card and at.is_low(card) and at.wins(at.card)


@form("that PAIR do not get to lead low")
def denies_lead(at: Evidence, pair: str) -> bool:
    return at.are_them(pair) and at.wins(at.card)


@form("towards WHO")
def leads_to_partner(at: Evidence, who: str) -> bool:
    return at.place(who) == 2


# The trick


form("WHOSE CARD is winning the trick")(Evidence.is_winning)
form("WHO ha(?:s|ve) still to play")(Evidence.is_to_come)


@form("WHO plays? last")
def plays_last(at: Evidence, who: str) -> bool:
    return at.place(who) == 3 - len(at.trick)


@form("CARD (?:goes over|is enough to beat) WHOSE CARD(?:, which is already winning)?")
def goes_over(at: Evidence, card: str, whose: str, other: str) -> bool:
    return at.is_subject(card) and at.is_winning(whose, other) and at.wins(card)


@form(
    "CARD (?:still loses to|loses to|is wasted under) WHOSE CARD",
    "CARD leaves WHOSE CARD winning the trick",
)
def loses_to(at: Evidence, card: str, whose: str, other: str) -> bool:
    return at.is_winning(whose, other) and loses(at, card)


@form("CARD would beat it")
def would_win(at: Evidence, card: str) -> bool:
    return card in at.legal and at.wins(card)


@form("WHO cannot (beat|get under) WHOSE CARD")
def has_no_choice(at: Evidence, who: str, verb: str, whose: str, other: str) -> bool:
    wins = {at.wins(card) for card in at.legal}
    return at.place(who) == 0 and at.is_winning(whose, other) and wins == {verb != "beat"}


@form("WHOSE CARD may not hold against WHO")
def may_lose_to(at: Evidence, whose: str, card: str, who: str) -> bool:
    return may_not_hold(at, whose, card) and at.is_to_come(who)


@form("WHOSE CARD may not hold")
def may_not_hold(at: Evidence, whose: str, card: str) -> bool:
    return at.is_winning(whose, card) and len(at.trick) < 3 and bool(at.over(card))


@form("CARD either wins, or makes WHO spend a higher card")
def forces(at: Evidence, card: str, who: str) -> bool:
    return overtakes(at, card) and len(at.trick) == 2 and at.place(who) == 1


@form("CARD is harder for WHO to overruff than CARD")
def ruffs_high(at: Evidence, card: str, who: str, lower: str) -> bool:
    return at.is_to_come(who) and lower in at.legal and len(at.over(card)) < len(at.over(lower))


@form("hoping that WHO do(?:es)? not have CARD")
def finesses(at: Evidence, who: str, missing: str) -> bool:
    may_hold = not at.is_void(seat_of(who), at.suit(missing))
    return at.is_to_come(who) and may_hold and at.over(at.card) == [missing]


# A suit


@form("CARD tops every SUIT still out")
def is_master(at: Evidence, card: str, suit: str) -> bool:
    return (
        card in at.of_suit(at.hand, suit) and bool(at.of_suit(at.out, suit)) and not at.over(card)
    )


@form("nobody else has a SUIT")
def is_alone(at: Evidence, suit: str) -> bool:
    return not at.of_suit(at.out, suit)


@form("every SUIT still out beats CARD")
def is_bottom(at: Evidence, suit: str, card: str) -> bool:
    return at.over(card) == at.of_suit(at.out, suit) != []


@form("CARD can be beaten by FIGURE of the FIGURE SUITs still out")
def can_be_beaten(at: Evidence, card: str, higher: str, out: str, suit: str) -> bool:
    return (len(at.over(card)), len(at.of_suit(at.out, suit))) == (int(higher), int(out))


@form("(it|[^ ]+) is WHOSE last SUIT")
def is_last(at: Evidence, card: str, whose: str, suit: str) -> bool:
    return at.place(whose) == 0 and at.of_suit(at.hand, suit) == [at.card if card == "it" else card]


@form("CARD is one of only two SUITs")
def is_doubleton(at: Evidence, card: str, suit: str) -> bool:
    return card in at.of_suit(at.hand, suit) and len(at.of_suit(at.hand, suit)) == 2


@form("it has only CARD to hide behind")
def has_one_guard(at: Evidence, guard: str) -> bool:
    return at.of_suit(at.hand, at.suit(guard)) == [guard, at.card]


@form("WHOSE SUITs go no lower than CARD")
def is_lowest_held(at: Evidence, whose: str, suit: str, card: str) -> bool:
    return at.place(whose) == 0 and at.of_suit(at.hand, suit)[0] == card


@form("to leave them more tricks")
def loses_tricks(at: Evidence) -> bool:
    return might_win(at) and not at.wins(at.card)


@form("a ruff would give WHO a card to get under")
def would_shelter(at: Evidence, who: str) -> bool:
    return at.has_nil(who) and at.is_to_come(who) and any(map(at.wins, at.legal))


@form("dangers can go on later ones")
def makes_room(at: Evidence) -> bool:
    return at.view.bids[at.view.seat] == 0 and at.of_suit(at.hand, at.suit(at.card)) == [at.card]


@form("that dangers can soon go on SUITs")
def shortens(at: Evidence, suit: str) -> bool:
    held = at.of_suit(at.hand, suit)
    return at.view.bids[at.view.seat] == 0 and at.card in held and len(held) <= 2


@form("CARD wins or drives out a higher card")
def drives_out(at: Evidence, card: str) -> bool:
    return overtakes(at, card) and bool(at.over(card)) and len(at.trick) < 3


@form("it might win a later one", "CARD might win a trick")
def might_win(at: Evidence, card: str = "") -> bool:
    card = card or at.card
    return not at.over(card) or at.over(card) != at.of_suit(at.out, at.suit(card))


@form("a spade can (?:ruff the next one|soon ruff them)")
def can_ruff(at: Evidence) -> bool:
    return bool(at.of_suit(at.hand, "S")) and at.suit(at.card) != "S"


@form("save WHOSE spades to ruff SUITs with")
def has_void(at: Evidence, whose: str, suit: str) -> bool:
    is_void = not at.of_suit(at.hand, suit) and bool(at.of_suit(at.out, suit))
    return at.place(whose) == 0 and can_ruff(at) and is_void


@form("a ruff might win the trick")
def could_ruff(at: Evidence) -> bool:
    return any(at.wins(card) and not at.follows(card) for card in at.legal)


@form("each round leaves fewer to ruff with")
def draws(at: Evidence) -> bool:
    return at.suit(at.card) == "S" and bool(at.of_suit(at.out, "S"))


@form("to pull spades that could ruff CARD")
def protects(at: Evidence, card: str) -> bool:
    return draws(at) and card in at.hand and at.suit(card) != "S" and not at.over(card)


@form("WHO holds? FIGURE spades? against FIGURE in the other three hands")
def counts_spades(at: Evidence, who: str, own: str, out: str) -> bool:
    held = len(at.of_suit(at.hand, "S")), len(at.of_suit(at.out, "S"))
    return at.place(who) == 0 and held == (int(own), int(out))


@form("CARD drives out CARD, and then no other player has a SUIT to beat CARD")
def sets_up(at: Evidence, card: str, missing: str, suit: str, heir: str) -> bool:
    is_held = heir in at.of_suit(at.hand, suit) and heir != card
    return is_held and at.over(card) == at.over(heir) == [missing]


@form("CARD leaves a higher SUIT in WHOSE hand")
def leaves_higher(at: Evidence, card: str, suit: str, whose: str) -> bool:
    return at.place(whose) == 0 and card in at.of_suit(at.hand, suit)[:-1]


# Nils


@form("WHO ha(?:s|ve) already got under this trick")
def is_nil_safe(at: Evidence, who: str) -> bool:
    has_played = seat_of(who) in dict(at.trick)
    return at.has_nil(who) and has_played and at.winning()[0] != seat_of(who)


@form("CARD is as high as WHOSE SUITs go")
def is_highest(at: Evidence, card: str, whose: str, suit: str) -> bool:
    return at.place(whose) == 0 and at.options[at.of_suit(at.hand, suit)[-1]] is at.options[card]


@form("CARD should be high enough for WHO to get under")
def is_high_enough(at: Evidence, card: str, who: str) -> bool:
    return leaves_room(at, who) and might_win(at, card)


@form("CARD may be low enough to make WHO go over it")
def is_low_enough(at: Evidence, card: str, who: str) -> bool:
    return leads(at, card) and at.is_low(card) and squeezes(at, who)


@form("that WHO can get under it", "leaves WHO some room to get under")
def leaves_room(at: Evidence, who: str) -> bool:
    return at.has_nil(who) and at.is_to_come(who) and at.wins(at.card)


@form("(?:WHOSE )?CARD leaves WHO room to get under")
def card_leaves_room(at: Evidence, whose: str | None, card: str, who: str) -> bool:
    is_on_top = at.is_winning(whose, card) if whose else overtakes(at, card)
    others = at.of_suit(at.out, at.suit(at.trick[0][1] if at.trick else card))
    is_lowest = bool(others) and all(at.beats(other, card) for other in others)
    return is_on_top and at.has_nil(who) and at.is_to_come(who) and not (whose and is_lowest)


@form("CARD leaves WHO too little room to get under")
def leaves_little_room(at: Evidence, card: str, who: str) -> bool:
    return card_leaves_room(at, None, card, who) and at.beats(at.best, card)


@form("that WHO may have to go over it")
def squeezes(at: Evidence, who: str) -> bool:
    may_follow = not at.is_void(seat_of(who), at.suit(at.card))
    return at.has_nil(who) and may_follow and bool(at.over(at.card))


@form("may cover CARD")
def may_cover(at: Evidence, card: str) -> bool:
    return len(at.trick) < 2 and overtakes(at, card)


@form("CARD is a low card to get under with")
def is_low(at: Evidence, card: str) -> bool:
    return at.is_subject(card) and at.is_low(card)


@form("a failed nil's tricks do not count, and WHO needs? them")
def has_failed(at: Evidence, who: str) -> bool:
    is_uncounted = at.view.bids[at.view.seat] == 0 and not at.view.rules.nil_tricks_help
    return is_uncounted and at.place(who) == 2 and at.short(at.side) > 0


@form("(?:[Oo]ne of )?LIST must take a trick")
def must_win(at: Evidence, listed: str) -> bool:
    """Some of the spades outnumber the higher ones that are out."""
    spades = sorted(cards_in(listed), key=at.rank, reverse=True)
    is_held = set(spades) <= set(at.of_suit(at.hand, "S"))
    return is_held and any(len(at.over(card)) < number for number, card in enumerate(spades, 1))


@form("every high card has low ones to hide behind")
def is_guarded(at: Evidence) -> bool:
    high = [card for card in at.hand if at.rank(card) >= 10]  # a queen or better
    return all(at.of_suit(at.hand, at.suit(card)).index(card) >= 2 for card in high)


@form("no card is above a jack")
def has_no_honour(at: Evidence) -> bool:
    return all(at.rank(card) <= 9 for card in at.hand)


@form("WHOSE nil has no cover either")
def are_both_nil(at: Evidence, whose: str) -> bool:
    return at.place(whose) == 2 and at.has_nil(whose)


@form("it is worth FIGURE", "a failed one loses FIGURE")
def prices_nil(at: Evidence, points: str) -> bool:
    return int(points) == (at.view.rules.nil_points if at.hand else at.view.rules.blind_nil_points)


@form("WHOSE bid of FIGURE promises cover")
def promises_cover(at: Evidence, whose: str, bid: str) -> bool:
    return at.place(whose) == 2 and at.view.bids[seat_of(whose)] == int(bid) >= 4


@form("covering WHOSE nil brings extra tricks", "cover WHOSE nil", "even for WHOSE nil")
def nil_is_alive(at: Evidence, whose: str) -> bool:
    return at.has_nil(whose)


# Contracts, bags and the score


@form("WHOSE side needs FIGURE more tricks?")
def needs(at: Evidence, whose: str, tricks: str) -> bool:
    return at.is_us(whose) and at.short(at.side) == int(tricks) <= 13 - sum(at.view.tricks)


@form("(?:WHOSE side|WHO) needs? FIGURE tricks?")
def will_need(at: Evidence, whose: str | None, who: str | None, tricks: str) -> bool:
    partner = at.view.bids[at.view.seat ^ 2]
    return (partner is None) == (whose is None) and int(at.best) + (partner or 0) == int(tricks)


@form("PAIR need (?:every trick|FIGURE of the last FIGURE tricks)")
def they_need(at: Evidence, pair: str, tricks: str | None, left: str | None) -> bool:
    real = 13 - sum(at.view.tricks)
    said = (int(tricks), int(left)) if tricks and left else (real, real)
    return at.are_them(pair) and said == (at.short(1 - at.side), real)


@form("WHOSE contract is (made|lost)")
def contract_is(at: Evidence, whose: str, state: str) -> bool:
    short, left = at.short(at.side), 13 - sum(at.view.tricks)
    states = {"made": short <= 0, "lost": short > left}
    return at.is_us(whose) and at.view.contracts[at.side] > 0 and states[state]


@form("WHOSE side (has no contract|needs no more tricks|cannot make its contract)")
def side_is(at: Evidence, whose: str, state: str) -> bool:
    if state.startswith("cannot"):
        return at.is_us(whose) and at.choice.contract_made == 0
    owed = at.short(at.side) if state.startswith("needs") else at.view.contracts[at.side]
    return at.is_us(whose) and owed <= 0


@form("neither contract is in doubt")
def are_settled(at: Evidence) -> bool:
    return not any(0 < at.short(side) <= 13 - sum(at.view.tricks) for side in range(2))


@form("every trick scores")
def bids_itself(at: Evidence) -> bool:
    return at.view.phase == "playing" and None in at.view.bids


@form("PAIR are on FIGURE bags?")
def their_bags(at: Evidence, pair: str, bags: str) -> bool:
    return at.are_them(pair) and at.bags(1 - at.side) == int(bags)


@form("WHOSE side (?:is on|carries) FIGURE bags?( and should make its contract|)")
def our_bags(at: Evidence, whose: str, bags: str, should_make: str) -> bool:
    is_likely = not should_make or at.choice.contract_made >= 0.8
    return at.is_us(whose) and at.bags(at.side) == int(bags) and is_likely


@form("the others have bid (?:only )?FIGURE(?: already| so far)?")
def bids_come_to(at: Evidence, total: str) -> bool:
    return sum(at.view.contracts) == int(total)


@form("WHOSE side is FIGURE (ahead|behind)")
def leads_by(at: Evidence, whose: str, points: str, way: str) -> bool:
    lead = at.view.scores[at.side] - at.view.scores[1 - at.side]
    return at.is_us(whose) and lead == int(points) * (1 if way == "ahead" else -1)


@form("(?:WHOSE side needs|PAIR need) FIGURE points?")
def is_short_of_target(at: Evidence, whose: str | None, pair: str | None, points: str) -> bool:
    side = seat_of(whose or (pair or "").split()[0]) % 2
    return at.view.rules.target - at.view.scores[side] == int(points)


# The count, and positions with no choice


@form(r"The count: (.+?)(?: makes FIGURE)?(?:, (?:which rounds to|but there \D+) FIGURE\D*)?")
def adds_up(at: Evidence, items: str, total: str | None, bid: str | None) -> bool:
    terms = [term.partition(" for ") for term in items.split(" + ")]
    if not all(
        tricks.replace(".", "").isdigit() and " " in name and "makes" not in name
        for tricks, _, name in terms
    ):
        return False
    counted = {name: float(tricks) for tricks, _, name in terms}
    real = sum(counted.values())
    spades = at.of_suit(at.hand, "S")[::-1]
    sure = max((number - len(at.over(card)) for number, card in enumerate(spades, 1)), default=0)
    aces = sum(card[0] == "A" and at.suit(card) != "S" for card in at.hand)
    is_rounded = float(bid or real) == min(ceil(real), 13) and (real > 13) == (
        "only" in at.sentence
    )
    return (
        float(total or real) == real >= sure and is_rounded and counted.get("side aces", 0) == aces
    )


@form("The count says nil: no ace, no high spade, and a low card in every suit")
def counts_nil(at: Evidence) -> bool:
    suits = [at.of_suit(at.hand, suit) for suit in "CDH"]
    is_low = all(at.rank(cards[0]) <= 3 and at.rank(cards[-1]) < 12 for cards in suits if cards)
    return is_low and all(at.rank(card) <= 5 for card in at.of_suit(at.hand, "S"))


@form("The rules do not allow that bid here")
def limits_bids(at: Evidence) -> bool:
    return len(at.options) < 14


@form("The rules allow nothing else")
def is_forced(at: Evidence) -> bool:
    return len(at.options) == 1


@form("LIST are equals here: no card that matters ranks between them")
def are_equals(at: Evidence, listed: str) -> bool:
    cards = sorted(cards_in(listed), key=at.rank)
    rivals = at.out | {at.winning()[1]} if at.trick else at.out
    between = [r for r in rivals if at.beats(r, cards[0]) and at.beats(cards[-1], r)]
    return len(set(map(at.suit, cards))) == 1 and set(cards) == set(at.legal) and not between
