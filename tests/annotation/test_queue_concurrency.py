from collections import Counter
from concurrent.futures import ThreadPoolExecutor

import pytest
from django.db import connection

from annotation.models import Item, Vote
from tests.factories import api_client, api_url, make_items, make_member, make_project

pytestmark = pytest.mark.django_db(transaction=True)


def together(work, arguments):
    def in_thread(argument):
        try:
            return work(argument)
        finally:
            connection.close()

    with ThreadPoolExecutor(len(arguments)) as pool:
        return list(pool.map(in_thread, arguments))


def test_eight_clients_give_every_item_exactly_its_overlap():
    project = make_project(overlap=3)
    make_items(project, 120)

    def label(client):
        seen = []
        held = client.post(api_url(project, "queue/")).json()["items"]
        while held:
            seen.append(held[0]["id"])
            held = client.post(api_url(project, "votes/"), {"item": seen[-1], "labels": ["mixed"]}).json()[
                "items"
            ]
        return seen

    seen = together(label, [api_client(make_member(project)) for _ in range(8)])

    assert all(len(ids) == len(set(ids)) for ids in seen)
    assert Counter(Counter(Vote.objects.values_list("item", flat=True)).values()) == {3: 120}
    assert set(Item.objects.values_list("vote_count", "slots")) == {(3, 0)}


def test_racing_copies_of_a_vote_are_stored_and_charged_once():
    project = make_project(votes_per_minute=2)
    make_items(project, 2)
    member = make_member(project)
    clients = [api_client(member) for _ in range(8)]
    first, second = clients[0].post(api_url(project, "queue/")).json()["items"]

    def vote(client, item=first):
        return client.post(api_url(project, "votes/"), {"item": item["id"], "labels": ["mixed"]}).status_code

    assert together(vote, clients) == [200] * 8
    assert Vote.objects.count() == 1
    assert vote(clients[0], second) == 200
