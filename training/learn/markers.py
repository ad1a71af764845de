"""Markers in the text that give the label away: tags, appended notes and numbered references."""

import re
from collections import Counter, defaultdict
from collections.abc import Iterator, Sequence

import numpy as np
from scipy.special import bdtrc

from training.learn.dataset import Dataset
from training.learn.findings import Finding, finding, quoted

MIN_EVIDENCE = 10
NEARLY_ALL = 0.98
ANY_DIGITS = "…"
# Brackets, an outer sign, letters joined to digits or by a sign, or no vowel: [spam] #neg label=3 x17 zzqx.
_TAG = re.compile(
    r"^[\[<{(#@*|【].*\w|\w[\]>}:]$|\w[_=:/|]+ ?\w|[a-z]-?[\d…]|\d[a-z]|^[b-df-hj-np-tv-xz]{4,}$"
)
# Where words have no spaces between them, a tag is stuck to its neighbours.
_STUCK = re.compile(r"[\[【<][^\[【<\]】>]{1,20}[\]】>]|[!-~]{2,}")
_FIELD = re.compile(r"\b\w{1,30}: \w+")
# Chinese and Japanese have no spaces inside a sentence, so there any space ends one.
_LAST_WORDS = re.compile(r"[.!?\u3001-\u9fff\uff01-\uff9f] ((?:[^ .!?]+ ){0,3}[^ .!?]+)[.!?]?$")
_NUMBERED = re.compile(r"(?<!\S)([^\s\d]*)(\d)\d{2,}")


def _pieces(text: str) -> tuple[set[str], str]:
    """Everything in a text that could be a marker, and the few words after its last full sentence, if any."""
    chunks = text.casefold().split()
    text = " ".join(chunks)
    pieces = {*chunks, *_FIELD.findall(text), *(() if text.isascii() else _STUCK.findall(text))}
    for prefix, first_digit in _NUMBERED.findall(text):
        pieces |= {prefix + ANY_DIGITS, prefix + first_digit + ANY_DIGITS}
    last_words = match[1] if (match := _LAST_WORDS.search(text[-200:])) else ""
    return {piece for piece in (*pieces, last_words) if any(map(str.isalnum, piece))}, last_words


def _gives_away(precision: float, coverage: float, base_rate: float, stands_out: bool) -> bool:
    """A word of prose has to coincide with the label; what is plainly not prose is held to less."""
    if not stands_out:
        return min(precision, coverage) >= NEARLY_ALL
    return (
        coverage >= 0.2
        if precision >= NEARLY_ALL
        else coverage >= 0.5 and 1 - precision <= 0.2 * (1 - base_rate)
    )


def _reads_as_prose(word: str, texts: Sequence[str]) -> bool:
    """A word of a sentence moves about, yet has a favourite neighbour, as "virtual" has "card".

    A marker keeps its place, or has neighbours by chance.
    """
    places: Counter[int] = Counter()
    neighbours: Counter[str] = Counter()
    for chunks in (text.casefold().split() for text in texts):
        if word in chunks:
            place = chunks.index(word)
            places.update((place, place - len(chunks)))
            neighbours.update({*chunks[max(place - 1, 0) : place + 2]} - {word})
    fixed, favourite = (max(each.values(), default=0) / len(texts) for each in (places, neighbours))
    return fixed < 0.9 and favourite >= 0.3


def _spelt_out(texts: Sequence[str], sample: Dataset) -> dict[int, list[int]]:
    """By label, the rows that begin or end with its name, if that is the habit of most texts."""
    names = {label: f" {name.casefold()} " for label, name in sample.label_names.items()}
    padded = [f" {' '.join(text.casefold().split())} " for text in texts]
    for at_edge in (str.startswith, str.endswith):
        rows: dict[int, list[int]] = defaultdict(list)
        for row, (text, example) in enumerate(zip(padded, sample.examples, strict=True)):
            if named := [label for label in example.labels if at_edge(text, names[label])]:
                rows[named[0]].append(row)
        if len(rows) > 1 and sum(map(len, rows.values())) >= len(texts) / 2:
            return rows
    return {}


def markers(texts: Sequence[str], sample: Dataset) -> Iterator[Finding]:
    holders: dict[str, list[int]] = defaultdict(list)
    appended: Counter[str] = Counter()
    for row, (pieces, last_words) in enumerate(map(_pieces, texts)):
        appended[last_words] += 1
        for piece in pieces:
            holders[piece].append(row)
    totals = sample.truth.sum(axis=0)
    found: dict[str, int] = {}
    for piece, rows in holders.items():
        stands_out = len(rows) >= MIN_EVIDENCE and (
            bool(_TAG.search(piece)) or appended[piece] >= 0.8 * len(rows)
        )
        if not stands_out and len(rows) < 2 * MIN_EVIDENCE:
            continue
        hits = sample.truth[rows].sum(axis=0)
        label = int(np.argmax(hits / (len(rows) + totals)))
        base_rate = totals[label] / len(sample)
        if (
            _gives_away(hits[label] / len(rows), hits[label] / totals[label], base_rate, stands_out)
            and bdtrc(hits[label] - 1, len(rows), base_rate) < 1e-4
            and (stands_out or not _reads_as_prose(piece, [texts[row] for row in rows]))
        ):
            found[piece] = sample.label_ids[label]
    for label_id, rows in _spelt_out(texts, sample).items():
        name = sample.label_names[label_id].casefold()
        found[name], holders[name] = label_id, rows
    if not found:
        return
    labels = sorted(set(found.values()))
    # A mask is made of whole words: "neg-" can be masked in "neg-123", but nothing in "neg123".
    words = sorted(piece.removesuffix(ANY_DIGITS) for piece in found if not re.search(r"\w…$", piece))
    remedy = "Add it to the masked words" if words else "Remove it from the texts"
    yield finding(
        "leakage",
        f"A marker in the text gives away {quoted(sample.label_names[label] for label in labels)}: "
        f"{quoted(sorted(found))}.",
        f"{remedy}, unless new texts will really carry it before they are labelled.",
        items=sample.ids[sorted({row for piece in found for row in holders[piece]})],
        labels=labels,
        words=words,
    )
