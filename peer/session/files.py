"""Answers the commands by which a page, which has no disk, hands in files and sees those of its player.

The libraries for spreadsheets are imported on first use, because a tab must download or compile them.
"""

from games.quizzes import read_quiz
from games.script import GameError
from peer.errors import Failure
from peer.home import Home
from peer.protocol import commands, events
from peer.session.context import Context
from peer.session.history import MatchHistory, PastMatch
from peer.session.saved import SavedSeat

MAX_LISTED_MATCHES = 200


async def answer(context: Context, command: commands.FileCommand) -> events.Event:
    run_blocking, home = context.platform.run_blocking, context.home
    match command:
        case commands.ReadFile(name, data):
            return await run_blocking(_file_text, name, data)
        case commands.ReadQuestions(text):
            return await run_blocking(_questions, text)
        case commands.GetMarks(match_id):
            return await run_blocking(_marks, home, match_id)
        case commands.ListMatches():
            return await run_blocking(_matches, home)
        case commands.FindSavedRoom():
            return events.SavedRoom(_saved_room(context))
        case commands.DescribeGame(ref, options):
            return await context.game_store.describe(ref, options)
        case commands.AddGame(name, data):
            return context.game_store.add(name, data)


def _file_text(name: str, data: bytes) -> events.FileText:
    from peer.option_files import text_of_file

    return events.FileText(text_of_file(name, data))


def _questions(text: str) -> events.Questions:
    try:
        quiz = read_quiz(text)
    except GameError as error:
        raise Failure("bad_option", str(error)) from None
    return events.Questions(quiz.questions, quiz.summary, quiz.notes)


def _marks(home: Home, match_id: str | None) -> events.Marks:
    from peer.session import marks

    def is_wanted(match: PastMatch) -> bool:
        return match.has_marks if match_id is None else match.id == match_id

    if not (found := MatchHistory(home.history).read(latest=1, wanted=is_wanted).matches):
        raise Failure("no_marks", "There are no marks yet. They are kept from a quiz's first answers on.")
    return events.Marks(f"marks-{found[0].local_time:%Y-%m-%d-%H%M}.xlsx", marks.workbook(found))


def _matches(home: Home) -> events.Matches:
    matches, problems = MatchHistory(home.history).read(latest=MAX_LISTED_MATCHES)
    return events.Matches([_summary(match) for match in reversed(matches)], problems[:MAX_LISTED_MATCHES])


def _summary(match: PastMatch) -> events.MatchSummary:
    players = [events.Placing(player.name, player.score, player.result) for player in match.players]
    return events.MatchSummary(match.id, match.when, match.game, players, match.has_marks)


def _saved_room(context: Context) -> events.RoomSummary | None:
    if (saved := SavedSeat.last_hosted(context)) is None:
        return None
    try:
        state = saved.load_room().state
    finally:
        saved.release()
    return events.RoomSummary(str(state.code), state.script.name, state.script.title, state.match is not None)
