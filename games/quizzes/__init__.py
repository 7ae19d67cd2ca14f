"""Reads a teacher's questions, in whichever layout they come, into the one form that a game is handed.

The reader goes by evidence: what the headings say, and what holds in every row. Where the evidence allows
two quizzes it refuses, and says what to change. Its sentences name rows and columns as a spreadsheet does,
and never quote an answer, because the host's screen may be a projector.

`cells` splits text into rows. `headings` says what a heading means, and `keys` how a column could be an
answer key. From those, `headed` or `bare` finds which column holds what, and `sheet` turns each row into a
question as `form` defines it. `doubts` refuses a table without headings that has a second meaning, and
`aiken` reads the one layout that is not a table.

A match's log holds the text, and a replay reads it again. So a text that a release could read must go on
giving the same questions, or a match that was saved with it would not resume.
"""

import functools
import re
import unicodedata

from games.quizzes.form import Quiz, QuizQuestion

__all__ = ["Quiz", "QuizQuestion", "read_quiz"]


@functools.lru_cache(maxsize=4)
def read_quiz(text: str) -> Quiz:
    """Raises `GameError` with the cause and the cure, if the text is not exactly one quiz."""
    # Every guest imports this package for the form, and only a host reads a file.
    from games.quizzes import aiken, bare, cells, headed, headings

    text = _tidy(text)
    if aiken.is_aiken(text):
        return aiken.read(text)
    rows = cells.split_rows(text)
    top = next((n for n in list(rows)[: headings.MAX_ROWS_ABOVE] if headings.is_header(rows[n])), None)
    return (headed.HeadedSheet(rows, top) if top else bare.BareSheet(rows)).read()


def _tidy(text: str) -> str:
    """The text without what differs between the programs that it may have passed through."""
    # Accents are joined to their letters a word at a time, since an endless run of them would be slow.
    text = re.sub(r"[^\s,;]{1,200}", lambda word: unicodedata.normalize("NFC", word[0]), text)
    text = text.removeprefix("\ufeff").replace("\xa0", " ").replace("\0", "")
    text = text.replace("\r\n", "\n").replace("\r", "\n")
    # Text from a chat comes in a code fence. An empty line stays, so that rows keep their numbers.
    fenced = re.fullmatch(r"```\w*(\n.*)```", text.strip(), re.DOTALL)
    return fenced[1] if fenced else text
