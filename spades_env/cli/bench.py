"""`spades bench`: the list of benchmarks, and choosing one."""

from importlib import import_module
from types import ModuleType

from spades_env.errors import SpadesError, one_of

# Each is a module of `spades_env.benchmarks`, named with underscores in place of the dashes.
BENCHMARKS = {
    "speed": "steps and training hands a second, beside other card environments (the default)",
    "baselines": "the strength and curves of runs trained with the default settings",
    "measures": "one gain measured by whole matches and by single hands, and what each costs",
    "learning-curve": "draw the curves of a run, or of runs that continue each other",
    "search-time": "the processor time that an agent takes for a move",
    "moves": "compare two agents on just the moves where they differ",
    "sampler": "the speed and the accuracy of the deals that the search draws",
    "bid-holes": "bids that exploit a model, such as an overbid that baits it into a blind nil",
    "lowest-losers": "how often an agent plays its lowest card when it cannot win the trick",
    "blind-spots": "an agent's answers to problems whose right move is known",
    "coach": "check the coach's forecasts and statements against play",
    "forgotten-tricks": "what advice loses when a player remembers only who won the earlier tricks",
    "table-latency": "how quickly the browser table answers a move",
    "table-store": "the time of a move and of the first page, with few and many stored matches",
    "site-load": "a public site with many people: its waits, its memory, and what a kill loses",
}


def select_benchmark(arguments: list[str]) -> tuple[str, ModuleType, list[str]]:
    """Return the command's full name, the module whose `main` it runs, and that module's flags."""
    if arguments and not arguments[0].startswith("-"):
        name, flags = one_of("benchmark", arguments[0], BENCHMARKS), arguments[1:]
        command = f"bench {name}"
    else:
        name, flags, command = "speed", arguments, "bench"
        if {"-h", "--help"} & set(flags):
            rows = [f"  {each:<18}{summary}" for each, summary in BENCHMARKS.items()]
            print("usage: spades bench [NAME] [--help]", "", *rows, "", "Without a NAME:", sep="\n")
    try:
        module = import_module(f"spades_env.benchmarks.{name.replace('-', '_')}")
    except ModuleNotFoundError as error:
        raise SpadesError(f"spades {command} needs {error.name}, which is not installed") from None
    return command, module, flags
