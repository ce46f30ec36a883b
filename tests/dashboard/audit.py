"""Checks that hold for every page."""

from tests.support.real_servers import axe_script

_RUN_AXE = """async (rules) => (await axe.run({resultTypes: ["violations"], ...rules})).violations
    .filter((found) => ["serious", "critical"].includes(found.impact))
    .map((found) => `${found.id}: ${found.nodes[0].html} ${found.nodes[0].failureSummary}`)"""
# A theme changes nothing but colours, so the other rules would only repeat themselves.
_RULES = {"light": {}, "dark": {"runOnly": ["color-contrast", "link-in-text-block"]}}


def serious_violations(page):
    """By axe-core, in both themes."""
    page.evaluate(axe_script().read_text())
    found = []
    for theme, rules in _RULES.items():
        page.emulate_media(color_scheme=theme)
        found += [f"{theme}: {violation}" for violation in page.evaluate(_RUN_AXE, rules)]
    return found


def fits_a_phone(page):
    size = page.viewport_size
    page.set_viewport_size({"width": 390, "height": 800})
    fits = page.evaluate("document.documentElement.scrollWidth <= innerWidth")
    page.set_viewport_size(size)
    return fits


def links_of(page):
    return page.eval_on_selector_all("a[href]", "all => all.map((a) => a.getAttribute('href'))")
