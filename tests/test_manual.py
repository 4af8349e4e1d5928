"""The manual's references are complete. `make docs` checks its links."""

import inspect
import re
import tomllib
from importlib import import_module
from pathlib import Path

import pytest

from spades_env.cli import _COMMANDS

ROOT = Path(__file__).parents[1]
API = re.findall(r"^\| `([\w.]+)` \| (.*?) \|", (ROOT / "docs/api.md").read_text(), re.MULTILINE)
GIVEN_TO_USERS = ("View", "Views", "LossInputs", "AdvantageInputs")  # they never build one


def test_every_command_is_listed():
    page = (ROOT / "docs/commands.md").read_text()
    assert re.findall(r"^\| `spades (\w+)`", page, re.MULTILINE) == list(_COMMANDS)


@pytest.mark.parametrize(("module", "listed"), API)
def test_every_public_name_is_listed(module, listed):
    assert sorted(re.findall(r"`(\w+)`", listed)) == sorted(import_module(module).__all__)


def public_callables(module):
    for name in module.__all__:
        thing = getattr(module, name)
        if name not in GIVEN_TO_USERS and not name.endswith("Error"):
            yield thing
        for member, value in inspect.getmembers(thing, inspect.isroutine):
            is_ours = (getattr(value, "__module__", None) or "").startswith("spades_env")
            if is_ours and not member.startswith("_"):
                yield value


@pytest.mark.parametrize("module", [module for module, _ in API])
def test_every_public_function_explains_its_arguments(module):
    for function in public_callables(import_module(module)):
        doc = inspect.getdoc(function) or ""
        explained = re.findall(r"^ {4}\**(\w+):", doc, re.MULTILINE)
        assert doc, function
        assert set(inspect.signature(function).parameters) <= {"self", *explained}, function


def test_the_version_is_the_same_everywhere():
    version = tomllib.loads((ROOT / "pyproject.toml").read_text())["project"]["version"]
    assert f"\nversion: {version}\n" in (ROOT / "CITATION.cff").read_text()
    assert re.search("^## (.*)", (ROOT / "CHANGELOG.md").read_text(), re.MULTILINE)[1] == version
