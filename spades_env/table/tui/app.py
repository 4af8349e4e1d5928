"""The two Textual programs: the table, and the review of a record."""

from collections.abc import Sequence
from typing import Any, ClassVar

from textual.app import App
from textual.binding import Binding, BindingType
from textual.filter import LineFilter, NoColor
from textual.theme import Theme

from spades_env._core.jit import on_first_compile
from spades_env.game import Game
from spades_env.table import narration, pages
from spades_env.table.lobby import Lobby
from spades_env.table.study import Study
from spades_env.table.tui.look import ALARM, CHALK, FELT, GOLD, NIGHT, SHADE, AsciiOnly, Look
from spades_env.table.tui.review_screen import ReviewScreen
from spades_env.table.tui.table_screen import TableScreen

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


def _rehearse() -> None:
    """Call the kernels that drawing needs, before the screen is up.

    Numba compiles one function at a time, so on a first run they would wait behind a bot's.
    """
    game = Game("nil_exchange=1", 0, episode="hand")
    while not game.over:
        view = game.view()
        narration.request(view)
        if len(view.plays) == 44:
            narration.claim_offer(view)
        game.step(view.legal_actions[0] if view.seat == 0 else view.legal_actions[-1])
    pages.hand_table(game.history[0])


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
        cards = self.lobby.settings.cards
        return Look(self._ascii_only or cards == "ascii", cards == "four-colour", self.no_color)

    def get_line_filters(self) -> Sequence[LineFilter]:
        # Textual's own answer to NO_COLOR is shades of grey; the terminal's colours are wanted.
        ascii_only, no_colour = self._extra_filters
        filters = [no_colour] if self.no_color else super().get_line_filters()
        return [*filters, ascii_only] if self.look.ascii_only else filters

    def run_to_end(self) -> None:
        _rehearse()
        self.run()
        if self.return_code:
            raise SystemExit(self.return_code)

    def exit(self, *args: Any, **kwargs: Any) -> None:
        self.workers.cancel_all()  # or a bot's move might land on a table that is being cleared
        super().exit(*args, **kwargs)

    def on_ready(self) -> None:
        notice = "Compiling the bots. They are slow only this once."
        on_first_compile(lambda: self.notify(notice, timeout=30) if self.is_running else None)


class SpadesApp(BaseApp):
    def get_default_screen(self) -> TableScreen:
        return TableScreen()


class ReviewApp(BaseApp):
    def __init__(self, lobby: Lobby, study: Study, hand: int, *, ascii_only: bool = False) -> None:
        super().__init__(lobby, ascii_only=ascii_only)
        self._review = ReviewScreen(study, hand)

    def on_mount(self) -> None:
        self.push_screen(self._review, lambda _: self.exit())
