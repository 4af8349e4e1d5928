"""The two Textual programs: the table, and the review of a record."""

from collections.abc import Callable
from concurrent.futures import Future

from spades_env.errors import SpadesError
from spades_env.table.lobby import Lobby
from spades_env.table.precompile import NOTICE, on_late_compile
from spades_env.table.reviewing import ReviewPresenter
from spades_env.table.scene import Page
from spades_env.table.tui.menus import Options
from spades_env.table.tui.review_screen import ReviewScreen
from spades_env.table.tui.screens import BaseApp, Dialog
from spades_env.table.tui.table_screen import TableScreen
from spades_env.wording import sentence

_POLL_SECONDS = 0.1


class CompilingDialog(Dialog):
    """The first start's notice, which offers the rules and the options meanwhile.

    It closes by itself, but not while one of those is open on top of it.
    """

    def __init__(self, ready: "Future[None]") -> None:
        meanwhile = "Meanwhile you can read the rules, or choose your options."
        choices = {"r": "Rules", "o": "Options", "q": "Quit"}
        super().__init__(Page.of("Spades", NOTICE, meanwhile), choices)
        self._ready = ready

    def on_mount(self) -> None:
        self.set_interval(_POLL_SECONDS, self._leave_if_ready)

    def _leave_if_ready(self) -> None:
        if self._ready.done() and self.is_active:
            self.dismiss("ready")

    def chosen(self, pressed: str) -> None:
        if pressed == "q":
            self.app.exit()
        else:
            self.app.push_screen(Options() if pressed == "o" else Dialog(self.lobby.rules_page()))


class SpadesApp(BaseApp):
    """The table. `open_first_match` is called once `compiling` is done."""

    def __init__(
        self,
        lobby: Lobby,
        open_first_match: Callable[[], object] = lambda: None,
        compiling: "Future[None] | None" = None,
        *,
        ascii_only: bool = False,
    ) -> None:
        super().__init__(lobby, ascii_only=ascii_only)
        self._table_screen = TableScreen(self._get_ready)
        self._open_first_match, self._compiling = open_first_match, compiling

    def get_default_screen(self) -> TableScreen:
        return self._table_screen

    async def _get_ready(self) -> None:
        if self._compiling:
            await self.push_screen_wait(CompilingDialog(self._compiling))
        on_late_compile(lambda notice: self.notify(notice, timeout=30) if self.is_running else None)
        try:
            self._open_first_match()
        except SpadesError as error:
            self.lobby.notices.add(sentence(error))
        if self.lobby.session is None:
            await self._table_screen.choose_match()


class ReviewApp(BaseApp):
    def __init__(
        self, lobby: Lobby, review: ReviewPresenter, hand: int, *, ascii_only: bool = False
    ) -> None:
        super().__init__(lobby, ascii_only=ascii_only)
        self._review = ReviewScreen(review, hand)

    def on_mount(self) -> None:
        self.push_screen(self._review, lambda _: self.exit())
