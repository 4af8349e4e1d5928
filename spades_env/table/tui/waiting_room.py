"""The first start's one notice, with something to do meanwhile."""

from concurrent.futures import Future

from spades_env.table.page import Page
from spades_env.table.tui.options_screen import Options
from spades_env.table.tui.screens import Sheet
from spades_env.table.warmup import NOTICE

_POLL = 0.1  # seconds


class WaitingRoom(Sheet):
    """It closes by itself, but never from under a page that is being read."""

    def __init__(self, ready: "Future[None]") -> None:
        meanwhile = "Meanwhile you can read the rules, or choose your options."
        choices = {"r": "Rules", "o": "Options", "q": "Quit"}
        super().__init__(Page.of("Spades", NOTICE, meanwhile), choices)
        self._ready = ready

    def on_mount(self) -> None:
        self.set_interval(_POLL, self._leave_if_ready)

    def _leave_if_ready(self) -> None:
        if self._ready.done() and self.is_active:
            self.dismiss("ready")

    def check_action(self, action: str, parameters: tuple[object, ...]) -> bool:
        return action != "dismiss"

    def chosen(self, pressed: str) -> None:
        if pressed == "q":
            self.app.exit()
        else:
            self.app.push_screen(Options() if pressed == "o" else Sheet(self.lobby.rules_page()))
