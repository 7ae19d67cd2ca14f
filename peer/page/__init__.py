"""Serves the page to browsers: to a host's guests on the LAN, and to this machine's own player."""
