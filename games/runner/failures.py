"""Words a game's failure: in one line for everyone, and with its callers for the author."""

import inspect
import re
import sys
import traceback

from games.runner.styles import plain
from games.runner.table import Table

OUTER_CALLS, INNER_CALLS = 5, 15

_WRONG_CALL = re.compile(r"TypeError: Table\.([a-z]\w*)\(\) ")


def lines_in(file: str, error: BaseException | None = None) -> list[tuple[int, str]]:
    """The line and function of each of the script's calls that led here, the innermost first."""
    raised = reversed(list(traceback.walk_tb(error.__traceback__))) if error else ()
    frames = [*raised, *traceback.walk_stack(sys._getframe())]
    return [(line, frame.f_code.co_name) for frame, line in frames if frame.f_code.co_filename == file]


def at_line(file: str, line: int | None, message: str) -> str:
    return f"{file}, line {line}: {message}" if line else f"{file}: {message}"


def summary(error: BaseException, file: str) -> str:
    line = next((line for line, _ in lines_in(file, error)), None)
    if isinstance(error, SyntaxError) and error.filename == file:
        line = error.lineno or line
    return at_line(file, line, _cause(error, file))


def full_traceback(error: BaseException, file: str, source: str) -> str | None:
    lines = source.split("\n")
    calls = [
        f'  File "{file}", line {line}, in {function}\n    {"".join(lines[line - 1 : line]).strip()[:200]}'
        for line, function in reversed(lines_in(file, error))
        if line
    ]
    if (left_out := len(calls) - OUTER_CALLS - INNER_CALLS) > 1:
        calls[OUTER_CALLS:-INNER_CALLS] = [f"  ... {left_out} more calls"]
    return "\n".join(["Traceback (most recent call last):", *calls, _cause(error, file)]) if calls else None


def _cause(error: BaseException, file: str) -> str:
    kind = type(error).__name__
    if isinstance(error, SyntaxError) and error.filename == file:
        return f"{kind}: {error.msg}"
    if isinstance(error, MemoryError):
        return f"{kind}: The game ran out of memory."
    if isinstance(error, SystemExit):
        return f"{kind}: To end the match, return the winner from play."
    # This adds Python's own "Did you mean" to a misspelt name.
    described = traceback.TracebackException.from_exception(error, limit=0).format_exception_only()
    cause = plain("".join(described)).strip()
    if isinstance(error, AttributeError) and isinstance(error.obj, Table):
        names = [name for name in dir(error.obj) if not name.startswith("_")]
        return f"{cause}\nA table has {', '.join(names)}."
    wrong_call = _WRONG_CALL.match(cause)
    return f"{cause}\n{_usage(wrong_call[1])}" if wrong_call and hasattr(Table, wrong_call[1]) else cause


def _usage(call: str) -> str:
    parameters = inspect.signature(getattr(Table, call)).parameters.values()
    names = (f"{each.name}=..." if each.kind is each.KEYWORD_ONLY else each.name for each in parameters)
    return f"The call is table.{call}({', '.join(name for name in names if name != 'self')})."
