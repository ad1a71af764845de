import signal
import socket

import httpx
import psutil

from labelwright.processes.supervisor import is_alive
from tests.site import wait_for


def test_it_starts_safe_and_ctrl_c_stops_everything(site):
    link = site.serve()
    [supervisor] = site.processes
    started = psutil.Process(supervisor.pid).children(recursive=True)

    with httpx.Client(base_url=site.url, trust_env=False) as visitor:
        assert "Set up Labelwright" in visitor.get(link).text
        assert visitor.get("/").headers["Location"].startswith("/accounts/login/")
        assert 'name="password1"' not in visitor.get("/accounts/signup/").text
        assert "DEBUG" not in visitor.get("/no-such-page").text
    listening = {
        connection.laddr.ip
        for child in started
        for connection in child.net_connections()
        if connection.status == "LISTEN"
    }
    assert listening == {"127.0.0.1"}
    assert [path.name for path in site.home.iterdir() if path.stat().st_mode & 0o077] == ["output.log"]

    supervisor.send_signal(signal.SIGINT)

    assert supervisor.wait(30) == 0
    assert not any(map(is_alive, started))
    assert "Traceback" not in site.log


def test_nothing_outlives_a_supervisor_that_is_killed(site):
    site.serve()
    started = psutil.Process(site.processes[0].pid).children(recursive=True)

    site.processes[0].kill()

    assert len(started) >= 4
    wait_for(lambda: not any(map(is_alive, started)), "the end", 30)


def test_a_taken_port_is_one_line(site):
    with socket.create_server(("127.0.0.1", site.port)):
        result = site.run("serve", "--port", site.port, check=False)

    assert result.returncode == 1
    [line] = result.stderr.splitlines()
    assert f"port {site.port}: Address already in use" in line
