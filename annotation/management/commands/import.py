import shutil
import sys
import tempfile
from argparse import ArgumentParser, BooleanOptionalAction
from pathlib import Path
from typing import Any

from django.utils.text import slugify

from annotation.domain import exports, imports, projects
from annotation.domain.importing import refused
from annotation.formats.sources import web
from annotation.formats.table import FormatError, listed
from annotation.models import Import, Item, Project
from labelwright import commands
from labelwright.errors import NotFound, Refused

COLUMNS = {
    "id": "what each item is known by",
    "label": "the label; several are joined with |",
    "annotator": "who voted, which makes each row a vote",
    "group": "rows that share it stay on one side of the test split",
    "time": "when each item arose",
    "split": "train or test, in place of our own draw",
}
COLUMN_LISTS = {
    "text": ("--text", "the text; repeat to join columns"),
    "label_columns": ("--label-column", "a 0/1 column named after a label; repeat for each"),
    "vote_columns": ("--vote-column", "a column of votes named after an annotator; repeat for each"),
    "ignore": ("--ignore", "a column to leave out; repeat for each"),
}
SHOWN_REFUSALS = 10


class Command(commands.Command):
    help = "Import items, labels or votes, creating the project if need be."

    def add_arguments(self, parser: ArgumentParser) -> None:
        parser.add_argument("project")
        parser.add_argument("source", help="a file, folder or URL; - for standard input")
        parser.add_argument("--json", action="store_true", help="print the report as JSON")
        parser.add_argument("--refused", metavar="FILE", help="write the refused rows to a CSV file")

        add = parser.add_argument_group(
            'columns (by name or position; guessed if not given; "" for none)'
        ).add_argument
        for role, (flag, meaning) in COLUMN_LISTS.items():
            add(flag, dest=role, action="append", metavar="COL", help=meaning)
        for role, meaning in COLUMNS.items():
            add(f"--{role}", metavar="COL", help=meaning)

        meaning_of = parser.add_argument_group("what the rows are")
        add = meaning_of.add_mutually_exclusive_group().add_argument
        add("--gold", dest="as_gold", action="store_true", help="the labels are gold answers")
        add("--suggestions", metavar="NAME", help="the labels are guesses from this source")
        add("--votes-of", metavar="NAME", help="the labels are this person's votes")
        add = meaning_of.add_argument
        add("--multilabel", action="store_true", default=None, help="an item may have any number of labels")
        add("--train-only", action="store_true", help="the rows are no fair sample, so none is a test item")
        add("--replace", action="store_true", help="a known item takes the row's changed text or label")
        add("--mask", action="store_true", default=None, help="hide e-mail addresses and phone numbers")
        add("--many-labels", action="store_true", help="hundreds of new labels are meant")

        add = parser.add_argument_group("reading the file (worked out if not given)").add_argument
        add("--sheet", help="a workbook's sheet, or a file in an archive")
        add("--encoding")
        add("--delimiter", help="one character, tab, or none for a text per line")
        add("--header", action=BooleanOptionalAction, help="whether the first row names the columns")
        add("--separator", help="what joins several labels in one cell")
        add("--decimal-mark", choices=[".", ","], metavar="MARK", help="how to read 1,234: . or ,")
        add("--day-first", action=BooleanOptionalAction, help="whether 01/02/2024 is in February")

        other = parser.add_argument_group("other sources")
        add = other.add_mutually_exclusive_group().add_argument
        add("--query", metavar="SQL", help="the source is a SQLAlchemy URL; import this query's rows")
        add("--crawl", action="store_true", help="the source is a site; import its pages' main text")
        add("--from-project", action="store_true", help="the source is a project; copy its items")
        other.add_argument(
            "--max-pages", type=int, default=100, metavar="N", help="of a crawl (default: 100)"
        )

    def handle(self, **options: Any) -> None:
        with tempfile.TemporaryDirectory(prefix="labelwright-") as folder:
            try:
                name, path = self._fetch(options, Path(folder, "source"))
            except FormatError as error:
                raise Refused(str(error)) from error
            if options["query"] and not Path(path).stat().st_size:
                return self.note("The query gave no rows, so there is nothing to import.")
            origin = self._import(name, path, options)
        return self._report(origin, options)

    def _fetch(self, options: dict[str, Any], target: Path) -> tuple[str, str]:
        """The source's name, and the file that holds it."""
        source = options["source"]
        if options["from_project"]:
            return f"Items of {projects.find(source).name}", ""
        if options["query"]:
            from annotation.formats.sources import warehouse

            return warehouse.fetch(source, options["query"], target), str(target)
        if options["crawl"]:
            from annotation.formats.sources.crawl import crawl

            if not web.is_url(source):
                raise Refused("A site to crawl starts with http:// or https://.")
            return crawl(source, target, pages=options["max_pages"], note=self.note), str(target)
        if web.is_url(source):
            return web.download(source, target), str(target)
        if "://" in source:
            raise Refused("A database needs --query. Any other address must start with http:// or https://.")
        path = Path(source).expanduser()
        if path.is_file() or path.is_dir():
            return path.resolve().name, str(path.resolve())
        if source != "-" and not path.exists():
            raise Refused(f"There is no file {source}.")
        # A pipe can be read only once, and the readers look at the start first.
        with sys.stdin.buffer if source == "-" else path.open("rb") as pipe, target.open("wb") as file:
            shutil.copyfileobj(pipe, file)
        return "Standard input", str(target)

    def _import(self, name: str, path: str, options: dict[str, Any]) -> Import:
        project, is_new = _find_or_create(options["project"], multilabel=bool(options["multilabel"]))
        meaning: dict[str, str] = {"labels_are": Import.LabelsAre.GOLD} if options["as_gold"] else {}
        for flag, kind in [("suggestions", "suggestions"), ("votes_of", "votes")]:
            if options[flag] is not None:
                meaning = {"labels_are": kind, "labels_by": options[flag][:100]}
        try:
            origin = imports.create(
                project=project,
                name=name,
                copied_from=projects.find(options["source"]) if options["from_project"] else None,
                decides_kind=project.kind == Project.Kind.MULTICLASS and not project.labels.exists(),
                **imports.settings_from(options | meaning),
            )
            self.run_job(imports.start(origin=origin, path=path, here=True))
        except (Refused, KeyboardInterrupt):
            if is_new and not project.imports.filter(published=True).exists():
                project.delete()
            raise
        origin.refresh_from_db()
        return origin

    def _report(self, origin: Import, options: dict[str, Any]) -> None:
        report = imports.report_of(origin)
        roles = [
            f"{role.replace('_', ' ')}: {listed(value if isinstance(value, list) else [value])}"
            for role in ("text", *COLUMNS, "label_columns", "vote_columns")
            if (value := report.mapping[role])
        ]
        self.note(f"Read {origin.name} as {report.format} ({'; '.join(roles)}).")
        for note in report.notes:
            self.note(note)
        for row in origin.refused_rows.order_by("pk").only("line", "reason")[:SHOWN_REFUSALS]:
            self.note(f"Refused line {row.line}: {row.reason}")
        if report.refused > SHOWN_REFUSALS and not options["refused"]:
            self.note("The import's page, or --refused FILE, lists every refused row.")
        if report.changed:
            self.note("To take the changed rows, import again with --replace.")
        if options["json"]:
            self.write_json({"import": origin.pk, "project": origin.project.slug, **report.to_json()})
        else:
            self.stdout.write(report.summary())
        if options["refused"]:
            try:
                with open(options["refused"], "wb") as file:
                    file.writelines(exports.encode(refused.dataset(origin), "csv"))
            except OSError as error:
                raise Refused(
                    f"The rows were imported, but the refused ones cannot be written: {error}"
                ) from error


def _find_or_create(name: str, *, multilabel: bool) -> tuple[Project, bool]:
    try:
        project = projects.find(name)
    except NotFound:
        slug = name if slugify(name) == name.lower() else slugify(name)[:70]
        if namesake := Project.objects.filter(slug__iexact=slug).first():
            return _find_or_create(namesake.slug, multilabel=multilabel)
        kind = Project.Kind.MULTILABEL if multilabel else Project.Kind.MULTICLASS
        return projects.create(name=name, slug=slug, kind=kind), True
    if multilabel and not project.is_multilabel:
        if Item.objects.visible(project).exclude(answer=None, vote_count=0).exists():
            raise Refused(f"{project.slug} takes one label per item and has some already. Use a new project.")
        projects.update(project=project, actor=None, kind=Project.Kind.MULTILABEL)
    return project, False
