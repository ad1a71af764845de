"""Hides e-mail addresses and phone numbers."""

import hashlib
import re

_EMAIL = re.compile(r"(?<![\w.+%-])[\w.+%'-]{1,64}@[\w-]{1,63}(?:\.[\w-]{1,63}){0,8}\.[^\W\d_]{2,24}")
_PHONE = re.compile(
    r"(?<![0-9A-Za-z_$€£#])(?<!\d[.,:/-])"
    r"(?:\+|\((?=\+?\d{1,5}\))\+?)?\d(?:(?:[ \u00a0./-]|[ .-]?\(|\)[ .-]?)?\d){6,16}"
    r"(?![0-9]|[.,:]\d)"
)
_NOT_A_PHONE = re.compile(
    r"\d{4}([./-])\d\d?\1\d\d?( \d\d?)?|\d\d?([./-])\d\d?\3\d{4}( \d\d?)?"  # dates
    r"|(1[89]|20)\d\d([ /-](1[89]|20)\d\d)+"  # years
    r"|\d+\.\d+|\d{1,3}(\.\d{1,3}){3}"  # decimals and network addresses
    r"|[1-9]\d?([ .]\d{3}){2}|[1-9]\d{0,2}([ .]000){2,}"  # millions
    r"|[1-9]\d{6,8}"  # too short for a whole number written without spaces
)


def mask(text: str) -> str:
    if "@" in text:
        text = _EMAIL.sub("[email]", text)
    return _PHONE.sub(lambda found: found[0] if _NOT_A_PHONE.fullmatch(found[0]) else "[phone]", text)


def mask_identifier(value: str) -> str:
    """Ids and groups must stay distinct, so they get a digest. Bare digits there are not phone numbers."""
    if value.isdecimal() or mask(value) == value:
        return value
    return "masked-" + hashlib.sha256(value.encode()).hexdigest()[:20]
