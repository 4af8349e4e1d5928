"""The two Textual programs: the table, and the review of a record."""

from collections.abc import Callable, Sequence
from concurrent.futures import Future
from typing import Any, ClassVar

from textual.app import App
from textual.binding import Binding, BindingType
from textual.filter import LineFilter, NoColor
from textual.theme import Theme

from spades_env.errors import SpadesError
from spades_env.table.lobby import Lobby
from spades_env.table.study import Study
from spades_env.table.tui.look import ALARM, CHALK, FELT, GOLD, NIGHT, SHADE, AsciiOnly, Look
from spades_env.table.tui.review_screen import ReviewScreen
from spades_env.table.tui.table_screen import TableScreen
from spades_env.table.tui.waiting_room import WaitingRoom
from spades_env.table.warmup import on_late_compile
from spades_env.table.wording.words import sentence

_THEME = Theme(
    "felt",
    primary=GOLD,
    accent=GOLD,
    warning=GOLD,
    error=ALARM,
    foreground=CHALK,
    background=FELT,
    surface=NIGHT,
    panel=SHADE,
    variables={"footer-background": NIGHT, "scrollbar": FELT, "scrollbar-background": NIGHT},
)


class BaseApp(App[None]):
    TITLE = "Spades"
    CSS_PATH = "table.tcss"
    ENABLE_COMMAND_PALETTE = False
    ALLOW_SELECT = False
    BINDINGS: ClassVar[list[BindingType]] = [Binding("ctrl+c", "quit", show=False, priority=True)]

    def __init__(self, lobby: Lobby, *, ascii_only: bool = False) -> None:
        super().__init__()
        self.lobby, self._ascii_only = lobby, ascii_only
        self._extra_filters = (AsciiOnly(), NoColor())
        self.register_theme(_THEME)
        self.theme = _THEME.name

    @property
    def look(self) -> Look:
        cards = self.lobby.preferences.cards
        return Look(self._ascii_only or cards == "ascii", cards == "four-colour", self.no_color)

    def get_line_filters(self) -> Sequence[LineFilter]:
        # Textual's own answer to NO_COLOR is shades of grey; the terminal's colours are wanted.
        ascii_only, no_colour = self._extra_filters
        filters = [no_colour] if self.no_color else super().get_line_filters()
        return [*filters, ascii_only] if self.look.ascii_only else filters

    def run_to_end(self) -> None:
        self.run()
        if self.return_code:
            raise SystemExit(self.return_code)

    def exit(self, *args: Any, **kwargs: Any) -> None:
        self.workers.cancel_all()  # or a bot's move might land on a table that is being cleared
        super().exit(*args, **kwargs)


class SpadesApp(BaseApp):
    """`opening` opens the match to begin with, once `warming_up` is done."""

    def __init__(
        self,
        lobby: Lobby,
        opening: Callable[[], object] = lambda: None,
        warming_up: "Future[None] | None" = None,
        *,
        ascii_only: bool = False,
    ) -> None:
        super().__init__(lobby, ascii_only=ascii_only)
        self._table_screen = TableScreen(self._get_ready)
        self._opening, self._warming_up = opening, warming_up

    def get_default_screen(self) -> TableScreen:
        return self._table_screen

    async def _get_ready(self) -> None:
        if self._warming_up:
            await self.push_screen_wait(WaitingRoom(self._warming_up))
        on_late_compile(lambda notice: self.notify(notice, timeout=30) if self.is_running else None)
        try:
            self._opening()
        except SpadesError as error:
            self.lobby.home.tell(sentence(error))
        if self.lobby.table is None:
            await self._table_screen.choose_match()


class ReviewApp(BaseApp):
    def __init__(self, lobby: Lobby, study: Study, hand: int, *, ascii_only: bool = False) -> None:
        super().__init__(lobby, ascii_only=ascii_only)
        self._review = ReviewScreen(study, hand)

    def on_mount(self) -> None:
        self.push_screen(self._review, lambda _: self.exit())
