"""The rules again, slowly and plainly, in lists of names. It imports nothing from the package."""

RANKS = "23456789TJQKA"


def trumps(deck):
    """Lowest first."""
    spades = [rank + "S" for rank in RANKS]
    if deck == "jjdd":
        return [*spades[1:], "2S", "2D", "LJ", "BJ"]
    return [*spades, "LJ", "BJ"] if deck == "jokers" else spades


def whole_deck(rules):
    deck, red_two = rules.deck, {"diamonds": "2D", "hearts": "2H"}[rules.red_two_out]
    removed = {"standard": [], "jokers": [red_two, "2C"], "jjdd": ["2C", "2H"]}[deck]
    return ({rank + suit for rank in RANKS for suit in "CDH"} | set(trumps(deck))) - set(removed)


def suit(card, deck):
    return "S" if card in trumps(deck) else card[1]


def trick_winner(trick, deck):
    """`trick` is four (seat, card) pairs."""
    trumped = [(trumps(deck).index(card), seat) for seat, card in trick if suit(card, deck) == "S"]
    if trumped:
        return max(trumped)[1]
    led = suit(trick[0][1], deck)
    return max((RANKS.index(card[0]), seat) for seat, card in trick if card[1] == led)[1]


def score_side(rules, bids, blind, tricks, bags):
    """One side's points, and its bags afterwards, from its two players' figures."""
    if bids == [None, None]:
        return 10 * sum(tricks), bags
    points = helping = 0
    for bid, unseen, taken in zip(bids, blind, tricks, strict=True):
        if bid > 0:
            helping += taken
            continue
        stake = rules.blind_nil_points if unseen else rules.nil_points
        points += stake if taken == 0 else -stake
        if rules.nil_tricks_help and bids != [0, 0]:
            helping += taken
        else:
            bags += taken
            points += rules.overtrick_points * taken if rules.nil_tricks_score else 0
    contract = sum(bids)
    if helping >= contract:
        points += 200 if rules.ten_for_200 and contract >= 10 else 10 * contract
        points += rules.overtrick_points * (helping - contract)
        bags += helping - contract
    else:
        points -= 10 * {"bid": contract, "short": contract - helping, "none": 0}[rules.set_penalty]
    if not rules.bag_penalty:
        return points, 0
    while bags >= rules.bag_limit:
        points, bags = points - rules.bag_points, bags - rules.bag_limit
    return points, bags


def match_winner(rules, scores, tricks):
    for side in (0, 1):
        if rules.boston and sum(tricks[side::2]) == 13:
            return side
    reached = any(score >= rules.target for score in scores)
    sunk = rules.losing_score is not None and any(score <= rules.losing_score for score in scores)
    if (reached or sunk) and scores[0] != scores[1]:
        return scores.index(max(scores))
    return None


class Hand:
    """One hand, from the deal to the score. A move is a card's name, a bid, or "look"."""

    def __init__(self, rules, hands, dealer, scores, bags, first=True):
        self.rules, self.dealer = rules, dealer
        self.unbid = first and rules.first_hand_bids_itself
        self.hands = [list(hand) for hand in hands]
        self.scores, self.bags = list(scores), list(bags)
        self.order = [(dealer + step) % 4 for step in (1, 2, 3, 4)]
        self.bids, self.blind, self.tricks = [None] * 4, [False] * 4, [0] * 4
        self.looked = [not self.may_go_blind(seat) for seat in range(4)]
        self.passers = []  # who owes a card, in order
        self.trick, self.broken = [], False
        self.leader = self.order[0]

    def may_go_blind(self, seat):
        behind = self.scores[seat % 2] <= self.scores[1 - seat % 2] - 100
        allowed = self.rules.nil and self.rules.blind_nil and self.rules.bidding == "free"
        return behind and allowed and not self.unbid

    @property
    def phase(self):
        if None in self.bids and not self.unbid:
            return "bidding"
        if self.passers:
            return "exchange"
        return "playing" if sum(self.tricks) < 13 else "over"

    @property
    def turn(self):
        if self.phase == "bidding":
            return next(seat for seat in self.order if self.bids[seat] is None)
        if self.phase == "exchange":
            return self.passers[0]
        return (self.leader + len(self.trick)) % 4 if self.phase == "playing" else None

    def legal(self):
        if self.phase == "bidding":
            return self.legal_bids()
        return self.legal_cards() if self.phase == "playing" else list(self.hands[self.turn])

    def legal_bids(self):
        seat, rules = self.turn, self.rules
        partner = self.bids[(seat + 2) % 4]
        enough = [b for b in range(14) if partner is None or partner + b >= rules.min_team_bid]
        spades = sum(suit(card, rules.deck) == "S" for card in self.hands[seat])
        if not self.looked[seat]:
            return ["look", 0] if 0 in enough else ["look"]
        if rules.bidding == "whiz":
            return list({0, spades})
        if rules.bidding == "mirror":
            return [spades]
        if rules.bidding == "suicide":
            if partner is None:
                return [0, *range(4, 14)]
            return list(range(4, 14)) if partner == 0 else [0]
        return [bid for bid in enough if bid or rules.nil]

    def legal_cards(self):
        hand, rules = self.hands[self.turn], self.rules
        others = [card for card in hand if suit(card, rules.deck) != "S"]
        if not self.trick:
            return hand if self.broken or rules.lead_spades_anytime else others or hand
        led = suit(self.trick[0][1], rules.deck)
        following = [card for card in hand if suit(card, rules.deck) == led]
        if following:
            return following
        if sum(self.tricks) == 0 and not rules.trump_first_trick:
            return others or hand
        return hand

    def move(self, move):
        assert move in self.legal()
        seat = self.turn
        if self.phase == "bidding":
            self.bid(seat, move)
        elif self.phase == "exchange":
            self.hands[seat].remove(move)
            self.hands[(seat + 2) % 4].append(move)
            self.passers.pop(0)
        else:
            self.play(seat, move)

    def bid(self, seat, bid):
        if bid != "look":
            self.bids[seat], self.blind[seat] = bid, not self.looked[seat]
        self.looked[seat] = True
        if None in self.bids:
            return
        for first in self.order[:2]:
            nils = [each for each in (first, (first + 2) % 4) if self.bids[each] == 0]
            if nils:
                rules, starter = self.rules, nils[0]
                cards = rules.blind_nil_exchange if self.blind[starter] else rules.nil_exchange
                self.passers += [starter] * cards + [(starter + 2) % 4] * cards

    def play(self, seat, card):
        deck = self.rules.deck
        self.hands[seat].remove(card)
        self.trick.append((seat, card))
        on_another_suit = suit(self.trick[0][1], deck) != "S"
        if suit(card, deck) == "S" and (on_another_suit or self.rules.forced_lead_breaks):
            self.broken = True
        if len(self.trick) == 4:
            self.leader = trick_winner(self.trick, deck)
            self.tricks[self.leader] += 1
            self.trick = []
        if self.phase == "over":
            for side in (0, 1):
                figures = (each[side::2] for each in (self.bids, self.blind, self.tricks))
                points, self.bags[side] = score_side(self.rules, *figures, self.bags[side])
                self.scores[side] += points
