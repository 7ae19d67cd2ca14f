"""A home as each released version wrote it. Never edit a sample: add one."""

import shutil
from pathlib import Path

import pytest

from peer.errors import Failure
from peer.home import Config, Home, SavedLogin

SAMPLE = Path(__file__).with_name("samples") / "home-v1"
DIRECTORY = "https://lobby.example.org"


def test_settings_and_logins_of_version_1_open():
    home = Home(SAMPLE, SAMPLE)
    assert home.config() == Config("Zoë", DIRECTORY, ("mallory",))
    assert home.login(DIRECTORY) == SavedLogin(DIRECTORY, "zoe", "a-sample-token")


def test_a_room_and_a_seat_of_version_1_play_on(peer, tmp_path):
    for name in ("ann", "bob"):
        shutil.copytree(SAMPLE, tmp_path / name, copy_function=shutil.copyfile)
    ann = peer("ann", "host", "--resume", "--lan")
    ann.expect("hosting", code="DCN5-KHJ9")
    bob = peer("bob", "join", "DCN5-KHJ9", "--lan")
    bob.expect("chat", text="good luck")
    bob.expect("show", text="total 6")
    ann.answer("stop")
    bob.expect("over", winners=["ann"])


def test_a_room_of_version_2_plays_on_with_its_options_and_still_has_no_heir(peer, tmp_path):
    shutil.copytree(SAMPLE.with_name("home-v2"), tmp_path / "ann", copy_function=shutil.copyfile)
    ann = peer("ann", "host", "--resume", "--lan")
    ann.expect("options", options={"password": "swordfish"})
    ann.expect("say", text="Wrong.")
    ann.answer("yes")
    ann.expect("over", reason="finished")
    ann.send("give_host", user="Bot")
    assert "--no-heir" in ann.expect("error", code="bad_target")["message"]


def test_a_write_that_fails_leaves_no_draft_behind(tmp_path):
    (tmp_path / "config.json").mkdir()
    with pytest.raises(Failure):
        Home(tmp_path, tmp_path).save_config(Config("ann"))
    assert [path.name for path in tmp_path.iterdir()] == ["config.json"]
