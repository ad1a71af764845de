from datetime import timedelta

import pytest
from django.utils import timezone

from labelwright import jobs
from labelwright.errors import Refused
from labelwright.jobs import sweep
from labelwright.models import Job
from tests.factories import run_jobs
from tests.labelwright import handlers

pytestmark = pytest.mark.django_db


@pytest.fixture(autouse=True)
def _forget_calls():
    handlers.calls.clear()


def fall_silent(job, **fields):
    Job.objects.filter(pk=job.pk).update(heartbeat=timezone.now() - timedelta(minutes=5), **fields)
    sweep.recover()
    job.refresh_from_db()


def test_a_message_delivered_twice_runs_the_job_once():
    job = jobs.enqueue(handlers.double, scope=None, number=4)

    assert [jobs.run(job.pk), jobs.run(job.pk)] == [True, False]

    job.refresh_from_db()
    assert (job.state, job.result, handlers.calls) == ("done", 8, [4])


def test_a_refusal_is_the_jobs_error_and_cleans_up():
    job = jobs.enqueue(handlers.double, scope=None, here=True, number=-1)

    with pytest.raises(Refused, match="negative"):
        jobs.run_here(job)

    assert (job.state, handlers.calls) == ("failed", [-1, "cleanup"])


def test_a_fault_fails_the_job_without_showing_its_innards():
    jobs.enqueue(handlers.double, scope=None, number="secret")

    [job] = run_jobs()

    assert job.state == "failed"
    assert "TypeError" in job.error


def test_a_job_whose_worker_died_is_tried_again_but_not_for_ever():
    job = jobs.enqueue(handlers.double, scope=None, number=1)

    fall_silent(job, state="running", attempts=1)
    assert job.state == "queued"
    fall_silent(job, state="running", attempts=sweep.MAX_ATTEMPTS)

    assert (job.state, handlers.calls) == ("failed", ["cleanup"])
    assert "died 3 times" in job.error


def test_no_worker_takes_over_from_a_command_that_was_killed():
    job = jobs.enqueue(handlers.double, scope=None, here=True, number=1)

    fall_silent(job, state="running", attempts=1)

    assert job.state == "failed"


def test_a_worker_given_up_for_dead_is_told_to_stop():
    job = jobs.enqueue(handlers.double, scope=None, number=1)
    Job.objects.update(state="running", attempts=1)
    progress = jobs.Progress(Job.objects.get())
    fall_silent(job)

    progress.beat()

    with pytest.raises(jobs.Cancelled):
        progress(0.5)


def test_a_waiting_job_can_be_cancelled():
    job = jobs.enqueue(handlers.double, scope=None, number=1)

    jobs.cancel(job)

    assert (job.state, run_jobs(), handlers.calls) == ("cancelled", [], ["cleanup"])


def test_a_single_job_waits_only_once():
    first, second = (jobs.enqueue(handlers.double, scope=None, single=True, number=1) for _ in range(2))
    run_jobs()

    assert first == second != jobs.enqueue(handlers.double, scope=None, single=True, number=1)


def test_one_worker_is_enough_for_a_job_with_children():
    job = jobs.enqueue(handlers.double_each, scope=None, here=True, numbers=[1, 2, 3])

    assert jobs.run_here(job) == [2, 4, 6]


def test_a_failed_child_fails_its_parent_and_cancels_the_rest():
    job = jobs.enqueue(handlers.double_each, scope=None, here=True, numbers=[-1, 2])

    with pytest.raises(Refused, match="negative"):
        jobs.run_here(job)

    assert [child.state for child in job.children.order_by("pk")] == ["failed", "cancelled"]


def test_a_waiting_page_says_when_no_worker_is_alive(client, lead):
    job = jobs.enqueue(handlers.double, scope=lead.project_id, number=1)
    client.force_login(lead.user)
    url = f"/p/reviews/jobs/{job.pk}/"

    assert "No worker is running" in client.get(url).text
    sweep.sweep(worker="one", queue="quick")
    assert "No worker is running" not in client.get(url).text
    run_jobs()
    assert client.get(url)["HX-Refresh"] == "true"
