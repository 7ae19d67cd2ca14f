"""The directory: where rooms, players and published games are found."""

from typing import TYPE_CHECKING

if TYPE_CHECKING:
    from flask import Flask


def create_app() -> "Flask":
    """The directory as a WSGI application, configured from the environment, its database up to date."""
    # Imported here because peers import `matchmaker.contract`, and must not pay for Flask.
    from matchmaker.app import build
    from matchmaker.config import Config

    return build(Config.from_environment())
