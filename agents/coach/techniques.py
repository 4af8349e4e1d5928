"""The techniques that the coach can name. docs/coach.md lists them for a player.

The tests that find one in a position are in `nil_ideas`, `trick_ideas`, `bag_ideas` and
`bid_ideas`. Names are public, in `spades advise --json`, and are stored with puzzles and leaks.
"""

from dataclasses import dataclass


@dataclass(frozen=True)
class Technique:
    name: str
    title: str
    lesson: str  # what a teacher would say of it, away from any position


_TECHNIQUES = (
    Technique(
        "count-tricks",
        "Count your tricks",
        "Count aces and top spades as tricks. A king with a card beside it, a spade past your "
        "third, and a short suit that lets you ruff are each worth about half.",
    ),
    Technique(
        "bid-safely",
        "Bid safely",
        "One trick too many loses the whole contract, and one too few loses only nine points and "
        "a bag. Bid less when the others have bid a lot, or when you are well ahead.",
    ),
    Technique(
        "bid-up",
        "Bid up",
        "Somebody must take all 13 tricks. When the others bid low, or your partner is nil, more "
        "of them come to you: bid them, or they become bags.",
    ),
    Technique(
        "bid-nil",
        "Bid nil",
        "A nil needs few spades, all low, and low cards in every other suit. A high card is safe "
        "with small ones beside it, to play until it can be thrown. A partner's high bid helps.",
    ),
    Technique(
        "avoid-nil",
        "Avoid a bad nil",
        "One high spade, or one high card with nothing to hide behind, is enough to break a nil. "
        "Bid a trick instead.",
    ),
    Technique(
        "blind-nil",
        "Weigh a blind nil",
        "A blind nil fails more often than it comes home. Save it for when nothing else can win "
        "the match, and above all for when your partner has bid high.",
    ),
    Technique(
        "bid-to-go-out",
        "Bid to go out",
        "Near the target, work out what your side needs, and make the bid that is likeliest to "
        "reach it.",
    ),
    Technique(
        "bid-to-stay-in",
        "Bid to stay in",
        "If the opponents are about to go out, your usual bid may lose even when you make it. "
        "Bid to outscore them, or to set them.",
    ),
    Technique(
        "get-under",
        "Get under",
        "On a nil, play the highest card that still loses, and keep the low ones for later. When "
        "you must lead, or cannot get under, play low and trust your partner to go over.",
    ),
    Technique(
        "unload",
        "Unload a danger",
        "When you are nil and out of the suit led, throw the card that is likeliest to win a "
        "trick later: a high one, with few low ones beside it.",
    ),
    Technique(
        "cover-nil",
        "Cover a nil",
        "Ahead of your partner's nil, play high, to leave room underneath. After it, go over its "
        "card if that is winning. Lead suits that your partner is out of.",
    ),
    Technique(
        "save-cover",
        "Save your cover",
        "When your partner's nil is already safe on a trick, play low. Your high cards are what "
        "will cover it later.",
    ),
    Technique(
        "attack-nil",
        "Attack a nil",
        "Lead low at an opponent's nil, and stay under its card when that is winning. Spend your "
        "high cards on tricks where it is safe anyway, and keep the low ones to lead at it.",
    ),
    Technique(
        "second-hand-low",
        "Second hand low",
        "Second to a trick, play low unless you can be sure to win it. Your partner plays last, "
        "and your high card is better kept to capture one of theirs.",
    ),
    Technique(
        "third-hand-high",
        "Third hand high",
        "Third to a trick, you are your side's last chance. Play high: you win the trick, or you "
        "make the last player spend a higher card.",
    ),
    Technique(
        "win-cheaply",
        "Win cheaply",
        "Take a trick with the lowest card that is enough. The higher one may take another.",
    ),
    Technique(
        "finesse",
        "Finesse",
        "With the ace and queen, play the queen when the king is probably not behind you. If it "
        "holds, you take two tricks in place of one. The same goes for any such gap.",
    ),
    Technique(
        "cash-winner",
        "Cash a winner",
        "Take your aces, and other top cards, while everybody can still follow suit. By a suit's "
        "third round, somebody is likely to ruff.",
    ),
    Technique(
        "set-up-winner",
        "Set up a winner",
        "Give up one trick to drive out a higher card, and yours is then the top of its suit.",
    ),
    Technique(
        "leave-partner",
        "Leave your partner's trick",
        "Your partner's tricks count as yours. When your partner is winning, keep your high cards "
        "and your spades for another trick.",
    ),
    Technique(
        "keep-high-cards",
        "Keep your high cards",
        "When you are not going to win a trick, give it a card that would not have won another.",
    ),
    Technique(
        "safe-lead",
        "Lead safely",
        "A king does best when somebody else leads its suit. Lead a low card of another suit, and "
        "keep away from one that an opponent can ruff.",
    ),
    Technique(
        "ruff",
        "Ruff",
        "When you are out of the suit led, a small spade beats any card of it. Use a higher spade "
        "only if the next player may be out too.",
    ),
    Technique(
        "make-void",
        "Make a void",
        "Lead or throw from your shortest suit. Once it is gone, your small spades can ruff it.",
    ),
    Technique(
        "give-ruff",
        "Give your partner a ruff",
        "Remember which suit your partner is out of. Lead it, and a small spade takes a trick.",
    ),
    Technique(
        "draw-trumps",
        "Draw trumps",
        "Each round of spades takes away ones that could ruff. Lead them when you hold the high "
        "ones, or have winners in other suits to protect.",
    ),
    Technique(
        "force-ruff",
        "Force a ruff",
        "Lead a loser in a suit that an opponent is out of. Each spade that they spend on it is "
        "one fewer to beat your side's spades with.",
    ),
    Technique(
        "make-contract",
        "Make your contract",
        "The contract comes before the bags. While it is in doubt, fight for every trick.",
    ),
    Technique(
        "go-for-set",
        "Go for the set",
        "When the opponents have few tricks to spare, take all that you can. Setting them is "
        "worth far more than the bags that it costs.",
    ),
    Technique(
        "duck-bag",
        "Duck a bag",
        "Once your contract is safe and no set is in reach, lose tricks. Get rid of high cards "
        "when they cannot win, and keep low ones to lose with.",
    ),
    Technique(
        "hand-over-bag",
        "Hand over a bag",
        "When the opponents have made their contract, every trick that you leave them is a bag. "
        "Near their penalty, that is worth a lot.",
    ),
)
TECHNIQUES = {technique.name: technique for technique in _TECHNIQUES}
