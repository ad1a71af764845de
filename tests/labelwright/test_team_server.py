"""The processes of a team server, and the files that start them in containers."""

import json
import re
import shlex

import httpx
import pytest
import yaml
from django.core.management import get_commands, load_command_class

from tests.site import ROOT, answers, free_port, wait_for

ENQUEUE = """
from labelwright import jobs
from tests.labelwright import handlers
print(jobs.enqueue(handlers.{handler}, scope=None, **{arguments}).pk)
"""
JOBS = """
import json
from labelwright.models import Job
print(json.dumps(list(Job.objects.filter(scope=None).order_by("pk").values("state", "error"))))
"""


def enqueue(site, handler, **arguments):
    site.python(ENQUEUE.format(handler=handler, arguments=arguments))


def jobs_once(site, condition):
    return wait_for(lambda: condition(jobs := json.loads(site.python(JOBS))) and jobs, "the jobs")


def test_two_webs_and_two_workers_share_the_work_and_a_long_job_delays_no_import(team_site):
    site, ports = team_site, [free_port(), free_port()]
    site.environment |= {"LABELWRIGHT_LOG_FORMAT": "json", "LABELWRIGHT_LOG_LEVEL": "info"}
    site.python("from annotation.domain import projects; projects.create(name='shared', label_names='ab')")
    assert "No worker" in site.run("worker", "--check", check=False).stderr
    for port in ports:
        site.start("web", "--port", port, "--processes", 1)
    for queue in ("quick", "long"):
        site.start("worker", "--queue", queue)
    client = site.client("shared", "lea", "lead")
    one, two = (f"http://127.0.0.1:{port}/api/v1/projects/shared/" for port in ports)
    wait_for(lambda: all(answers(f"http://127.0.0.1:{port}/healthz") for port in ports), "the web processes")
    enqueue(site, "hog", megabytes=0)
    jobs_once(site, lambda jobs: jobs[0]["state"] == "running")

    client.post(f"{one}imports/", files={"file": ("items.csv", "text\nOne\nTwo\n")}).raise_for_status()
    held = wait_for(lambda: client.post(f"{two}queue/").json()["items"], "the import")

    assert client.post(f"{one}queue/").json()["items"] == held
    assert json.loads(site.python(JOBS))[0]["state"] == "running"
    site.run("worker", "--check")
    lines = [json.loads(line) for line in site.log.splitlines()]
    assert any(line.get("route", "").endswith("queue/") and line["status"] == 200 for line in lines)


def test_a_job_past_its_memory_or_time_fails_and_the_site_goes_on(site):
    site.environment |= {"LABELWRIGHT_JOB_MEMORY_MB": "400", "LABELWRIGHT_JOB_MINUTES": "0.1"}
    site.serve()

    enqueue(site, "hog", megabytes=500)
    enqueue(site, "hog", megabytes=0)
    enqueue(site, "double", number=1)
    greedy, slow, small = jobs_once(site, lambda jobs: {job["state"] for job in jobs} <= {"failed", "done"})

    assert "400 MB of memory" in greedy["error"]
    assert "LABELWRIGHT_JOB_MINUTES" in slow["error"]
    assert small["state"] == "done"
    assert httpx.get(f"{site.url}/healthz", trust_env=False).status_code == 200


def test_djangos_deployment_checks_are_clean(team_site):
    team_site.environment["LABELWRIGHT_URL"] = "https://labels.example.org"

    assert "no issues" in team_site.run("check", "--deploy", "--fail-level", "WARNING").stdout


@pytest.mark.django_db
def test_a_wrong_host_or_origin_names_the_setting(client, lead):
    assert "LABELWRIGHT_URL" in client.get("/", headers={"Host": "labels.example.org"}).text

    client.force_login(lead.user)
    client.handler.enforce_csrf_checks = True
    for url in ("/accounts/", "/api/v1/projects/reviews/queue/"):
        refused = client.post(url, headers={"Origin": "https://labels.example.org"})
        assert refused.status_code == 403
        assert "LABELWRIGHT_URL" in refused.text


def test_compose_runs_real_commands_migrates_once_and_has_no_default_secret():
    services = yaml.safe_load((ROOT / "docker-compose.yml").read_text())["services"]

    assert set(services) == {"migrate", "web", "worker", "postgres", "redis"}
    for name in ("web", "worker"):
        command, *arguments = shlex.split(services[name]["command"])
        load_command_class(get_commands()[command], command).create_parser("", command).parse_args(arguments)
        assert services[name]["depends_on"]["migrate"]["condition"] == "service_completed_successfully"
        assert services[name]["volumes"] == ["files:/data"]
    assert services["postgres"]["environment"]["POSTGRES_PASSWORD"].startswith("${POSTGRES_PASSWORD:?")
    assert [port for service in services.values() for port in service.get("ports", ())] == [
        "127.0.0.1:8000:8000"
    ]
    assert all(services[name]["healthcheck"]["test"] for name in ("worker", "postgres", "redis"))


def test_the_image_is_not_root_and_is_given_all_that_the_wheel_needs():
    dockerfile = (ROOT / "Dockerfile").read_text()
    given = set(re.findall(r"^!(.+)", (ROOT / ".dockerignore").read_text(), re.MULTILINE))

    assert re.search(r"^USER labelwright$.*^HEALTHCHECK", dockerfile, re.MULTILINE | re.DOTALL)
    assert {path.parent.name for path in ROOT.glob("*/migrations")} | {"templates", "static"} < given
    assert all((ROOT / name).exists() for name in given)


def test_no_request_fails_once_postgresql_is_back(team_site):
    team_site.start("web", "--port", team_site.port, "--processes", 1)
    wait_for(lambda: answers(f"{team_site.url}/healthz"), "the web server")

    team_site.postgres.kill()
    team_site.postgres.start()

    assert all(answers(f"{team_site.url}/healthz") for _ in range(10))
