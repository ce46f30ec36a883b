import socket

from tooldexd.daemon.listener import listen


def test_a_connection_sends_its_replies_without_waiting_for_an_ack():
    with listen("127.0.0.1", 0) as listener, socket.create_connection(listener.getsockname()):
        accepted, _ = listener.accept()
        with accepted:
            assert accepted.getsockopt(socket.IPPROTO_TCP, socket.TCP_NODELAY)
