"""One cell of an import file: an ID that may have been damaged on its way, or a time."""

from __future__ import annotations

import re
import unicodedata
from contextlib import suppress
from datetime import UTC, date, datetime, time, tzinfo
from enum import StrEnum
from functools import lru_cache

from delenda.model.errors import InvalidInput

_MONTH = "(jan|feb|mar|apr|may|jun|jul|aug|sep|oct|nov|dec)"
_MISDECODED = "text that was read in the wrong encoding"
_QUOTE = "['\"\u2018\u2019\u201c\u201d]"

# Each of these is a valid ID, but far more often what is left of another one.
_DAMAGE = {
    r"-?\d([.,]\d+)?e[+-]\d+": "a number that a spreadsheet has rounded",
    r"-?\d+[.,]0+": "a whole number that was given decimals",
    r"-?[1-9]\d{0,2}(?P<gap>[,.' ])\d{3}((?P=gap)\d{3})*([.,]0+)?": "a number with separators",
    rf"\d\d?[- ]{_MONTH}([- ]\d+)?|{_MONTH}-\d\d|\d\d?/\d\d?/\d{{2,4}}": "a spreadsheet's date",
    r"""'[\d=+@-].*|=".*\"""": "text in a spreadsheet's wrapping",
    rf"{_QUOTE}.*{_QUOTE}": "an ID inside extra quotes",
    r"null|none|nil|nan|n/?a|undefined|\\N|[-\u2013\u2014?]": "a stand-in for a missing value",
    r"#(n/a|[a-z/0]+[!?]|#+)": "a spreadsheet's error",
    r"#\s.*|(grand |sub)?totals?([:\s].*)?|\(?\d+ (rows?|records?)\)?": "a comment or a total",
    r".*[\xa0\xad\u200b\u200e\u200f\u202a-\u202f\u2060\ufeff].*": "an ID with a hidden character",
    r".*[\u2013\u2014\u2018\u2019\u201c\u201d\u2026].*": "punctuation that an editor has restyled",
    r".*[\uff01-\uff5e].*": "an ID typed in full-width characters",
    r".+[,;]": "an ID with a list's separator after it",
    r".*\ufffd.*": _MISDECODED,
}
_KINDS = list(_DAMAGE.values())
_DAMAGED = re.compile("|".join(f"(?P<k{i}>{p})" for i, p in enumerate(_DAMAGE)), re.IGNORECASE)

_TIME = re.compile(
    r"(?:t|,? )(?P<hour>\d\d?):(?P<minute>\d\d)(?::(?P<second>\d\d(?:[.,]\d+)?))?"
    r" ?(?P<half>[ap]m)? ?(?:(?P<utc>z|utc|gmt)|(?P<offset>[+-]\d\d(?::?[0-5]\d)?))?$"
)
_SHORT_DATE = re.compile(r"(\d\d?)([-/.])(\d\d?)\2(\d\d|\d{4})")
_PLAIN_DATES = ("%Y %m %d", "%d %b %Y", "%d %B %Y", "%b %d %Y", "%B %d %Y", "%d %b %y")


class DateOrder(StrEnum):
    DMY = "dmy"
    MDY = "mdy"


def doubt_about(value: str) -> str | None:
    """Why this ID may not be the one that was meant."""
    if value != value.strip():
        return "has spaces around it; pass --trim to drop them, or --literal-ids to keep them"
    if match := _DAMAGED.fullmatch(value):
        kind = _KINDS[int(str(match.lastgroup)[1:])]
    elif not unicodedata.is_normalized("NFC", value):
        kind = "text whose accents were split from their letters"
    elif _is_misdecoded(value):
        kind = _MISDECODED
    else:
        return None
    return f"looks like {kind}; correct it, or pass --literal-ids if the ID really is so"


def _is_misdecoded(value: str) -> bool:
    """Excel opens UTF-8 that has no byte-order mark as Windows-1252, and saves what it showed."""
    try:
        return value.encode("cp1252").decode() != value
    except UnicodeError:
        return False


def parse_time(text: str, order: DateOrder | None, zone: tzinfo | None) -> datetime:
    """The instant in UTC. A date alone is its first moment, in `zone` or else in UTC."""
    text = " ".join(text.lower().split())
    try:
        clock = _TIME.search(text) if len(text) <= 64 else None
        day = _date(text[: clock.start()] if clock else text[:64], order)
        if clock is None:
            return datetime.combine(day, time(), zone or UTC).astimezone(UTC)
        return _placed(datetime.combine(day, _clock(clock)), zone).astimezone(UTC)
    except InvalidInput:
        raise
    except (ValueError, OverflowError):
        raise InvalidInput(
            "received_at is not a date; write it as 2025-01-31 or 2025-01-31T09:00:00Z"
        ) from None


@lru_cache(maxsize=4096)
def _date(text: str, order: DateOrder | None) -> date:
    if short := _SHORT_DATE.fullmatch(text):
        first, second, year = int(short[1]), int(short[3]), short[4]
        if order is None and (len(year) == 2 or (first != second and max(first, second) <= 12)):
            raise InvalidInput(
                f"the date {text} can be read two ways; pass --date-order dmy or mdy"
            )
        day_first = order is DateOrder.DMY if order else first > 12
        day, month = (first, second) if day_first else (second, first)
        return date(int(year) + (2000 if len(year) == 2 else 0), month, day)
    words = " ".join(re.split(r"[-/., ]+", text))
    for layout in _PLAIN_DATES:
        with suppress(ValueError):
            return datetime.strptime(words, layout).replace(tzinfo=UTC).date()
    raise ValueError


def _clock(match: re.Match[str]) -> time:
    hour = int(match["hour"])
    if match["half"]:
        if not 1 <= hour <= 12:
            raise ValueError
        hour = hour % 12 + (12 if match["half"] == "pm" else 0)
    offset = "Z" if match["utc"] else match["offset"] or ""
    return time.fromisoformat(f"{hour:02}:{match['minute']}:{match['second'] or '00'}{offset}")


def _placed(moment: datetime, zone: tzinfo | None) -> datetime:
    if moment.tzinfo:
        return moment
    if zone is None:
        raise InvalidInput("received_at has no time zone; add one, or pass --timezone, such as UTC")
    local = moment.replace(tzinfo=zone)
    if local.utcoffset() != local.replace(fold=1).utcoffset():
        raise InvalidInput("the clocks changed at received_at; add its offset, such as +01:00")
    return local
