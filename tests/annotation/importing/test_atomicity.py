from datetime import timedelta

import pytest
from django.core.files.base import ContentFile
from django.core.files.storage import default_storage
from django.utils import timezone

from annotation.domain import erasing, imports, labels
from annotation.domain.importing import publishing, turns, undoing
from annotation.models import Import, Item, Suggestion, Vote
from labelwright import jobs
from labelwright.errors import Conflict, Refused
from labelwright.models import Job
from tests.annotation.importing.looking import counts, items, label_names, named, reasons, votes
from tests.factories import make_votes, run_jobs

BEFORE = "id,text,annotator,label\n1,One,ann,positive\n"
AFTER = "id,text,annotator,label\n1,Uno,ann,negative\n1,Uno,bob,brand new\n2,Two,bob,mixed\n"


class Killed(BaseException):
    """Passes every handler, as the death of the process would."""


def seen(project):
    return items(project, "gold_answer"), votes(project), label_names(project)


def upload(project, content, **settings):
    return imports.create(project=project, name="data.csv", file=ContentFile(content.encode()), **settings)


def kill_before_publishing(project, monkeypatch):
    def die(*arguments):
        raise Killed

    origin = upload(project, AFTER, replace=True)
    with monkeypatch.context() as patch, pytest.raises(Killed):  # noqa: PT012
        patch.setattr(publishing, "publish", die)
        jobs.run(imports.start(origin=origin).pk)
    Job.objects.filter(pk=origin.job_id).update(heartbeat=timezone.now() - timedelta(minutes=1))
    return origin


def test_a_killed_import_shows_nothing_and_a_worker_finishes_it(project, bring, monkeypatch):
    bring(BEFORE)
    before = seen(project)
    origin = kill_before_publishing(project, monkeypatch)
    assert origin.items.exists()
    assert seen(project) == before
    jobs.sweep.recover()
    run_jobs()
    origin.refresh_from_db()
    assert counts(origin) == (3, 0, 0)
    assert votes(project) == [("1", "ann", "negative"), ("1", "bob", "brand new"), ("2", "bob", "mixed")]


def test_the_next_import_clears_up_after_a_killed_one(project, bring, monkeypatch):
    killed = kill_before_publishing(project, monkeypatch)
    assert counts(bring(AFTER)) == (3, 0, 0)
    assert not turns.has_rows(killed)


def test_an_import_that_lost_its_turn_writes_no_more(project):
    origin = Import.objects.create(project=project, name="slow.csv")
    origin.turn = "taken from it"
    with pytest.raises(Conflict, match="took over"), turns.writing(origin):
        pass


def test_a_failure_half_way_leaves_nothing(project, bring, any_batches):
    rows = "".join(f"Text {n},ann,new label,2024-01-0{n + 1}\n" for n in range(5))
    with pytest.raises(Refused, match="Line 7"):
        bring("text,annotator,label,day\n" + rows + "Last,ann,mixed,01/02/2024\n", time="day")
    assert (Item.objects.count(), Vote.objects.count(), project.members.count()) == (0, 0, 0)
    assert project.labels.count() == 3


def test_a_label_added_meanwhile_is_not_doubled(project, bring, monkeypatch):
    publish = publishing.publish
    monkeypatch.setattr(
        publishing, "publish", lambda *both: (labels.ensure(project=project, names=["Slow"]), publish(*both))
    )
    bring("text,label\nOne,slow\n")
    assert (items(project), label_names(project)[3:]) == ([("One", "Slow")], ["Slow"])


def test_undo_puts_everything_back_and_the_file_can_come_again(project, bring):
    bring(BEFORE)
    before = seen(project)
    origin = bring(AFTER, replace=True)
    after = seen(project)
    undoing.undo(origin=origin, actor=None)
    assert seen(project)[:2] == before[:2]
    run_jobs()
    assert seen(project) == before
    assert (Item.objects.get().vote_count, project.members.count()) == (1, 1)
    bring(AFTER, replace=True)
    assert seen(project) == after


def test_undo_takes_back_gold_and_suggestions(project, bring):
    bring("id,text\n1,One\n")
    bring("id,label\n1,mixed\n", labels_are="suggestions", labels_by="llm")
    for kind in ("gold", "suggestions"):
        undoing.undo(origin=bring("id,label\n1,positive\n", labels_are=kind, labels_by="llm"), actor=None)
        run_jobs()
    assert list(Item.objects.values_list("answer", "gold_answer", "gold_rank", "slots")) == [
        (None, None, None, 1)
    ]
    assert named(project, Suggestion.objects.get().answer) == "mixed"


def test_undo_asks_before_it_deletes_peoples_work(project, annotator, bring):
    origin = bring("text\nOne\n")
    make_votes(project, [(annotator, Item.objects.get(), "mixed")])
    with pytest.raises(Conflict, match="1 vote"):
        undoing.undo(origin=origin, actor=None)
    undoing.undo(origin=origin, actor=None, lose_work=True)
    run_jobs()
    assert (Item.objects.count(), Vote.objects.count()) == (0, 0)


def test_uploads_are_deleted_once_imported_or_after_a_day(project):
    done, waiting = upload(project, BEFORE), upload(project, BEFORE)
    imports.start(origin=done)
    run_jobs()
    imports.forget_old_uploads()
    assert [default_storage.exists(each.upload) for each in (done, waiting)] == [False, True]
    project.imports.update(created_at=timezone.now() - timedelta(days=2))
    imports.forget_old_uploads()
    assert not default_storage.exists(waiting.upload)


def test_a_file_that_was_to_be_masked_is_not_kept_after_a_failure_or_an_hour(project):
    failing, waiting = (upload(project, "text\n", chosen={"mask": True}) for _ in range(2))
    imports.start(origin=failing)
    run_jobs()
    assert [default_storage.exists(each.upload) for each in (failing, waiting)] == [False, True]
    project.imports.update(created_at=timezone.now() - timedelta(hours=2))
    imports.forget_old_uploads()
    assert not default_storage.exists(waiting.upload)


def test_an_erased_item_leaves_no_copy_and_does_not_come_back(project, bring):
    content = "id,text\n1,Secret\n2,Fine\n3,Secret,surplus\n"
    origin, waiting = bring(content), upload(project, content)
    erasing.erase(project=project, item_ids=[Item.objects.get(ref="1").pk], actor=None, runs=[])
    assert (origin.refused_rows.get().cells, default_storage.exists(waiting.upload)) == ([], False)
    assert reasons(bring("id,text\n1,Secret\n2,Fine\n")) == [(2, "This item was erased for good.")]
