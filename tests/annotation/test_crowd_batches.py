import csv
import html
import io
import re

import pytest
from django.core.files.uploadedfile import SimpleUploadedFile

from annotation.domain import agreement, imports, label_changes, labels, scorecards
from annotation.models import Item, Vote
from tests.annotation.crowd_factories import add_items, rightly, wrongly
from tests.factories import api_client, api_url, make_items, make_member, make_project

pytestmark = pytest.mark.django_db

AWKWARD = ['=1+1 <b>"bold"</b> &amp; ${text}', "two\nlines\t🙂 naïve", "-dash"]
WORKERS = {"ANN": rightly, "BOB": rightly, "CAT": rightly, "TROLL": wrongly}


class Platform:
    """Takes a project's batch, and gives back what a crowd platform would."""

    def __init__(self, project, folder, name, **settings):
        self.project, self.folder, self.name = project, folder, name
        self.client = api_client(make_member(project, "lead"))
        self.batch = self.client.post(api_url(project, "batches/"), {"platform": name, **settings}).json()
        self.tasks = self.read(self.get("tasks"))

    def get(self, part):
        return self.client.get(api_url(self.project, f"batches/{self.batch['id']}/{part}/"))

    def read(self, response):
        text = b"".join(response.streaming_content).decode()
        return list(csv.DictReader(io.StringIO(text, newline=""), delimiter=self.separator))

    @property
    def separator(self):
        return "\t" if self.name == "toloka" else ","

    def results(self, workers, *, status=None):
        rows = [
            self.row(number, task, worker, answer, (status or {}).get(worker, "Submitted"))
            for worker, answer in workers.items()
            for number, task in enumerate(self.tasks)
        ]
        return self.save(rows)

    def save(self, rows):
        path = self.folder / ("results.tsv" if self.name == "toloka" else "results.csv")
        with path.open("w", newline="") as file:
            writer = csv.DictWriter(file, list(rows[0]), delimiter=self.separator)
            writer.writeheader()
            writer.writerows(rows)
        return path

    def row(self, number, task, worker, answer, status):
        if self.name == "toloka":
            return task | {
                "OUTPUT:label": answer({"text": task["INPUT:text"]}),
                "ASSIGNMENT:task_id": f"T{number}",
                "ASSIGNMENT:assignment_id": f"{worker}-{number // 10}",
                "ASSIGNMENT:worker_id": worker,
                "ASSIGNMENT:status": status.upper(),
            }
        fixed = {"HITId": f"H{number}", "AssignmentId": f"{worker}-{number}", "WorkerId": worker}
        given = answer({"text": html.unescape(task["text"])})
        return (
            fixed
            | {"AssignmentStatus": status}
            | {f"Input.{name}": value for name, value in task.items()}
            | (given if isinstance(given, dict) else {"Answer.label": given})
        )

    def review(self, path, **choices):
        body = {"results": SimpleUploadedFile(path.name, path.read_bytes()), **choices}
        return self.client.post(api_url(self.project, "batches/review/"), body, format="multipart")


def bring(project, path):
    origin = imports.import_file(project=project, path=str(path))
    assert origin.published, origin.job.error


@pytest.mark.parametrize("name", ["mturk", "toloka"])
def test_a_batch_comes_back_as_votes_on_the_same_items(project, tmp_path, name):
    add_items(project, 30, gold=15)
    platform = Platform(project, tmp_path, name, size=24, gold_share=1 / 3)
    assert (len(platform.tasks), platform.batch["gold"]) == (36, 12)
    path = platform.results(WORKERS | {"REJECTED": wrongly}, status={"REJECTED": "Rejected"})

    bring(project, path), bring(project, path)

    assert (Item.objects.count(), Vote.objects.count()) == (45, 4 * 36)
    agreement.refresh(project)
    cards = {card.member.name: card.gold_accuracy for card in scorecards.of(project)}
    assert cards == {"ANN": 1, "BOB": 1, "CAT": 1, "TROLL": 0}
    voted = Item.objects.filter(source="votes")
    assert len(voted) == 24
    assert all(labels.of(project).names(item.answer) == [rightly(vars(item))] for item in voted)


@pytest.mark.parametrize("name", ["mturk", "toloka"])
def test_awkward_texts_make_the_round_trip_unchanged(project, tmp_path, name):
    make_items(project, AWKWARD)
    platform = Platform(project, tmp_path, name)

    bring(project, platform.results({"ANN": lambda item: "mixed"}))

    assert sorted(Vote.objects.values_list("item__text", flat=True)) == sorted(AWKWARD)
    assert Item.objects.count() == len(AWKWARD)


def test_mechanical_turk_gets_inert_ascii_and_no_sign_of_gold(project, tmp_path):
    make_items(project, AWKWARD[1:])
    make_items(project, AWKWARD[:1], gold=["mixed"])
    label_changes.add_example(
        project=project, label=project.labels.first(), text="<i>${price}</i> 🙂", actor=None
    )

    platform = Platform(project, tmp_path, "mturk", gold_share=0.5)

    assert list(platform.tasks[0]) == ["labelwright_item", "text"]
    cells = [task["text"] for task in platform.tasks]
    assert sorted(map(html.unescape, cells)) == sorted(AWKWARD)
    assert all(cell.isascii() and not re.search(r'[<"$\n]|^[=\'-]', cell) for cell in cells)
    template = platform.get("page").text
    assert re.findall(r"\$\{\w+}", template) == ["${text}"]
    assert template.isascii()
    assert "<i>" not in template
    assert "<i>${price}</i> 🙂" in html.unescape(template)
    assert re.findall(r'name="label" value="(\w+)"', template) == ["positive", "negative", "mixed"]


def test_toloka_gets_the_gold_answers_balanced_by_label(project, tmp_path):
    add_items(project, 12)
    make_items(project, 40, gold=["positive"] * 32 + ["negative", "mixed"] * 4)

    tasks = Platform(project, tmp_path, "toloka", gold_share=1 / 3).tasks

    assert sorted(filter(None, (task["GOLDEN:label"] for task in tasks))) == sorted(
        ["positive", "negative", "mixed"] * 2
    )


def test_the_boxes_of_a_multilabel_template_are_read_back(tmp_path):
    project = make_project(["food, drink", "v1.2"], kind="multilabel")
    make_items(project, ["both", "neither"])
    platform = Platform(project, tmp_path, "mturk")
    boxes = re.findall(r'type="checkbox" name="([^"]+)" value="true"', platform.get("page").text)

    def tick(item):
        return {f"Answer.{box}": "true" if item["text"] == "both" else "" for box in boxes}

    bring(project, platform.results({"ANN": tick}))

    votes = {vote.item.text: labels.of(project).names(vote.answer) for vote in Vote.objects.all()}
    assert votes == {"both": ["food, drink", "v1.2"], "neither": []}


def test_an_item_is_in_one_open_batch_at_a_time(project, tmp_path):
    add_items(project, 10)
    first, second = (Platform(project, tmp_path, "mturk", size=6) for _ in range(2))
    assert len({task["text"] for task in first.tasks + second.tasks}) == len(first.tasks + second.tasks) == 10
    assert first.client.post(api_url(project, "batches/"), {"platform": "mturk"}).status_code == 409

    first.client.delete(api_url(project, f"batches/{first.batch['id']}/"))

    assert len(Platform(project, tmp_path, "toloka").tasks) == 6


def test_the_mechanical_turk_review_file_rejects_who_failed_gold(project, tmp_path):
    add_items(project, 12, gold=6)
    platform = Platform(project, tmp_path, "mturk", gold_share=1 / 3)
    path = platform.results(WORKERS, status={"CAT": "Approved"})
    assert "Import the results first" in platform.review(path).json()["detail"]
    bring(project, path)

    rows = platform.read(platform.review(path))

    assert len(rows) == 3 * 18
    assert (rows[0]["AssignmentId"], rows[0]["HITId"]) == ("ANN-0", "H0")
    assert {(row["WorkerId"], row["Approve"], row["Reject"][:17]) for row in rows} == {
        ("ANN", "x", ""),
        ("BOB", "x", ""),
        ("TROLL", "", "You missed 6 of 6"),
    }


@pytest.mark.parametrize(("flagged", "verdict"), [("leave", None), ("reject", "-"), ("approve", "+")])
def test_the_toloka_review_file_has_a_row_per_page_and_leaves_the_flagged_to_the_lead(
    project, tmp_path, flagged, verdict
):
    add_items(project, 30)
    platform = Platform(project, tmp_path, "toloka")
    path = platform.results(WORKERS)
    bring(project, path)

    rows = platform.read(platform.review(path, flagged=flagged))

    verdicts = {row["ASSIGNMENT:assignment_id"]: row["ACCEPT:verdict"] for row in rows}
    assert len(rows) == (12 if verdict else 9)
    assert (verdicts["ANN-2"], verdicts.get("TROLL-0")) == ("+", verdict)


def test_the_page_writes_a_batch_and_refuses_to_review_another_kind_of_file(project, lead, client):
    add_items(project, 3)
    client.force_login(lead.user)
    path = f"/p/{project.slug}/crowd/batches/"

    assert (
        "HTML template"
        in client.post(path, {"platform": "mturk", "size": 5, "gold_share": 10}, follow=True).text
    )
    file = SimpleUploadedFile("items.csv", b"text,label\nGood,positive\n")
    assert "This is no Mechanical Turk" in client.post(path, {"results": file, "flagged": "leave"}).text


def test_toloka_joins_several_labels_with_commas_both_ways(tmp_path):
    project = make_project(["food", "service", "price"], kind="multilabel")
    make_items(project, 2)
    make_items(project, ["known"], gold=[["food", "price"]])
    platform = Platform(project, tmp_path, "toloka", gold_share=0.5)
    assert sorted(task["GOLDEN:label"] for task in platform.tasks) == ["", "", "food,price"]

    bring(project, platform.results({"ANN": lambda item: "food,service"}))

    assert [labels.of(project).names(vote.answer) for vote in Vote.objects.all()] == [["food", "service"]] * 3
    assert project.labels.count() == 3


def test_workers_see_only_the_columns_that_a_lead_chose(project, lead, tmp_path):
    make_items(project, [""], data={"title": "Dune", "old_label": "mixed"})
    type(project).objects.update(columns=["title", "old_label"])
    refused = api_client(lead).post(api_url(project, "batches/"), {"platform": "mturk"})
    assert "choose the columns" in refused.json()["detail"]

    type(project).objects.update(shown_columns=["title"])

    assert [task["text"] for task in Platform(project, tmp_path, "mturk").tasks] == ["title: Dune"]
