"""Looks at processes through Linux's /proc."""

from pathlib import Path


def is_running(pid):
    try:
        return "State:\tZ" not in Path(f"/proc/{pid}/status").read_text()
    except OSError:
        return False


def descendants(pid):
    lists = (path.read_text().split() for path in Path(f"/proc/{pid}/task").glob("*/children"))
    children = [int(child) for some in lists for child in some]
    return children + [each for child in children for each in descendants(child)]
