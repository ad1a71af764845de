"""Writing the convention: guidance, and the labels' names, definitions, examples and order."""

from collections import Counter
from collections.abc import Iterator, Mapping, Sequence
from typing import Any

from annotation.domain import convention_diff, conventions, labels, slots
from annotation.domain.locks import locked
from annotation.models import Convention, Label, Member, Project
from labelwright.errors import Conflict, Refused

MAX_GUIDANCE, MAX_DEFINITION, MAX_NOTE = 50_000, 5000, 1000
MAX_EXAMPLES, MAX_EXAMPLE = 100, 1000
EXAMPLE_FIELDS = ("examples", "counter_examples")
FIELDS = ("name", "group", "definition", *EXAMPLE_FIELDS)


def edit(
    *,
    project: Project,
    actor: Member | None,
    guidance: str | None = None,
    drafts: Sequence[Mapping[str, Any]] = (),
    order: Sequence[int] = (),
    note: str = "",
    base: int | None = None,
) -> Convention:
    """Publish the changes as one version. What is not given stays as it is.

    A draft holds any of FIELDS for the label with its `id`, or else with its `name`, or else for a new label.
    `order` lists ids; labels that it leaves out follow them. With `base`, the version that the author
    started from, it refuses to overwrite what someone else has changed since.
    """
    with locked(project):
        rows = {label.pk: label for label in project.labels.exclude(status=Label.Status.MERGED)}
        known = labels.latest(project)
        by_name = {labels.fold(label.name): label for label in rows.values()}
        new: list[Label] = []
        changed = set()
        for draft in drafts:
            if "id" in draft:
                label = rows.get(draft["id"])
                if label is None:
                    raise Conflict(f"There is no label with the id {draft['id']}. It may have been merged.")
            elif label := by_name.get(labels.fold(draft.get("name", ""))):
                if label.status != Label.Status.ACTIVE:
                    raise Conflict(f"There is a {label.status} label “{label.name}”. Use that one.")
            else:
                label = labels.blank(project, len(known.all) + len(new))
                new.append(label)
            _apply(draft, label)
            changed.add(label.pk)
        _check_names([*rows.values(), *new])
        labels.check_count(project, len(known.active) + len(new))
        edited = [rows[pk] for pk in changed if pk]
        if guidance is not None:
            guidance = clean_text(guidance, "The guidance", MAX_GUIDANCE)
        if base is not None and (clashes := list(_clashes(project, base, guidance, edited, order))):
            raise Conflict(
                f"Nothing was published, because someone else has also changed {', '.join(clashes)}.",
                code="overtaken",
            )
        Label.objects.bulk_update(edited, [*FIELDS, "former_names"], batch_size=100)
        Label.objects.bulk_create(new)
        if order:
            _reorder(project, [known.with_id(pk).pk for pk in order])
        if guidance is not None:
            project.guidance = guidance
            project.save(update_fields=["guidance"])
        if new or order:  # Agreement depends on how many labels there are, and on a scale's order.
            slots.reopen(project)
        return conventions.publish(project=project, actor=actor, note=clean_text(note, "The note", MAX_NOTE))


def add_example(
    *, project: Project, label: Label, text: str, actor: Member | None, counter: bool = False
) -> Convention:
    return _set_example(project, label, text, actor, counter=counter, present=True)


def remove_example(
    *, project: Project, label: Label, text: str, actor: Member | None, counter: bool = False
) -> Convention:
    return _set_example(project, label, text, actor, counter=counter, present=False)


def clean_text(text: str, what: str, most: int) -> str:
    text = "\n".join(text.replace("\0", "").splitlines()).strip()
    if len(text) > most:
        raise Refused(f"{what} can have {most:,} characters, not {len(text):,}.")
    return text


def _set_example(
    project: Project, label: Label, text: str, actor: Member | None, *, counter: bool, present: bool
) -> Convention:
    field = EXAMPLE_FIELDS[counter]
    text = " ".join(text.split())
    if len(text) > MAX_EXAMPLE:
        text = f"{text[: MAX_EXAMPLE - 1]}…"
    with locked(project):
        label = labels.latest(project).with_id(label.pk)
        examples = getattr(label, field)
        examples = [*examples, text] if present else [other for other in examples if other != text]
        return edit(project=project, actor=actor, drafts=[{"id": label.pk, field: examples}])


def _apply(draft: Mapping[str, Any], label: Label) -> None:
    name = labels.clean_name(draft.get("name", label.name).replace("\0", ""))
    if label.pk and name != label.name:
        label.former_names = list(dict.fromkeys([*label.former_names, label.name]))
    label.name = name
    label.group = clean_text(draft.get("group", label.group), f"The group of “{name}”", labels.MAX_NAME)
    label.definition = clean_text(
        draft.get("definition", label.definition), f"The definition of “{name}”", MAX_DEFINITION
    )
    for field in EXAMPLE_FIELDS:
        cleaned = (
            clean_text(" ".join(text.split()), f"An example of “{name}”", MAX_EXAMPLE)
            for text in draft.get(field, getattr(label, field))
        )
        examples = list(dict.fromkeys(filter(None, cleaned)))
        if len(examples) > MAX_EXAMPLES:
            raise Refused(f"“{name}” can have {MAX_EXAMPLES} examples of each kind, not {len(examples):,}.")
        setattr(label, field, examples)


def _clashes(
    project: Project, base: int, guidance: str | None, edited: Sequence[Label], order: Sequence[int]
) -> Iterator[str]:
    """What has changed since `base`, and would now change again."""
    project.refresh_from_db(fields=["convention_version"])
    then, now = conventions.get(project, base), conventions.get(project, project.convention_version)
    if guidance is not None and then.guidance != now.guidance != guidance:
        yield "the guidance"
    before, after = convention_diff.by_id(then), convention_diff.by_id(now)
    for label in edited:
        if (old := before.get(label.pk)) and (theirs := after.get(label.pk)):
            for field, title in convention_diff.TITLES.items():
                if old[field] != theirs[field] != getattr(label, field):
                    yield f"the {title.lower()} of “{theirs['name']}”"
    if convention_diff.reordered(before, after) and convention_diff.reordered(after, order):
        yield "the order of the labels"


def _check_names(everything: Sequence[Label]) -> None:
    uses = Counter(labels.fold(label.name) for label in everything)
    for label in everything:
        if uses[labels.fold(label.name)] > 1:
            raise Conflict(f"Two labels would be called “{label.name}”. To make them one, merge them.")


def _reorder(project: Project, first: Sequence[int]) -> None:
    place = {label_id: index for index, label_id in enumerate(first)}
    rows = sorted(project.labels.all(), key=lambda label: place.get(label.pk, len(first)))
    for position, label in enumerate(rows):
        label.position = position
    Label.objects.bulk_update(rows, ["position"], batch_size=200)
