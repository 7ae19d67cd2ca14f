"""The directory: where rooms, players and published games are found."""

from typing import TYPE_CHECKING

if TYPE_CHECKING:
    from flask import Flask


def create_app() -> "Flask":
    """Make the WSGI application, configured from the environment, and bring its database up to date."""
    # Peers import `matchmaker.contract`, even where there is no Flask, so these cannot stand at the top.
    from matchmaker.app import build
    from matchmaker.config import DirectoryConfig

    return build(DirectoryConfig.from_environment())
