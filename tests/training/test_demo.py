from annotation.domain import members, scorecards
from annotation.domain.importing import undoing
from annotation.models import Item, Project
from tests.factories import make_items, make_member, make_project, run_jobs
from tests.training.run_factories import labelled_project, trained_run
from training.demo import build
from training.domain import runs
from training.domain.overview import Overview


def test_the_demo_has_a_troll_a_run_and_work_left_and_says_that_it_is_made_up(db, client):
    project = build.ensure(note=print)

    assert build.ensure(note=print) == Project.objects.get()
    assert [card.member.name for card in scorecards.of(project) if card.flag] == [build.TROLL]
    assert runs.of(project).get().summary["macro_f1"]["value"] > 0.5
    assert Item.objects.filter(state="open", slots=3).count() == build.LEFT_TO_LABEL
    assert Item.objects.filter(gold_rank__isnull=False).count() == build.GOLD
    assert undoing.work_at_stake(project.imports.get()) == ""
    client.force_login(make_member(project, "lead").user)
    page = client.get(project.get_absolute_url()).text
    assert "texts are made up and its votes are simulated" in page
    assert "Check the annotators" in page

    members.set_standing(member=project.members.get(name=build.TROLL), standing="excluded", actor=None)
    run_jobs()
    project.refresh_from_db()
    assert Overview(project).next_step.stage != "Agreement"


def test_the_home_page_names_the_next_step(db):
    def next_step(project):
        project.refresh_from_db()
        return Overview(project).next_step.title

    project = make_project(name="Fresh")
    assert next_step(project) == "Import your texts"
    make_items(project, 5)
    assert next_step(project) == "Write the convention"
    make_items(project, 1, imported=["mixed"])
    assert next_step(project) == "Start labelling"

    project = labelled_project()
    assert next_step(project) == "Train a model"
    trained_run(project)
    assert next_step(project) == "Deploy run 1"
