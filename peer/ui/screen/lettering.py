"""Large letters made of blocks, for a room's code, the app's name and the marks on a board."""

from textual.content import Content
from textual.geometry import Size
from textual.widget import Widget

from peer.ui.screen.widgets import plain

_SHEETS = {
    "ABCDEFGHIJKLM": """
        .##. ###. .### ###. #### #### .### #..# ### ...# #..# #... #...#
        #..# #..# #... #..# #... #... #... #..# .#. ...# #.#. #... ##.##
        #### ###. #... #..# ###. ###. #.## #### .#. ...# ##.. #... #.#.#
        #..# #..# #... #..# #... #... #..# #..# .#. #..# #.#. #... #...#
        #..# ###. .### ###. #### #... .### #..# ### .##. #..# #### #...#""",
    "NOPQRSTUVWXYZ": """
        #...# .###. ###. .###. ###. .### ##### #..# #...# #...# #...# #...# ####
        ##..# #...# #..# #...# #..# #... ..#.. #..# #...# #...# .#.#. .#.#. ...#
        #.#.# #...# ###. #...# ###. .##. ..#.. #..# #...# #.#.# ..#.. ..#.. .##.
        #..## #...# #... #..#. #.#. ...# ..#.. #..# .#.#. ##.## .#.#. ..#.. #...
        #...# .###. #... .##.# #..# ###. ..#.. .##. ..#.. #...# #...# ..#.. ####""",
    "0123456789-●○": """
        .##. .#. ###. ###. #..# #### .##. #### .##. .##. .. .###. .###.
        #..# ##. ...# ...# #..# #... #... ...# #..# #..# .. ##### #...#
        #..# .#. .##. .##. #### ###. ###. ..#. .##. .### ## ##### #...#
        #..# .#. #... ...# ...# ...# #..# .#.. #..# ...# .. ##### #...#
        .##. ### #### ###. ...# ###. .##. .#.. .##. .##. .. .###. .###.""",
}
GLYPHS = {
    letter: rows
    for letters, sheet in _SHEETS.items()
    for letter, *rows in zip(letters, *map(str.split, sheet.strip().splitlines()), strict=True)
}
_HALVES = {"..": " ", "#.": "▀", ".#": "▄", "##": "█"}


def large(text: str, doubled: bool) -> list[str]:
    """Draw the text in three lines of half blocks, or five of whole ones.

    Every letter must be in `GLYPHS`.
    """
    pixels = [".".join(row) for row in zip(*(GLYPHS[letter] for letter in text), strict=True)]
    if doubled:
        return [row.replace("#", "██").replace(".", "  ") for row in pixels]
    pairs = zip(pixels[::2], [*pixels[1::2], "." * len(pixels[0])], strict=True)
    return ["".join(_HALVES[top + bottom] for top, bottom in zip(*pair, strict=True)) for pair in pairs]


class Headline(Widget):
    """Shows a word in the largest lettering that fits."""

    ROOMY_HEIGHT = 32

    def __init__(self, text: str = "", id: str | None = None) -> None:
        super().__init__(id=id)
        self.text = text

    def set_text(self, text: str) -> None:
        if text != self.text:
            self.text = text
            self.refresh(layout=True)

    def get_content_height(self, container: Size, viewport: Size, width: int) -> int:
        return len(self._lines(width))

    def render(self) -> Content:
        return Content("\n").join(
            plain(line.center(self.size.width)) for line in self._lines(self.size.width)
        )

    def _lines(self, width: int) -> list[str]:
        if self.text and set(self.text) <= GLYPHS.keys():
            for doubled in (self.app.size.height >= self.ROOMY_HEIGHT, False):
                if len((lines := large(self.text, doubled))[0]) <= width:
                    return lines
            halves = [large(half, doubled=False) for half in self.text.split("-") if half]
            # A gap is narrower than a hyphen.
            lines = ["  ".join(parts) for parts in zip(*halves, strict=True)]
            if lines and len(lines[0]) <= width:
                return lines
        return [self.text]
