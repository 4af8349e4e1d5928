"""`spades bench`."""

from spades_env.errors import SpadesError

_LONGEST = 60


def main(*, seconds: float = 1.0, training: bool = True) -> None:
    """Measure speed, beside whichever of OpenSpiel, RLCard and PettingZoo's games are installed.

    Args:
        seconds: How long to time each loop. The whole run takes about 120 times as long.
        training: Also time the training loop, if torch is installed.
    """
    if not 0 < seconds <= _LONGEST:
        raise SpadesError(f"seconds must be above 0 and at most {_LONGEST}, not {seconds}")

    from spades_env.bench.report import report

    for line in report(seconds, training):
        print(line, flush=True)
