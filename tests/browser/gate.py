"""A closing page still sends requests. On PostgreSQL they would deadlock with the emptying of the tables."""

import threading

import pytest


class Gate:
    """Stands before the live server's application."""

    def __init__(self, application):
        self.application = application
        self.is_open = True
        self.running = 0
        self.change = threading.Condition()

    def __call__(self, environ, start_response):
        with self.change:
            if not self.is_open:
                start_response("503 Service Unavailable", [("Content-Length", "0")])
                return []
            self.running += 1
        try:
            return self.application(environ, start_response)
        finally:
            with self.change:
                self.running -= 1
                self.change.notify_all()

    def close(self):
        with self.change:
            self.is_open = False
            assert self.change.wait_for(lambda: not self.running, timeout=120), "a request never ended"


@pytest.fixture(scope="package")
def gate(live_server):
    server = live_server.thread.httpd
    gate = Gate(server.get_app())
    server.set_app(gate)
    yield gate
    server.set_app(gate.application)


@pytest.fixture(autouse=True)
def finish_requests(request):
    if "live_server" not in request.fixturenames:
        yield
        return
    request.getfixturevalue("transactional_db")  # Set up first, so that it is torn down last.
    gate = request.getfixturevalue("gate")
    gate.is_open = True
    yield
    gate.close()
