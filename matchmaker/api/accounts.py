"""Registering, logging in and out, and looking after an account."""

from matchmaker import accounts, names
from matchmaker.accounts import AccountSession
from matchmaker.api.routing import ApiCall, RouteGroup
from matchmaker.contract import Confirmation, Credentials, PasswordChange, Session
from matchmaker.rates import Rate

api = RouteGroup("accounts")


@api.route("POST /accounts", "name_taken bad_name weak_password")
def register(call: ApiCall, body: Credentials) -> Session:
    """Make an account, and log in to it."""
    call.spend(Rate.PASSWORD)
    # Only accounts that are made count here, so a class may try many names that are taken.
    call.services.rates.check(Rate.REGISTER, call.client.network)
    session = accounts.register(call.lasting, body)
    call.services.rates.note(Rate.REGISTER, call.client.network)
    call.services.logins.on_login(names.fold(session.name))
    return session


@api.route("POST /sessions", "wrong_password banned")
def log_in(call: ApiCall, body: Credentials) -> Session:
    """Get a token."""
    call.spend(Rate.PASSWORD)
    session = accounts.log_in(call.services.stores, body, call.client.network)
    call.services.logins.on_login(names.fold(session.name))
    return session


@api.route("DELETE /session")
def log_out(call: ApiCall, login: AccountSession) -> None:
    """Revoke this token, and take the peers that use it offline."""
    with call.lasting.write() as connection:
        accounts.log_out(connection, login)
    call.services.logins.on_revocation(login.account.key)


@api.route("PUT /account/password", "wrong_password weak_password")
def change_password(call: ApiCall, login: AccountSession, body: PasswordChange) -> None:
    """Change the password, and revoke every other token."""
    call.spend(Rate.PASSWORD)
    call.confirm(login)
    accounts.verify_password(call.services.stores, login.account.key, body.password, call.client.network)
    password_hash = accounts.hash_password(body.new_password)
    with call.lasting.write() as connection:
        accounts.set_password(connection, login.account, password_hash, keep=login.token_hash)
    call.services.logins.on_revocation(login.account.key)


@api.route("POST /account/deletion", "wrong_password")
def delete_account(call: ApiCall, login: AccountSession, body: Confirmation) -> None:
    """Delete the account, with its games and its chat."""
    call.spend(Rate.PASSWORD)
    call.confirm(login)
    accounts.verify_password(call.services.stores, login.account.key, body.password, call.client.network)
    with call.lasting.write() as connection:
        accounts.remove(connection, login.account)
    call.services.logins.on_revocation(login.account.key)
