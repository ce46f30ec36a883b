"""Renders templates. Jinja is not loaded until a page is opened."""

from functools import cached_property
from pathlib import Path
from typing import TYPE_CHECKING, Any

from tooldexd import __version__
from tooldexd.dashboard import labels
from tooldexd.dashboard.assets import Assets
from tooldexd.model.hints import IGNORE_ADVICE, ON_DEMAND
from tooldexd.model.package import package_step
from tooldexd.model.text import one_line, plural
from tooldexd.model.version_ranges import format_ranges
from tooldexd.reports.guard import block_command

if TYPE_CHECKING:
    from jinja2 import Environment


class Renderer:
    def __init__(self, assets: Assets) -> None:
        self._assets = assets

    def render(self, template: str, values: dict[str, Any]) -> str:
        return self._environment.get_template(f"{template}.html").render(values)

    @cached_property
    def _environment(self) -> "Environment":
        from jinja2 import Environment, FileSystemLoader, StrictUndefined

        from tooldexd.dashboard import markup

        environment = Environment(
            loader=FileSystemLoader(Path(__file__).with_name("templates")),
            autoescape=True,
            finalize=markup.printable,
            undefined=StrictUndefined,
            lstrip_blocks=True,
            auto_reload=False,
        )
        environment.globals.update(assets=self._assets.by_name, release=__version__, labels=labels)
        environment.globals.update(package_step=package_step, ignore_advice=IGNORE_ADVICE)
        environment.globals.update(block_command=block_command, on_demand=ON_DEMAND)
        environment.filters.update(
            text=markup.text,
            prose=markup.prose,
            json=markup.as_json,
            one_line=one_line,
            ranges=format_ranges,
            plural=plural,
            number="{:,}".format,
            signed=lambda number: f"{number:+,}".replace("-", "\N{MINUS SIGN}"),
        )
        return environment
