"""The peer's client of the directory. Only `http.py`, which this does not import, needs a network."""

from peer.directory.client import Directory, HttpClient, require_directory
from peer.directory.feed import PATIENCE_SECONDS, Backoff, is_passing, patiently
from peer.directory.urls import insecure_directory, is_exposed, normalise_url

__all__ = [
    "PATIENCE_SECONDS",
    "Backoff",
    "Directory",
    "HttpClient",
    "insecure_directory",
    "is_exposed",
    "is_passing",
    "normalise_url",
    "patiently",
    "require_directory",
]
