"""What `mkdocs build` needs beyond the files in docs/.

The pages are written to be read in the repository, so they link to the README, the model card and
source files. These hooks bring those into the site, and fill in the two generated references.
"""

import os
import posixpath
import re
import subprocess
import sys
from importlib import import_module
from pathlib import Path
from typing import Any

from mkdocs.config.defaults import MkDocsConfig
from mkdocs.structure.files import File, Files
from mkdocs.structure.pages import Page

ROOT = Path(__file__).parents[1]
# The pages outside docs/, and their names in the site.
OUTSIDE = {
    "README.md": "index.md",
    "CHANGELOG.md": "changelog.md",
    "models/README.md": "model-card.md",
}
# Users never import these classes, but are given them.
RETURNED = (
    *("position.HandResult", "position.SideScore", "past_hands.PastHand", "record.Record"),
    *("batch.Step", "batch.Snapshot", "agents.arena.duplicate.Evaluation"),
    *("agents.arena.hands.HandEvaluation", "agents.arena.suites.SuiteResult"),
    *("agents.arena.tournaments.Ladder", "agents.arena.tournaments.Crossplay"),
)
NEVER_BUILT_BY_USERS = ("View", "Views", "LossInputs", "AdvantageInputs")
LINK = re.compile(r"(?<=\]\()(?!\w+:|#)[^)#\s]+")  # the path in a relative link


def on_files(files: Files, config: MkDocsConfig) -> Files:
    for path, name in OUTSIDE.items():
        files.append(File.generated(config, name, abs_src_path=str(ROOT / path)))
    pages = [ROOT / path for path in OUTSIDE] + list((ROOT / "docs").rglob("*.md"))
    linked = {
        (page.parent / target).resolve()
        for page in pages
        for target in LINK.findall(page.read_text(encoding="utf-8"))
    }
    for path in filter(Path.is_file, linked):  # MkDocs itself reports the links that are broken
        name = _name_in_site(path)
        if name.endswith(".png") and name.startswith("source/"):
            files.append(File.generated(config, name, abs_src_path=str(path)))
        elif name.startswith("source/"):
            listing = f"````{path.suffix[1:]}\n{path.read_text(encoding='utf-8')}````"
            title = path.relative_to(ROOT).as_posix()
            files.append(File.generated(config, name, content=f"# {title}\n\n{listing}"))
    return files


def on_page_markdown(markdown: str, page: Page, **_: Any) -> str:
    name = page.file.src_uri
    if name.startswith("source/"):
        return markdown
    folder = Path(page.file.abs_src_path or "").parent

    def in_site(link: re.Match[str]) -> str:
        target = _name_in_site((folder / link[0]).resolve())
        return posixpath.relpath(target, posixpath.dirname(name) or ".")

    generate = {"commands.md": _commands, "api.md": _api}.get(name)
    return LINK.sub(in_site, markdown) + (generate(markdown) if generate else "")


def _name_in_site(path: Path) -> str:
    name = path.relative_to(ROOT).as_posix()
    if name.startswith("docs/"):
        return name.removeprefix("docs/")
    return OUTSIDE.get(name) or f"source/{name}{'' if path.suffix == '.png' else '.md'}"


def _commands(markdown: str) -> str:
    """The help of each command in the page's table."""
    commands = re.findall(r"^\| `spades (\w+)`", markdown, re.MULTILINE)
    commands.insert(commands.index("eval") + 1, "eval --suite strength-v1")
    sections = []
    for command in commands:
        run = [sys.executable, "-m", "spades_env", *command.split(), "--help"]
        text = subprocess.check_output(run, env=os.environ | {"COLUMNS": "78"}, encoding="utf-8")
        sections.append(
            f"\n## spades {command.removesuffix(' strength-v1')}\n\n```text\n{text}```\n"
        )
    return "".join(sections)


def _api(markdown: str) -> str:
    """A mkdocstrings directive for each public name of each module in the page's table."""
    sections = []
    for module in map(import_module, re.findall(r"^\| `([\w.]+)` \|", markdown, re.MULTILINE)):
        sections.append(f"\n## {module.__name__}\n")
        things = dict.fromkeys(getattr(module, name) for name in module.__all__)
        sections += (_directive(f"{thing.__module__}.{thing.__name__}") for thing in things)
    sections.append("\n## What they return\n")
    sections += (_directive(f"spades_env.{name}") for name in RETURNED)
    return "".join(sections)


def _directive(path: str) -> str:
    name = path.removeprefix("spades_env.")
    hides_arguments = name in RETURNED or name.rpartition(".")[2] in NEVER_BUILT_BY_USERS
    return f"\n::: {path}\n" + "    options: {merge_init_into_class: false}\n" * hides_arguments
