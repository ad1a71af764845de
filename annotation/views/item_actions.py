"""What a lead does to items, from the list or from an item's page."""

from django.contrib import messages
from django.http import HttpRequest, HttpResponse, QueryDict
from django.shortcuts import get_object_or_404, redirect
from django.urls import reverse
from django.views.decorators.http import require_POST
from rest_framework import serializers

from annotation.api.item_input import MAX_IDS, Ids, ItemFilter, for_page
from annotation.domain import bulk, erasing, labels
from annotation.models import Member, Role
from annotation.views.base import go, page, project_page
from labelwright.errors import Refused
from labelwright.models import Job


class ActionForm(serializers.Serializer):
    action = serializers.ChoiceField(list(bulk.ACTIONS))
    ids = Ids(max_length=MAX_IDS)
    everything = serializers.BooleanField(required=False)
    filters = serializers.CharField(default="")
    label_ids = Ids(max_length=labels.MAX_LABELS)
    none_of_these = serializers.BooleanField(required=False)
    from_item = serializers.BooleanField(required=False)
    confirmed = serializers.IntegerField(required=False, help_text="How many items they agreed to erase.")


@project_page(Role.LEAD)
@require_POST
def act(request: HttpRequest, member: Member) -> HttpResponse:
    project, given = member.project, for_page(ActionForm, request.POST)
    action, filters = given["action"], QueryDict(given["filters"])
    if not (given.get("ids") or given["everything"]):
        raise Refused("Select some items first.")
    ids = None if given["everything"] else given["ids"]
    items = bulk.chosen(project, ids=ids, filters=for_page(ItemFilter, filters))
    listing = f"{reverse('items', args=[project.slug])}?{filters.urlencode()}".rstrip("?")
    back = reverse("item", args=[project.slug, ids[0]]) if ids and given["from_item"] else listing
    # If more items have come to match since they were asked, they are asked again.
    if action == "erase" and given.get("confirmed") != items.count():
        plan = bulk.preview_erasure(actor=member, items=items)
        shown = {"sample": items.order_by("pk")[:5], "duplicates": erasing.duplicates_left(project, items)}
        return page(request, member, "items/erase.html", given=given, plan=plan, back=back, **shown)
    chosen = [labels.of(project).with_id(pk) for pk in given.get("label_ids", ())]
    named = action in bulk.NEED_ANSWER and (chosen or given["none_of_these"])
    done = bulk.start(
        actor=member, action=action, items=items, answer=labels.answer_of(project, chosen) if named else None
    )
    if done.job:
        return go(member, "items-job", done.job.pk)
    messages.success(request, bulk.in_words(action, done.items))
    return redirect(back)


@project_page(Role.LEAD)
def action_job(request: HttpRequest, member: Member, job_id: int) -> HttpResponse:
    job = get_object_or_404(Job, scope=member.project_id, handler__startswith=f"{bulk.__name__}.", pk=job_id)
    return page(request, member, "items/job.html", job=job)
