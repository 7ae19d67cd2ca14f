"""Real Chromium, and a page in it that is used as a person would: by its controls' accessible names."""

import re
import shlex
from contextlib import contextmanager
from pathlib import Path

from playwright.sync_api import expect, sync_playwright

from page.build import PAGE
from tests.support import require_program

CHROMIUM = "chromium-headless-shell"
"""The full browser builds a window for every page, even when headless, which doubles the work."""
AXE = PAGE / "node_modules" / "axe-core" / "axe.min.js"
SCREENS = {
    "small": {"viewport": {"width": 320, "height": 568}, "is_mobile": True, "has_touch": True},
    "phone": {"viewport": {"width": 390, "height": 750}, "is_mobile": True, "has_touch": True},
    "sideways": {"viewport": {"width": 750, "height": 340}, "is_mobile": True, "has_touch": True},
    "laptop": {"viewport": {"width": 1280, "height": 720}},
    "television": {"viewport": {"width": 1920, "height": 1080}},
}
FLAGS = [
    # Playwright turns background networking off. With this, no public name is looked up either.
    "--host-resolver-rules=MAP *.com ~NOTFOUND, MAP *.net ~NOTFOUND, MAP *.org ~NOTFOUND",
    "--no-proxy-server",
    "--disable-gpu",
    # The lab signs its own certificate. Playwright's way of allowing that dials every connection twice.
    "--ignore-certificate-errors",
]
PATIENCE_MS = 30_000

expect.set_options(timeout=PATIENCE_MS)


@contextmanager
def chromium(folder, prefix=(), arguments=()):
    """`prefix` is a command that runs it elsewhere, such as in a network namespace."""
    launcher = Path(folder) / "chromium"
    launcher.write_text(
        f'#!/bin/sh\nexec {shlex.join([*map(str, prefix), require_program(CHROMIUM)])} "$@"\n'
    )
    launcher.chmod(0o755)
    with sync_playwright() as playwright:
        browser = playwright.chromium.launch(executable_path=launcher, args=[*FLAGS, *arguments])
        yield browser
        browser.close()


class Phone:
    """One person's browser, with its own storage. It keeps every script error and breach of the policy."""

    def __init__(self, browser, screen="small", **options):
        self.context = browser.new_context(**{"reduced_motion": "reduce", **SCREENS[screen], **options})
        self.context.set_default_timeout(PATIENCE_MS)
        self.page = self.context.new_page()
        self.faults = []
        self.page.on("pageerror", self.faults.append)
        self.page.on("console", lambda line: "Security Policy" in line.text and self.faults.append(line.text))

    def __enter__(self):
        return self

    def __exit__(self, *_):
        self.context.close()
        assert self.faults == []

    def button(self, name):
        return self.page.get_by_role("button", name=name, exact=True)

    def field(self, name):
        return self.page.get_by_role("textbox", name=name, exact=True)

    def cell(self, label):
        return self.page.get_by_role("button", name=re.compile(rf"^{label}\b"))

    def type(self, field, text):
        self.field(field).fill(text)
        self.field(field).press("Enter")

    def join(self, link, name, how="Join"):
        self.page.goto(link)
        self.field("Your name").fill(name)
        self.button(how).click()
        expect(self.button("Leave")).to_be_visible()
        return self

    def sees(self, text):
        expect(self.page.get_by_text(text).filter(visible=True).first).to_be_visible()

    def text(self):
        return self.page.locator("#page").inner_text()

    def accessibility_faults(self):
        """What axe-core finds serious or critical."""
        if not self.page.evaluate("'axe' in window"):
            self.page.evaluate(AXE.read_text())
        found = self.page.evaluate("axe.run({resultTypes: ['violations']})")["violations"]
        return [
            (fault["id"], node["html"][:200], node["failureSummary"])
            for fault in found
            for node in fault["nodes"]
            if node["impact"] in ("serious", "critical")
        ]
