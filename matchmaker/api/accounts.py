"""Registering, logging in and out, and looking after an account."""

from matchmaker import accounts, passwords
from matchmaker.accounts import Login
from matchmaker.api.call import Call
from matchmaker.api.routing import Subject
from matchmaker.contract import Confirmation, Credentials, PasswordChange, Session
from matchmaker.rates import Rate

api = Subject("accounts")


@api.route("POST /accounts", "name_taken bad_name weak_password")
def register(call: Call, body: Credentials) -> Session:
    """Make an account, and log in to it."""
    call.spend(Rate.PASSWORD)
    # Only accounts that are made count here, so a class may try many names that are taken.
    call.services.rates.check(Rate.REGISTER, call.client.network)
    session = accounts.register(call.database, body)
    call.services.rates.note(Rate.REGISTER, call.client.network)
    return session


@api.route("POST /sessions", "wrong_password banned")
def log_in(call: Call, body: Credentials) -> Session:
    """Get a token."""
    call.spend(Rate.PASSWORD)
    return accounts.log_in(call.database, body, call.client.network)


@api.route("DELETE /session")
def log_out(call: Call, login: Login) -> None:
    """Revoke this token, and go offline."""
    with call.database.write() as connection:
        accounts.log_out(connection, login)


@api.route("PUT /account/password", "wrong_password weak_password")
def change_password(call: Call, login: Login, body: PasswordChange) -> None:
    """Change the password, and revoke every other token."""
    call.spend(Rate.PASSWORD)
    accounts.prove(call.database, login.account.key, body.password, call.client.network)
    password_hash = passwords.hash_new(body.new_password)
    with call.database.write() as connection:
        accounts.set_password(connection, login.account, password_hash, keep=login.token_hash)


@api.route("POST /account/deletion", "wrong_password")
def delete_account(call: Call, login: Login, body: Confirmation) -> None:
    """Delete the account, with its games and its chat."""
    call.spend(Rate.PASSWORD)
    accounts.prove(call.database, login.account.key, body.password, call.client.network)
    with call.database.write() as connection:
        accounts.remove(connection, login.account)
