"""The authorities that may vouch for a directory or a relay."""

import os
import ssl
from pathlib import Path

import certifi
import truststore

from peer.errors import Failure

BUNDLE_VARIABLES = "SSL_CERT_FILE", "REQUESTS_CA_BUNDLE", "CURL_CA_BUNDLE"


def trusting_context() -> ssl.SSLContext:
    """Trust the system's store, Mozilla's list, and each bundle that the environment names. It blocks.

    A context may be locked for the length of a blocking handshake, so the event loop must ask for its own.
    """
    context = truststore.SSLContext(ssl.PROTOCOL_TLS_CLIENT)
    context.load_verify_locations(certifi.where())  # A slim container has no store.
    for variable in BUNDLE_VARIABLES:
        if path := os.environ.get(variable):
            try:
                context.load_verify_locations(**{"capath" if Path(path).is_dir() else "cafile": path})
            except OSError:
                raise Failure(
                    "bad_certificates",
                    f"{variable} names {path}, which is not a readable file of certificates in PEM.",
                ) from None
    return context
