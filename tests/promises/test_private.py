import ipaddress
import os
import signal
import time
from contextlib import suppress
from pathlib import Path

import psutil
import pytest
from tables import recorded, start_run, wait_until

ENDLESS = {"datasets": ["digits"], "optimizers": ["random"], "budget": {"evaluations": 10**6}}


def is_loopback(address):
    ip = ipaddress.ip_address(address.ip)
    return (getattr(ip, "ipv4_mapped", None) or ip).is_loopback


def living(processes):
    alive = []
    for process in processes:
        with suppress(psutil.NoSuchProcess):
            alive += [process] * (process.is_running() and process.status() != "zombie")
    return alive


@pytest.mark.parametrize("stop", [signal.SIGINT, signal.SIGTERM, signal.SIGKILL])
def test_ray_stays_on_loopback_and_leaves_nothing_behind(tmp_path, stop):
    folder = tmp_path / "run"
    process = start_run(ENDLESS, folder, "--backend", "ray", "--workers", "2")
    family, addresses = set(), set()

    def watched_long_enough():
        driver = psutil.Process(process.pid)
        family.update([driver, *driver.children(recursive=True)])
        for member in family:
            with suppress(psutil.Error):
                for link in member.net_connections("inet"):
                    addresses.update(filter(None, [link.laddr, link.raddr]))
        time.sleep(0.05)
        return recorded(folder) > 20

    try:
        wait_until(watched_long_enough, process)
        (raylet,) = [member for member in living(family) if member.name() == "raylet"]
        home = Path(raylet.environ()["RAY_TMPDIR"])
        assert home.stat().st_mode & 0o077 == 0
        os.kill(process.pid, stop)
        output, messages = process.communicate(timeout=60)
    finally:
        process.kill()
    assert len(addresses) > 5 and [a for a in addresses if not is_loopback(a)] == []
    deadline = time.monotonic() + 20
    while (living(family) or home.exists()) and time.monotonic() < deadline:
        time.sleep(0.1)
    assert living(family) == [] and not home.exists()
    if stop != signal.SIGKILL:
        assert process.returncode == 130
        assert "on the front" in output and "To resume: evofront run" in messages
