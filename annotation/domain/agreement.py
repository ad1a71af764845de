"""Keeping the agreement report and the scorecards current, and handing them out."""

import time
from datetime import timedelta
from typing import Any

from django.db import transaction
from django.db.models import Exists, OuterRef, Q
from django.utils import timezone

from annotation.domain import adaptive, finals, freshness, labels, scorecards
from annotation.domain.access import DELETING
from annotation.models import Import, Project
from annotation.models.quality import Quality, Scorecard
from labelwright import jobs
from labelwright.errors import Conflict
from labelwright.models import Job

# After a refresh, a project rests this many times as long as it took, so that labelling keeps the machine.
REST = 10
LONGEST_REST = 300

STATISTICS = {
    "alpha": "Krippendorff's alpha",
    "fleiss_kappa": "Fleiss' kappa",
    "gwet_ac1": "Gwet's AC1",
    "raw_agreement": "Raw agreement",
}
TABLE_COLUMNS: dict[str, type] = {
    **dict.fromkeys(("statistic", "scope"), str),
    **dict.fromkeys(("value", "low_95", "high_95"), float),
    **dict.fromkeys(("items", "votes", "annotators"), int),
    **dict.fromkeys(("convention_version", "note"), str),
}


def refresh(project: Project) -> None:
    """Bring final labels, agreement and scorecards up to date. Call it outside any transaction."""
    with freshness.renewing(project, "report_mark") as mark:
        if mark is None:
            return
        from annotation.domain import measuring

        finals.refresh(project)
        project = Project.objects.get(pk=project.pk)
        report, prevalence, cards = measuring.measure(project)
        headline = report["alpha"] | {name: report[name] for name in ("grade", "verdict", "flagged")}
        with transaction.atomic():
            Scorecard.objects.filter(project=project).delete()
            Scorecard.objects.bulk_create(cards, batch_size=100)
            freshness.store(
                project,
                report_mark=mark,
                report_at=timezone.now(),
                report=report,
                alpha=headline,
                prevalence=prevalence,
            )
    adaptive.ask_where_in_doubt(project)


def current(project: Project, *fields: str, wait: bool = True) -> tuple[Quality, bool]:
    """The stored results, and whether they are up to date. A small project's are renewed if we may `wait`."""
    fields = (*fields, "report_mark", "report_at")
    quality = freshness.stored(project, *fields)
    if quality.report_mark == freshness.mark(project):
        return quality, True
    if not (wait and freshness.is_small(project)):
        return quality, False
    refresh(project)
    return freshness.stored(project, *fields), True


def ready(project: Project) -> tuple[Quality, bool]:
    """As `current`, with the report; refuses while a large project waits for its first."""
    quality, fresh = current(project, "report")
    if not quality.report:
        refresh_soon(project)
        raise Conflict("Agreement is still being worked out. Try again in a moment.", code="not_ready")
    return quality, fresh


def refresh_soon(project: Project) -> Job:
    return jobs.enqueue(refresh_job, scope=project.pk, single=True, project_id=project.pk)


def pending_job(project: Project) -> Job | None:
    return Job.objects.filter(scope=project.pk, title=refresh_job.title, state__in=Job.UNFINISHED).first()


def refresh_stale(**signal: Any) -> None:
    resting = Q(report_mark=OuterRef("mark")) | Q(next_refresh__gt=timezone.now())
    busy = Job.objects.filter(scope=OuterRef("pk"), title=refresh_job.title, state__in=Job.UNFINISHED)
    for project in freshness.marked().filter(
        Exists(Import.objects.filter(project=OuterRef("pk"))),
        ~Exists(Quality.objects.filter(resting, pk=OuterRef("pk"))),
        ~Exists(busy),
        ~Q(slug__startswith=DELETING),
    ):
        refresh_soon(project)


@jobs.handler("Updating final labels and agreement")
def refresh_job(progress: jobs.Progress, *, project_id: int) -> None:
    project = Project.objects.filter(pk=project_id).exclude(slug__startswith=DELETING).first()
    if project is None:
        return
    import annotation.domain.measuring  # noqa: F401  Loading it is no part of the time that sets the rest.

    # Should this fail, it is not tried again at once.
    freshness.store(project, next_refresh=timezone.now() + timedelta(seconds=60))
    started = time.monotonic()
    finals.refresh(project)
    progress(0.4, "Measuring agreement")
    refresh(project)
    rest = min(REST * (time.monotonic() - started), LONGEST_REST)
    freshness.store(project, next_refresh=timezone.now() + timedelta(seconds=rest))


def summary(project: Project, quality: Quality) -> dict[str, Any]:
    """The report as the API and the command line give it, with labels by name."""
    report, known = quality.report, labels.of(project)
    return {
        **{name: report[name]["value"] for name in STATISTICS},
        **{
            name: report[name]
            for name in ("level", "verdict", "votes", "compared_votes", "extra_votes", "prompted_votes")
        },
        "computed_at": quality.report_at,
        "convention_versions": report["versions"],
        "estimates": {name: report[name] for name in STATISTICS},
        "labels": [row | {"label": known.by_id[row["label"]].name} for row in report["labels"]],
        "confused": [
            {"labels": [known.by_id[pk].name for pk in pair["labels"]], "items": pair["count"]}
            for pair in report["confused"]
        ],
        "trend": [{"until": point["until"], "alpha": point["alpha"]} for point in report["trend"]],
        "rounds": report["rounds"],
        "suggestions": [
            {"source": row["source"], "accuracy": row["accuracy"]} for row in report["suggestions"]
        ],
        "annotators": [scorecards.row(card) for card in scorecards.of(project)],
    }


def reliability_table(project: Project, report: dict[str, Any]) -> list[list[Any]]:
    """One row of TABLE_COLUMNS per figure, as a paper would report them."""
    known, name = labels.of(project), f"{STATISTICS['alpha']} ({report['level']})"
    versions = report["versions"]
    figures = [
        (name if key == "alpha" else title, "all", report[key], versions) for key, title in STATISTICS.items()
    ]
    for row in report["labels"]:
        scope = f"label: {known.by_id[row['label']].name}"
        figures.append((f"{STATISTICS['alpha']} (nominal)", scope, row["alpha"], versions))
    figures += [(name, f"round {row['round']}", row["alpha"], row["versions"]) for row in report["rounds"]]
    rows = []
    for title, scope, estimate, span in figures:
        values = [estimate[key] and round(estimate[key], 6) for key in ("value", "low", "high")]
        whole = not scope.startswith("round")
        sizes = [report[key] if whole else None for key in ("compared_votes", "compared_annotators")]
        version = " to ".join(map(str, sorted(set(span))))
        rows.append([title, scope, *values, estimate["n"], *sizes, version, estimate["reason"]])
    return rows
