"""The one exception that a player is ever shown."""


class Failure(Exception):
    """Something could not be done. `code` is stable and documented; `message` gives cause and cure."""

    def __init__(self, code: str, message: str) -> None:
        super().__init__(message)
        self.code = code
        self.message = message
