"""The authorities that may vouch for a directory or a relay."""

import os
import ssl
from pathlib import Path

import certifi
import truststore

from peer.errors import Failure

BUNDLE_VARIABLES = "SSL_CERT_FILE", "REQUESTS_CA_BUNDLE", "CURL_CA_BUNDLE"


def trusting_context() -> ssl.SSLContext:
    """Trusts the system's store, Mozilla's list, and each bundle that the environment names. It blocks.

    A context is locked for the length of a blocking handshake, so the event loop must not share a thread's.
    """
    context = truststore.SSLContext(ssl.PROTOCOL_TLS_CLIENT)
    context.load_verify_locations(certifi.where())  # A slim container has no store.
    for variable in BUNDLE_VARIABLES:
        if bundle := os.environ.get(variable):
            try:
                context.load_verify_locations(**{"capath" if Path(bundle).is_dir() else "cafile": bundle})
            except OSError:
                raise Failure(
                    "bad_certificates",
                    f"{variable} names {bundle}, which is not a readable file of certificates in PEM.",
                ) from None
    return context
