"""The lead's pages for guest links and crowd batches."""

from typing import Any

from django import forms
from django.contrib import messages
from django.core.paginator import Paginator
from django.http import HttpRequest, HttpResponse, HttpResponseBase
from django.shortcuts import get_object_or_404
from django.utils.http import content_disposition_header
from django.views.decorators.cache import never_cache
from django.views.decorators.http import require_POST

from annotation.domain import batch_reviews, batches, gold, guest_links, guests
from annotation.models import Member, Role
from annotation.models.crowd import Batch, GuestLink, Outcome
from annotation.views.base import go, page, project_page
from annotation.views.downloads import attachment, download
from labelwright import links
from labelwright.forms import PercentField, posted, refusals_on

PAGE_SIZE = 50


class LinkForm(forms.ModelForm):
    days = forms.IntegerField(
        label="Open for (days)",
        initial=guest_links.DEFAULT_DAYS,
        min_value=1,
        max_value=guest_links.MOST_DAYS,
    )

    class Meta:
        model = GuestLink
        fields = ["name", "max_guests", "votes_per_guest", "needs_id", "consent", "content_warning"]
        labels = {"max_guests": "Guests, at most", "needs_id": "Guests need a participant id"}
        widgets = {"consent": forms.Textarea({"rows": 4}), "content_warning": forms.Textarea({"rows": 2})}
        help_texts = {
            "name": "Only leads see it.",
            "needs_id": "It comes with the link from Prolific or CloudResearch. Untick this for volunteers.",
            "consent": "Who you are, what the labels are for and what you pay. Markdown works.",
            "content_warning": "Say so if the texts may be upsetting. Guests read it before they agree.",
        }

    def __init__(self, **binding: Any) -> None:
        super().__init__(**binding)
        for outcome, title in Outcome.choices:
            self.fields[outcome] = forms.CharField(
                label=title, required=False, max_length=guest_links.LONGEST_EXIT
            )

    def exit_fields(self) -> list[forms.BoundField]:
        return [self[outcome] for outcome in Outcome.values]

    def settings(self) -> dict[str, Any]:
        given = dict(self.cleaned_data)
        exits = {outcome: given.pop(outcome) for outcome in Outcome.values}
        return given | {"exits": exits}


class BatchForm(forms.Form):
    platform = forms.ChoiceField(choices=Batch.Platform.choices)
    size = forms.IntegerField(
        label="Items", initial=batches.DEFAULT_SIZE, min_value=1, max_value=batches.MAX_ITEMS
    )
    gold_share = PercentField(label="Gold (%)", initial=batches.DEFAULT_GOLD_SHARE, min_value=0, max_value=50)


class ReviewForm(forms.Form):
    results = forms.FileField(label="Result file")
    flagged = forms.ChoiceField(
        label="Workers who are only flagged", choices=list(batch_reviews.FLAGGED.items())
    )


@project_page(Role.LEAD)
def link_list(request: HttpRequest, member: Member) -> HttpResponse:
    shown = Paginator(guest_links.of(member.project), PAGE_SIZE).get_page(request.GET.get("page"))
    return page(request, member, "crowd/links.html", shown=shown, has_gold=gold.items(member.project).exists)


@project_page(Role.LEAD)
def new_link(request: HttpRequest, member: Member) -> HttpResponse:
    form = LinkForm(**posted(request))
    if form.is_valid():
        with refusals_on(form):
            link = guest_links.create(project=member.project, actor=member, **form.settings())
            return go(member, "crowd-link", link.pk)
    return page(request, member, "crowd/new_link.html", form=form)


@never_cache
@project_page(Role.LEAD)
def one_link(request: HttpRequest, member: Member, link_id: int) -> HttpResponse:
    return _link_page(request, member, get_object_or_404(member.project.guest_links, pk=link_id))


@never_cache
@project_page(Role.LEAD)
@require_POST
def resume_link(request: HttpRequest, member: Member, guest_id: int) -> HttpResponse:
    subject = get_object_or_404(member.project.members, pk=guest_id, guest__isnull=False)
    url = links.absolute(guests.resume_path(member=subject, actor=member), request)
    return _link_page(request, member, subject.guest.link, resume=url, resuming=subject)


def _link_page(request: HttpRequest, member: Member, link: GuestLink, **context: Any) -> HttpResponse:
    project = member.project
    guest_links.refresh_scorecards(project)
    shown = Paginator(guest_links.guests_of(project, link), PAGE_SIZE).get_page(request.GET.get("page"))
    return page(
        request,
        member,
        "crowd/link.html",
        link=link,
        url=links.absolute(link.get_absolute_url(), request),
        exits=[(title, link.exits[outcome]) for outcome, title in Outcome.choices],
        has_gold=gold.items(project).exists(),
        shown=shown,
        rows=list(zip(shown, guest_links.work(list(shown)), strict=True)),
        **context,
    )


@project_page(Role.LEAD)
@require_POST
def revoke_link(request: HttpRequest, member: Member, link_id: int) -> HttpResponse:
    guest_links.revoke(link=get_object_or_404(member.project.guest_links, pk=link_id), actor=member)
    messages.success(
        request, "The link no longer works. Guests who were at work get the exit “No work left”."
    )
    return go(member, "crowd-link", link_id)


@project_page(Role.LEAD)
def payments(request: HttpRequest, member: Member, link_id: int | None = None) -> HttpResponseBase:
    project = member.project
    link = None if link_id is None else get_object_or_404(project.guest_links, pk=link_id)
    return download(guest_links.payments(project, link), "csv", f"{project.slug}-guests")


@project_page(Role.LEAD)
def batch_list(request: HttpRequest, member: Member) -> HttpResponseBase:
    project, reviewing = member.project, "flagged" in request.POST
    form = BatchForm(**({} if reviewing else posted(request)))
    review = ReviewForm(**(posted(request) if reviewing else {}))
    if form.is_valid():
        with refusals_on(form):
            batches.create(project=project, actor=member, **form.cleaned_data)
            messages.success(request, "The batch is ready to download.")
            return go(member, "crowd-batches")
    if review.is_valid():
        with refusals_on(review):
            return review_file(member, **review.cleaned_data)
    shown = Paginator(project.batches.order_by("-pk"), PAGE_SIZE).get_page(request.GET.get("page"))
    return page(request, member, "crowd/batches.html", form=form, review=review, shown=shown)


@project_page(Role.LEAD)
def batch_download(request: HttpRequest, member: Member, batch_id: int, part: str) -> HttpResponseBase:
    return batch_file(get_object_or_404(member.project.batches, pk=batch_id), part)


@project_page(Role.LEAD)
@require_POST
def close_batch(request: HttpRequest, member: Member, batch_id: int) -> HttpResponse:
    batches.close(batch=get_object_or_404(member.project.batches, pk=batch_id), actor=member)
    messages.success(request, "The batch is closed. Its items that still want votes can go out again.")
    return go(member, "crowd-batches")


def batch_file(batch: Batch, part: str) -> HttpResponseBase:
    stem = f"{batch.project.slug}-batch-{batch.pk}"
    if part == "tasks":
        return download(batches.task_file(batch), batches.FORMATS[batch.platform], stem)
    disposition = content_disposition_header(True, f"{stem}.html") or ""
    return HttpResponse(batches.page(batch), headers={"Content-Disposition": disposition})


def review_file(member: Member, **given: Any) -> HttpResponseBase:
    chunks, format = batch_reviews.write(project=member.project, actor=member, **given)
    return attachment(chunks, format, f"{member.project.slug}-review")
