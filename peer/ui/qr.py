"""A link as a QR code, in characters."""

from functools import lru_cache
from itertools import zip_longest

BORDER = 2
_BLOCKS = " ▀▄█"


@lru_cache(maxsize=4)
def half_blocks(link: str) -> tuple[str, ...]:
    """Rows to be drawn in black on white. There are none for a link that no QR code can hold."""
    import segno

    try:
        rows = list(segno.make_qr(link, error="l").matrix_iter(border=BORDER))
    except segno.DataOverflowError:
        return ()
    pairs = zip_longest(rows[::2], rows[1::2], fillvalue=(0,) * len(rows))
    return tuple(
        "".join(_BLOCKS[upper + 2 * lower] for upper, lower in zip(*pair, strict=True)) for pair in pairs
    )
