"""What the start page is told of past matches."""

from datetime import UTC, datetime
from types import SimpleNamespace

from peer.home import Home
from peer.protocol import commands
from peer.session import files
from peer.session.history import MatchHistory, PastMatch
from peer.threads import in_thread


async def test_the_latest_matches_are_listed_and_a_damaged_record_is_named(tmp_path, monkeypatch):
    monkeypatch.setattr(files, "MAX_LISTED_MATCHES", 2)
    home = Home(tmp_path, tmp_path)
    for day in (1, 2, 3):
        MatchHistory(home.history).add(
            PastMatch(f"day {day}", datetime(2025, 1, day, tzinfo=UTC), "quiz", ())
        )
    (home.history / "damaged.json").write_text("{")
    context = SimpleNamespace(home=home, platform=SimpleNamespace(run_blocking=in_thread))
    told = await files.answer(context, commands.ListMatches())
    assert [match.id for match in told.matches] == ["day 3", "day 2"]
    [problem] = told.problems
    assert "damaged.json" in problem
