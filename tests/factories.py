"""Quick ways to a project with people, items and votes."""

import random
from itertools import count

from rest_framework.test import APIClient

from accounts.domain import keys
from accounts.models import User
from annotation.domain import labels, members, projects, slots
from annotation.models import Import, Item, Vote
from labelwright import jobs
from labelwright.models import Job

PASSWORD = "correct horse battery"
NO_LIMITS = {"votes_per_minute": None, "skips_per_minute": None, "min_seconds": None}
_serial = count(1)


def make_project(label_names=("positive", "negative", "mixed"), *, name="Reviews", **settings):
    """With one vote per item and no limits on pace, unless `settings` say otherwise."""
    settings = {"overlap": 1, "overlap_share": 1.0, **NO_LIMITS, **settings}
    return projects.create(name=name, label_names=label_names, **settings)


def make_member(project, role="annotator", name=None):
    user = User.objects.create_user(name or f"{role}{next(_serial)}", password=PASSWORD)
    return members.add(project=project, user=user, role=role, actor=None)


def answer(project, names):
    """A stored answer from a name, a list of names, or None."""
    return (
        None if names is None else labels.answer_named(project, [names] if isinstance(names, str) else names)
    )


def make_items(project, texts, *, imported=None, gold=None, **fields):
    """`texts` is a list or a number; `imported` and `gold` give a label, or a list of labels, for each."""
    if isinstance(texts, int):
        texts = [f"Text number {next(_serial)}" for _ in range(texts)]
    origin = Import.objects.create(project=project, name="items.csv", published=True)
    items = []
    for index, text in enumerate(texts):
        serial, draw = next(_serial), random.random()
        item = Item(
            project=project, origin=origin, text=text, key=serial, fingerprint=serial, draw=draw, rank=draw
        )
        for source, given in (("imported", imported), ("gold", gold)):
            if given and given[index] is not None:
                item.answer = answer(project, given[index])
                setattr(item, f"{source}_answer", item.answer)
                item.source, item.state, item.confidence = source, Item.State.SETTLED, 1.0
        item.wanted = item.slots = slots.wanted_for(project, lot=item.lot, known=item.answer is not None)
        for name, value in fields.items():
            setattr(item, name, value)
        items.append(item)
    Item.objects.bulk_create(items)
    if gold:
        slots.order_gold(project)
    slots.reopen(project)
    return items


def make_votes(project, rows):
    """Store (member, item, label names or None for a skip) without going through the queue."""
    stamp = {"project": project, "convention_version": project.convention_version, "round": project.round}
    votes = Vote.objects.bulk_create(
        Vote(
            member=member,
            item=item,
            answer=answer(project, names),
            on_gold=item.gold_answer is not None,
            **stamp,
        )
        for member, item, names in rows
    )
    slots.recount(project)
    return votes


def api_client(member):
    client = APIClient()
    client.credentials(HTTP_AUTHORIZATION=f"Bearer {keys.create(user=member.user, name='test')[1]}")
    return client


def api_url(project, path=""):
    return f"/api/v1/projects/{project.slug}/{path}"


def run_jobs():
    """Be the worker: do every queued job, and those that they queue. Returns them, finished."""
    done = []
    while job := Job.objects.filter(state=Job.State.QUEUED).order_by("pk").first():
        jobs.run(job.pk)
        done.append(Job.objects.filter(pk=job.pk).first())
    return done
