"""Implements `notify-test`."""

import os
from collections.abc import Awaitable
from typing import TYPE_CHECKING
from uuid import uuid4

import typer

from tooldexd.cli.failures import CommandFailed, ExitCode
from tooldexd.cli.parameters import JsonFlag, new_app
from tooldexd.cli.terminal.output import GREEN, RED, Span, echo, print_json
from tooldexd.daemon_lock import find_daemon
from tooldexd.model.alert import Alert
from tooldexd.model.log_record import LogBatch, LogRecord
from tooldexd.model.when import utc_now
from tooldexd.notify.channel import DeliveryError

if TYPE_CHECKING:
    from tooldexd.settings import Setup

app = new_app()


@app.command("notify-test")
def notify_test(as_json: JsonFlag = False) -> None:
    """Send a sample alert over each channel, and a sample record to the OTLP collector."""
    import asyncio

    from tooldexd.notify.channels import channels
    from tooldexd.settings import load_setup

    setup = load_setup(os.environ)
    found = channels(setup.settings, setup.machine().environ, setup.platform)
    if not (found or setup.settings.otlp_endpoint):
        raise CommandFailed(_no_channel_message(setup))
    daemon = find_daemon(setup.folders)
    alert = Alert(
        "A test from tooldexd", "Alerts will arrive here.", url=daemon.url if daemon else None
    )

    async def send_all() -> list[tuple[str, str | None]]:
        sending = [_try_send(channel.label, channel.send(alert)) for channel in found]
        if setup.settings.otlp_endpoint:
            from tooldexd.notify.otlp import OtlpChannel

            collector = OtlpChannel(setup)
            record = LogRecord(str(uuid4()), utc_now(), "test", "INFO", alert.title, {})
            sending.append(_try_send(collector.label, collector.send(LogBatch((record,)))))
        return await asyncio.gather(*sending)

    results = asyncio.run(send_all())
    if as_json:
        rows = [{"channel": label, "sent": not error, "error": error} for label, error in results]
        print_json({"channels": rows})
    else:
        for label, error in results:
            echo(Span("failed  ", RED) if error else Span("sent    ", GREEN), error or label)
    if any(error for _, error in results):
        raise typer.Exit(ExitCode.FAILURE)


async def _try_send(label: str, sending: Awaitable[None]) -> tuple[str, str | None]:
    try:
        await sending
    except DeliveryError as error:
        return label, str(error)
    return label, None


def _no_channel_message(setup: "Setup") -> str:
    from tooldexd.notify.desktop import desktop_program

    missing = f"`{desktop_program(setup.platform)}` is not on the PATH"
    cause = missing if setup.settings.notify_desktop else "`notify_desktop` is off"
    return (
        f"There is no channel to send to: {cause}, and neither `notify_urls` nor "
        f"`notify_command` is set in {setup.folders.settings_file}."
    )
