"""A project in which every feature has been used, so that every page has something to show."""

import csv
import io
import random
from urllib.parse import urlencode

from django.core.files.uploadedfile import SimpleUploadedFile

from accounts.domain import invitations, keys
from annotation.domain import (
    agreement,
    batches,
    gold,
    guest_links,
    guests,
    imports,
    label_changes,
    labels,
    members,
    projects,
    public_ids,
    queue,
    rulings,
    scorecards,
    votes,
)
from annotation.models import Item, Label
from labelwright import jobs
from tests.factories import make_member, make_project, run_jobs
from tests.training.run_factories import CUES, reviews, trained_run
from training.domain import deployments, feedback, prediction_files, runs, serving
from training.models.feedback import Sender


class World:
    """`word` goes into everything that a person can type or upload."""

    def __init__(self, slug, word, size=60):
        random.seed(0)
        self.word = word
        self.names = {name: f"{name} {word}" for name in CUES}
        self.project = project = make_project(
            list(self.names.values()),
            name=f"Project {word}",
            slug=slug,
            question=word,
            overlap=4,
            allow_proposals=True,
        )
        self.admin, self.lead, self.annotator = (
            make_member(project, role, f"{slug}-{role}") for role in ("admin", "lead", "annotator")
        )
        self.ids = {"slug": slug, "user_id": self.annotator.user_id}
        self._write_convention()
        self.door = guest_links.create(
            project=project, actor=self.lead, name=word, consent=word, content_warning=word
        )
        self.grow(size)
        self._share()

    def _write_convention(self):
        word = self.word
        meaning = {"definition": word, "examples": [word], "counter_examples": [word], "group": word}
        drafts = [{"name": name, **meaning} for name in self.names.values()]
        label_changes.edit(project=self.project, actor=self.lead, guidance=word, drafts=drafts, note=word)
        Label.objects.create(
            project=self.project, name=f"new {word}", status="proposed", proposed_by=self.annotator
        )
        self.labels = labels.latest(self.project).active
        self.ids |= {"label_id": self.labels[0].pk, "version": 2, "convention-version.number": 2}

    def grow(self, size):
        """More of everything."""
        self._import(size)
        self._label(size // 10)
        self._open_to_a_crowd(size // 30)
        self._serve(size // 10)
        run_jobs()
        agreement.refresh(self.project)

    def _import(self, size):
        batch, word, file = self.project.imports.count(), self.word, io.StringIO()
        writer = csv.writer(file)
        writer.writerow(["id", "text", "annotator", "label", f"column {word}"])
        for number, (text, name) in enumerate(reviews(size, seed=batch)):
            for voter in range(3):
                label = random.choice(list(CUES)) if random.random() < 0.2 else name
                voter_name = f"{word} {(number + voter) % (size // 15)}"
                writer.writerow(
                    [f"{word} {batch}-{number}", f"{text} {word}", voter_name, self.names[label], word]
                )
        writer.writerow([f"{word} refused", "", "", "", word])
        upload = SimpleUploadedFile("rows.csv", file.getvalue().encode())
        origin = imports.create(project=self.project, name=f"{word}.csv", actor=self.lead, file=upload)
        jobs.run_here(imports.start(origin=origin, here=True))
        self.project.refresh_from_db()
        projects.update(project=self.project, actor=self.lead, shown_columns=self.project.columns)
        outsiders = self.project.members.filter(user=None).order_by("pk").values_list("pk", flat=True)
        self.ids |= {
            "import_id": origin.pk,
            "job_id": origin.job_id,
            "first": outsiders[0],
            "second": outsiders[1],
        }

    def _label(self, count):
        project, answer = self.project, str(self.labels[0].pk)
        for _ in range(count):
            item_id = queue.serve(member=self.annotator)[0].item_id
            votes.cast(
                member=self.annotator, item_id=item_id, chosen=self.labels[:1], unsure=True, note=self.word
            )
        for item in Item.objects.filter(project=project, ruled_answer=None).order_by("pk")[: count // 2]:
            ruling = rulings.rule_one(
                project=project, item_id=item.pk, answer=answer, actor=self.lead, gold=True
            )
            gold.explain(item=item, text=self.word)
        preview = jobs.enqueue(
            scorecards.preview_job, scope=project.pk, project_id=project.pk, member_ids=[self.ids["first"]]
        )
        self.ids |= {
            "member_id": self.annotator.pk,
            "item_id": item.pk,
            "correct.item_id": public_ids.conceal(project, item_id),
            "ruling_id": ruling.pk,
            "annotator-exclusion.job_id": preview.pk,
        }

    def _open_to_a_crowd(self, count):
        for _ in range(count):
            number = self.door.guests.count()
            guest = guests.sign_up(link=self.door, participant=f"P{number}", address=f"127.0.0.{number}")
        self.guest = guest.member
        paused = self.project.members.filter(user=None, standing="good").latest("pk")
        members.set_standing(member=paused, standing="paused", actor=self.lead, reason=self.word)
        self.ids |= {
            "link_id": self.door.pk,
            "guest_id": guest.pk,
            "batch_id": batches.create(project=self.project, actor=self.lead, platform="mturk", size=3).pk,
            "token": self.door.token,
            "proof": "stale",
        }

    def _serve(self, count):
        project, word = self.project, self.word
        self.run = run = trained_run(project, masked=[word])
        deployments.deploy(run=run, actor=self.admin, reason=word)
        for number in range(count):
            text = f"{word} {run.number} {number}"
            feedback.receive(project=project, sender=text, text=text, answer=str(self.labels[1].pk), via=word)
        file = prediction_files.start(
            project=project, upload=SimpleUploadedFile("texts.csv", b"text\nlovely\n")
        )
        self.ids |= {
            "number": run.number,
            "other": 1,
            "file_id": str(file.pk),
            "sender_id": Sender.objects.filter(project=project).first().pk,
            "run-compare?": f"old=1&new={run.number}",
            "items?": urlencode({"q": word}),
        }

    def _share(self):
        project, word = self.project, self.word
        key, self.serving_key = keys.create(user=self.admin.user, name=word, serving_scope=project.pk)
        link = members.invite(project=project, role="annotator", actor=self.admin, note=word)
        runs.set_public(run=self.run, actor=self.admin, public=True)
        self.ids |= {
            "key_id": key.pk,
            "invitation_id": invitations.pending().get(scope=project.pk).pk,
            "invitation.token": link.split("/")[-2],
            "public-report.token": runs.find(project, self.run.number).public_token,
            "try.token": serving.set_public(project=project, actor=self.admin, public=True).public_token,
        }
