"""The digest of a step, by which a replay is known to have gone the same way.

The form below is a stored format, spelled out so that a new field in a struct cannot change it. What
version 2 added appears only where it is used, so a game that uses none of it has the digests of version 1.
Styles, pauses and the wording of a failure are left out, since they do not decide the play.
"""

import hashlib
import re

import msgspec

from games.match import ChatGroups, Pause, Progress, Question, Say, Score, Show

# The address in an object's repr may differ without the match differing.
_ADDRESS = re.compile(rb" at 0x[0-9a-f]+>")


def digest(progress: Progress) -> str:
    canonical = msgspec.json.encode(None if progress.error else _played(progress))
    return hashlib.sha256(_ADDRESS.sub(b">", canonical)).hexdigest()[:16]


def _played(progress: Progress) -> list[object]:
    outputs = [_output(output) for output in progress.output if not isinstance(output, Pause)]
    played: list[object] = [outputs, [_question(each) for each in progress.questions], progress.winners]
    terms = _used(seconds=progress.seconds, secret=progress.secret, race=progress.race)
    return [*played, terms] if terms else played


def _output(output: Say | Show | Score | ChatGroups) -> dict[str, object]:
    match output:
        case Say():
            return {"type": "say", "text": output.text, "to": output.to}
        case Show():
            added = _used(name=output.name, rows=output.rows, columns=output.columns)
            return {"type": "show", "view": output.view, "caption": output.caption, "to": output.to, **added}
        case Score():
            return {"type": "score", "points": output.points}
        case ChatGroups():
            return {"type": "chat", "groups": output.groups}


def _question(asked: Question) -> dict[str, object]:
    return {"player": asked.player, "prompt": asked.prompt, "choices": asked.choices, "cells": asked.cells}


def _used(**fields: object) -> dict[str, object]:
    return {name: value for name, value in fields.items() if value}
