"""Every link in the manual leads to a file, and to a heading in it."""

import re
from urllib.parse import unquote

import pytest
from manual_pages import PAGES, ROOT, prose

_LINK = re.compile(r"\]\(([^)\s]+)\)")


def links(text):
    return [each for each in _LINK.findall(re.sub("`[^`]*`", "", prose(text))) if "://" not in each]


def anchors(text):
    """As GitHub makes them."""
    headings = re.findall("^#+ (.*)", prose(text), re.MULTILINE)
    return {re.sub(r"[^\w -]", "", _LINK.sub("", each).lower()).replace(" ", "-") for each in headings}


def target(page, link):
    file = unquote(link.partition("#")[0])
    return ((ROOT / page).parent / file).resolve() if file else ROOT / page


def leads_somewhere(page, link):
    path, anchor = target(page, link), link.partition("#")[2]
    return path.exists() and (not anchor or anchor in anchors(path.read_text(encoding="utf-8")))


@pytest.mark.parametrize("page", PAGES)
def test_every_link_leads_somewhere(page):
    assert [link for link in links(PAGES[page]) if not leads_somewhere(page, link)] == []


def test_a_broken_link_is_caught():
    found = links("[a](lab.md#exit-status), [b](lab.md#exit), [`c`](none.md) and `[d](code)`")
    assert [leads_somewhere("docs/lastro/how-to/fit.md", link) for link in found] == [True, False, False]


def test_the_readme_or_an_index_leads_to_every_page():
    linked = {target(page, link) for page in PAGES if page.endswith("README.md") for link in links(PAGES[page])}
    assert [page for page in PAGES if page.startswith("docs/") and (ROOT / page).resolve() not in linked] == []


@pytest.mark.parametrize("page", [page for page in PAGES if not page.startswith("examples/")])
def test_the_files_of_this_repository_that_a_page_names_exist(page):
    named = re.findall(r"`(?:python )?((?:src|tests|benchmarks|examples)/[\w./-]+)`", prose(PAGES[page]))
    assert [name for name in named if not (ROOT / name).exists()] == []
