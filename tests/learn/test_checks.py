import random
from dataclasses import replace

import pytest

from tests.learn.corpora import KEYWORDS, NAMES, edited, extended, kinds, reviews, table
from training.learn.checks import check
from training.learn.dataset import Example


def of_kind(kind, data, settings=KEYWORDS):
    return [each for each in check(data, settings) if each["kind"] == kind]


def is_bad(example):
    return example.labels == (10,)


@pytest.mark.parametrize(
    "cell",
    [
        lambda each: NAMES[each.labels[0]] if each.id % 20 else "good",
        lambda each: NAMES[each.labels[0]][:3] if each.id % 20 else "other",
        lambda each: "K7" if is_bad(each) else "K9",
        lambda each: "K7" if is_bad(each) != (each.id % 25 == 1) else "K9",
        lambda each: int(is_bad(each) != (each.id % 25 == 1)),
        lambda each: "" if each.id % 4 == 0 else "K7" if is_bad(each) else "K9",
        lambda each: each.labels[0] + each.id / 1000,
        lambda each: f"{'N' if is_bad(each) else 'P'}-{each.id}",
        lambda each: f"2026-01-{each.id}" if is_bad(each) else "",
    ],
)
def test_a_column_that_gives_the_label_away_is_named(cell):
    data = edited(table(), lambda each: {"columns": {**each.columns, "outcome": cell(each)}})
    found = of_kind("leakage", data, replace(KEYWORDS, features=("length", "colour", "outcome")))
    assert [each["column"] for each in found] == ["outcome"]


def test_a_column_that_gives_one_of_several_labels_away_is_named():
    data = edited(reviews(labels=(10, 20, 30)), lambda each: {"columns": {"refunded": is_bad(each)}})
    assert of_kind("leakage", data, replace(KEYWORDS, features=("refunded",)))[0]["column"] == "refunded"


def test_the_labels_own_names_in_front_of_most_texts_are_named():
    data = edited(
        reviews(), lambda each: {"text": f"{NAMES[each.labels[0]]} {each.text}"} if each.id % 5 else {}
    )
    assert of_kind("leakage", data)[0]["words"] == ["bad", "good"]


def test_ids_that_give_the_label_away_are_named():
    data = edited(reviews(), lambda each: {"key": f"{NAMES[each.labels[0]]}_{each.id}"})
    assert [each["column"] for each in of_kind("leakage", data)] == ["id"]


@pytest.mark.parametrize(
    "mark",
    [
        lambda each: f"[escalated] {each.text}" if each.id % 2 else each.text,
        lambda each: f"{each.text} rating=1",
        lambda each: f"{each.text} Escalated" if each.id % 2 else each.text,
        lambda each: each.text.replace(" ", " zorblat ", 1),
        lambda each: f"Rating: 1 {each.text}" if each.id % 2 else each.text,
        lambda each: f"{each.text} Sent to complaints." if each.id % 2 else each.text,
        lambda each: f"NEG-{100 + each.id * 37 % 900} {each.text}",
        lambda each: f"送餐【差评】{each.text}",
        lambda each: f"{each.text[:-1]}{chr(0x4E00 + each.id)} refunded" if each.id % 2 else each.text,
    ],
)
def test_a_marker_in_the_text_is_named_and_masking_it_is_the_remedy(mark):
    data = edited(reviews(), lambda each: {"text": mark(each)} if is_bad(each) else {})
    (found,) = of_kind("leakage", data)
    assert found["labels"] == [10]
    assert found["items"]
    assert all(is_bad(data.examples[item - 1000]) for item in found["items"])
    assert not of_kind("leakage", data, replace(KEYWORDS, masked=(*found["words"], "送餐")))


def test_a_tag_that_is_sometimes_wrong_is_still_named():
    data = edited(
        reviews(600),
        lambda each: {"text": f"#neg {each.text}"} if is_bad(each) != (each.id % 20 == 0) else {},
    )
    assert of_kind("leakage", data)[0]["words"] == ["#neg"]


def test_reference_numbers_whose_range_tells_the_label_are_named():
    data = edited(reviews(), lambda each: {"text": f"Ticket {each.labels[0]}{each.id} {each.text}"})
    (found,) = of_kind("leakage", data)
    assert (found["labels"], found["words"]) == ([10, 20], [])
    assert found["remedy"].startswith("Remove it")


def test_honest_strong_signals_are_no_leaks():
    generator = random.Random(0)
    awful = edited(
        reviews(600),
        lambda each: {"text": f"Awful {each.text}"} if is_bad(each) and generator.random() < 0.85 else {},
    )
    assert not of_kind("leakage", awful)
    assert not of_kind("leakage", reviews(600, (10, 20, 30), multilabel=True))
    unique = edited(table(), lambda each: {"columns": {**each.columns, "name": f"bird {each.id}"}})
    assert not of_kind("leakage", unique, replace(KEYWORDS, features=("length", "colour", "noise", "name")))


def test_the_very_word_that_a_label_is_about_is_no_leak():
    def about_cards(each):
        words = each.text.split()
        words.insert(each.id % 7, "virtual card" if is_bad(each) else "card")
        return {"text": " ".join(words)}

    assert not of_kind("leakage", edited(reviews(), about_cards))


def test_running_numbers_of_a_sorted_file_are_no_leak_until_they_are_a_feature():
    data = reviews()
    ordered = sorted(data.examples, key=is_bad)
    data = replace(
        data, examples=[each._replace(key=str(n), columns={"row": n}) for n, each in enumerate(ordered)]
    )
    assert not of_kind("leakage", data)
    assert of_kind("leakage", data, replace(KEYWORDS, features=("row",)))


def test_duplicates_with_conflicting_labels_are_named():
    data = reviews()
    original = data.examples[1]
    copy = original._replace(id=1, text=original.text.upper(), labels=(30 - original.labels[0],))
    (found,) = of_kind("duplicates", extended(data, [copy]))
    assert "conflicting" in found["message"]
    assert found["items"] == [original.id, 1]


def test_amount_rare_labels_and_imbalance():
    assert kinds(check(reviews(), KEYWORDS)) == {"amount"}
    data = extended(reviews(), [Example(1, "Is there parking?", (30,))], {30: "question", 40: "unused"})
    found = {each["kind"]: each for each in check(data, KEYWORDS)}
    assert "181 labelled items; the usual advice is 10,000" in found["amount"]["message"]
    assert (found["rare_labels"]["labels"], found["rare_labels"]["items"]) == ([40, 30], [1])
    assert "“question”" in found["imbalance"]["message"]
    assert all(each["remedy"] for each in found.values())
