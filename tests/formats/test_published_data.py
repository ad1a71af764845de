"""Files in the shapes that public collections use. Their contents are made up."""

import pytest

from annotation.formats.table import FormatError, ReadOptions
from tests.formats.reading import zipped


def test_a_fivethirtyeight_zip_with_a_readme_old_line_ends_and_r_row_names(read):
    table = (
        '"","show","quote","category"\r"1","Late","The café is shut again","food"\r"2","Early",NA,"none"\r'
    )
    files = {
        "quotes/README.md": "# Quotes\n\nHeader | Definition\n",
        "quotes/quotes.csv": table.encode("cp1252"),
    }
    result = read(zipped(files), "quotes.zip")
    assert result.pairs == [("The café is shut again", ("food",)), ("NA", ("none",))]


def test_a_fivethirtyeight_survey_has_a_second_row_of_headings(read):
    survey = (
        "RespondentID,Do you cook?,Which do you own?,,Why?\r"
        ",Response,Pan,Pot,Open-Ended Response\r"
        "3001,Yes,Pan,,It costs less than eating out\r"
        "3002,No,,Pot,I never have the time for it\r"
    )
    result = read(survey, label="Do you cook?")
    assert result.pairs == [
        ("It costs less than eating out", ("Yes",)),
        ("I never have the time for it", ("No",)),
    ]
    assert [refusal.line for refusal in result.refusals] == [2]


@pytest.mark.parametrize(
    ("second", "refused"), [(",mm,g", [2]), (",-,(m2)", [2]), ("Gentoo,NA,NA", []), (",,7", [])]
)
def test_a_row_of_units_is_no_item(read, second, refused):
    result = read(f"species,bill,mass\n{second}\nAdelie,39.1,3750\nGentoo,46.1,4500\nAdelie,40,3800\n")
    assert [refusal.line for refusal in result.refusals] == refused


@pytest.mark.parametrize("order", [1, -1])
def test_crowd_inputs_are_joined_alike_in_any_order(read, order):
    rows = [["INPUT:hypothesis", "INPUT:premise", "OUTPUT:label"], ["It is wet.", "It rains.", "follows"]]
    result = read("\n".join("\t".join(row[::order]) for row in rows), "a.tsv")
    assert result.pairs == [("It rains.\n\nIt is wet.", ("follows",))]


def test_a_folder_of_texts_refuses_a_wrong_encoding(read):
    folder = zipped({"good/a.txt": b"fine", "bad/b.txt": b"caf\xe9"})
    result = read(folder, "a.zip", ReadOptions(encoding="utf-8"))
    assert (result.pairs, len(result.refusals)) == ([("fine", ("good",))], 1)
    with pytest.raises(FormatError, match="not an encoding"):
        read(folder, "a.zip", ReadOptions(encoding="hex"))


def test_crowd_columns_may_have_lost_their_underscores(read):
    result = read(
        "INPUT:text\tOUTPUT:label\tASSIGNMENT:task id\tASSIGNMENT:worker id\nOne\tgood\tt1\tw1\n", "a.tsv"
    )
    assert result.votes == [("t1", "w1", ("good",), False)]
