"""What happens while a refresh is working must not be lost or overwritten."""

import pytest

from annotation.domain import agreement, finals, freshness, gold, rulings, settling
from annotation.models import Item
from annotation.models.quality import Scorecard
from tests.annotation.crowds import simulate
from tests.annotation.test_queue_concurrency import together
from tests.factories import answer, make_items, make_member, make_votes

pytestmark = pytest.mark.django_db


@pytest.fixture
def refresh_while(project, monkeypatch):
    """Refresh, with a change made after the votes are read and before the final labels are written."""

    def refresh(change):
        decide = settling._decide
        with monkeypatch.context() as patch:
            patch.setattr(settling, "_decide", lambda *arguments: (change(), decide(*arguments))[1])
            finals.refresh(project)

    return refresh


def finals_of(project):
    return list(Item.objects.filter(project=project).order_by("pk").values_list("answer", "source"))


def test_a_ruling_or_gold_answer_is_not_overwritten(project, annotator, refresh_while):
    ruled, golden = make_items(project, 2)
    make_votes(project, [(annotator, item, "positive") for item in (ruled, golden)])
    mixed = answer(project, "mixed")

    def decide():
        rulings.rule_one(project=project, item_id=ruled.pk, answer=mixed, actor=None)
        gold.make(project=project, items=Item.objects.filter(pk=golden.pk), answer=mixed, actor=None)

    refresh_while(decide)
    assert finals_of(project) == [(mixed, "ruling"), (mixed, "gold")]


def test_votes_and_an_undo_are_taken_in_by_the_next_refresh(project, annotator, refresh_while):
    voted, ruled = make_items(project, 2)
    make_votes(project, [(annotator, item, "positive") for item in (voted, ruled)])
    ruling = rulings.rule_one(project=project, item_id=ruled.pk, answer=answer(project, "mixed"), actor=None)

    def change():
        make_votes(project, [(make_member(project), voted, "negative") for _ in range(2)])
        rulings.undo(project=project, ruling_id=ruling.pk, actor=None)

    refresh_while(change)
    finals.refresh(project)
    assert finals_of(project) == [(answer(project, name), "votes") for name in ("negative", "positive")]


@pytest.mark.django_db(transaction=True)
def test_racing_refreshes_do_the_work_once(project, monkeypatch):
    simulate(project, 30, [0.9] * 3)
    settle, calls = settling.settle, []
    monkeypatch.setattr(settling, "settle", lambda project: calls.append(project) or settle(project))
    together(lambda refresh: refresh(project), [agreement.refresh, finals.refresh] * 2)
    assert len(calls) == 1
    assert Scorecard.objects.count() == 3
    assert freshness.stored(project, "report_mark").report_mark == freshness.mark(project)
