import re

from tests.support.generated import DOCS

INDEX = DOCS / "README.md"


def anchors(page):
    prose = "".join(page.read_text().split("```")[::2])
    headings = re.findall(r"^#+ (.*)", prose, re.MULTILINE)
    return {re.sub(r"[^\w -]", "", heading.lower()).replace(" ", "-") for heading in headings}


def links(page):
    """Yield the file and the anchor of each link that stays in the repository."""
    for target, anchor in re.findall(r"\]\((?!http)([^)#]*)#?([^)]*)\)", page.read_text()):
        yield (page.parent / target if target else page), anchor


def test_every_link_between_pages_leads_somewhere():
    for page in (*DOCS.parent.glob("*.md"), *DOCS.rglob("*.md")):
        for linked, anchor in links(page):
            assert linked.exists(), f"{page} links to {linked}"
            assert not anchor or anchor in anchors(linked), f"{page} links to {linked}#{anchor}"


def test_the_index_lists_every_page():
    assert set(DOCS.rglob("*.md")) - {linked for linked, _ in links(INDEX)} == {INDEX}
