"""Embeddings, computed once per text and shared out among the workers."""

import hashlib
import logging
from collections.abc import Iterator, Sequence
from itertools import islice

import numpy as np

from annotation.models import Item, Project
from labelwright import jobs
from training.domain import run_files
from training.learn.dataset import Dataset
from training.learn.embedding import Embedder, Embeddings, EmbeddingUnavailable, load_embedder
from training.learn.progress import Progress, part, silent
from training.learn.settings import Settings
from training.models.runs import Embedding, Run

logger = logging.getLogger(__name__)

BATCH = 500
MIN_CHUNK = 1000
MAX_CHUNKS = 32  # Each chunk reads the snapshot up to its own end.


def vectors(
    *,
    project: Project,
    embedder: Embedder,
    item_ids: Sequence[int],
    texts: Sequence[str],
    progress: Progress = silent,
) -> np.ndarray:
    """One row per cleaned text, from the cache where it has one."""
    rows = np.empty((len(texts), embedder.size), np.float32)
    for batch in _batches(len(texts)):
        progress(batch.start / len(texts), "Embedding texts")
        digests = [_digest(embedder, text) for text in texts[batch]]
        cached = Embedding.objects.filter(project=project, digest__in=digests)
        found = {digest: bytes(vector) for digest, vector in cached.values_list("digest", "vector")}
        new = []
        for digest, item_id, text in zip(digests, item_ids[batch], texts[batch], strict=True):
            if digest not in found:
                found[digest] = embedder.embed([text]).astype("<f4").tobytes()
                new.append(Embedding(project=project, digest=digest, item_id=item_id, vector=found[digest]))
        _store(new)
        rows[batch] = np.frombuffer(b"".join(found[each] for each in digests), "<f4").reshape(
            len(digests), -1
        )
    return rows


def for_run(
    *, run: Run, dataset: Dataset, settings: Settings, progress: jobs.Progress, start: float, end: float
) -> Embeddings | None:
    """None if the run needs no embeddings or the embedding model is out of reach."""
    if not settings.wants_embeddings(dataset):
        return None
    loaded = start + (end - start) * 0.1
    try:
        embedder = load_embedder(settings.embedding_model, part(progress, start, loaded))
    except EmbeddingUnavailable as error:
        logger.warning("%s", error)
        return None
    texts = settings.embedding_texts(dataset)
    missing = _missing(run.project, embedder, texts)
    size = max(MIN_CHUNK, -(-len(missing) // MAX_CHUNKS))
    if len(missing) > size:
        starts = missing[::size]
        chunks = [
            jobs.enqueue(
                embed_chunk, scope=run.project_id, parent=progress.job, run_id=run.pk, first=first, stop=stop
            )
            for first, stop in zip(starts, [*starts[1:], len(texts)], strict=True)
        ]
        jobs.gather(progress, chunks, start=loaded, end=end)
        loaded = end
    rows = vectors(
        project=run.project,
        embedder=embedder,
        item_ids=dataset.ids.tolist(),
        texts=texts,
        progress=part(progress, loaded, end),
    )
    return Embeddings(rows, embedder.fingerprint)


@jobs.handler("Embedding texts", long=True)
def embed_chunk(progress: jobs.Progress, *, run_id: int, first: int, stop: int) -> None:
    run = Run.objects.get(pk=run_id)
    settings = Settings.from_json(run.settings)
    try:
        embedder = load_embedder(settings.embedding_model)
    except EmbeddingUnavailable:
        return  # This host lacks the model. The run's own has it, and embeds whatever is left.
    with run_files.streamed_snapshot(run) as (_, stream):
        examples = list(islice(stream, first, stop))
    vectors(
        project=run.project,
        embedder=embedder,
        item_ids=[example.id for example in examples],
        texts=settings.embedding_texts(Dataset(examples, {})),
        progress=progress,
    )


def forget(*, project: Project, item_ids: Sequence[int]) -> None:
    for batch in _batches(len(item_ids)):
        Embedding.objects.filter(project=project, item_id__in=item_ids[batch]).delete()


def _store(new: list[Embedding]) -> None:
    if new:
        Embedding.objects.bulk_create(new, ignore_conflicts=True)
        # An item may have been erased while its text was being embedded.
        ids = {each.item_id for each in new}
        gone = ids - set(Item.objects.filter(pk__in=ids).values_list("pk", flat=True))
        forget(project=new[0].project, item_ids=list(gone))


def _missing(project: Project, embedder: Embedder, texts: Sequence[str]) -> list[int]:
    """The positions of the texts that the cache lacks."""
    cached = set(Embedding.objects.filter(project=project).values_list("digest", flat=True))
    return [position for position, text in enumerate(texts) if _digest(embedder, text) not in cached]


def _digest(embedder: Embedder, text: str) -> str:
    return hashlib.blake2b(f"{embedder.fingerprint} {text}".encode(), digest_size=16).hexdigest()


def _batches(count: int) -> Iterator[slice]:
    return (slice(start, start + BATCH) for start in range(0, count, BATCH))
