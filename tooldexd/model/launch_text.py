"""Writes out a masked launch in full, for a review."""

from tooldexd.model.summary import MaskedLaunch


def launch_lines(launch: MaskedLaunch) -> list[str]:
    """Return one line for each field that is set, under the name that events give it."""
    fields = [
        ("command", launch.command_line),
        ("url", launch.url and f"{launch.url} ({launch.transport})"),
        ("cwd", launch.cwd),
        *launch.extras.items(),
        *((f"env.{name}", value) for name, value in launch.env.items()),
        *((f"headers.{name}", value) for name, value in launch.headers.items()),
    ]
    # A line break in a value must not pass for another field.
    return [f"{name}: {value}".replace("\n", "<U+000A>") for name, value in fields if value]
