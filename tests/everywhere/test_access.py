import re

from annotation.models import Item, Lease, Vote
from tests.everywhere.routes import routes
from tests.everywhere.table import TABLE, allowed
from tests.everywhere.visitors import knock, let_in, signed_in, visitors
from tests.everywhere.world import World
from tests.factories import api_url


def test_the_table_lists_exactly_the_routes_that_exist():
    assert {route.name for route in routes()} == {name for name in TABLE if ":" not in name}


def test_each_route_lets_in_exactly_whom_the_table_says(world):
    clients, wrong = visitors(world), []
    for route in routes():
        for method in route.methods:
            answers = {
                who: knock(client, route, method, route.url(world.ids)) for who, client in clients.items()
            }
            admitted = {who for who, answer in answers.items() if let_in(*answer)}
            if {answers[who][0].status_code for who in admitted} == {405}:
                continue  # The page does not take this method.
            if admitted != allowed(route, method):
                wrong.append(f"{route.name}:{method} differs for {sorted(admitted ^ allowed(route, method))}")

    assert not wrong, "\n".join(wrong)


def test_no_route_reaches_another_projects_objects_by_their_ids(world):
    other = World("other", "Confidential")
    client = signed_in(world.admin.user)
    # Runs and versions are numbered within a project, and a token is its own permission.
    by_id = [
        route
        for route in routes()
        if "slug" in route.parameters and any("_id" in p for p in route.parameters)
    ]

    answers = {
        f"{route.name}:{method}": knock(client, route, method, route.url(other.ids, slug="world"))
        for route in by_id
        for method in route.methods
    }

    assert len(answers) > 50
    assert [name for name, (_, body) in answers.items() if "Confidential" in body] == []
    assert [name for name, (response, _) in answers.items() if response.status_code < 400] == []


def test_nothing_that_an_annotator_can_open_changes_with_others_votes_or_with_gold(world):
    client = signed_in(world.annotator.user)
    readable = [
        route for route in routes() if "GET" in route.methods and "annotator" in allowed(route, "GET")
    ]

    def all_that_they_see():
        bodies = {
            route.name: knock(client, route, "GET", route.url(world.ids))[1]
            for route in readable
            if "slug" in route.parameters
        }
        bodies["queue"] = client.post(api_url(world.project, "queue/")).text
        return {name: without_csrf_tokens(body) for name, body in bodies.items()}

    client.post(api_url(world.project, "queue/"))
    before = all_that_they_see()
    answer = str(world.labels[2].pk)
    Vote.objects.exclude(member=world.annotator).update(answer=answer)
    Vote.objects.update(on_gold=True)
    Lease.objects.update(as_gold=True)
    Item.objects.update(gold_answer=answer, answer=answer, source="gold")

    assert all_that_they_see() == before


def without_csrf_tokens(body):
    return re.sub(r"\b[A-Za-z0-9]{64}\b", "", body)
