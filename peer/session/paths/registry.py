"""Every path between a guest and a host. To add one, write its module and name it here."""

from peer.session.paths import call_back, lan, port, relay

PATHS = [
    port.PATH,
    lan.PATH,
    call_back.PATH,
    relay.PATH,
]
