"""The peer's client of the directory."""

from peer.directory.client import Directory
from peer.directory.patience import is_passing, patiently
from peer.directory.urls import is_exposed, normalise_url

__all__ = ["Directory", "is_exposed", "is_passing", "normalise_url", "patiently"]
