import io
import random
import subprocess
import sys
import zipfile

import pytest

from annotation.domain import rulings
from annotation.models import Item
from labelwright.errors import Conflict
from tests.factories import answer, api_client, api_url, make_member, make_project
from tests.training.run_factories import CUES, FILLER, add_labelled, labelled_project, trained_run
from tests.training.serving_factories import Application, deployed
from training.domain import deployments, gate, plans

pytestmark = pytest.mark.django_db


def noise(count, label=None, seed=0):
    rng = random.Random(seed)
    return [(" ".join(rng.sample(FILLER, 8)), label or rng.choice(list(CUES))) for _ in range(count)]


def failed(run):
    return [check.name for check in gate.judge(run).checks if not check.passed]


def test_a_run_under_the_goal_needs_a_reason_which_is_logged():
    project = make_project()
    add_labelled(project, noise(60))
    add_labelled(project, noise(30, seed=1), is_test=True)
    trained_run(project)
    client, url = api_client(make_member(project, "admin")), api_url(project, "deployment/")

    refused = client.post(url, {"run": 1, "reason": "  "})
    assert (refused.status_code, refused.json()["code"]) == (409, "gate")
    assert "under the goal of 0.7" in refused.json()["detail"]
    assert client.post(api_url(project, "predict/"), {"texts": ["x"]}).status_code == 409

    assert client.post(url, {"run": 1, "reason": "Better than nothing"}).json()["run"] == 1
    assert "Better than nothing" in project.audit_entries.get(action="deployment").summary


def test_a_missed_rare_label_fails_the_floor_and_a_rarer_one_is_only_named():
    project = labelled_project(label_names=[*CUES, "rare", "rarer"])
    add_labelled(
        project, [(f"lovely superb {text}", label) for text, label in noise(6, "rare")], is_test=True
    )
    add_labelled(project, noise(2, "rarer", seed=2), is_test=True)
    plans.update(project=project, actor=None, goal=0.3)
    run = trained_run(project)

    verdict = gate.judge(run)
    assert failed(run) == ["floor"]
    assert "rare (0.00)" in verdict.sentence
    assert verdict.unjudged == ["rarer"]


def test_a_multilabel_model_that_learned_nothing_fails_however_high_it_scores():
    project, rng = make_project(["a", "b"], kind="multilabel"), random.Random(0)
    pairs = [(text, rng.choice([["a"], ["b"], ["a", "b"]])) for text, _ in noise(150)]
    add_labelled(project, pairs[:50], is_test=True)
    add_labelled(project, pairs[50:])
    assert failed(trained_run(project)) == ["baseline"]


def test_a_run_clearly_worse_than_the_deployed_one_fails():
    admin = deployed()
    plans.update(project=admin.project, actor=None, goal=0, label_floor=0)
    blinded = trained_run(admin.project, masked=[word for words in CUES.values() for word in words])
    assert failed(blinded) == ["comparison"]
    assert failed(trained_run(admin.project)) == []


def test_no_reason_deploys_an_experiment():
    with pytest.raises(Conflict, match="experiment"):
        deployments.deploy(run=trained_run(labelled_project(), test_share=0.3), actor=None, reason="Please")


def test_switching_and_rolling_back_show_in_the_next_prediction():
    admin = deployed()
    project, shop, client = admin.project, Application(admin), api_client(admin)
    served = [shop.predict("lovely").json()["run"]]
    for _ in range(2):
        deployments.deploy(run=trained_run(project), actor=admin)
        served.append(shop.predict("lovely").json()["run"])
    for _ in range(2):
        client.post(api_url(project, "deployment/rollback/"))
        served.append(shop.predict("lovely").json()["run"])
    assert served == [1, 2, 3, 2, 1]
    assert client.post(api_url(project, "deployment/rollback/")).status_code == 409
    assert client.post(api_url(project, "deployment/rollback/"), {"run": 3}).json()["run"] == 3
    assert project.audit_entries.filter(action="deployment").count() == 6

    client.delete(api_url(project, "deployment/"))
    assert shop.predict("lovely").status_code == 409
    assert client.post(api_url(project, "deployment/rollback/")).json()["run"] == 3


def test_a_rollback_is_no_way_around_the_gate():
    admin = deployed()
    with pytest.raises(Conflict, match="never been deployed"):
        deployments.roll_back(project=admin.project, actor=admin, run=trained_run(admin.project))


def test_only_an_admin_changes_the_deployment(client):
    project = deployed().project
    lead = make_member(project, "lead")
    trained_run(project)
    for path in ("deployment/", "deployment/rollback/", "deployment/thresholds/", "deployment/keys/"):
        assert api_client(lead).post(api_url(project, path), {"run": 2}).status_code == 403
    client.force_login(lead.user)
    for path in ("runs/2/deploy/", "runs/1/roll-back/", "deployment/access/", "deployment/thresholds/"):
        assert client.post(f"/p/{project.slug}/{path}", {"key": "", "name": "x"}).status_code == 403
    assert api_client(lead).get(api_url(project, "deployment/")).json()["run"] == 1


def test_a_later_change_of_labels_leaves_the_served_model_alone():
    admin = deployed()
    project, shop = admin.project, Application(admin)
    rulings.rule(project=project, items=Item.objects.all(), answer=answer(project, "mixed"), actor=admin)
    assert shop.labels("lovely superb") == ["positive"]


def test_a_downloaded_model_is_plain_arrays_and_predicts_without_django_or_scikit_learn(tmp_path):
    admin = deployed()
    data = api_client(admin).get(api_url(admin.project, "runs/1/model/")).content
    assert {name.rpartition(".")[2] for name in zipfile.ZipFile(io.BytesIO(data)).namelist()} <= {
        "npy",
        "json",
    }
    (tmp_path / "model.npz").write_bytes(data)
    script = (
        "import sys; sys.modules.update(django=None, sklearn=None)\n"
        "from training.learn.model import Model\n"
        "print(Model.load(sys.argv[1]).predict(['awful and rude'])[0]['labels'])"
    )
    printed = subprocess.check_output([sys.executable, "-c", script, tmp_path / "model.npz"], text=True)
    assert printed.strip() == "['negative']"
