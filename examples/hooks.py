"""Changes to the algorithm, with no fork. From the project's folder:

spades train --set loss=examples.hooks:discourage_nil
spades train --set advantages=examples.hooks:expected_sarsa
"""

from torch import Tensor

from spades_env.cards import NIL
from spades_env.training.hooks import AdvantageInputs, LossInputs


def discourage_nil(batch: LossInputs) -> Tensor | float:
    """Penalise the bidder's probability of nil, and draw that as the curve custom/nil_prob."""
    if batch.role != "bidder":
        return 0
    nil_prob = batch.log_probs[:, NIL].exp() @ batch.weights
    batch.log("nil_prob", nil_prob)
    return 2 * nil_prob


def expected_sarsa(play: AdvantageInputs) -> Tensor:
    """Expected SARSA(λ) advantages, as in Fan and Farina (arXiv 2605.19235).

    The critic sees every card, so the value of an action is that of the position after it.
    """
    action_values = play.action_values()
    expected = (play.probs() * action_values).sum(dim=1)
    taken = action_values.gather(1, play.actions[:, None])[:, 0]
    errors = play.next_values(expected) - taken
    return taken - expected + play.discounted_sum(errors, play.gae_lambda)
