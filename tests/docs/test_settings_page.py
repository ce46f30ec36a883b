import json
from datetime import timedelta

from tests.support.generated import assert_generated, cell
from tooldexd.settings import ServerSettings, Settings


def table(model):
    def shown(default):
        if isinstance(default, timedelta):
            return f'`"{default // timedelta(hours=1)}h"`'
        return "" if default is None else f"`{json.dumps(default, default=str)}`"

    fields = model.model_fields.items()
    assert all(field.description for _, field in fields)
    rows = [
        f"| `{name}` | {shown(field.default)} | {cell(field.description)} |"
        for name, field in fields
    ]
    return "\n".join(["| Setting | Default | Meaning |", "|---|---|---|", *rows])


def test_every_setting_is_on_the_page():
    assert_generated("reference/settings.md", "settings", table(Settings))
    assert_generated("reference/settings.md", "server settings", table(ServerSettings))
