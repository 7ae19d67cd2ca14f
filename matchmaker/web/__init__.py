"""The pages that people see."""

from matchmaker.web.pages import blueprint, failure

__all__ = ["blueprint", "failure"]
