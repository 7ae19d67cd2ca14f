"""Accounts, their passwords and their sessions."""

import logging
import secrets
import time
import unicodedata
from collections.abc import Callable, Sequence
from functools import cache
from typing import NamedTuple, TypeVar

import argon2
from gevent import monkey
from gevent.threadpool import ThreadPool
from sqlalchemy import Connection, bindparam, delete, exists, insert, select, update
from sqlalchemy.exc import IntegrityError

from matchmaker import catalogue, names, rates
from matchmaker.contract import MAX_NAME, MIN_PASSWORD, Credentials, Session, key_hash
from matchmaker.database import Database, Stores
from matchmaker.errors import Refusal, too_often
from matchmaker.names import AccountName
from matchmaker.schema import accounts, games, sessions

DAY = 24 * 3600
SESSION_SECONDS = 90 * DAY
ACCOUNT_SECONDS = 730 * DAY
MAX_SESSIONS = 20
MAX_FAILURES = 10
FAILURE_SECONDS = 900

log = logging.getLogger(__name__)

_SESSION = (
    select(accounts.c.key, accounts.c.name, sessions.c.expires_at)
    .join_from(sessions, accounts)
    .where(sessions.c.token_hash == bindparam("token_hash"))
)
_HAS_PUBLISHED = exists().where(games.c.publisher == accounts.c.key)

T = TypeVar("T")

# The library's default takes more memory than a free tier has for a class that logs in at once.
_hasher = argon2.PasswordHasher(time_cost=2, memory_cost=19 * 1024, parallelism=1)


class AccountSession(NamedTuple):
    account: AccountName
    token_hash: str


def register(database: Database, credentials: Credentials) -> Session:
    name = names.checked(credentials.name, MAX_NAME)
    account = AccountName(names.fold(name), name)
    password_hash = hash_password(credentials.password)
    row = {"key": account.key, "name": name, "password_hash": password_hash, "banned": False}
    try:
        with database.write_rows() as connection:
            connection.execute(insert(accounts).values(seen_at=time.time(), **row))
            session = _open_session(connection, account)
    except IntegrityError:
        raise Refusal("name_taken", f"The name {name} is taken. Choose another, or log in.") from None
    log.info("%a registered", name)
    return session


def log_in(stores: Stores, credentials: Credentials, network: str) -> Session:
    key = names.fold(credentials.name)
    proven = verify_password(stores, key, credentials.password, network)
    with stores.lasting.write_rows() as connection:
        # The password may have been changed while the old one was being checked.
        same = select(accounts).where(accounts.c.key == key, accounts.c.password_hash == proven)
        if not (row := connection.execute(same.with_for_update()).first()):
            raise _wrong_password()
        if row.banned:
            raise Refusal("banned", "This account is banned from this directory.")
        return _open_session(connection, AccountName(key, row.name))


def verify_password(stores: Stores, key: str, password: str, network: str) -> str:
    """Return the stored hash, if the password is right.

    Failures count against the name and the address together, so a stranger cannot lock anyone out. An attempt
    is counted before it is checked, so that many at once gain nothing.
    """
    tally = f"login:{network}:{key}"
    with stores.lasting.connect() as connection:
        stored: str | None = connection.scalar(select(accounts.c.password_hash).where(accounts.c.key == key))
    with stores.live.connect() as connection:
        attempts, seconds = rates.add_to_tally(connection, tally, 1, FAILURE_SECONDS)
    if attempts > MAX_FAILURES:
        raise too_often("wrong passwords", seconds)
    if not stored or not password_matches(stored, password):
        log.info("A login failed from %s", network)
        raise _wrong_password()
    with stores.live.connect() as connection:
        rates.clear_tally(connection, tally)
    return stored


def authenticate(connection: Connection, token: str) -> AccountSession:
    now, token_hash = time.time(), key_hash(token)
    row = connection.execute(_SESSION, {"token_hash": token_hash}).first()
    if not row or row.expires_at <= now:
        raise Refusal(
            "not_logged_in",
            "This directory does not know your login. Log in again, or register if it has lost its data.",
        )
    if row.expires_at < now + SESSION_SECONDS - DAY:
        renew(connection, [token_hash])
    return AccountSession(AccountName(row.key, row.name), token_hash)


def renew(connection: Connection, token_hashes: Sequence[str]) -> float:
    """Note that these sessions are in use, and return when they now expire."""
    now, these = time.time(), sessions.c.token_hash.in_(token_hashes)
    connection.execute(update(sessions).where(these).values(expires_at=now + SESSION_SECONDS))
    owners = accounts.c.key.in_(select(sessions.c.account).where(these))
    connection.execute(update(accounts).where(owners).values(seen_at=now))
    return now + SESSION_SECONDS


def named(connection: Connection, name: str) -> AccountName:
    query = select(accounts.c.key, accounts.c.name).where(
        accounts.c.key == names.fold(name), accounts.c.password_hash.is_not(None)
    )
    if not (row := connection.execute(query).first()):
        raise Refusal("user_unknown", "Nobody has an account of that name.")
    return AccountName(*row)


def log_out(connection: Connection, login: AccountSession) -> None:
    connection.execute(delete(sessions).where(sessions.c.token_hash == login.token_hash))


def set_password(connection: Connection, account: AccountName, password_hash: str, keep: str = "") -> None:
    """Set it, and end every session but the one whose token has the hash `keep`."""
    connection.execute(
        update(accounts).where(accounts.c.key == account.key).values(password_hash=password_hash)
    )
    connection.execute(
        delete(sessions).where(sessions.c.account == account.key, sessions.c.token_hash != keep)
    )


def set_banned(connection: Connection, account: AccountName, banned: bool) -> None:
    connection.execute(update(accounts).where(accounts.c.key == account.key).values(banned=banned))
    if banned:
        _end_sessions(connection, account)


def remove(connection: Connection, account: AccountName) -> None:
    this = accounts.c.key == account.key
    # This comes first because it locks the row, and so no login can slip in after the sessions have ended.
    connection.execute(update(accounts).where(this).values(password_hash=None))
    _end_sessions(connection, account)
    catalogue.withdraw_all(connection, account)
    connection.execute(delete(accounts).where(this, ~_HAS_PUBLISHED))
    log.info("%a deleted their account", account.name)


def expire(connection: Connection) -> None:
    now = time.time()
    connection.execute(delete(sessions).where(sessions.c.expires_at <= now))
    connection.execute(delete(accounts).where(accounts.c.seen_at <= now - ACCOUNT_SECONDS, ~_HAS_PUBLISHED))


def _end_sessions(connection: Connection, account: AccountName) -> None:
    connection.execute(delete(sessions).where(sessions.c.account == account.key))


def _open_session(connection: Connection, account: AccountName) -> Session:
    now, token = time.time(), secrets.token_urlsafe(32)
    own = sessions.c.account == account.key
    newest = select(sessions.c.token_hash).where(own).order_by(sessions.c.expires_at.desc())
    connection.execute(
        delete(sessions).where(own, sessions.c.token_hash.not_in(newest.limit(MAX_SESSIONS - 1)))
    )
    connection.execute(
        insert(sessions).values(
            token_hash=key_hash(token), account=account.key, expires_at=now + SESSION_SECONDS
        )
    )
    connection.execute(update(accounts).where(accounts.c.key == account.key).values(seen_at=now))
    return Session(account.name, token)


def _wrong_password() -> Refusal:
    return Refusal("wrong_password", "The name or the password is wrong.")


def hash_password(password: str) -> str:
    if len(password) < MIN_PASSWORD:
        raise Refusal("weak_password", f"A password needs at least {MIN_PASSWORD} characters.")
    return _off_the_event_loop(lambda: _hasher.hash(unicodedata.normalize("NFKC", password)))


def password_matches(stored: str, password: str) -> bool:
    def verify() -> bool:
        try:
            return _hasher.verify(stored, unicodedata.normalize("NFKC", password))
        except argon2.exceptions.VerifyMismatchError:
            return False

    return _off_the_event_loop(verify)


def _off_the_event_loop(work: Callable[[], T]) -> T:
    """Under gevent, hashing in the request's own greenlet would hold up every other request."""
    return _hashing_thread().apply(work) if monkey.is_module_patched("threading") else work()


@cache
def _hashing_thread() -> ThreadPool:
    return ThreadPool(1)
