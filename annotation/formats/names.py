"""How names are compared, and what people call their columns."""

import re
import unicodedata

# Most telling first.
TEXT = (
    *("text", "sentence", "review", "comment", "message", "tweet", "utterance", "content", "body"),
    *("document", "texts", "sms", "post", "question", "query", "description", "headline", "title"),
)
LABEL = (
    *("label", "labels", "class", "category", "target", "sentiment", "intent", "categories"),
    *("classes", "tags", "tag", "topic", "emotion", "polarity", "y"),
)
ID = ("id", "item id", "item", "uid", "uuid", "guid", "external id", "ref")
ANNOTATOR = ("annotator", "worker", "rater", "coder", "labeler", "labeller")
KNOWN = frozenset(TEXT + LABEL + ID + ANNOTATOR)

# Holds the item's key in the files that go out to be labelled and come back.
ITEM_KEY_COLUMN = "labelwright_item"
# What a download of refused rows puts before their own columns.
REFUSAL_COLUMNS = ("refused_line", "refused_because")

_INVISIBLE = dict.fromkeys(map(ord, "\0\ufeff\u200b"))


def tidy(name: str) -> str:
    """A name without the spacing and invisible characters that nobody means."""
    return " ".join(unicodedata.normalize("NFC", name).translate(_INVISIBLE).split())


def fold(name: str) -> str:
    """Equal for two spellings of one name."""
    return unicodedata.normalize("NFKC", tidy(name)).casefold()


def column_key(name: str) -> str:
    """Equal for two spellings of one column: `Body mass` and `body_mass`."""
    return fold(name).replace("_", " ")


def label_key(name: str) -> str:
    """Equal for two spellings of one label: `Positive`, `POSITIVE ` and `positive.`, or `1` and `1.0`."""
    return re.sub(r"(?<=\w)\.$|(?<=\d)\.0$", "", fold(name))


def words(column: str) -> str:
    """A column's name as lower-case words: `reviewText` and `Review_Text` are `review text`."""
    return " ".join(re.findall(r"[^\W_]+", fold(re.sub(r"(?<=[a-z])(?=[A-Z])", " ", column))))
