"""Settings that other settings leave with nothing to do. A run refuses them by name."""

from collections.abc import Iterator
from math import inf
from operator import attrgetter

from spades_env.errors import SpadesError
from spades_env.training.config import PAST, Config, RawSettings, config_from
from spades_env.training.overrides import Overrides

_MATCH_PERIODS = ("match_seconds", "match_hands")


def refuse_idle_settings(overrides: Overrides, base: RawSettings, config: Config) -> None:
    """Raise if the user gave a setting that can have no effect on a run with `config`.

    A file may repeat a default, or a value of `base`. The command line overrides the file, so it
    may also make one of the file's settings idle, as `--hands` does to `minutes`.
    """
    before, from_file = config_from(base), Overrides(overrides.file).applied_to(base)
    for name, reason in _idle_settings(config):
        value_in = attrgetter(name)
        value = value_in(config)
        if not value:
            continue  # zero asks for nothing to happen, and nothing does
        was_zero = not value_in(before) or not value_in(from_file)
        if name in _MATCH_PERIODS and was_zero and config.plays_matches:
            continue  # raising it from zero has turned the periodic matches on
        is_repeated = value in (value_in(before), value_in(Config()))
        was_used_by_file = value == value_in(from_file) and name not in dict(
            _idle_settings(from_file)
        )
        if name in overrides.on_command_line() or not (is_repeated or was_used_by_file):
            raise SpadesError(f"{name} would have no effect, because {reason}: leave it out")


def _idle_settings(config: Config) -> Iterator[tuple[str, str]]:
    """Each setting that a run with `config` would not use, and the reason."""
    out_of_reach = config.hands + config.hands_per_iteration if config.hands else inf
    for is_idle, names, reason in (
        (config.hands, "minutes match_seconds", "the budget is in hands"),
        (not config.hands, "match_hands", "the budget is in minutes"),
        (config.keep_every >= out_of_reach, "keep_every", "the run is shorter than that"),
        (config.match_hands >= out_of_reach, "match_hands", "the run is shorter than that"),
        (
            not config.plays_matches,
            "match_seconds match_hands match_pairs match_against",
            "periodic matches are turned off",
        ),
        (
            config.start_from,
            "imitation_hands nil_bonus nil_bonus_hands",
            "the run starts from a trained model",
        ),
        (not config.nil_bonus, "nil_bonus_hands", "nil_bonus is 0"),
        (
            config.learn == "player",
            "nil_bonus nil_bonus_hands bid_entropy_factor",
            "only the card player learns",
        ),
        (config.learn == "bidder", "card_share", "only the bidder learns"),
        (
            not (config.entropy or config.final_entropy or config.exploration),
            "bid_entropy_factor",
            "entropy and exploration are 0",
        ),
        (not config.partners, "mixed_opponents", "there are no partners"),
        (
            sum(config.opponents.values()) > 1 - 1e-9,
            "mixed_opponents",
            "the learner is never its own opponent",
        ),
        (
            config.imitate,
            "entropy final_entropy clip card_share critic_warmup_hands advantages "
            "imitation_hands nil_bonus nil_bonus_hands",
            "it is for PPO, and the run imitates",
        ),
        (
            config.imitates_records,
            "rules house_rules rare_rules partners opponents mixed_opponents control_pairs",
            "the hands come from records",
        ),
        (
            config.partner_per == "match"
            and (config.imitates_records or not (config.partners or config.opponents)),
            "partner_per",
            "no other agent has a seat",
        ),
        (not config.imitates_records, "seats", "imitate names no records"),
        (not config.reference, "kl_weight", "there is no reference"),
        (not config.opponents.keys() - {PAST}, "control_pairs", "opponents names no agent"),
        (config.module, "network.player_head network.bidder_head", "the module is the policy"),
    ):
        if is_idle:
            yield from ((name, reason) for name in names.split())
