"""A guest's wait to be seated is mostly imports, so it loads only what its own path needs."""

from tests.peers import GAMES

SLOW_LIBRARIES = {"aioice", "chardet", "noise", "openpyxl", "requests", "rich", "wasmtime", "websockets"}


def test_a_guest_who_dials_loads_none_of_the_other_paths_libraries(peer):
    code, _ = peer.room(GAMES / "counting.py", "Ann")
    guest = peer("Bob", "join", code, env={"PYTHONPROFILEIMPORTTIME": "1"})
    guest.expect("room", heir="Bob")
    guest.finish()
    imported = {line.rpartition("|")[2].strip() for line in guest.stderr.splitlines()}
    assert "spake2" in imported
    assert not imported & SLOW_LIBRARIES
