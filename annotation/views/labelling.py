from django import forms
from django.http import HttpRequest, HttpResponse
from django.views.decorators.cache import never_cache

from annotation.api.labelling import own_vote, screen_state
from annotation.domain import label_status, labels, own_votes, public_ids
from annotation.models import Member, Role
from annotation.views.base import page, project_page
from labelwright.errors import NotFound

# Named in the page, so that the browser fetches them together and not one import after another.
MODULES = (
    "convention",
    "courier",
    "dom",
    "keys",
    "outbox",
    "picker",
    "proposals",
    "search",
    "stage",
    "status",
)


class OwnVotesForm(forms.Form):
    q = forms.CharField(label="Text", required=False, max_length=200, widget=forms.SearchInput)
    label = forms.TypedChoiceField(required=False, coerce=int, empty_value=None)
    kind = forms.ChoiceField(
        label="Show",
        required=False,
        choices=[("", "All"), *((kind, kind.title()) for kind in own_votes.KINDS)],
    )
    before = forms.IntegerField(required=False, min_value=1, max_value=2**62)

    def __init__(self, request: HttpRequest, member: Member) -> None:
        super().__init__(request.GET)
        offered = [(label.pk, label.name) for label in label_status.offered_to(member)]
        self.fields["label"].choices = [("", "Any"), *offered]  # type: ignore[attr-defined]


@never_cache
@project_page(Role.ANNOTATOR, guests=True)
def label(request: HttpRequest, member: Member, item_id: int | None = None) -> HttpResponse:
    """With an `item_id`, the screen shows that one text, to correct the member's vote on it."""
    project, correcting = member.project, None
    if item_id is not None:
        real_id = public_ids.reveal(project, item_id) if item_id < public_ids.LIMIT else 0
        vote = own_votes.live(member).filter(item=real_id).first()
        if vote is None:
            raise NotFound("You have no vote on this item. A new round may have sent it back to the queue.")
        correcting = own_vote(member, vote)
    return page(
        request,
        member,
        "labelling/screen.html",
        start={"state": screen_state(request, member), "correcting": correcting},
        modules=MODULES,
        has_labels=bool(labels.of(project).active),
        takes_proposals=label_status.takes_proposals(project),
    )


@never_cache
@project_page(Role.ANNOTATOR)
def my_votes(request: HttpRequest, member: Member) -> HttpResponse:
    form = OwnVotesForm(request, member)
    votes, before = own_votes.page(member, **form.cleaned_data) if form.is_valid() else ([], None)
    rows = [(vote, public_ids.conceal(member.project, vote.item_id)) for vote in votes]
    return page(request, member, "labelling/my_votes.html", form=form, rows=rows, before=before)
