"""The authorities that may vouch for a directory or a relay."""

import os
import ssl
import sys
from functools import cache
from pathlib import Path

import certifi

from peer.errors import Failure

BUNDLE_VARIABLES = "SSL_CERT_FILE", "REQUESTS_CA_BUNDLE", "CURL_CA_BUNDLE"

Bundles = frozenset[tuple[str, str]]
"""Each path, and a variable that names it."""


def trusting_context() -> ssl.SSLContext:
    """Trusts the system's store, Mozilla's list, and each bundle that the environment names. It blocks.

    It may be locked for the length of a blocking handshake, so the event loop must ask for its own.
    """
    named = {path: variable for variable in BUNDLE_VARIABLES if (path := os.environ.get(variable))}
    bundles, store = frozenset(named.items()), ssl.get_default_verify_paths()
    if sys.platform == "linux" and store.cafile:
        return _openssl_context(store, bundles)
    import truststore  # Only where it is needed: on Linux it spends 55 ms on every connection.

    return _add(truststore.SSLContext(ssl.PROTOCOL_TLS_CLIENT), bundles)


@cache
def _openssl_context(_store: ssl.DefaultVerifyPaths, bundles: Bundles) -> ssl.SSLContext:
    """Reading a bundle takes 50 ms, and this context has no lock, so everyone shares it."""
    context = _add(ssl.SSLContext(ssl.PROTOCOL_TLS_CLIENT), bundles)
    context.set_default_verify_paths()
    return context


def _add(context: ssl.SSLContext, bundles: Bundles) -> ssl.SSLContext:
    context.load_verify_locations(certifi.where())  # A slim container has no store.
    for path, variable in bundles:
        try:
            context.load_verify_locations(**{"capath" if Path(path).is_dir() else "cafile": path})
        except OSError:
            raise Failure(
                "bad_certificates",
                f"{variable} names {path}, which is not a readable file of certificates in PEM.",
            ) from None
    return context
