from datetime import UTC, datetime

import pytest

from annotation.formats.mapping import Mapping
from annotation.formats.masking import mask
from annotation.formats.table import FormatError

TEXTS = ["The soup was cold again", "What a lovely evening here", "Nobody came to our table"]


def table(header, *tails):
    return header + "\n" + "".join(f"{text},{tail}\n" for text, tail in zip(TEXTS, tails, strict=True))


@pytest.mark.parametrize(
    ("header", "text", "label"),
    [
        ("review,sentiment", "review", "sentiment"),
        ("v2,v1", "v2", "v1"),
        ("reviewText,airline_sentiment", "reviewText", "airline_sentiment"),
        ("Consumer complaint narrative,state", "Consumer complaint narrative", ""),
    ],
)
def test_usual_column_names_need_no_help(read, header, text, label):
    mapping = read(table(header, "a", "b", "a")).mapping
    assert (mapping.text, mapping.label) == ([text], label)
    assert Mapping(**mapping.to_json()) == mapping


def test_a_table_needs_no_text(read):
    (record, _) = read("island,mass,label\nBiscoe,3500,Adelie\nDream,,Gentoo\n").records
    assert (record.text, record.columns) == ("", {"island": "Biscoe", "mass": "3500"})


def test_chosen_columns_override_the_guess(read):
    result = read("Title,Body,label,kind\nHi,There,x,y\n", text=["title", "body"], label="KIND")
    assert result.pairs == [("Hi\n\nThere", ("y",))]


def test_an_unknown_column_is_answered_with_the_real_ones(read):
    with pytest.raises(FormatError, match=r"no column “body”.*text, label"):
        read("text,label\na,b\n", text=["body"])


@pytest.mark.parametrize(
    "content",
    [
        table("text,label", "a|b", "a", "b"),
        table("text,label", '"a, b"', "a", "b"),
        table("text,label", "a;b", "a", "b"),
        table("text,labels", "\"['a', 'b']\"", "['a']", '"[""b""]"'),
        table("text,a,b", "1,1", "1,0", "0,1"),
        table("text,a,b", "TRUE,TRUE", "TRUE,FALSE", "FALSE,TRUE"),
    ],
)
def test_several_labels_may_be_a_list_a_joined_cell_or_columns(read, content):
    result = read(content)
    assert [labels for _, labels in result.pairs] == [("a", "b"), ("a",), ("b",)]
    assert result.mapping.multilabel


def test_a_comma_inside_a_label_does_not_split_it(read):
    result = read(table("text,label", '"Arts, crafts"', "Sport", "Sport"))
    assert (result.records[0].labels, result.mapping.multilabel) == (("Arts, crafts",), False)


def test_long_form_gives_a_vote_per_row(read):
    result = read("item,annotator,label,skip\n1,ann,a,\n1,bob,,true\n2,ann,,\n2,,a,\n")
    assert result.votes == [("1", "ann", ("a",), False), ("1", "bob", (), True)]
    assert [(refusal.line, refusal.reason) for refusal in result.refusals] == [
        (5, "The row has a vote but no annotator.")
    ]


@pytest.mark.parametrize(("one", "two"), [("rater_1", "rater_2"), ("Ann", "Bob")])
def test_wide_form_gives_a_vote_per_filled_cell(read, one, two):
    result = read(table(f"text,{one},{two}", "bad,good", "good,", "bad,bad"))
    assert [vote[1:3] for vote in result.votes] == [
        *((one, ("bad",)), (two, ("good",))),
        *((one, ("good",)), (one, ("bad",)), (two, ("bad",))),
    ]


def test_our_own_bookkeeping_is_not_kept_with_the_item(read):
    content = "id,text,label,confidence,source,split,mass\n,,Adelie,0.9,votes,test,3500\n"
    (record,) = read(content).records
    assert (record.text, record.columns, record.split) == ("", {"mass": "3500"}, "test")


@pytest.mark.parametrize(
    "cells", [("1234.5", "2"), ("1.234,5", "2"), ("1\u00a0234,5", "２"), ("1,234.5", "2")]
)
def test_numbers_are_stored_plainly(read, cells):
    result = read("text;price\n" + "".join(f"a;{cell}\n" for cell in cells))
    assert [record.columns["price"] for record in result.records] == ["1234.5", "2"]


@pytest.mark.parametrize(
    "cell",
    [
        *("2024-01-31", "31/01/2024", "1/31/2024", "31.01.2024", "2024/01/31", "31 Jan 2024", "20240131"),
        *("45322", "1706659200", "1706659200000", "2024-01-31T01:00+01:00", "Tue Jan 30 16:00:00 PST 2024"),
    ],
)
def test_dates_read_the_same_however_they_are_written(read, cell):
    assert read(f"text,day\na,{cell}\n", time="day").records[0].time == datetime(2024, 1, 31, tzinfo=UTC)


def test_an_ambiguous_date_stops_the_import_until_the_order_is_given(read):
    with pytest.raises(FormatError, match=r"Line 2.*01/02/2024"):
        read("text,day\na,01/02/2024\n", time="day")
    assert read("text,day\na,01/02/2024\n", time="day", day_first=True).records[0].time.month == 2
    assert read("text,day\na,01/02/2024\nb,13/02/2024\n", time="day").records[0].time.month == 2


@pytest.mark.parametrize(
    ("private", "shown"),
    [
        ("jo.doe+x@mail.example.co.uk", "[email]"),
        *(
            (number, "[phone]")
            for number in ("+44 20 7946 0958", "(415) 555-0132", "415.555.0132", "555-0132")
        ),
        *((number, "[phone]") for number in ("06 12 34 56 78", "07700900123", "+1 (415) 555-0132")),
        *(
            (kept, kept)
            for kept in ("2024-01-31", "31.01.2024", "1999-2004", "3.14159265", "$1200000", "@jo")
        ),
    ],
)
def test_masking_hides_addresses_and_phone_numbers_only(private, shown):
    assert mask(f"Try {private}. Thanks") == f"Try {shown}. Thanks"


def test_masking_reaches_columns_ids_and_refused_rows(read):
    content = "id,text,from\na@x.org,Mail a@x.org,a@x.org\nb@x.org,Hi,\n,c@x.org,too,many\n"
    result = read(content, mask=True)
    kept = [(record.id, record.text, record.columns) for record in result.records]
    assert "@" not in repr((kept, result.refusals))
    assert len({record.id for record in result.records}) == 2


def test_a_comma_that_could_mean_two_things_is_named_and_not_guessed(read):
    content = 'text,mass\na,"3,500"\n'
    result = read(content)
    assert (result.records[0].columns, "3,500" in result.table.notes[0]) == ({"mass": "3,500"}, True)
    assert [read(content, decimal_mark=mark).records[0].columns["mass"] for mark in ".,"] == ["3500", "3.500"]
    assert read("mass;bill;label\n3.500;39,5;a\n").records[0].columns == {"mass": "3500", "bill": "39.5"}


def test_whole_ids_that_pandas_saved_with_a_point_lose_it(read):
    assert [record.id for record in read("id,text\n12.0,a\n,b\n").records] == ["12", ""]
    assert [record.id for record in read("id,text\n1.0,a\n1.1,b\n").records] == ["1.0", "1.1"]


def test_a_row_of_totals_is_no_item(read):
    result = read("island,mass,label\nDream,3500,a\nBiscoe,4000,b\nTotal,7500,\n")
    assert [refusal.line for refusal in result.refusals] == [4]
