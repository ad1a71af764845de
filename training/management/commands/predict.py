import sys
from argparse import ArgumentParser
from typing import Any

from annotation.domain import projects
from labelwright import commands
from labelwright.errors import Conflict
from training.domain import deployments, file_predictions, predicting, runs
from training.domain.predictors import Predictor


class Command(commands.Command):
    help = "Predict every row of a file. Writes CSV: the file's columns, then prediction and probability."

    def add_arguments(self, parser: ArgumentParser) -> None:
        parser.add_argument("project")
        parser.add_argument("file")
        parser.add_argument("--run", type=int, help="a run's number (default: the deployed run)")
        parser.add_argument(
            "--text", action="append", default=[], metavar="COL", help="a column that holds the text"
        )

    def handle(self, *, file: str, run: int | None, text: list[str], **options: Any) -> None:
        project = projects.find(options["project"])
        if run is not None:
            predictor = Predictor(runs.find_finished(project, run))
        elif deployments.current(project):
            predictor = predicting.live(project)
        else:
            raise Conflict("No run is deployed. Train with --deploy, or name a run with --run.")
        with file_predictions.opened(predictor, file, text_columns=text) as prediction:
            sys.stdout.buffer.writelines(prediction.csv())
            sys.stdout.buffer.flush()
        if prediction.unread:
            self.note(f"{prediction.unread:,} of {prediction.rows:,} rows could not be read, and got none:")
            self.note("\n".join(prediction.problems))
