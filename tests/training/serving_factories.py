"""A deployed project, and an application that calls it."""

from rest_framework.test import APIClient

from tests.factories import api_url, make_member
from tests.training.run_factories import labelled_project, trained_run
from training.domain import application_keys, deployments, tallies


def deployed(project=None, **options):
    """The admin of a project whose first run is deployed."""
    tallies.write()  # Ids are used again from test to test.
    project = project or labelled_project()
    admin = make_member(project, "admin")
    deployments.deploy(run=trained_run(project, **options), actor=admin, reason="A test")
    return admin


class Application:
    def __init__(self, admin, name="Shop"):
        self.project = admin.project
        self.key, secret = application_keys.create(actor=admin, name=name)
        self.client = APIClient(HTTP_AUTHORIZATION=f"Bearer {secret}")

    def predict(self, *texts, **body):
        return self.client.post(
            api_url(self.project, "predict/"), {"texts": texts, **body} if texts else body
        )

    def labels(self, text, **body):
        return self.predict(text, **body).json()["predictions"][0]["labels"]

    def correct(self, text, label, user="ann", address="127.0.0.1", **body):
        body = {"text": text, "labels": [label], "user": user, **body}
        return self.client.post(api_url(self.project, "feedback/"), body, REMOTE_ADDR=address)
