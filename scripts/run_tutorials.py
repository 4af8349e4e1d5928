"""Follow each tutorial as a reader would, in a scratch folder. Fails at the first step that does.

    python scripts/run_tutorials.py [NAME...]

A `sh` block is run. A `python` block is saved under the name that the sentence before it gives. A
`text` block with lines that start with `>` is a session with the command before it: those lines are
typed, and the others must be among what it prints.
"""

import os
import re
import signal
import subprocess
import sys
from pathlib import Path
from tempfile import TemporaryDirectory
from urllib.request import ProxyHandler, build_opener

ROOT = Path(__file__).parents[1]
TUTORIALS = ROOT / "docs" / "tutorials"
FROM_THE_CLONE = ("Makefile", "pyproject.toml", "constraints.txt", ".venv", "examples")
SERVERS = ("spades web", "tensorboard")
BLOCK = re.compile(r"(?:as `(?P<name>[\w.]+)`:\n\n)?```(?P<kind>\w+)\n(?P<text>.*?)```", re.DOTALL)


def follow(page: Path, folder: Path) -> None:
    for name in FROM_THE_CLONE:
        (folder / name).symlink_to(ROOT / name)
    blocks = list(BLOCK.finditer(page.read_text(encoding="utf-8")))
    setup = ["set -e"]  # what a reader's terminal would remember from one block to the next
    for block, following in zip(blocks, [*blocks[1:], None], strict=True):
        text = block["text"]
        if block["kind"] == "python":
            (folder / block["name"]).write_text(text)
        elif block["kind"] == "sh":
            print(f"\n{page.name}\n{text}", end="", flush=True)
            script = "\n".join([*setup, text])
            if text.startswith(SERVERS):
                visit("\n".join([*setup, f"exec {text.strip()} --port 0"]), folder)
            else:
                is_session = following is not None and "\n> " in following["text"]
                run(script, folder, following["text"] if following and is_session else "")
            setup += [line for line in text.splitlines() if line.startswith("source ")]


def start(script: str, folder: Path) -> "subprocess.Popen[str]":
    # The reader's own matches are left alone, and no browser opens.
    settings = os.environ | {"SPADES_HOME": str(folder / "home"), "BROWSER": "true"}
    pipes = {"stdin": subprocess.PIPE, "stdout": subprocess.PIPE, "stderr": subprocess.STDOUT}
    return subprocess.Popen(["bash", "-c", script], cwd=folder, env=settings, text=True, **pipes)


def run(script: str, folder: Path, session: str) -> None:
    lines = session.splitlines()
    typed = "".join(f"{line[2:]}\n" for line in lines if line.startswith("> "))
    with start(script, folder) as process:
        output = process.communicate(typed)[0]
    print(output)
    if process.returncode:
        sys.exit(f"that failed with status {process.returncode}")
    if missing := [line for line in lines if not line.startswith("> ") and line not in output]:
        sys.exit(f"that did not print: {missing[0]}")


def visit(script: str, folder: Path) -> None:
    """Start a server, load the page at the address that it prints, and stop it."""
    with start(script, folder) as process:
        try:
            for line in process.stdout or ():
                if address := re.search(r"http://(localhost|127\.0\.0\.1):\d+/", line):
                    build_opener(ProxyHandler({})).open(address[0], timeout=60).close()
                    print(f"{address[0]} answers")
                    return
            sys.exit("that printed no address")
        finally:
            process.send_signal(signal.SIGTERM)


def main(*names: str) -> None:
    for page in [TUTORIALS / f"{name}.md" for name in names] or sorted(TUTORIALS.glob("*.md")):
        with TemporaryDirectory() as folder:
            follow(page, Path(folder))


if __name__ == "__main__":
    main(*sys.argv[1:])
