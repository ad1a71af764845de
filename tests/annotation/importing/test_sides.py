from collections import Counter, defaultdict

import pytest

from annotation.models import Item
from tests.factories import make_project


def table(header, rows):
    return header + "\n" + "".join(f"{row}\n" for row in rows)


def sides_by(field, project):
    sides = defaultdict(set)
    for value, is_test in Item.objects.filter(project=project).values_list(field, "is_test"):
        sides[value].add(is_test)
    return sides


def test_a_third_of_each_label_is_held_out(project, bring, any_batches):
    sizes = {"positive": 90, "negative": 21, "mixed": 6}
    bring(table("text,label", (f"{label} {n},{label}" for label, size in sizes.items() for n in range(size))))
    held = Counter(
        text.split()[0] for text in Item.objects.filter(is_test=True).values_list("text", flat=True)
    )
    assert all(abs(held[label] - size / 3) <= 1 for label, size in sizes.items())


@pytest.mark.parametrize("share", [0.25, 0.4])
def test_the_draw_follows_no_pattern_in_the_file_and_obeys_the_share(bring, share):
    project = make_project(test_share=share)
    bring(table("text", (f"Text {n}" for n in range(4000))), into=project)
    sides = list(Item.objects.order_by("pk").values_list("is_test", flat=True))
    assert all(abs(sum(sides[offset::20]) / 200 - share) < 0.11 for offset in range(20))
    assert abs(sum(sides) - 4000 * share) <= 1


def test_duplicates_share_a_side_within_and_across_imports(project, bring, any_batches):
    bring(table("text", [f"Text {n}" for n in range(30)] + [f"text {n}!" for n in reversed(range(30))]))
    before = dict(Item.objects.values_list("pk", "is_test"))
    bring(table("id,text", (f"{n},TEXT  {n * 7 % 30}" for n in range(30))))
    sides = sides_by("fingerprint", project)
    assert Counter(map(frozenset, sides.values())).keys() == {frozenset([True]), frozenset([False])}
    assert len(sides) == 30
    assert before.items() <= dict(Item.objects.values_list("pk", "is_test")).items()


def test_a_group_stays_on_one_side_within_and_across_imports(project, bring, any_batches):
    for day in range(2):
        bring(
            table("text,user", (f"Day {day} text {n},u{(n + day * 5) % 12}" for n in range(48))), group="user"
        )
    assert {tuple(sides) for sides in sides_by("group", project).values()} == {(True,), (False,)}


def test_rows_for_training_only_are_never_test_items(project, bring):
    bring(table("text,split", ["Twin,test"]))
    origin = bring(
        table("id,text,split", [f"{n},Text {n},test" for n in range(20)] + ["x,Twin,"]), train_only=True
    )
    assert not origin.items.filter(is_test=True).exists()


def test_a_supplied_split_is_obeyed(project, bring):
    bring(table("text,split", ["a,test", "b,Test", "c,train", "d,validation"]))
    assert list(Item.objects.order_by("pk").values_list("is_test", flat=True)) == [True, True, False, False]
