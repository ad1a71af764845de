"""The values in a JSON or JSONL file, one at a time, with the line on which each starts."""

import json
import re
from collections.abc import Iterator
from typing import Any

from annotation.formats import limits
from annotation.formats.table import FormatError, Refusal
from annotation.formats.text import TextFile

Values = Iterator[tuple[int, Any] | Refusal]

# Numbers stay as written, so that a long id keeps every digit. NaN is how pandas writes "missing".
_DECODER = json.JSONDecoder(parse_int=str, parse_float=str, parse_constant=lambda _: None, strict=False)
_GAP = re.compile(r"(?:[\s,]+|(?://|```)[^\n]*\n|```\Z)*+")
_KEY = re.compile(r'[\s,]*+"([^"]*)"\s*:\s*')
_MORE_RECORDS = re.compile(r"\[\s*\{")
SEVERAL_LISTS = "The file is large and holds several lists. Save its records as JSONL, or as one array."
_BLOCK = 256 * 1024
TOO_DEEP = f"The JSON is nested more than {limits.JSON_DEPTH} levels deep, which is the limit."


def first_character(head: str) -> str:
    return head[_skip_gap(head, 0) :][:1]


def has_value_per_line(head: str) -> bool:
    """Whether one of the first lines is a whole object, unindented, with another line after it."""
    lines = [line for line in re.split(r"[\r\n]+", head) if not _GAP.fullmatch(line + "\n")]
    whole = [line for line in lines[:3] if line.startswith("{") and line.rstrip(", \t").endswith("}")]
    return len(lines) > 1 and bool(whole) and lines[0].startswith("{") and lines[0].strip() != "{"


def line_values(text: TextFile) -> Values:
    for number, line in enumerate(text.lines(), 1):
        line = line.strip().removesuffix(",")
        if not line or line.startswith("//"):
            continue
        try:
            yield number, _DECODER.decode(line)
        except json.JSONDecodeError as error:
            yield Refusal(number, f"This is not valid JSON: {_fault(error)}, column {error.colno}.", [line])
        except RecursionError:
            yield Refusal(number, TOO_DEEP, [line[:1000]])


def long_member(text: TextFile) -> tuple[dict[str, Any], int] | None:
    """In an outer object too long to read whole: the members before its long array, and where that starts."""
    text.rewind()
    start = text.read(limits.ROW_CHARACTERS) if text.size > limits.ROW_CHARACTERS else ""
    before: dict[str, Any] = {}
    position = start.find("{") + 1
    while key := _KEY.match(start, position):
        try:
            before[key[1]], position = _DECODER.raw_decode(start, key.end())
        except (json.JSONDecodeError, RecursionError):
            return (before, key.end()) if start.startswith("[", key.end()) else None
    return None


def stream_values(text: TextFile, array_at: int = 0) -> Values:
    """The elements of a top-level array, or else the top-level values, without holding the whole file."""
    in_array = bool(array_at) or first_character(text.head()) == "["
    text.rewind()
    buffer, position, opened, ended = "", 0, False, False
    line = 1 + text.read(array_at).count("\n")
    while True:
        start = _skip_gap(buffer, position)
        character = buffer[start : start + 1]
        end = 0
        if in_array and character == ("]" if opened else "["):
            opened, end = not opened, start + 1
            if array_at and not opened:
                if _MORE_RECORDS.search(buffer[end:] + text.read(_BLOCK)):
                    raise FormatError(SEVERAL_LISTS)
                return
        elif character:
            try:
                value, end = _DECODER.raw_decode(buffer, start)
            except RecursionError:
                raise FormatError(TOO_DEEP) from None
            except json.JSONDecodeError as error:
                cut_short = error.msg.startswith("Unterminated") or error.pos > len(buffer) - 100
                if ended or not cut_short:
                    at = line + buffer.count("\n", position, error.pos)
                    raise FormatError(f"Line {at:,} is not valid JSON: {_fault(error)}.") from None
            else:
                if end == len(buffer) and not ended:
                    end = 0  # a number may go on in the next block
                else:
                    yield line + buffer.count("\n", position, start), value
        if end:
            line += buffer.count("\n", position, end)
            position = end
        elif ended:
            if opened:
                raise FormatError("The JSON array is never closed. The file may have been cut short.")
            return
        else:
            buffer, position = buffer[position:], 0
            if len(buffer) > limits.ROW_CHARACTERS:
                raise FormatError(
                    f"The JSON value on line {line:,} is longer than the limit of {limits.ROW_CHARACTERS:,} "
                    "characters. Save the records as JSONL, or as one array with nothing around it."
                )
            block = text.read(max(_BLOCK, min(len(buffer), 4 * _BLOCK)))
            buffer, ended = buffer + block, not block


def _skip_gap(buffer: str, position: int) -> int:
    gap = _GAP.match(buffer, position)
    return gap.end() if gap else position


def _fault(error: json.JSONDecodeError) -> str:
    return error.msg[0].lower() + error.msg[1:].removesuffix(" at").removesuffix(" starting")
