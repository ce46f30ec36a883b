import psutil

from tests.support.daemons import write_config
from tests.support.waiting import eventually

MEBIBYTE = 1024 * 1024


def test_two_thousand_probes_leave_memory_descriptors_and_children_steady(home, mock, run_daemon):
    def variants(entry, count):
        field = "env" if "command" in entry else "headers"
        return [{**entry, field: {"N": str(n)}} for n in range(count)]

    with mock("http").http() as http, mock("sse").sse() as sse:
        entries = [
            *variants(mock("stdio", stderr="ready").entry, 30),
            *variants(mock("crash", crash=True, child="group").entry, 4),
            *variants({"type": "http", "url": http}, 4),
            *variants({"type": "sse", "url": sse}, 2),
        ]
        write_config(home / ".claude.json", {f"s{n}": entry for n, entry in enumerate(entries)})
        daemon = run_daemon("--timeout", 60)
        process = psutil.Process(daemon.process.pid)

        def after(probes):
            for _ in range(probes // len(entries)):
                daemon.rescan()
            eventually(lambda: not process.children(recursive=True))
            return process.memory_info().rss, process.num_fds()

        memory, descriptors = after(200)
        later_memory, later_descriptors = after(2000)
    assert daemon.get("/api/status")["by_status"] == {"found": 36, "connection_failed": 4}
    assert later_memory - memory < 10 * MEBIBYTE
    # The pool of read connections may still have been filling.
    assert later_descriptors - descriptors <= 8
