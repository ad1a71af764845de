from django.contrib import messages
from django.http import HttpRequest, HttpResponse
from django.views.decorators.http import require_POST

from annotation.domain import convention_diff, conventions, label_changes, label_status, labels, rounds
from annotation.models import Label, Member, Role
from annotation.views.base import go, page, project_page
from annotation.views.convention_forms import ConventionForm, LabelActionForm, RoundForm
from labelwright.errors import Refused
from labelwright.forms import posted, refusals_on

VERSIONS_LISTED = 200


@project_page(Role.ANNOTATOR)
def convention(request: HttpRequest, member: Member) -> HttpResponse:
    known = labels.of(member.project)
    proposals = sum(label.status == Label.Status.PROPOSED for label in known.all)
    return page(request, member, "conventions/read.html", labels=known.active, proposals=proposals)


@project_page(Role.LEAD)
def edit(request: HttpRequest, member: Member) -> HttpResponse:
    project = member.project
    form = ConventionForm(project=project, **posted(request))
    missed = []
    if form.is_valid():
        with refusals_on(form):
            last = project.convention_version
            try:
                published = label_changes.edit(project=project, actor=member, **form.changes())
            except Refused as refusal:
                if refusal.code == "overtaken":
                    missed = form.catch_up()
                raise
            if published.version == last:
                messages.success(request, "Nothing had changed, so there is no new version.")
                return go(member, "convention")
            messages.success(request, f"Version {published.version} is published.")
            return go(member, "convention-version", published.version)
    return page(request, member, "conventions/edit.html", form=form, rows=form.rows, missed=missed)


@project_page(Role.ANNOTATOR)
def history(request: HttpRequest, member: Member) -> HttpResponse:
    versions = member.project.conventions.defer("guidance", "labels").select_related("author")
    return page(
        request, member, "conventions/history.html", versions=versions.order_by("-version")[:VERSIONS_LISTED]
    )


@project_page(Role.ANNOTATOR)
def version(request: HttpRequest, member: Member, number: int) -> HttpResponse:
    found = conventions.get(member.project, number)
    changes = convention_diff.between(member.project, max(number - 1, 0), number)
    changed_ids = [change.label_id for change in changes]
    # New guidance or a new label can change any answer; a changed label, only its own.
    widespread = None in changed_ids or any(change.summary == convention_diff.NEW for change in changes)
    return page(
        request,
        member,
        "conventions/version.html",
        convention=found,
        changes=changes,
        changed_ids=[] if widespread else changed_ids,
    )


@project_page(Role.LEAD)
def manage_labels(request: HttpRequest, member: Member) -> HttpResponse:
    rows = member.project.labels.select_related("proposed_by", "merged_into")
    by_status = {status: [row for row in rows if row.status == status] for status in Label.Status.values}
    return page(request, member, "conventions/labels.html", **by_status)


@project_page(Role.LEAD)
@require_POST
def change_label(request: HttpRequest, member: Member) -> HttpResponse:
    form = LabelActionForm(request.POST)
    if not form.is_valid():
        raise Refused("Choose a label, and what to do with it.")
    project, action, label_id = member.project, form.cleaned_data["action"], form.cleaned_data["label"]
    if action == "merge":
        into = form.cleaned_data["into"] or label_id
        label = label_status.merge(project=project, label_id=label_id, into=into, actor=member)
        heir = labels.of(project).with_id(into)
        messages.success(request, f"Votes for “{label.name}” now count for “{heir.name}”.")
    elif action == "activate":
        label = label_status.activate(project=project, label_id=label_id, actor=member)
        messages.success(request, f"“{label.name}” is now offered to everyone.")
    else:
        label = label_status.retire(project=project, label_id=label_id, actor=member)
        messages.success(request, f"“{label.name}” is no longer offered. Its votes are kept.")
    return go(member, "convention-labels")


@project_page(Role.LEAD)
def new_round(request: HttpRequest, member: Member) -> HttpResponse:
    project = member.project
    initial = {
        "version": request.GET.get("version", project.convention_version),
        "label_ids": request.GET.getlist("label"),
    }
    form = RoundForm(project=project, initial=initial, **posted(request))
    preview = None
    if form.is_valid():
        if "open" in request.POST:
            with refusals_on(form):
                opened = rounds.start(project=project, actor=member, **form.cleaned_data)
                messages.success(request, f"Round {opened.number} is open.")
                return go(member, "convention-rounds")
        else:
            votes = rounds.outdated(project, **form.cleaned_data)
            preview = {"votes": votes.count(), "texts": votes.values("item").distinct().count()}
    known = labels.of(project)
    past = [
        (past_round, {known.with_id(pk) for pk in past_round.label_ids})
        for past_round in project.rounds.select_related("author").order_by("-number")
    ]
    return page(request, member, "conventions/rounds.html", form=form, preview=preview, rounds=past)
