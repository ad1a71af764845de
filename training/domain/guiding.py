"""The job in which a model orders the queue and makes suggestions.

The model is its own, fitted on the training side alone. A served one has learned from the test items, and it
knows the gold answers and the first votes by heart, so its suggestions would give them away.
"""

import logging
from collections.abc import Sequence
from dataclasses import replace
from typing import TYPE_CHECKING, Any

import numpy as np
from django.db.models import QuerySet

from annotation import answers
from annotation.domain import finals, labels, slots
from annotation.domain.locks import locked
from annotation.models import Item, Project, Suggestion
from labelwright import jobs
from training.domain import embeddings, plans, retraining, snapshots
from training.learn import active
from training.learn.dataset import Dataset, Example
from training.learn.embedding import Embeddings, EmbeddingUnavailable, load_embedder
from training.learn.progress import Progress, part
from training.learn.settings import Settings
from training.models.assist import Assistance

if TYPE_CHECKING:
    from training.learn.guide import Guide

logger = logging.getLogger(__name__)

SOURCE = "Labelwright's model"
LEARNED, POOL, SUGGESTED, STARTED = 10_000, 10_000, 3000, 2000
LEAST_STEP, MOST_STEP = 50, 750
RANKED = 9  # As many as there are digit keys.


def warm_up(project: Project) -> int:
    """The labels to gather from a diverse sample, before a model's doubts mean anything."""
    return min(max(LEAST_STEP, 4 * len(labels.of(project).active)), MOST_STEP)


def step(project: Project, labelled: int) -> int:
    """How many more final labels call for the next update."""
    return min(max(LEAST_STEP, labelled // 5, warm_up(project) - labelled), MOST_STEP)


@jobs.handler("Updating the model's help", long=True)
def update_job(progress: jobs.Progress, *, project_id: int) -> dict[str, Any]:
    from training.learn.guide import fit_guide

    project = Project.objects.get(pk=project_id)
    finals.refresh(project)
    project.refresh_from_db()
    steering = Assistance.objects.filter(project=project, active_learning=True).exists()
    suggesting, labelled = project.suggestion_source == SOURCE, retraining.labelled(project)
    Assistance.objects.filter(project=project).update(
        updated_at_labels=labelled, updated_at_revision=project.revision
    )
    settings = replace(plans.settings_for(project, **retraining.recipe(project)), search=False)
    wanted = Item.objects.visible(project).filter(slots__gt=0).order_by("rank")
    fresh = wanted.filter(is_test=False, vote_count=0)
    pool = _examples(project, fresh[: POOL if steering else SUGGESTED])
    result = {"learned_from": 0, "ordered": 0, "by_doubt": False, "suggested": 0}
    if not (steering or suggesting) or not wanted.exists():
        return result

    reader = _Reader(project, settings)
    learned = _learned(project)
    vectors = reader.vectors(learned.examples, part(progress, 0, 0.2))
    guide = fit_guide(learned, settings, vectors, part(progress, 0.2, 0.4))
    result["learned_from"] = len(learned) if guide else 0
    vectors = reader.vectors(pool, part(progress, 0.4, 0.8))
    chosen: list[Example] = []
    if steering:
        progress(0.8, "Choosing what to label next")
        doubting = guide if labelled >= warm_up(project) else None
        count = round(step(project, labelled) * (1 - project.test_share))
        chosen = _choose(project, pool, vectors, doubting, count, seed=labelled)
        result |= {"ordered": len(chosen), "by_doubt": doubting is not None}
    if suggesting and guide:
        training_side = Item.objects.visible(project).filter(is_test=False)
        gold = _examples(project, training_side.filter(gold_answer__isnull=False)[:LEARNED])
        begun = _examples(project, wanted.filter(is_test=False, vote_count__gt=0)[:SUGGESTED])
        shown = list({each.id: each for each in (*gold, *begun, *chosen, *pool[:SUGGESTED])}.values())
        _suggest(project, guide, shown, reader.vectors(shown, part(progress, 0.85, 0.95)))
        result["suggested"] = len(shown)
    if steering:
        _reorder(project, wanted, [each.id for each in chosen])
    return result


class _Reader:
    """Embeds through the project's cache, if the recipe wants embeddings and they can be had."""

    def __init__(self, project: Project, settings: Settings) -> None:
        self.project, self.settings, self.offline = project, settings, False

    def vectors(self, examples: Sequence[Example], progress: Progress) -> Embeddings | None:
        texts = Dataset(examples, {})
        if self.offline or not self.settings.wants_embeddings(texts):
            return None
        try:
            embedder = load_embedder(self.settings.embedding_model, progress)
        except EmbeddingUnavailable as error:
            logger.warning("%s", error)
            self.offline = True
            return None
        rows = embeddings.vectors(
            project=self.project,
            embedder=embedder,
            item_ids=texts.ids.tolist(),
            texts=self.settings.embedding_texts(texts),
            progress=progress,
        )
        return Embeddings(rows, embedder.fingerprint)


def _examples(project: Project, items: QuerySet[Item]) -> list[Example]:
    known = labels.of(project)
    return [
        Example(
            pk,
            text,
            tuple(label.pk for label in known.of(answer or "")),
            group=group or "",
            columns=data or {},
        )
        for pk, text, answer, group, data in items.values_list("pk", "text", "answer", "group", "data")
    ]


def _learned(project: Project) -> Dataset:
    names = {label.pk: label.name for label in labels.of(project).active}
    newest = _examples(project, snapshots.labelled(project).filter(is_test=False).order_by("-pk")[:LEARNED])
    usable = [
        each
        for each in reversed(newest)
        if names.keys() >= set(each.labels) and (project.is_multilabel or len(each.labels) == 1)
    ]
    return Dataset(usable, names, project.is_multilabel)


def _probabilities(guide: "Guide", examples: Sequence[Example], vectors: Embeddings | None) -> np.ndarray:
    texts, rows = [each.text for each in examples], [each.columns for each in examples]
    return guide.model.probabilities(texts, rows, vectors.vectors if vectors else None, strict=False)


def _choose(
    project: Project,
    pool: Sequence[Example],
    vectors: Embeddings | None,
    guide: "Guide | None",
    count: int,
    seed: int,
) -> list[Example]:
    """Two batches, so that people do not run out of chosen items while the next update is made."""
    if not pool:
        return []
    texts = [each.text or " ".join(f"{name}_{cell}" for name, cell in each.columns.items()) for each in pool]
    points = vectors.vectors if vectors else active.text_vectors(texts)
    chances = _probabilities(guide, pool, vectors) if guide else None
    left, chosen = np.arange(len(pool)), []
    for _ in range(2):
        doubts = None if chances is None else chances[left]
        batch = active.select(points[left], count, doubts, project.is_multilabel, seed)
        chosen += [pool[position] for position in left[batch]]
        left = np.delete(left, batch)
    return chosen


def _reorder(project: Project, wanted: QuerySet[Item], chosen: list[int]) -> None:
    """Begun items are finished first. Test items keep their share of the queue, and their random order."""
    share = project.test_share
    ids = wanted.values_list("pk", flat=True)
    begun = list(ids.filter(vote_count__gt=0)[:STARTED])
    tested = list(ids.filter(is_test=True, vote_count=0)[: round(len(chosen) * share / (1 - share))])
    places = [((index + 0.5) / len(side), pk) for side in (chosen, tested) for index, pk in enumerate(side)]
    with locked(project):
        # It may have been switched off while this was worked out.
        if Assistance.objects.filter(project=project, active_learning=True).exists():
            slots.prioritise(project, [*begun, *(pk for _, pk in sorted(places))])


def _suggest(project: Project, guide: "Guide", shown: Sequence[Example], vectors: Embeddings | None) -> None:
    if not shown:
        return
    model, chances = guide.model, _probabilities(guide, shown, vectors)
    for row, each in enumerate(shown):
        chances[row] = guide.out_of_fold.get(each.id, chances[row])
    rankings = np.array(model.label_ids)[np.argsort(-chances, axis=1)[:, :RANKED]].tolist()
    suggestions = {
        each.id: Suggestion(
            project=project,
            item_id=each.id,
            source=SOURCE,
            answer=answers.encode(given),
            confidence=top,
            ranking=",".join(map(str, ranking)),
        )
        for each, given, top, ranking in zip(
            shown, model.decide(chances), chances.max(axis=1).tolist(), rankings, strict=True
        )
    }
    ids = list(suggestions)
    # Gold comes first in the list and is stored last, so that it never stands out by having a suggestion.
    for start in reversed(range(0, len(ids), 1000)):
        with locked(project):
            still_there = Item.objects.filter(pk__in=ids[start : start + 1000]).values_list("pk", flat=True)
            Suggestion.objects.bulk_create(
                [suggestions[pk] for pk in still_there],
                update_conflicts=True,
                unique_fields=["item", "source"],
                update_fields=["answer", "confidence", "ranking"],
            )
