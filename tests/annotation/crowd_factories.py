"""Members and guests who label through the API."""

from rest_framework.test import APIClient

from annotation.domain import guest_links
from annotation.models.crowd import Guest
from tests.factories import api_client, api_url, make_items

LABELS = ("positive", "negative", "mixed")


def add_items(project, count, *, gold=0, names=LABELS):
    """Every text starts with its true label."""
    answers = [names[number % len(names)] for number in range(max(count, gold))]
    make_items(project, [f"{name} item {number}" for number, name in enumerate(answers[:count])])
    if gold:
        texts = [f"{name} gold {number}" for number, name in enumerate(answers[:gold])]
        make_items(project, texts, gold=answers[:gold])


def rightly(item):
    return item["text"].split()[0]


def wrongly(item):
    return "negative" if rightly(item) == "positive" else "positive"


class Worker:
    def __init__(self, member, client=None):
        self.member, self.client, self.held = member, client or api_client(member), []

    def call(self, path, body=None):
        response = self.client.post(api_url(self.member.project, path), body, format="json")
        if response.status_code == 200:
            self.held = response.json()["items"]
        return response

    def vote(self, answer=rightly, item=None, **fields):
        if not (item or self.held) and (response := self.call("queue/")).status_code != 200:
            return response
        item = item or self.held[0]
        return self.call("votes/", {"item": item["id"], **(fields or {"labels": [answer(item)]})})

    def label(self, most, answer=rightly):
        """How many votes are taken before a refusal or the end of the queue."""
        self.call("queue/")
        for count in range(most):
            if not self.held or self.vote(answer).status_code != 200:
                return count
        return most

    @property
    def standing(self):
        self.member.refresh_from_db(fields=["standing"])
        return self.member.standing


def make_link(project, **settings):
    return guest_links.create(project=project, actor=None, name="Pilot", **settings)


def enter(link, participant="p1", **where):
    """Agree on the consent page in a new browser, and return the guest at work."""
    client = APIClient()
    response = client.post(
        f"{link.get_absolute_url()}?PROLIFIC_PID={participant}", format="multipart", **where
    )
    assert response.status_code == 302, response.content
    return Worker(Guest.objects.get(participant=participant).member, client)
