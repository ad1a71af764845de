from argparse import SUPPRESS, ArgumentParser
from dataclasses import fields
from pathlib import Path
from typing import Any

from annotation.domain import projects
from annotation.models import Project
from labelwright import commands
from labelwright.errors import Refused
from training.domain import deployments, run_results, runs, studies
from training.learn.settings import MODELS, Settings
from training.models.runs import Run
from training.views import run_reports

RECIPE = [field.name for field in fields(Settings)]
EXPERIMENT = ["split_column", "test_share"]
MEASURES = ("precision", "recall", "f1")


class Command(commands.Command):
    help = "Train a model on the project's final labels, and score it on the test items."

    def add_arguments(self, parser: ArgumentParser) -> None:
        parser.add_argument("project")
        parser.add_argument("--deploy", action="store_true", help="deploy the run if it passes the gate")
        parser.add_argument("--json", action="store_true", help="print every figure as JSON")
        parser.add_argument(
            "--compare", action="store_true", help="also score other models on the same folds"
        )
        parser.add_argument("--report", type=Path, metavar="FILE", help="also write the HTML report")
        instead = parser.add_mutually_exclusive_group()
        instead.add_argument("--check", action="store_true", help="only check the data")
        instead.add_argument("--reproduce", type=int, metavar="RUN", help="repeat that run from its snapshot")

        add = parser.add_argument_group(
            "settings", "for this run only; the rest are as saved in the project", argument_default=SUPPRESS
        ).add_argument
        add("--model", metavar="NAME", help=", ".join(MODELS))
        add("--feature", dest="features", action="append", metavar="COL", help="a column to learn from")
        add("--no-text", dest="use_text", action="store_false", help="learn from the columns alone")
        add("--folds", type=int, metavar="K")
        add("--seed", type=int)
        add("--search", action="store_true", help="search for the best regularisation")
        add("--mask", dest="masked", action="append", metavar="WORD", help="hide a word from the model")
        for noise in ("markup", "urls", "stop-words"):
            add(f"--strip-{noise}", action="store_true")
        add("--embedding-model", metavar="NAME", help="a Hugging Face name or a folder")
        add("--split-column", metavar="COL", help="an experiment: test on the rows marked test")
        add("--test-share", type=float, metavar="SHARE", help="an experiment: draw a new split, such as 0.2")

    def handle(self, **options: Any) -> None:
        project = projects.find(options["project"])
        settings = {name: options[name] for name in RECIPE + EXPERIMENT if name in options}
        if Path(settings.get("embedding_model") or "?").is_dir():  # The server may start in another folder.
            settings["embedding_model"] = str(Path(settings["embedding_model"]).resolve())
        if options["check"]:
            self._check(project, settings, options)
            return
        run = self._train(project, settings, options["reproduce"])
        if options["compare"]:
            self.run_job(studies.start_candidates(run=run, search=run.settings["search"], here=True))
        results = run_results.results(run)
        if options["json"]:
            self.write_json(results)
        else:
            self._print(results)
        if file := options["report"]:
            try:
                file.write_text(run_reports.html(run), "utf-8")
            except OSError as error:
                raise Refused(f"Cannot write {file}: {error.strerror}.") from error
        if options["deploy"]:
            deployments.deploy(run=run, actor=None)
            self.note(f"Run {run.number} is deployed.")

    def _check(self, project: Project, settings: dict[str, Any], options: dict[str, Any]) -> None:
        if any(options.get(name) for name in ("deploy", "compare", "report", *EXPERIMENT)):
            raise Refused("--check makes no run, so it takes no --deploy, --compare, --report or split.")
        findings = self.run_job(studies.start_check(project=project, here=True, **settings))
        if options["json"]:
            self.write_json({"warnings": findings})
        elif findings:
            self._print_findings(findings)
        else:
            self.stdout.write("The checks found nothing.")

    def _train(self, project: Project, settings: dict[str, Any], reproduce: int | None) -> Run:
        if reproduce is None:
            run = runs.start(project=project, actor=None, here=True, **settings)
        elif settings:
            raise Refused("--reproduce uses that run's own settings, and takes no others.")
        else:
            run = runs.reproduce(run=runs.find(project, reproduce), actor=None, here=True)
        assert run.job
        self.run_job(run.job)
        return runs.find(project, run.number)

    def _print(self, results: dict[str, Any]) -> None:
        holdout, names = results["report"]["holdout"], results["label_names"]
        lines = [
            f"Run {results['run']} ({results['model']}): {results['verdict']['sentence']}",
            f"Accuracy: {_figure(holdout['accuracy'])}",
            f"Macro-F1 of the folds: {' '.join(f'{fold:.3f}' for fold in results['cv']['macro_f1'])}",
            "",
            f"{'Precision':24}{'Recall':24}{'F1':24}{'Items':>7}  Label",
        ]
        if results["experiment"]:
            lines.insert(1, "This is an experiment on a split of its own, so it cannot be deployed.")
        macro = holdout["macro"] | {"support": holdout["size"], "label": None}
        for row in [*holdout["labels"], macro]:
            figures = "".join(f"{_figure(row[name]):24}" for name in MEASURES)
            whys = dict.fromkeys(row[name]["why"] for name in MEASURES if row[name]["value"] is None)
            label = names.get(str(row["label"]), "(macro average)")
            lines.append("  ".join([f"{figures}{row['support']:>7,}", label, *whys]))
        if candidates := results["candidates"]:
            lines += ["", f"{'Macro-F1 in the folds':24}Model"]
            lines += [f"{_figure(each['macro_f1']):24}{each['title']}" for each in candidates]
        self.stdout.write("\n".join(lines))
        self._print_findings(results["warnings"])

    def _print_findings(self, findings: list[dict[str, Any]]) -> None:
        for each in findings:
            self.stdout.write(f"\nWarning ({each['kind']}): {each['message']} {each['remedy']}")


def _figure(score: dict[str, Any]) -> str:
    return "unknown" if score["value"] is None else "{value:.3f} ({low:.3f}-{high:.3f})".format(**score)
