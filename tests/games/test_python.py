"""Ordinary Python works in the sandbox, and nothing outside it can be reached."""

import socket

import pytest

from games.runner.python import MODULES
from tests.games.arena import shares_arena

pytestmark = shares_arena

IDIOMS = {
    "import dataclasses as d\n"
    "@d.dataclass(frozen=True, order=True, slots=True)\n"
    "class P:\n  x: int\n  y: set[int] = d.field(default_factory=set)\n"
    "print(d.asdict(d.replace(P(1), x=2)))": "{'x': 2, 'y': set()}",
    "import enum\nF = enum.Flag('F', 'A B')\nprint(F.A | F.B)": "F.A|B",
    "import typing as t\nclass T(t.TypedDict):\n  a: int\nprint(*t.get_type_hints(T))": "a",
    "import copy\nprint(copy.deepcopy([{1, 2}, frozenset('a')]))": "[{1, 2}, frozenset({'a'})]",
    "import collections as c\nprint(c.Counter('abb').most_common(1))": "[('b', 2)]",
    "print(list(reversed({1: 2, 3: 4}.keys())))": "[3, 1]",
    "import functools\n@functools.cache\ndef f(n): return n and f(n - 1) + 1\nprint(f(400))": "400",
    "import functools\n@functools.singledispatch\ndef f(x): return 1\nprint(f(0))": "1",
    "def f(n): return n and f(n - 1) + 1\nprint(f(900))": "900",
    "match {1}:\n  case set(): print('a set')": "a set",
    "import datetime as d\nprint(d.datetime.strptime('2020-02', '%Y-%m').strftime('%B %d'))": "February 01",
    "import datetime as d\nprint(d.date(2020, 2, 28) + d.timedelta(2))": "2020-03-01",
    "import time\ntime.sleep(1000)\nprint('awake')": "awake",
    "import hashlib\nprint(hashlib.sha256(b'').hexdigest()[:6])": "e3b0c4",
    "import statistics as s, fractions as f\nprint(s.stdev([1, 3, 5]), f.Fraction('1/2'))": "2.0 1/2",
    "import pprint\npprint.pprint({'a': [1]})": "{'a': [1]}",
    "import re, json\nprint(json.dumps(re.findall(r'\\w+', 'é a')))": '["\\u00e9", "a"]',
    "import string\nprint(string.Template('$a').substitute(a=1), '\\N{BLACK SPADE SUIT}')": "1 ♠",
    "import collections as c\nprint(c.UserDict(a=1).copy())": "{'a': 1}",
    "import sys\nsys.stdout.write('out\\n')\nprint('hidden', file=sys.stderr)": "out",
    "print(eval('1 + 1'), 1 is 1, flush=True)": "2 True",
    "try:\n  import numpy\nexcept ImportError:\n  print('without')": "without",
    "from games import Table\nprint(isinstance(table, Table))": "True",
    "import random\nrandom.seed()\nprint(random.Random().random() < 1)": "True",
}


@pytest.mark.parametrize("body", IDIOMS)
async def test_ordinary_python_works(arena, body):
    assert await arena.prints(body) == [IDIOMS[body]]


async def test_every_listed_module_can_be_imported(arena):
    assert await arena.prints(f"import {', '.join(MODULES)}\nprint('all')") == ["all"]


@pytest.mark.parametrize(
    ("line", "advice"),
    [
        ("input('Name?')", "use table.ask"),
        ("open('scores.txt', 'w')", "no files"),
        ("import os", "no files"),
        ("from socket import socket", "no network"),
        ("import pygame.locals", "table.show"),
        ("import numpy", "may import abc, array"),
        ("from . import cards", "one file"),
        ("import time; time.time()", "no clock"),
        ("import datetime; datetime.datetime.now()", "no clock"),
        ("import datetime; datetime.date.today()", "no clock"),
        ("import time; time.strftime('%H')", "no clock"),
        ("import sys; sys.stdin.readline()", "use table.ask"),
        ("import random; random.SystemRandom().random()", "functions of random"),
        ("'a'.encode('cp1252')", "LookupError"),
    ],
)
async def test_what_the_sandbox_lacks_is_explained(arena, line, advice):
    error = (await arena.play(line)).error
    assert error.startswith("game.py, line 2: ")
    assert advice in error


async def test_a_game_that_goes_round_the_runner_still_finds_no_files(arena, tmp_path):
    (tmp_path / "secret").write_text("private")
    for call in (f"listdir({str(tmp_path)!r})", f"mkdir({str(tmp_path / 'made')!r})", "stat('/')"):
        progress = await arena.play(f"import sys\nprint(sys.modules['os'].{call})")
        assert progress.error
        assert not progress.output
    assert [path.name for path in tmp_path.iterdir()] == ["secret"]


async def test_a_game_sees_none_of_the_environment(arena):
    [names] = await arena.prints("import sys\nprint(*sys.modules['os'].environ)")
    assert all(name.startswith("PYTHON") for name in names.split())


async def test_a_game_that_goes_round_the_runner_still_opens_no_socket(arena):
    with socket.create_server(("127.0.0.1", 0)) as server:
        server.setblocking(False)
        progress = await arena.play(f"""
            import sys
            sys.modules["builtins"].__import__("_socket").socket().connect({server.getsockname()})
        """)
        assert "crashed the sandbox" in progress.error
        with pytest.raises(BlockingIOError):
            server.accept()
