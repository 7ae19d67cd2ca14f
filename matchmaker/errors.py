"""Every way in which the directory says no."""

import math

STATUS = {
    "bad_request": 400,
    "bad_key": 401,
    "bad_pass": 401,
    "not_logged_in": 401,
    "wrong_password": 403,
    "banned": 403,
    "not_publisher": 403,
    "not_found": 404,
    "room_not_found": 404,
    "godot_code": 404,
    "user_unknown": 404,
    "game_not_found": 404,
    "method_not_allowed": 405,
    "too_slow": 408,
    "locator_taken": 409,
    "name_taken": 409,
    "user_offline": 409,
    "user_busy": 409,
    "dial_off": 409,
    "relay_off": 409,
    "browsers_off": 409,
    "publishing_quota": 409,
    "too_large": 413,
    "bad_name": 422,
    "weak_password": 422,
    "bad_game": 422,
    "rate_limited": 429,
    "too_many_rooms": 429,
    "relay_quota_address": 429,
    "relay_quota_total": 429,
    "internal_error": 500,
    "database_unavailable": 503,
    "directory_full": 503,
}


class Refusal(Exception):
    """A request cannot be met. `code` is a key of STATUS; `message` gives the cause and the cure."""

    def __init__(self, code: str, message: str, retry_after: float | None = None) -> None:
        super().__init__(message)
        self.code = code
        self.message = message
        self.status = STATUS[code]
        self.headers = {} if retry_after is None else {"Retry-After": str(max(1, math.ceil(retry_after)))}


def too_often(what: str, seconds: float) -> Refusal:
    wait = f"{math.ceil(seconds / 60)} minutes" if seconds > 90 else f"{max(1, math.ceil(seconds))} s"
    return Refusal("rate_limited", f"Too many {what}. Try again in {wait}.", seconds)


def database_away() -> Refusal:
    return Refusal("database_unavailable", "The directory's database is away. Try again shortly.", 2)


class SetupError(Exception):
    """The directory cannot start as it is set up. The message is for its operator."""
