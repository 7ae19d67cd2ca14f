"""Keeps `random` a function of the match's seed and accepted answers, and of nothing else."""

import random
from collections.abc import Iterator
from contextlib import contextmanager
from typing import Any
from weakref import WeakKeyDictionary

_seed = random.Random.seed
_generators: WeakKeyDictionary[random.Random, None] = WeakKeyDictionary()


def start(seed: str) -> None:
    shared: random.Random = vars(random)["_inst"]
    random.Random.seed = _seed_from_the_match  # type: ignore[method-assign, assignment]
    random.seed = shared.seed
    random.seed(seed)


def _seed_from_the_match(generator: random.Random, a: Any = None, version: int = 2) -> None:
    _seed(generator, random.getrandbits(128) if a is None else a, version)
    _generators[generator] = None


@contextmanager
def aside(seed: str) -> Iterator[None]:
    """Lend `random` to code that a replay may not run, and then put every generator back as it was."""
    states = [(generator, generator.getstate()) for generator in _generators]
    for index, (generator, _) in enumerate(states):
        # Left alone, a computer player would draw the very numbers that the game is about to.
        _seed(generator, f"{seed} {index}")
    try:
        yield
    finally:
        for generator, state in states:
            generator.setstate(state)
