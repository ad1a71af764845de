from django import forms
from django.contrib import messages
from django.http import HttpRequest, HttpResponse
from django.shortcuts import get_object_or_404, redirect, render
from django.views.decorators.http import require_POST
from django_htmx.http import HttpResponseClientRefresh

from accounts.models import User
from accounts.pages import user_page
from annotation.domain import access, projects
from annotation.models import Member, Project, Role
from annotation.views.base import page, project_page
from labelwright.errors import Refused
from labelwright.forms import posted, refusals_on
from labelwright.models import Job


class NewProjectForm(forms.Form):
    name = forms.CharField(max_length=200, widget=forms.TextInput({"autofocus": True}))
    question = forms.CharField(
        max_length=300,
        required=False,
        help_text="What annotators are asked, such as “How does the writer feel?”",
    )
    kind = forms.ChoiceField(
        label="Each item gets",
        initial=Project.Kind.MULTICLASS,
        widget=forms.RadioSelect,
        choices=[
            (Project.Kind.BINARY, "One of two labels (binary)"),
            (Project.Kind.MULTICLASS, "One of several labels (multiclass)"),
            (Project.Kind.MULTILABEL, "Any number of labels (multilabel)"),
        ],
    )
    labels = forms.CharField(
        required=False,
        widget=forms.Textarea({"rows": 4}),
        help_text="One per line. Leave it empty if your file already has labels.",
    )


@user_page()
def project_list(request: HttpRequest, user: User) -> HttpResponse:
    return render(request, "projects/list.html", {"projects": access.projects_of(user)})


@user_page(site_admin=True)
def new_project(request: HttpRequest, user: User) -> HttpResponse:
    form = NewProjectForm(**posted(request))
    if form.is_valid():
        names = [line for line in form.cleaned_data.pop("labels").splitlines() if line.strip()]
        with refusals_on(form):
            return redirect(projects.create(creator=user, label_names=names, **form.cleaned_data))
    return render(request, "projects/new.html", {"form": form})


@project_page(Role.ADMIN)
@require_POST
def delete_project(request: HttpRequest, member: Member) -> HttpResponse:
    if request.POST.get("confirm", "").strip() != member.project.slug:
        raise Refused(f"Type “{member.project.slug}” to delete the project.")
    projects.delete(project=member.project)
    messages.success(request, f"{member.project.name} was deleted.")
    return redirect("projects")


@project_page(Role.LEAD)
def job(request: HttpRequest, member: Member, job_id: int) -> HttpResponse:
    found = get_object_or_404(Job, scope=member.project_id, pk=job_id)
    return (
        HttpResponseClientRefresh()
        if found.finished
        else page(request, member, "projects/job.html", job=found)
    )
