"""The pages that people see."""

from matchmaker.web import links, pages
from matchmaker.web.pages import failure

BLUEPRINTS = (pages.blueprint, links.blueprint)

__all__ = ["BLUEPRINTS", "failure"]
