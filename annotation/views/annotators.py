"""Scorecards, and excluding annotators."""

from django.contrib import messages
from django.core.paginator import Paginator
from django.db.models import F
from django.http import HttpRequest, HttpResponse
from django.shortcuts import get_object_or_404
from django.views.decorators.http import require_POST

from annotation.domain import agreement, freshness, labels, members, qualification, scorecards
from annotation.models import Member, Role
from annotation.models.quality import Scorecard
from annotation.views.agreement import age
from annotation.views.base import go, page, project_page
from labelwright.errors import Refused
from labelwright.models import Job

PAGE_SIZE, MIX_SHOWN, PARTNERS_SHOWN = 50, 12, 12
ORDERS = {
    "votes": F("votes").desc(),
    "skips": F("skips").desc(),
    "pace": F("seconds").asc(nulls_last=True),
    "agreement": F("agreement").asc(nulls_last=True),
    "gold": F("gold_accuracy").asc(nulls_last=True),
    "name": F("member__name").asc(),
}


@project_page(Role.LEAD)
def annotator_list(request: HttpRequest, member: Member) -> HttpResponse:
    project = member.project
    quality, fresh = agreement.current(project)
    cards = everyone = scorecards.of(project)
    show, sort = request.GET.get("show", ""), request.GET.get("sort", "")
    flagged = everyone.exclude(flag="").filter(member__standing=Member.Standing.GOOD)
    set_aside = everyone.exclude(member__standing=Member.Standing.GOOD)
    cards = {"flagged": flagged, "aside": set_aside}.get(show, everyone)
    if name := request.GET.get("q", "").replace("\0", "").strip()[:200]:
        cards = cards.filter(member__name__icontains=name)
    return page(
        request,
        member,
        "quality/annotators.html",
        cards=Paginator(cards.order_by(ORDERS.get(sort, ORDERS["votes"]), "pk"), PAGE_SIZE).get_page(
            request.GET.get("page")
        ),
        flagged=list(flagged.values_list("pk", flat=True)),
        show=show if show in ("flagged", "aside") else "",
        name=name,
        **age(project, quality, fresh),
    )


@project_page(Role.LEAD)
def annotator(request: HttpRequest, member: Member, member_id: int) -> HttpResponse:
    project = member.project
    subject = get_object_or_404(project.members, pk=member_id)
    quality, fresh = agreement.current(project)
    card = Scorecard.objects.filter(pk=subject.pk).first()
    context = {}
    if card:
        by_id, progress = labels.of(project).by_id, freshness.stored(project, "progress").progress
        pairs = sorted(scorecards.pairs(card).items(), key=lambda pair: -pair[1][0])[:PARTNERS_SHOWN]
        people = project.members.in_bulk([pk for pk, _ in pairs])
        context = {
            "mix": [
                (
                    by_id[pk],
                    n,
                    n / card.votes,
                    progress["labels"].get(str(pk), 0) / max(progress["labelled"], 1),
                )
                for pk, n in card.detail["mix"][:MIX_SHOWN]
            ],
            "confusions": [(by_id[final], by_id[given], n) for final, given, n in card.detail["confusions"]],
            "partners": [(people[pk], *figures) for pk, figures in pairs],
        }
    return page(
        request,
        member,
        "quality/annotator.html",
        subject=subject,
        card=card,
        exam=qualification.status(subject),
        **context,
        **age(project, quality, fresh),
    )


@project_page(Role.LEAD)
@require_POST
def change_annotator(request: HttpRequest, member: Member, member_id: int) -> HttpResponse:
    subject = get_object_or_404(member.project.members, pk=member_id)
    match request.POST.get("action"):
        case "reinstate":
            members.set_standing(member=subject, standing=Member.Standing.GOOD, actor=member)
            messages.success(request, f"The votes of {subject.name} count again.")
        case "waive":
            qualification.waive(member=subject, actor=member)
            messages.success(request, f"{subject.name} may now label.")
        case "retake":
            qualification.allow_retake(member=subject, actor=member)
            messages.success(request, f"{subject.name} may take the test again.")
        case _:
            raise Refused("Choose what to do.")
    return go(member, "annotator", subject.pk)


@project_page(Role.LEAD)
@require_POST
def preview_exclusion(request: HttpRequest, member: Member) -> HttpResponse:
    chosen = set(request.POST.getlist("member"))
    subjects = [person for person in member.project.members.all() if str(person.pk) in chosen]
    if not subjects:
        raise Refused("Choose annotators of this project.")
    return go(
        member,
        "annotator-exclusion",
        scorecards.preview_exclusion(project=member.project, subjects=subjects).pk,
    )


@project_page(Role.LEAD)
def exclusion(request: HttpRequest, member: Member, job_id: int) -> HttpResponse:
    job = get_object_or_404(Job, pk=job_id, scope=member.project_id, title=scorecards.preview_job.title)
    subjects = list(member.project.members.filter(pk__in=job.arguments["member_ids"]).order_by("name"))
    if request.method != "POST":
        return page(request, member, "quality/exclusion.html", job=job, subjects=subjects)
    scorecards.exclude(subjects=subjects, actor=member)
    messages.success(request, "Their votes no longer count, and their items are back in the queue.")
    return go(member, "annotator", subjects[0].pk) if len(subjects) == 1 else go(member, "annotators")
