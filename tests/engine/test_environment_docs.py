"""The environment's pages: their Python runs, and their tables are those of the code."""

import re
from pathlib import Path

import pytest

from spades_env import Rules
from spades_env._core.blocks import (
    LAYOUTS,
    MORE_RULES_PARTS,
    OBSERVATION,
    OBSERVATION_PARTS,
    STATE,
    STATE_PARTS,
)
from spades_env.rules import FIELDS, PRESETS

DOCS = Path(__file__).parents[2] / "docs"


def page(name):
    return (DOCS / f"{name}.md").read_text(encoding="utf-8")


def block_rows(blocks, layout):
    for block in blocks:
        start, shape = layout.fields[block.name][1] // 4, "×".join(map(str, block.shape))
        unit = f", over {block.divisor}" if block.divisor else ""
        yield f"| `{block.name}` | {start} | {shape} | {block.meaning}{unit} |"


@pytest.mark.parametrize(
    "name", ["environment", "gymnasium", "batch", "observations", "rules", "agents", "../README"]
)
def test_the_python_on_a_page_runs(name):
    code = re.findall(r"```python\n(.*?)```", page(name), re.DOTALL)
    assert code
    exec(compile("\n".join(code), f"{name}.md", "exec"), {})


def test_the_manual_lists_every_block():
    observed, in_state = sum(OBSERVATION_PARTS, ()), sum(STATE_PARTS, ())
    secret = [block for block in in_state if block not in observed]
    for blocks, layout in ((observed, OBSERVATION), (secret, STATE)):
        table = "\n".join(block_rows(blocks, layout))
        assert table in page("observations"), f"the table should read:\n{table}"
        for name in ("observations", "batch"):
            assert str(layout.itemsize // 4) in page(name)
    assert "\n".join(block_rows(sum(MORE_RULES_PARTS, ()), LAYOUTS[536])) in page("observations")
    assert all(str(size) in page("observations") for size in LAYOUTS)


def test_the_manual_gives_every_rule_its_default_and_every_preset_its_changes():
    for field in FIELDS:
        default = repr(getattr(Rules(), field)).replace("'", '"')
        assert f"| `{field}` | `{default}` |" in page("rules")
    for name, rules in PRESETS.items():
        changes = ",".join(f"{field}={value}".lower() for field, value in rules.changes().items())
        assert f"| `{name}` | {f'`{changes}`' if changes else 'none'} |" in page("rules")
