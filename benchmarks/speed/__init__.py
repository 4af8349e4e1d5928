"""`spades bench speed`, which is also what `spades bench` runs without a name."""

from spades_env.errors import SpadesError

_MAX_SECONDS = 60


def main(*, seconds: float = 1.0, training: bool = True) -> None:
    """Measure speed, beside whichever of OpenSpiel, RLCard and PettingZoo's games are installed.

    Args:
        seconds: How long to time each loop. The whole run takes about 120 times as long.
        training: Also time the training loop, if the train extra is installed.
    """
    if not 0 < seconds <= _MAX_SECONDS:
        raise SpadesError(f"seconds must be above 0 and at most {_MAX_SECONDS}, not {seconds}")

    from spades_env.benchmarks.speed.report import speed_report

    for line in speed_report(seconds, training):
        print(line, flush=True)
