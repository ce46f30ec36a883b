import pytest

from tooldexd.model.hosts import is_local_url, is_loopback


@pytest.mark.parametrize("host", ["localhost", "LocalHost", "127.0.0.2", "[::1]", "app.localhost"])
def test_a_url_on_this_machine_is_local(host):
    assert is_local_url(f"http://{host}:3000/mcp")


@pytest.mark.parametrize("host", ["localhost.example", "notlocalhost", "192.0.2.1", "[::1", ""])
def test_any_other_url_is_not(host):
    assert not is_local_url(f"http://{host}/mcp")


def test_the_guards_believe_no_name_that_a_resolver_could_send_elsewhere():
    assert not is_loopback("app.localhost")
