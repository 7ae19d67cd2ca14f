"""The app's own colours, and how a game's coloured text is shown so that it can be read."""

from collections.abc import Iterable
from functools import lru_cache
from io import StringIO

from rich.console import Console, RenderableType
from rich.segment import Segment
from rich.style import Style
from rich.text import Text
from textual.color import BLACK, WHITE, Color
from textual.theme import Theme

from peer.ui.text import TextRun

ACCENT = "#ffd166"
ERROR = "#ff8f98"
PRIMARY = "#6d9bff"
SUCCESS = "#7fd88f"
MUTED = "#9098b3"
PRIVATE = "#d0a3ff"
FOREGROUND = "#e4e7f2"
BACKGROUND = "#12141d"
RULE = "#4d5470"
NAME_COLORS = ("#ff8a80", "#7cc7ff", "#a5e07e", "#ffd166", "#d0a3ff", "#ffab70", "#66e0d0", "#ff9ed6")

THEME = Theme(
    name="peerlobby",
    primary=PRIMARY,
    accent=ACCENT,
    success=SUCCESS,
    warning="#ffab70",
    error=ERROR,
    foreground=FOREGROUND,
    background=BACKGROUND,
    surface="#1b1f2d",
    panel="#2b3148",
    variables={"muted": MUTED},
)

# Each named colour has one shade for text on the dark background, and one for use as a background.
_GAME_COLORS = {
    "black": ("#000000", "#000000"),
    "red": ("#ff6b6b", "#b3282d"),
    "green": ("#7fd88f", "#22733b"),
    "yellow": ("#ffd84d", "#e6c14d"),
    "blue": ("#6db3ff", "#2456b3"),
    "magenta": ("#ee8cf0", "#8e349c"),
    "cyan": ("#66e0d0", "#14767d"),
    "white": ("#ffffff", "#eceae4"),
    "gray": ("#9aa0b0", "#5a5f6e"),
}
_MARK_COLORS = {
    mark: _GAME_COLORS[color][0]
    for color, marks in {"red": "XR●", "blue": "OB○", "white": "W", "yellow": "Y", "green": "G"}.items()
    for mark in marks
}
_LEAST_CONTRAST = 4.0
_LEAST_CONTRAST_IF_CHOSEN = 2.2
"""This applies when a game chose both colours. Forcing more would turn its black pieces grey."""

_CONSOLE = Console(file=StringIO(), legacy_windows=False)


def name_style(name: str) -> str:
    """A name has the same colour on everyone's screen."""
    return f"bold {NAME_COLORS[sum(map(ord, name)) % len(NAME_COLORS)]}"


def mark_color(mark: str) -> str:
    """Choose a colour for a one-letter piece that its game left plain.

    It depends on the letter alone, so all screens agree.
    """
    letter = mark.upper()[0]
    return _MARK_COLORS.get(letter) or NAME_COLORS[ord(letter) % len(NAME_COLORS)]


def fill_color(background: str) -> str:
    return _GAME_COLORS[background][1] if background in _GAME_COLORS else background


@lru_cache(maxsize=1024)
def game_style(color: str | None, background: str | None, bold: bool) -> str:
    """Return a game's look as a style for Rich or Textual.

    The text's colour is shifted until it can be read.
    """
    words = ["bold"] if bold else []
    if color or background:
        behind = Color.parse(fill_color(background or BACKGROUND))
        if color:
            wanted = Color.parse(_GAME_COLORS[color][0] if color in _GAME_COLORS else color)
            least = _LEAST_CONTRAST_IF_CHOSEN if background else _LEAST_CONTRAST
            words.append(_readable(wanted, behind, least).hex6)
        else:
            words.append(_opposite(behind).hex6)
        if background:
            words += ["on", behind.hex6]
    return " ".join(words)


def _readable(color: Color, behind: Color, least: float) -> Color:
    shades = (color.blend(_opposite(behind), step / 10) for step in range(10))
    return next((shade for shade in shades if _contrast(shade, behind) >= least), _opposite(behind))


def _opposite(color: Color) -> Color:
    return max(WHITE, BLACK, key=lambda extreme: _contrast(extreme, color))


def _contrast(one: Color, other: Color) -> float:
    """Return WCAG's contrast ratio, with a plain gamma curve."""
    darker, lighter = sorted(
        sum(share * part**2.2 for share, part in zip((0.2126, 0.7152, 0.0722), color.normalized, strict=True))
        for color in (one, other)
    )
    return float((lighter + 0.05) / (darker + 0.05))


def rich_text(styled: Iterable[TextRun], style: Style | str = "") -> Text:
    parts = ((run.text, game_style(run.color, run.background, run.bold)) for run in styled)
    return Text.assemble(*parts, style=style, end="")


def segments(text: Text) -> list[Segment]:
    return list(Segment.apply_style(text.render(_CONSOLE), _CONSOLE.get_style(text.style or "none")))


def wrapped(text: Text, width: int) -> list[Text]:
    return list(text.wrap(_CONSOLE, max(width, 1)))


def rendered(renderable: RenderableType, width: int) -> list[Text]:
    lines = _CONSOLE.render_lines(renderable, _CONSOLE.options.update_width(width), pad=False)
    return [Text.assemble(*((segment.text, segment.style or "") for segment in line)) for line in lines]
