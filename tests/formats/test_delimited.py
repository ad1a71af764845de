import pytest

from annotation.formats.table import FormatError, ReadOptions

CLEAN = 'text,label\n"Très bien, merci",good\nThe café was cold,bad\nA fine crème brûlée,good\n'
PAIRS = [("Très bien, merci", ("good",)), ("The café was cold", ("bad",)), ("A fine crème brûlée", ("good",))]


def separated(delimiter):
    return f"text{delimiter}label\n" + "".join(f"{text}{delimiter}{label}\n" for text, (label,) in PAIRS)


@pytest.mark.parametrize("encoding", ["utf-8", "utf-8-sig", "utf-16", "utf-16-le", "utf-16-be", "cp1252"])
def test_every_usual_encoding_reads_the_same(read, encoding):
    assert read(CLEAN.encode(encoding)).pairs == PAIRS


@pytest.mark.parametrize("encoding", ["utf-8", "cp1252"])
def test_the_first_accent_may_come_after_a_megabyte(read, encoding):
    plain = "text,label\n" + ("plain words " * 100 + ",good\n") * 1000
    assert read((plain + CLEAN.partition("\n")[2]).encode(encoding)).pairs[-3:] == PAIRS


@pytest.mark.parametrize(
    ("text", "encoding"),
    [
        ("Très bien", "cp1252"),
        ("The plot was naïve but the acting was good", "cp1252"),
        ("Zażółć gęślą jaźń to bardzo dobry produkt", "cp1250"),
        ("Очень хороший товар", "cp1251"),
        ("等待时间太长了，快70分钟", "gbk"),
    ],
)
def test_one_foreign_row_among_plain_ones_is_enough(read, text, encoding):
    result = read(("text\n" + "good plain food\n" * 300 + text).encode(encoding))
    assert result.records[-1].text == text
    assert "encoding" in result.table.notes[0]


def test_bytes_outside_the_encoding_refuse_only_their_row(read):
    result = read(CLEAN.encode() + b"bad \xff byte,bad\n", options=ReadOptions(encoding="utf-8"))
    assert result.pairs == PAIRS
    assert [(refusal.line, refusal.cells[0]) for refusal in result.refusals] == [(5, "bad ? byte")]


@pytest.mark.parametrize(
    "content",
    [
        CLEAN.replace("text,label", "Text,LABEL"),
        CLEAN.replace("text,label", " text , label "),
        CLEAN.replace("\n", "\r\n"),
        CLEAN.replace("\n", "\r"),
        CLEAN.replace("\n", ",\n"),
        CLEAN.replace("\nThe", "\n\n  \n,\nThe"),
        "Reviews of March\n\n\n" + CLEAN,
        "Reviews of March,\n,\n" + CLEAN,
        "Exported by,Ann\nDate,2024-01-31\n\n" + CLEAN,
        "```csv\n" + CLEAN + "```\n",
        separated(";"),
        separated("\t"),
        "sep=;\n" + separated(";"),
        "Reviews, all of them\n\n" + separated(";"),
        'text, label\n"Très bien, merci", good\nThe café was cold, bad\nA fine crème brûlée, good\n',
    ],
)
def test_a_file_reads_the_same_however_it_was_saved(read, content):
    result = read(content)
    assert (result.pairs, result.refusals) == (PAIRS, [])


def test_words_that_look_like_missing_values_stay_words(read):
    words = ["NA", "None", "null", "nan", "0", "true"]
    assert read("text,label\n" + "".join(f"{word},{word}\n" for word in words)).pairs == [
        (word, (word,)) for word in words
    ]


def test_ids_keep_every_character(read):
    result = read("id,text\n007,a\n,b\n1234567890123456789,c\n")
    assert [record.id for record in result.records] == ["007", "", "1234567890123456789"]


def test_long_cells_and_quoted_line_breaks_come_whole(read):
    result = read(f'text,label\n{"x" * 200_000},a\n"one\n\ntwo",b\nlast,a\n')
    assert [(len(record.text), record.line) for record in result.records] == [(200_000, 2), (8, 3), (4, 6)]


@pytest.mark.parametrize(
    "texts",
    [
        ['"', "b", "c"],
        ['"Great, they said', "b", "c"],
        ['a 5" screen', "b", 'a 7" screen'],
        ['"opens here', "between", 'a length of 5"'],
        ['"Hello" he said', "b", "c"],
    ],
)
def test_a_stray_quote_in_a_tsv_swallows_no_row(read, texts):
    result = read("text\tlabel\n" + "".join(f"{text}\tx\n" for text in texts), "data.tsv")
    assert [(record.line, record.text) for record in result.records] == list(enumerate(texts, 2))


def test_an_unclosed_quote_in_a_csv_costs_only_its_row(read):
    result = read('text,label\nfine,a\n"open, and, never closed,b\nalso fine,a\n')
    assert [record.text for record in result.records] == ["fine", "also fine"]
    assert [refusal.line for refusal in result.refusals] == [3]


def test_a_nul_is_dropped_and_other_rows_are_unharmed(read):
    assert read(CLEAN.replace("was cold", "was\0 cold")).pairs == PAIRS


def test_a_row_with_too_many_cells_is_refused_with_its_line(read):
    (refusal,) = read(CLEAN + "no, quotes,bad\n").refusals
    assert (refusal.line, refusal.cells) == (5, ["no", " quotes", "bad"])
    assert "3 cells" in refusal.reason


def test_the_header_is_found_above_a_pandas_index_and_above_ragged_rows(read):
    assert read(",text\n0,First one\n1,Second one\n").table.columns == ["column 1", "text"]
    assert len(read("text,label\n" + "a, b, c, d,bad\n" * 3).refusals) == 3


def test_a_repeated_header_is_not_an_item(read):
    assert read(CLEAN + CLEAN).pairs == PAIRS * 2


def test_one_column_keeps_its_commas(read):
    assert read('text\nWell, fine\n"Quoted, too"\nYes, no\n').pairs == [
        ("Well, fine", None),
        ("Quoted, too", None),
        ("Yes, no", None),
    ]


def test_plain_lines_are_not_split_at_commas(read):
    lines = ["Good, but slow", "Cold, and late", "Fine, thanks"]
    assert [record.text for record in read("\n".join(lines), "notes.txt").records] == lines


def test_a_uci_table_needs_no_header(read):
    result = read("5.1,3.5,setosa\n4.9,3.0,setosa\n7.0,3.2,versicolor\n6.4,3.2,versicolor\n", "iris.data")
    assert result.pairs == [("", ("setosa",))] * 2 + [("", ("versicolor",))] * 2
    assert result.records[0].columns == {"column 1": "5.1", "column 2": "3.5"}


def test_a_uci_text_set_may_put_the_label_first(read):
    content = (
        "ham\tSee you at the station\nspam\tWin a prize now, call us\nham\tRunning late, start without me\n"
    )
    assert read(content, "SMSSpamCollection").pairs[:2] == [
        ("See you at the station", ("ham",)),
        ("Win a prize now, call us", ("spam",)),
    ]


def test_the_header_guess_can_be_overruled(read):
    assert len(read("red,a\ngreen,b\n", options=ReadOptions(header=False), text=["1"]).records) == 2


@pytest.mark.parametrize(
    ("content", "message"),
    [
        (b"", "empty"),
        (b"%PDF-1.7", "PDF"),
        (b"<!DOCTYPE html><html>", "web page"),
        (bytes(range(256)) * 20, "not"),
    ],
)
def test_what_is_no_table_is_named(read, content, message):
    with pytest.raises(FormatError, match=message):
        read(content)


def test_spaces_after_commas_are_dropped_even_if_quoted_cells_have_none(read):
    result = read('id, text, label\n1,"Yes, fine", good\n2, Cold, bad\n')
    assert result.pairs == [("Yes, fine", ("good",)), ("Cold", ("bad",))]
