"""The lead's page for gold and the qualification's rules, and the page on which a newcomer qualifies."""

from django import forms
from django.contrib import messages
from django.core.paginator import Paginator
from django.http import HttpRequest, HttpResponse
from django.shortcuts import get_object_or_404, redirect
from django.urls import reverse
from django.views.decorators.cache import never_cache
from django.views.decorators.http import require_POST

from annotation.domain import gold, labels, qualification
from annotation.models import Item, Member, Role
from annotation.views.base import go, page, project_page
from annotation.views.review import choices, chosen_answer
from labelwright.errors import Refused
from labelwright.forms import PercentField, posted, refusals_on

PAGE_SIZE = 25
ADVISED = 15


class ExamForm(forms.Form):
    required = forms.BooleanField(label="Newcomers must qualify before they label", required=False)
    practice_items = forms.IntegerField(min_value=0, max_value=100)
    test_items = forms.IntegerField(label="Items in the test", min_value=1, max_value=100)
    pass_mark = PercentField(label="Pass mark (%)", min_value=0, max_value=100)


class NoteForm(forms.Form):
    text = forms.CharField(max_length=gold.LONGEST_NOTE, required=False)


@project_page(Role.LEAD)
def gold_page(request: HttpRequest, member: Member) -> HttpResponse:
    project = member.project
    rules = qualification.exam(project)
    form = ExamForm(**posted(request), initial={"required": project.requires_qualification, **vars(rules)})
    if form.is_valid():
        with refusals_on(form):
            qualification.configure(project=project, actor=member, **form.cleaned_data)
            messages.success(request, "The qualification is saved.")
            return go(member, "gold")
    listed = Paginator(gold.items(project).select_related("gold_note").order_by("-pk"), PAGE_SIZE)
    shown = listed.get_page(request.GET.get("page"))
    results, counts, known = gold.results(project, list(shown)), gold.per_answer(project), labels.of(project)
    covered = {label for answer in counts for label in known.of(answer)}
    return page(
        request,
        member,
        "quality/gold.html",
        form=form,
        shown=shown,
        rows=[
            (item, *results[item.pk], results[item.pk][1] >= 3 * max(results[item.pk][0], 1))
            for item in shown
        ],
        counts=counts.most_common(20),
        missing=[label for label in known.active if label not in covered],
        advised=ADVISED + (rules.practice_items + rules.test_items) * project.requires_qualification,
    )


@project_page(Role.LEAD)
@require_POST
def change_gold(request: HttpRequest, member: Member, item_id: int) -> HttpResponse:
    item = get_object_or_404(gold.items(member.project), pk=item_id)
    if "remove" in request.POST:
        gold.unmake(project=member.project, items=Item.objects.filter(pk=item.pk), actor=member)
        messages.success(request, "The item is no longer gold.")
    elif (form := NoteForm(request.POST)).is_valid():
        gold.explain(item=item, **form.cleaned_data)
        messages.success(request, "The explanation is saved.")
    else:
        raise Refused(f"An explanation is plain text of up to {gold.LONGEST_NOTE:,} characters.")
    number = request.POST.get("page", "")
    return redirect(
        f"{reverse('gold', args=[member.project.slug])}?page={number if number.isdecimal() else 1}"
    )


class StepForm(forms.Form):
    number = forms.IntegerField(min_value=1, max_value=1000)


@never_cache
@project_page(Role.ANNOTATOR, guests=True)
def qualify(request: HttpRequest, member: Member) -> HttpResponse:
    project = member.project
    step = StepForm(request.POST if request.method == "POST" else request.GET)
    number = step.cleaned_data["number"] if step.is_valid() else 0
    if request.method == "POST":
        if not number:
            qualification.start(member=member)
            return go(member, "qualification")
        answer = chosen_answer(project, request.POST.getlist("label"))
        qualification.answer(member=member, number=number, answer=answer)
        return redirect(f"{request.path}?number={number}")
    status, rules = qualification.status(member), qualification.exam(project)
    is_guest = member.user is not None and member.user.is_guest
    if status.stage == "not_needed":
        return go(member, "label")
    if is_guest and status.stage == "failed":
        return go(member, "guest-exit")
    answered = status.questions[number - 1] if 0 < number < status.number else None
    lesson = answered and qualification.lesson(project, answered)
    question = answered if lesson else status.next
    same_stage = [other for other in status.questions if question and other.practice == question.practice]
    return page(
        request,
        member,
        "quality/qualification.html",
        frame="base.html" if is_guest else "project.html",
        status=status,
        rules=rules,
        earned=bool(status.test) and status.reaches(rules.pass_mark),
        lesson=lesson,
        question=question,
        place=same_stage.index(question) + 1 if question else 0,
        of=len(same_stage),
        shown=qualification.shown_columns(project, question) if question else {},
        choices=choices(project),
        labels=labels.of(project).active,
    )
