"""Hashing and checking passwords without holding up other requests."""

import unicodedata
from collections.abc import Callable
from functools import cache
from typing import TypeVar

import argon2
from gevent import monkey
from gevent.threadpool import ThreadPool

from matchmaker.contract import MIN_PASSWORD
from matchmaker.errors import Refusal

T = TypeVar("T")

# The library's default takes 65 MiB a hash, which a class logging in at once cannot have on a free tier.
_hasher = argon2.PasswordHasher(time_cost=2, memory_cost=19 * 1024, parallelism=1)


def hash_new(password: str) -> str:
    if len(password) < MIN_PASSWORD:
        raise Refusal("weak_password", f"A password needs at least {MIN_PASSWORD} characters.")
    return _aside(lambda: _hasher.hash(unicodedata.normalize("NFKC", password)))


def matches(stored: str, password: str) -> bool:
    def verify() -> bool:
        try:
            return _hasher.verify(stored, unicodedata.normalize("NFKC", password))
        except argon2.exceptions.VerifyMismatchError:
            return False

    return _aside(verify)


def _aside(work: Callable[[], T]) -> T:
    return _worker().apply(work) if monkey.is_module_patched("threading") else work()


@cache
def _worker() -> ThreadPool:
    return ThreadPool(1)
