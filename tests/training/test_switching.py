import csv
import threading
from concurrent.futures import ThreadPoolExecutor

from tests.site import answers, free_port, wait_for
from tests.training.run_factories import reviews

PREPARE = """
from annotation.domain import imports
from tests.factories import make_project
from tests.training.run_factories import trained_run
project = make_project()
imports.import_file(project=project, path={path!r})
project.refresh_from_db()
for _ in range(2):
    trained_run(project)
"""


def test_switches_drop_no_request_and_reach_every_process_and_texts_are_not_stored(site, tmp_path):
    with (tmp_path / "items.csv").open("w", newline="") as file:
        csv.writer(file).writerows([("text", "label"), *reviews(90)])
    site.run("migrate")
    site.python(PREPARE.format(path=str(tmp_path / "items.csv")))
    ports = [site.port, free_port()]
    for port in ports:
        site.start("web", "--port", port, "--processes", 1)
    admin = site.client("reviews", "ada", "admin")
    for port in ports:
        wait_for(lambda port=port: answers(f"http://127.0.0.1:{port}/healthz"), "a web process")
    admin.post("deployment/", json={"run": 1}).raise_for_status()
    stop = threading.Event()

    def predict(port):
        url = admin.base_url.copy_with(port=port).join("predict/")
        return admin.post(url, json={"texts": ["lovely confidential"]}).raise_for_status().json()["run"]

    def keep_predicting(port):
        return sum(bool(predict(port)) for _ in iter(stop.is_set, True))

    with ThreadPoolExecutor(4) as pool:
        background = [pool.submit(keep_predicting, port) for port in ports * 2]
        try:
            for path, run in [("deployment/", 2), ("deployment/rollback/", 1)] * 3:
                admin.post(path, json={"run": run}).raise_for_status()
                assert [predict(port) for port in ports] == [run, run]
        finally:
            stop.set()
    total = sum(each.result() for each in background) + 12

    def counted():
        return sum(day["predictions"] for day in admin.get("deployment/monitoring/").json()["volume"])

    wait_for(lambda: counted() == total, "both processes' counts", seconds=30)
    assert not any(b"confidential" in path.read_bytes() for path in site.home.rglob("*") if path.is_file())
