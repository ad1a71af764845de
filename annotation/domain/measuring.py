"""Working out the agreement report and the scorecards. This loads scipy."""

from collections import Counter, defaultdict
from dataclasses import asdict, replace
from typing import Any

import numpy as np
from django.db.models import Count, Exists, OuterRef, Q

from annotation.domain import tables
from annotation.domain.scorecards import PAIR
from annotation.domain.tables import ANSWER, Ballots
from annotation.models import Import, Item, Label, Project, Suggestion, Vote
from annotation.models.quality import Scorecard
from annotation.stats.adaptive import SPOT_CHECKS
from annotation.stats.alpha import alpha, alpha_per_label, verdict
from annotation.stats.cohen import pairwise_kappa
from annotation.stats.confusion import confused_pairs
from annotation.stats.consensus import reliabilities
from annotation.stats.estimate import proportion
from annotation.stats.kappa import fleiss_kappa, gwet_ac1, raw_agreement
from annotation.stats.scorecards import scorecards
from annotation.stats.table import UNKNOWN, Bools, VoteTable

CONFUSED_PAIRS = 8
STRETCHES, SHORTEST_STRETCH = 12, 25


def measure(project: Project) -> tuple[dict[str, Any], dict[str, float], list[Scorecard]]:
    """The report, each answer's prevalence, and a scorecard for everyone who voted or skipped."""
    history = Vote.objects.visible(project).filter(Q(ended=None) | Q(ended=Vote.Ended.ROUND))
    ballots = tables.load(
        project,
        history.annotate(
            live=Q(ended=None), imported=Q(origin__isnull=False), prompted=Q(suggested__isnull=False)
        ),
        vote={"pk": int, "round": int, "convention_version": int, "seconds": float}
        | dict.fromkeys(("live", "imported", "prompted", "on_gold"), bool),
        item={"answer": ANSWER, "gold_answer": ANSWER, "asked": int, "lot": float},
    )
    vote, table = ballots.vote, ballots.table
    good = ballots.counted[table.annotator]
    counted = good & vote["live"]
    fair = _planned(project, ballots, counted)
    prevalence, reliability = reliabilities(table.where(counted), ballots.anchors)
    report = _report(project, ballots, fair) | {
        "votes": int(counted.sum()),
        "extra_votes": int((counted & ~fair & ~vote["prompted"]).sum()),
        "prompted_votes": int((counted & vote["prompted"]).sum()),
        "trend": _trend(project, ballots, fair),
        "rounds": [
            {
                "round": n,
                **_summary(project, ballots, _planned(project, ballots, good & (vote["round"] == n))),
            }
            for n in np.unique(vote["round"]).tolist()
            if project.round > 1
        ],
        "confused": _confused(ballots, table.where(counted & ~vote["on_gold"])),
        "suggestions": _suggestions(project, ballots),
    }
    cards = _scorecards(project, ballots, table.where(fair), reliability)
    report["flagged"] = sum(bool(card.flag) for card in cards if card.member.standing == "good")
    shares = dict(zip(ballots.codes.answers, prevalence, strict=False)) if counted.any() else {}
    return report, shares, cards


def _planned(project: Project, ballots: Ballots, among: Bools) -> Bools:
    """Those of the votes that would have been asked for whatever the others said.

    Gold is put to everyone, and further votes go to the items in doubt. Either would skew agreement.
    Votes from a file are taken as they come. One cast with a suggestion on screen is not independent.
    """
    table, lot = ballots.table, ballots.item["lot"]
    rows = np.flatnonzero(among & (ballots.vote["imported"] | ~ballots.vote["on_gold"]))
    rows = rows[np.lexsort((ballots.vote["pk"][rows], table.item[rows]))]
    item = table.item[rows]
    turn = np.arange(len(rows)) - np.searchsorted(item, item)
    usual = np.maximum(np.where(lot < project.overlap_share, project.overlap, 1), 1 + (lot < SPOT_CHECKS))
    fair = np.zeros(len(table), dtype=bool)
    fair[rows] = (turn < usual[item]) | (ballots.item["asked"][item] == 0) | ballots.vote["imported"][rows]
    return fair & ~ballots.vote["prompted"]


def _summary(project: Project, ballots: Ballots, chosen: Bools) -> dict[str, Any]:
    versions = ballots.vote["convention_version"][chosen]
    return {
        "alpha": asdict(alpha(ballots.table.where(chosen), ordered=project.ordered_labels)),
        "versions": [int(versions.min()), int(versions.max())] if len(versions) else [],
    }


def _report(project: Project, ballots: Ballots, fair: Bools) -> dict[str, Any]:
    votes, codes = ballots.table.where(fair), ballots.codes
    overall = alpha(votes, ordered=project.ordered_labels)
    grade, sentence = verdict(overall)
    compared = votes.votes_per_item[votes.item] > 1
    chosen = np.bincount(votes.answer[compared], minlength=votes.n_answers) @ votes.members
    # AC1 turns on the number of choices, so a label that nobody could or did choose is left out.
    offered = [code for code, label in enumerate(codes.labels) if label.status == Label.Status.ACTIVE]
    choices = np.union1d(votes.answer, [] if project.is_multilabel else offered)
    among_choices = replace(votes, answer=np.searchsorted(choices, votes.answer), n_answers=len(choices))
    return _summary(project, ballots, fair) | {
        "level": "MASI" if project.is_multilabel else "ordinal" if project.ordered_labels else "nominal",
        "grade": grade,
        "verdict": sentence,
        "compared_votes": int(compared.sum()),
        "compared_annotators": len(np.unique(votes.annotator[compared])),
        "fleiss_kappa": asdict(fleiss_kappa(votes)),
        "gwet_ac1": asdict(gwet_ac1(among_choices)),
        "raw_agreement": asdict(raw_agreement(votes)),
        "labels": [
            {"label": label.pk, "votes": int(count), "alpha": asdict(estimate)}
            for label, count, estimate in zip(codes.labels, chosen, alpha_per_label(votes), strict=True)
            if count or label.status == Label.Status.ACTIVE
        ],
    }


def _trend(project: Project, ballots: Ballots, fair: Bools) -> list[dict[str, Any]]:
    """Alpha of equal stretches of the compared items, in the order in which they got their last vote."""
    votes = ballots.table.where(fair)
    last = np.zeros(votes.n_items, dtype=int)
    np.maximum.at(last, votes.item, ballots.vote["pk"][fair])
    compared = np.flatnonzero(votes.votes_per_item > 1)
    count = min(len(compared) // SHORTEST_STRETCH, STRETCHES)
    if count < 2:
        return []
    stretches = np.array_split(compared[np.argsort(last[compared])], count)
    ends = [int(last[stretch[-1]]) for stretch in stretches]
    times = dict(Vote.objects.filter(pk__in=ends).values_list("pk", "created_at"))
    return [
        {
            "until": times[end].isoformat(timespec="seconds"),
            "alpha": asdict(alpha(votes.where(np.isin(votes.item, stretch)), ordered=project.ordered_labels)),
            "items": ballots.item["pk"][stretch[-100:]].tolist(),
        }
        for stretch, end in zip(stretches, ends, strict=True)
        if end in times
    ]


def _confused(ballots: Ballots, votes: VoteTable) -> list[dict[str, Any]]:
    return [
        {
            "labels": [ballots.codes.labels[pair.first].pk, ballots.codes.labels[pair.second].pk],
            "count": len(pair.items),
            "items": ballots.item["pk"][pair.items[:2]].tolist(),
        }
        for pair in confused_pairs(votes, CONFUSED_PAIRS)
    ]


def _suggestions(project: Project, ballots: Ballots) -> list[dict[str, Any]]:
    """Imported guesses against the final labels."""
    published = Import.objects.filter(project=project, published=True)
    visible = Exists(Item.objects.visible(project).filter(pk=OuterRef("item")))
    rows = Suggestion.objects.filter(visible, project=project, origin__in=published)
    by_source: dict[str, Counter[tuple[str, str]]] = defaultdict(Counter)
    current = ballots.codes.known.current
    for source, guess, final, n in rows.values_list("source", "answer", "item__answer").annotate(
        n=Count("pk")
    ):
        cells = by_source[source]
        if final is not None:
            cells[current(final), current(guess)] += n
    scores = []
    for source, cells in sorted(by_source.items()):
        right = sum(n for (final, guess), n in cells.items() if final == guess)
        accuracy = proportion(right, cells.total(), "None of its items has a final label yet.")
        misses = [[final, guess, n] for (final, guess), n in cells.most_common() if final != guess]
        scores.append({"source": source, "accuracy": asdict(accuracy), "misses": misses[:3]})
    return scores


def _scorecards(
    project: Project, ballots: Ballots, fair: VoteTable, reliability: list[float]
) -> list[Scorecard]:
    live, label_ids = ballots.vote["live"], [label.pk for label in ballots.codes.labels]
    votes = ballots.table.where(live)
    gold = np.where(ballots.item["gold_answer"] == UNKNOWN, UNKNOWN, ballots.anchors)
    cards = scorecards(
        votes, anchors=ballots.anchors, gold=gold, final=ballots.item["answer"], counted=ballots.counted
    )
    skipped = Vote.objects.visible(project).filter(ended=None, answer=None)
    skips = dict(skipped.values_list("member").annotate(Count("pk")))
    first, second, shared, kappa = pairwise_kappa(fair)
    pairs = np.empty(len(first), PAIR)
    pairs["member"] = np.array([member.pk for member in ballots.members], dtype=int)[second]
    pairs["items"], pairs["kappa"] = shared, kappa
    timed = np.flatnonzero(~np.isnan(ballots.vote["seconds"]) & live)
    timed = timed[np.argsort(ballots.table.annotator[timed])]
    edges = np.arange(1, votes.n_annotators)
    times = np.split(ballots.vote["seconds"][timed], np.searchsorted(ballots.table.annotator[timed], edges))
    partners = np.split(pairs, np.searchsorted(first, edges))
    return [
        Scorecard(
            member=member,
            project=project,
            votes=card.votes,
            skips=skips.get(member.pk, 0),
            seconds=float(np.median(seconds)) if len(seconds) else None,
            agreement=card.agreement.value,
            gold_accuracy=card.gold.value,
            gold_votes=card.gold.n,
            reliability=right,
            flag=card.flag,
            evidence=card.evidence,
            detail={
                "agreement": asdict(card.agreement),
                "gold": asdict(card.gold),
                "mix": [[label_ids[label], n] for label, n in Counter(card.mix).most_common()],
                "confusions": [
                    [label_ids[final], label_ids[given], n] for final, given, n in card.confusions
                ],
            },
            pairs=kappas.tobytes(),
        )
        for member, card, right, seconds, kappas in zip(
            ballots.members, cards, reliability, times, partners, strict=False
        )
        if card.votes or member.pk in skips
    ]
