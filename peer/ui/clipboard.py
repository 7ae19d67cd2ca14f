"""This machine's clipboard."""

import pyperclip

from peer.threads import in_thread


async def copy(text: str) -> bool:
    """Put the text on the clipboard. Returns false where there is none, or it did not take the text."""
    try:
        await in_thread(pyperclip.copy, text)
        # pyperclip ignores its programs' exit status, so reading back is the only proof.
        return await in_thread(pyperclip.paste) == text
    except (pyperclip.PyperclipException, OSError, UnicodeError):
        return False
