import pytest

from annotation.domain import (
    agreement,
    finals,
    freshness,
    gold,
    label_status,
    labels,
    projects,
    queue,
    rulings,
    votes,
)
from annotation.models import AuditEntry, Item, Suggestion, Vote
from labelwright.errors import Conflict, Refused
from labelwright.models import Job
from tests.annotation.crowds import NAMES, simulate
from tests.factories import (
    answer,
    api_client,
    api_url,
    make_items,
    make_member,
    make_project,
    make_votes,
    run_jobs,
)

pytestmark = pytest.mark.django_db


def final(item):
    item.refresh_from_db()
    names = None if item.answer is None else labels.of(item.project).names(item.answer)
    return names, item.source, item.state


@pytest.mark.parametrize("consensus", ["weighted", "majority"])
def test_each_item_gets_its_state_and_label(consensus):
    project = make_project(overlap=3, consensus=consensus)
    a, b, c = (make_member(project) for _ in range(3))
    unseen, lone, tied, agreed = make_items(project, 4)
    (known,) = make_items(project, 1, imported=["mixed"])
    cast = [(a, lone, "negative"), (a, tied, "positive"), (b, tied, "negative"), (c, unseen, None)]
    make_votes(
        project, cast + [(person, item, "positive") for person in (a, b, c) for item in (agreed, known)]
    )
    finals.refresh(project)
    assert final(unseen) == (None, None, "open")
    assert final(lone) == (["negative"], "votes", "provisional")
    assert final(tied) == (None, None, "disputed")
    assert final(agreed) == (["positive"], "votes", "settled")
    assert final(known) == (["mixed"], "imported", "settled")
    assert "tied" in finals.explain(project, tied)
    progress = finals.progress(project)
    assert (progress["items"], progress["labelled"], progress["votes"]) == (5, 3, 9)
    assert progress["states"] == {"open": 1, "provisional": 1, "disputed": 1, "settled": 2}


def test_a_fresh_project_is_not_worked_out_again(project, django_assert_num_queries):
    simulate(project, 10, [0.9, 0.9])
    finals.refresh(project)
    with django_assert_num_queries(2):
        finals.refresh(project)


def test_the_sweep_refreshes_what_is_stale_once(project):
    item = simulate(project, 5, [1])[0][0]
    agreement.refresh_stale()
    agreement.refresh_stale()
    assert [job.state for job in run_jobs()] == ["done"]
    assert final(item)[1] == "votes"
    agreement.Quality.objects.update(next_refresh=project.created_at)
    agreement.refresh_stale()
    assert not Job.objects.filter(state="queued").exists()


def test_a_departure_from_the_majority_is_explained(project, lead):
    _, _, people = simulate(project, 150, [1, 1, 0.34, 0.34])
    (item,) = make_items(project, 1)
    make_votes(
        project, [(people[0], item, "mixed"), (people[2], item, "positive"), (people[3], item, "positive")]
    )
    agreement.refresh(project)
    assert final(item)[0] == ["mixed"]
    assert f"Only 1 of 3 voted for “mixed”: {people[0].name} (9" in finals.explain(project, item)
    projects.update(project=project, actor=lead, consensus="majority")
    finals.refresh(project)
    assert final(item)[0] == ["positive"]
    assert not finals.explain(project, item)


def test_a_label_that_newer_votes_have_overtaken_is_not_put_down_to_reliability(project):
    (item,), people = make_items(project, 1), [make_member(project) for _ in range(3)]
    make_votes(project, [(people[0], item, "mixed")])
    finals.refresh(project)
    make_votes(project, [(person, item, "positive") for person in people[1:]])
    assert final(item)[0] == ["mixed"]
    assert "The votes have changed" in finals.explain(project, item)


def test_label_sets_are_decided_label_by_label():
    project = make_project(kind="multilabel", overlap=3)
    people, (both, neither) = [make_member(project) for _ in range(3)], make_items(project, 2)
    given = [["positive"], ["positive", "negative"], ["negative", "mixed"]]
    make_votes(project, [*zip(people, [both] * 3, given, strict=True), *((p, neither, []) for p in people)])
    agreement.refresh(project)
    assert final(both)[0] == ["positive", "negative"]
    assert final(neither) == ([], "votes", "settled")
    assert not finals.explain(project, both)


def test_final_labels_follow_a_merge(project, annotator):
    voted, _ = make_items(project, 2, imported=[None, "mixed"])
    make_votes(project, [(annotator, voted, "mixed")])
    finals.refresh(project)
    negative = answer(project, "negative")
    label_status.merge(
        project=project, label_id=int(answer(project, "mixed")), into=int(negative), actor=None
    )
    agreement.refresh(project)
    assert set(Item.objects.values_list("answer", flat=True)) == {negative}


def test_suggestions_are_scored_and_have_no_say(project, lead):
    items, truth, _ = simulate(project, 20, [1, 1])
    guesses = [
        answer(project, name if n >= 5 else NAMES[NAMES.index(name) - 1]) for n, name in enumerate(truth)
    ]
    Suggestion.objects.bulk_create(
        Suggestion(project=project, item=item, source="llm", answer=guess, origin=item.origin)
        for item, guess in zip(items, guesses, strict=True)
    )
    report = api_client(lead).get(api_url(project, "agreement/")).json()
    assert (report["alpha"], report["votes"], len(report["annotators"])) == (1, 40, 2)
    assert [(row["source"], row["accuracy"]["value"]) for row in report["suggestions"]] == [("llm", 0.75)]


def test_a_ruling_outranks_votes_and_undoing_it_restores_everything(project, lead):
    (item,), (name,), _ = simulate(project, 1, [1, 1])
    other = answer(project, NAMES[NAMES.index(name) - 1])
    first = rulings.rule_one(project=project, item_id=item.pk, answer=other, actor=lead, gold=True)
    second = rulings.rule_one(project=project, item_id=item.pk, answer=answer(project, name), actor=lead)
    assert final(item) == ([name], "ruling", "settled")
    assert item.gold_answer == item.answer
    with pytest.raises(Conflict):
        rulings.undo(project=project, ruling_id=first.pk, actor=lead)
    rulings.undo(project=project, ruling_id=second.pk, actor=lead)
    finals.refresh(project)
    item.refresh_from_db()
    assert (item.answer, item.gold_answer, item.gold_rank is None) == (other, other, False)
    rulings.undo(project=project, ruling_id=first.pk, actor=lead)
    assert final(item)[:2] == ([name], "votes")
    assert (item.gold_answer, item.gold_rank, Vote.objects.count()) == (None, None, 2)
    assert AuditEntry.objects.filter(action="ruling").count() == 4


def test_an_example_enters_the_convention_and_leaves_on_undo(project, lead):
    (item,) = make_items(project, ["Good soup, rude waiter"])
    mixed = answer(project, "mixed")
    with pytest.raises(Refused, match="look up"):
        rulings.rule_one(project=project, item_id=item.pk, answer=mixed, actor=lead, gold=True, example=True)
    ruling = rulings.rule_one(project=project, item_id=item.pk, answer=mixed, actor=lead, example=True)
    assert labels.of(project).named("mixed").examples == [item.text]
    rulings.undo(project=project, ruling_id=ruling.pk, actor=lead)
    assert labels.of(project).named("mixed").examples == []
    assert final(item) == (None, None, "open")
    assert item.slots == 1


def test_bulk_rulings_and_gold(project, lead):
    items = make_items(project, 3, imported=["positive", None, None])
    everything = Item.objects.all()
    assert gold.make(project=project, items=everything, actor=lead) == 1
    assert rulings.rule(project=project, items=everything, answer=answer(project, "mixed"), actor=lead) == 3
    assert rulings.rule(project=project, items=everything, answer=None, actor=lead) == 3
    assert gold.unmake(project=project, items=everything, actor=lead) == 1
    assert [final(item)[:2] for item in items] == [(["positive"], "imported"), (None, None), (None, None)]


def test_a_large_projects_preview_is_left_to_a_job(project, lead, monkeypatch):
    monkeypatch.setattr(freshness, "SMALL_VOTES", 10)
    _, _, people = simulate(project, 20, [0.9, 0.8, 0.4])
    client = api_client(lead)

    started = client.get(api_url(project, f"annotators/{people[2].pk}/exclusion/"))
    run_jobs()

    assert started.status_code == 202
    assert client.get(api_url(project, f"jobs/{started.json()['job']}/")).json()["result"]["votes"] == 20


def test_the_preview_tells_what_an_exclusion_then_does(project, lead):
    _, _, people = simulate(project, 80, [0.9, 0.8, 0.4])
    make_votes(project, [(people[2], item, "mixed") for item in make_items(project, 4)])
    client, url = api_client(lead), api_url(project, f"annotators/{people[2].pk}/exclusion/")

    def labelled():
        finals.refresh(project)
        return dict(Item.objects.values_list("pk", "answer"))

    before, preview = labelled(), client.get(url).json()
    assert client.post(url).status_code == 204
    after = labelled()
    assert preview["votes"] == 84
    assert preview["changed"] + preview["lost"] + preview["gained"] == sum(
        before[pk] != after[pk] for pk in before
    )
    assert Item.objects.filter(slots__gt=0, state="open").count() == 4
    card = next(c for c in client.get(api_url(project, "annotators/")).json() if c["id"] == people[2].pk)
    assert (card["standing"], card["votes"]) == ("excluded", 84)
    assert client.delete(url).status_code == 204
    assert labelled() == before


def test_a_large_projects_preview_is_a_job_and_excludes_nobody_until_confirmed(
    project, lead, client, monkeypatch
):
    monkeypatch.setattr(freshness, "SMALL_VOTES", 0)
    person = make_member(project)
    make_votes(project, [(person, item, "mixed") for item in make_items(project, 4)])
    client.force_login(lead.user)
    url = client.post(f"/p/{project.slug}/annotators/exclude/", {"member": person.pk}).url
    assert "Final labels lost" not in client.get(url).text
    run_jobs()
    assert "Final labels lost<strong>4<" in client.get(url).text
    assert Vote.objects.counted(project).count() == 4
    client.post(url)
    assert not Vote.objects.counted(project).exists()


def test_adaptive_overlap_spends_votes_on_doubt_and_keeps_them_out_of_agreement():
    project = make_project(("no", "yes"), adaptive_overlap=True)
    people, known = [make_member(project) for _ in range(3)], labels.of(project)
    make_votes(
        project,
        [
            (p, item, "yes" if n < 2 else "no")
            for n, item in enumerate(make_items(project, 60))
            for p in people
        ],
    )
    agreement.refresh(project)
    common, rare = make_items(project, ["no", "yes"], lot=0.5)
    (checked,) = make_items(project, ["no"], lot=0.01)
    for person in people:
        for held in queue.serve(member=person):
            votes.cast(member=person, item_id=held.item_id, chosen=[known.named(held.text)])
    assert [item.votes.count() for item in (common, rare, checked)] == [1, 2, 2]
    report = agreement.ready(project)[0].report
    assert (report["extra_votes"], report["alpha"]["n"]) == (1, 61)
