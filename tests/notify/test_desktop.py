import pytest

from tooldexd.model.alert import Alert
from tooldexd.notify.channel import DeliveryError

pytestmark = pytest.mark.anyio


async def test_the_desktop_is_offered_only_when_enabled_and_its_program_exists(
    channels_for, recorder
):
    assert channels_for() == []
    recorder("notify-send")
    assert [channel.label for channel in channels_for()] == ["desktop"]
    assert channels_for(notify_desktop=False) == []
    assert channels_for("darwin") == []


async def test_notify_send_gets_no_option_markup_or_escape_from_a_server(channels_for, recorder):
    call = recorder("notify-send")
    await channels_for()[0].send(Alert("--wait\0", '<a href="x">a&b</a> \\074b\\076 \x1b[2J'))
    assert call()["args"] == [
        "--app-name=tooldexd",
        "--",
        "--wait<U+0000>",
        '&lt;a href="x"&gt;a&amp;b&lt;/a&gt; \\\\074b\\\\076 &lt;U+001B&gt;[2J',
    ]


async def test_osascript_gets_the_text_as_arguments_and_never_as_script(channels_for, recorder):
    call = recorder("osascript")
    body = '" & (do shell script "id") & "'
    await channels_for("darwin")[0].send(Alert("-e beep", body))
    *options, first_plain_word, title, given = call()["args"]
    assert (first_plain_word, title, given) == ("tooldexd", "-e beep", body)
    assert options[::2] == ["-e"] * 3
    assert not any("beep" in line or "shell" in line for line in options)


async def test_a_huge_body_is_cut_and_keeps_its_link(channels_for, recorder):
    call = recorder("notify-send")
    await channels_for()[0].send(Alert("t", "x" * 10**6, url="http://127.0.0.1:8282/diff"))
    body = call()["args"][-1]
    assert len(body) < 1000
    assert body.endswith("…\nhttp://127.0.0.1:8282/diff")


async def test_a_machine_without_a_desktop_is_told_what_to_set(channels_for, recorder):
    recorder("notify-send", then="sys.exit('Cannot autolaunch D-Bus')")
    with pytest.raises(DeliveryError, match=r"autolaunch D-Bus.*notify_desktop = false"):
        await channels_for()[0].send(Alert("t", "b"))
