"""Property tests are seeded and quick; `--hypothesis-profile=thorough` searches for longer."""

from hypothesis import HealthCheck, settings

# No deadlines: a first example may have to compile the engine.
settings.register_profile(
    "quick",
    max_examples=40,
    derandomize=True,
    deadline=None,
    database=None,
    suppress_health_check=[HealthCheck.too_slow],
)
settings.register_profile(
    "thorough", settings.get_profile("quick"), max_examples=3000, derandomize=False
)
settings.load_profile("quick")
