"""Every path between a guest and a host. To add one, write its module and name it here."""

from peer.session.paths import browser_relay, call_back, lan, lan_page, port, punch, relay

PATHS = [
    port.PATH,
    lan.PATH,
    call_back.PATH,
    relay.PATH,
    punch.PATH,
    lan_page.PATH,
    browser_relay.PATH,
]
