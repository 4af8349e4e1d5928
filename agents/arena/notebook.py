"""Results as HTML tables, which a notebook shows through `_repr_html_`."""

from collections.abc import Iterable, Sequence
from html import escape

from spades_env.agents.statistics import Interval
from spades_env.errors import printable
from spades_env.wording import percent


def html_table(title: str, headers: Sequence[str], rows: Iterable[Sequence[str]]) -> str:
    """A table with a caption. Every text is escaped, because users choose the agents' names."""

    def element(tag: str, text: str) -> str:
        # Jupyter would read the text between two dollar signs as TeX.
        return f"<{tag}>{escape(printable(text)).replace('$', '<span>$</span>')}</{tag}>"

    caption = element("caption", f"{title}. Intervals are 95%.")
    head = "".join(element("th", header) for header in headers)
    body = "".join(f"<tr>{''.join(element('td', cell) for cell in row)}</tr>" for row in rows)
    return f"<table>{caption}<thead><tr>{head}</tr></thead><tbody>{body}</tbody></table>"


def share_text(share: float | None, interval: Interval | None) -> str:
    ends = f" ({percent(interval[0], 1)} to {percent(interval[1], 1)})" if interval else ""
    return percent(share, 1) + ends


def signed_text(value: float | None, interval: Interval | None, spec: str = "+.1f") -> str:
    ends = f" ({interval[0]:{spec}} to {interval[1]:{spec}})" if interval else ""
    return "-" if value is None else f"{value:{spec}}{ends}"
