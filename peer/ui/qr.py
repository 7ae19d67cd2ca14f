"""A link as a QR code. There are no rows for a link that no QR code can hold."""

from functools import lru_cache
from itertools import zip_longest

BORDER = 2
_BLOCKS = " ▀▄█"


def modules(link: str, border: int = 0) -> list[tuple[int, ...]]:
    """Rows in which 1 is dark."""
    import segno  # It takes 20 ms, and only a host draws a code.

    try:
        return [tuple(row) for row in segno.make_qr(link, error="l").matrix_iter(border=border)]
    except segno.DataOverflowError:
        return []


@lru_cache(maxsize=4)
def half_blocks(link: str) -> tuple[str, ...]:
    """Rows of characters, to be drawn in black on white."""
    rows = modules(link, BORDER)
    pairs = zip_longest(rows[::2], rows[1::2], fillvalue=(0,) * len(rows))
    return tuple(
        "".join(_BLOCKS[upper + 2 * lower] for upper, lower in zip(*pair, strict=True)) for pair in pairs
    )
