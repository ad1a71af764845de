"""Narrows a search to the few items that can match, in the same way on both databases.

Every three characters in a row hash to one of BUCKETS. A slice has a bit for each item of a segment of ids, set
if its text has a trigram in that bucket. A word can only be in the items whose bits are set in all its slices.
The index only rules items out, and newer items are all candidates, so no result depends on how far it has got.
"""

import zlib
from collections.abc import Iterable, Sequence
from functools import cache, reduce

import numpy as np
from django.db.models import F, Max

from annotation.domain import letter_case
from annotation.domain.locks import locked
from annotation.models import Item, Project
from annotation.models.search import SearchIndex, SearchSlice
from labelwright import jobs

BUCKET_BITS = 10
BUCKETS = 1 << BUCKET_BITS
SEGMENT = 16_384
BATCH_CHARACTERS = 100_000
# So many new items are quickly read one by one.
UNINDEXED = 3000
# With more candidates, matches are common, and reading the items in order soon finds a page of them.
MAX_CANDIDATES = 20_000
# More of a term's trigrams would rule out little more.
TERM_CHARACTERS = 16


def candidates(project: Project, terms: Sequence[Sequence[str]]) -> list[int] | None:
    """Ids of all the items that may hold a spelling of every term; None if the index is no help."""
    telling = [
        [set(_buckets(spelling[:TERM_CHARACTERS]).tolist()) for spelling in spellings]
        for spellings in terms
        if min(map(len, spellings)) >= 3
    ]
    if not telling or not (index := SearchIndex.objects.filter(pk=project.pk, last_item__gt=0).first()):
        return None
    wanted = set().union(*(buckets for spellings in telling for buckets in spellings))
    slices = index.slices.filter(bucket__in=wanted, segment__lte=index.last_item // SEGMENT)
    segments: dict[int, dict[int, bytes]] = {}
    for segment, bucket, stored in slices.values_list("segment", "bucket", "bits"):
        segments.setdefault(segment, {})[bucket] = bytes(stored)
    found: list[int] = []
    for segment, packed in segments.items():
        ids = _holding(telling, packed) + segment * SEGMENT
        found += ids[ids <= index.last_item].tolist()
        if len(found) > MAX_CANDIDATES:
            return None
    newer = Item.objects.filter(project=project, pk__gt=index.last_item).order_by("pk")
    found += newer.values_list("pk", flat=True)[: MAX_CANDIDATES + 1]
    return found if len(found) <= MAX_CANDIDATES else None


def _holding(terms: list[list[set[int]]], packed: dict[int, bytes]) -> np.ndarray:
    bits = {bucket: np.frombuffer(zlib.decompress(stored), np.uint8) for bucket, stored in packed.items()}
    per_term = (
        reduce(
            np.bitwise_or, (reduce(np.bitwise_and, map(bits.__getitem__, buckets)) for buckets in spellings)
        )
        for spellings in terms
    )
    return np.flatnonzero(np.unpackbits(reduce(np.bitwise_and, per_term)))


def forget(project: Project) -> None:
    """Call it in the transaction that changes stored texts."""
    SearchIndex.objects.filter(pk=project.pk).update(last_item=0, generation=F("generation") + 1)


def erase(project: Project, item_ids: Iterable[int]) -> None:
    """Even its bits say something about a text."""
    with locked(project):
        forget(project)
        SearchSlice.objects.filter(index=project.pk, segment__in={pk // SEGMENT for pk in item_ids}).delete()


def extend_soon(project: Project) -> None:
    last = SearchIndex.objects.filter(pk=project.pk).values_list("last_item", flat=True).first() or 0
    newer = Item.objects.filter(project=project, pk__gt=last).order_by("pk")
    # An import that is still being written has the machine's attention; its end brings us back here.
    if (
        newer[UNINDEXED:].exists()
        and not project.imports.filter(job__state="running", published=False).exists()
    ):
        jobs.enqueue(extend, scope=project.pk, single=True, project_id=project.pk)


@jobs.handler("Indexing for search")
def extend(progress: jobs.Progress, *, project_id: int) -> None:
    if not (project := Project.objects.filter(pk=project_id).first()):
        return
    items = Item.objects.filter(project=project).order_by("pk")
    while True:
        with locked(project):
            index = SearchIndex.objects.get_or_create(project=project)[0]
        if not (first := items.filter(pk__gt=index.last_item).values_list("pk", flat=True).first()):
            return
        progress(0)
        segment = first // SEGMENT
        within = items.filter(pk__gte=segment * SEGMENT, pk__lt=(segment + 1) * SEGMENT)
        last = within.aggregate(last=Max("pk"))["last"] or first
        bits = _bits(within.filter(pk__lte=last).values_list("pk", "text", "ref").iterator(250))
        slices = [
            SearchSlice(index=index, segment=segment, bucket=bucket, bits=zlib.compress(row, 1))
            for bucket, row in enumerate(bits)
        ]
        with locked(project):
            unchanged = SearchIndex.objects.filter(
                pk=index.pk, last_item=index.last_item, generation=index.generation
            )
            if unchanged.update(last_item=last):
                SearchSlice.objects.bulk_create(
                    slices,
                    update_conflicts=True,
                    update_fields=["bits"],
                    unique_fields=["index", "bucket", "segment"],
                )


def _bits(rows: Iterable[tuple[int, str, str]]) -> np.ndarray:
    """Buckets by the segment's ids, eight to a byte."""
    flags = np.zeros((SEGMENT, BUCKETS), bool)
    places: list[int] = []
    texts: list[str] = []

    def mark() -> None:
        buckets = _buckets("".join(texts))
        starts = np.repeat(np.array(places, np.uint32) * BUCKETS, list(map(len, texts)))
        flags.reshape(-1)[starts[: len(buckets)] + buckets] = True
        places.clear()
        texts.clear()

    size = 0
    for pk, text, ref in rows:
        places.append(pk % SEGMENT)
        texts.append(f"{text}\0{ref}\0\0")
        if (size := size + len(text)) > BATCH_CHARACTERS:
            mark()
            size = 0
    if texts:
        mark()
    return np.ascontiguousarray(np.packbits(flags, axis=0).T)


def _buckets(text: str) -> np.ndarray:
    """The bucket of the trigram at each place. Stored slices depend on this never changing."""
    codes = _one_case()[np.frombuffer(text.encode("utf-32-le"), np.uint32)]
    mixed = (codes[:-2] * np.uint32(65_599) + codes[1:-1]) * np.uint32(65_599) + codes[2:]
    return mixed * np.uint32(2_654_435_761) >> np.uint32(32 - BUCKET_BITS)


@cache
def _one_case() -> np.ndarray:
    """For each code point, one that stands for all its forms."""
    codes = np.arange(0x110000, dtype=np.uint32)
    for forms in letter_case.families():
        codes[list(map(ord, forms))] = ord(min(forms))
    return codes
