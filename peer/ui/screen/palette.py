"""The colours."""

from textual.theme import Theme

ACCENT = "#ffd166"
ERROR = "#ff8f98"
MUTED = "#9098b3"
NAME_COLORS = ("#ff8a80", "#7cc7ff", "#a5e07e", "#ffd166", "#d0a3ff", "#ffab70", "#66e0d0", "#ff9ed6")
"""For names, and for the marks on a board."""

THEME = Theme(
    name="peerlobby",
    primary="#6d9bff",
    accent=ACCENT,
    success="#7fd88f",
    warning="#ffab70",
    error=ERROR,
    foreground="#e4e7f2",
    background="#12141d",
    surface="#1b1f2d",
    panel="#2b3148",
    variables={"muted": MUTED},
)


def name_style(name: str) -> str:
    """A name has the same colour on everyone's screen."""
    return f"bold {NAME_COLORS[sum(map(ord, name)) % len(NAME_COLORS)]}"
