"""Rules that an earlier release stored as they were typed."""


def without_repeats(spelling: str) -> str:
    """Keep only the last value of each field, which is the one that held up to release 0.2."""
    parts = spelling.split(",")
    fields = [part.partition("=")[0].strip().lower().replace("-", "_") for part in parts]
    last = {field: index for index, field in enumerate(fields)}
    return ",".join(
        part for index, part in enumerate(parts) if "=" not in part or last[fields[index]] == index
    )
