import os
from datetime import timedelta
from pathlib import Path

import pytest

from tooldexd.folders import default_folders
from tooldexd.model.errors import BadInput
from tooldexd.settings import load_setup


@pytest.fixture
def folder(home):
    path = home / ".config/tooldexd"
    path.mkdir(parents=True)
    return path


def load(flags=None, **variables):
    return load_setup({**os.environ, **variables}, flags)


def test_a_flag_beats_a_variable_which_beats_the_file(folder):
    (folder / "config.toml").write_text("port = 1\ntimeout = 1\nconcurrency = 1")
    settings = load({"port": 3}, TOOLDEX_PORT="2", TOOLDEX_TIMEOUT="2").settings
    assert (settings.port, settings.timeout, settings.concurrency) == (3, 2, 1)
    assert settings.stale_after_stdio == timedelta(hours=24)


def test_the_env_file_gives_settings_and_wins_for_entries(folder):
    (folder / "env").write_text("TOOLDEX_PORT=5\nAPI_TOKEN='from the file'\n")
    setup = load(API_TOKEN="from the shell")
    assert setup.settings.port == 5
    assert setup.machine().environ["API_TOKEN"] == "from the file"


@pytest.mark.parametrize("spelling", ["a,b", "a, b", '["a", "b"]'])
def test_a_variable_gives_a_list_plainly_or_as_json(spelling):
    assert load(TOOLDEX_NO_PROBE=spelling).settings.no_probe == ("a", "b")


def test_paths_in_the_file_start_at_home_or_beside_it(folder, home):
    (folder / "config.toml").write_text('state_dir = "~/state"\nconfig_files = ["more.json"]')
    setup = load()
    assert setup.folders.database == home / "state/tooldexd.db"
    assert setup.settings.config_files == (folder / "more.json",)


@pytest.mark.parametrize(
    ("text", "message"),
    [
        ("timout = 3", "`timout` in .*config.toml is not a setting. Did you mean `timeout`"),
        ("port = 70000", "`port` in .*config.toml: .*65535"),
        ("stale_after_stdio = 'soon'", "`stale_after_stdio` in .*90s, 6h or 7d"),
        ("[servers.a]\nsetle = 1", "`servers.a.setle` .* Did you mean `settle`"),
        ("[servers.a]\nignore = ['search']", "`servers.a.ignore.*TOOL:PATH"),
        ("port = ", "config.toml is not valid TOML.*"),
        ("timeout = nan", "`timeout` in "),
    ],
)
def test_a_bad_setting_is_named_with_its_place(folder, text, message):
    (folder / "config.toml").write_text(text)
    with pytest.raises(BadInput, match=message):
        load()


def test_a_bad_variable_or_flag_is_named_as_it_was_given():
    with pytest.raises(BadInput, match="TOOLDEX_CONCURRENCY: "):
        load(TOOLDEX_CONCURRENCY="0")
    with pytest.raises(BadInput, match="--timeout: "):
        load({"timeout": -1})


def test_a_bad_value_is_blamed_on_the_source_that_won(folder):
    (folder / "config.toml").write_text("port = 1\nconcurrency = 0")
    (folder / "env").write_text("TOOLDEX_PORT=70000")
    with pytest.raises(BadInput, match=r"^TOOLDEX_PORT in .*env: [^\n]*$"):
        load(TOOLDEX_CONCURRENCY="2")


def test_a_stronger_source_replaces_the_servers_table(folder):
    (folder / "config.toml").write_text("[servers.a]\nsettle = 1")
    assert list(load(TOOLDEX_SERVERS='{"b": {"settle": 2}}').settings.servers) == ["b"]
    with pytest.raises(BadInput, match="TOOLDEX_SERVERS must be a JSON object"):
        load(TOOLDEX_SERVERS="{")


def test_only_the_given_environment_is_read(monkeypatch):
    environ = dict(os.environ)
    monkeypatch.setenv("TOOLDEX_PORT", "5")
    settings = load_setup(environ).settings
    assert (settings.port, settings.timeout_is_set) == (8282, False)


def test_an_alert_url_shows_in_no_repr():
    assert "hunter2" not in repr(load(TOOLDEX_NOTIFY_URLS="json://me:hunter2@127.0.0.1"))


def test_folders_follow_the_platform_and_xdg():
    environ = {"HOME": "/home/me"}
    assert default_folders(environ, "linux").state == Path("/home/me/.local/state/tooldexd")
    on_mac = default_folders(environ, "darwin")
    assert on_mac.settings == Path("/home/me/Library/Application Support/tooldexd")
    moved = default_folders({**environ, "XDG_STATE_HOME": "/s", "XDG_CONFIG_HOME": "x"}, "linux")
    assert (moved.state, moved.settings) == (Path("/s/tooldexd"), Path("/home/me/.config/tooldexd"))
