"""The manual's links lead somewhere, and what it lists is what the code has."""

import re
from pathlib import Path
from typing import get_args

import click
import pytest

from matchmaker.cli import main as matchmaker
from peer.cli import peer
from peer.protocol import commands, events

ROOT = Path(__file__).parents[1]
PAGES = [ROOT / "README.md", *sorted(ROOT.glob("docs/*.md"))]
FOLDERS = "peer", "games", "matchmaker", "tests", "tools", "bench", "examples", "docs"


def read(*paths):
    return "\n".join(path.read_text(encoding="utf-8") for path in paths)


def sources(*folders):
    return [
        path for folder in folders for path in (ROOT / folder).rglob("*") if path.suffix in (".py", ".ts")
    ]


def prose(page):
    return re.sub(r"```.*?```", "", read(page), flags=re.S)


def anchors(page):
    """As GitHub makes them."""
    headings = re.findall(r"^#+ (.+)", prose(page), re.M)
    return [re.sub(r"[^\w -]", "", heading.lower()).replace(" ", "-") for heading in headings]


def links(page):
    found = re.findall(r'(?:\]\(|src=")(?!https?:)([^)"#]*)#?([^)"]*)', prose(page))
    return [((page.parent / file).resolve() if file else page, anchor) for file, anchor in found]


def table(page, heading):
    """What each row's first two cells have in backticks, by the names in the first."""
    section = read(ROOT / "docs" / page).partition(f"\n## {heading}\n")[2].partition("\n#")[0]
    rows = re.findall(r"^\| (`.*?) \|(.*?)\|", section, re.M)
    return {name: re.findall(r"`(\w+)`", keys) for names, keys in rows for name in re.findall(r"\w+", names)}


def options(command):
    context = click.Context(command)
    names = {name for parameter in command.params for name in parameter.opts if name.startswith("--")}
    if isinstance(command, click.Group):
        names.update(
            *(options(command.get_command(context, each)) for each in command.list_commands(context))
        )
    return names


def test_every_link_leads_to_a_file_and_to_one_heading_there():
    broken = [
        (page.name, target.name, anchor)
        for page in [*PAGES, ROOT / "instance" / "README.md"]
        for target, anchor in links(page)
        if not target.exists() or (anchor and anchors(target).count(anchor) != 1)
    ]
    assert broken == []


def test_the_readme_lists_every_page():
    assert set(PAGES[1:]) <= {target for target, _ in links(PAGES[0])}


def test_the_manual_names_only_files_that_exist():
    named = re.findall(rf"`((?:{'|'.join(FOLDERS)})/[\w./*-]+)", read(*PAGES))
    built = {line.strip("/") for line in (ROOT / ".gitignore").read_text().splitlines()}
    assert {name for name in named if not any(ROOT.glob(name))} - built == set()


@pytest.mark.parametrize(
    ("heading", "kinds"),
    [
        ("Commands", get_args(commands.AnyCommand)),
        ("Events", [kind for kind in events.Event.__subclasses__() if kind.__module__ == events.__name__]),
    ],
)
def test_json_is_described_key_by_key(heading, kinds):
    described = table("json.md", heading)
    keys = {kind.__struct_config__.tag: set(kind.__struct_encode_fields__) - {"seq"} for kind in kinds}
    assert described.keys() == keys.keys()
    assert {tag: missing for tag in keys if (missing := keys[tag] - set(described[tag]))} == {}


def test_every_setting_and_option_is_described_and_none_is_made_up():
    manual, setting = read(*PAGES), r"\b(?:PEER|MATCHMAKER)_[A-Z_]+"
    code = read(*sources("peer", "games", "matchmaker"))
    assert set(re.findall(setting, manual)) == set(re.findall(setting, code))
    offered = options(peer) | options(matchmaker)
    examples = " ".join(re.findall(r"(?:^|`)(?:peer|matchmaker) [^`\n]*", manual, re.M))
    assert set(re.findall(r"--[a-z-]+", examples)) <= offered
    assert offered - set(re.findall(r"--[a-z-]+", manual)) == {"--version"}
