"""What is left of a reply's text without the working that some models write into it.

The rules read the text alone, so that they treat a reply and its copy in later history alike.
Each makes one pass, with patterns that cannot backtrack.
"""

from __future__ import annotations

import re

_HIDDEN_TAG = re.compile(
    r"<(/?)(think|thinking|thought|reasoning|scratchpad"
    r"|tool_calls?|tool_use|tool_response|tool_result|function_calls?|function_results?)"
    r"(?:\s[^<>]{0,200}+)?>",
    re.IGNORECASE,
)
_CODE = re.compile(r"```.*?```|`[^`\n]++`", re.DOTALL)
_IDEOGRAPH = r"[\u3040-\u30ff\u4e00-\u9fff]"
_MID_SENTENCE = re.compile(rf"""(?:[^\s.!?>] |\n\d\. |["'(*|/\u201c\u2018\xab]|{_IDEOGRAPH})\Z""")
_PROSE_AFTER = re.compile(
    rf"""["')*\u201d\u2019\xbb]*+(?: [a-z(|]|/|[.,;:?!]?\Z|[.,;:?!]\s|{_IDEOGRAPH})"""
)
_WORD_AFTER = re.compile(r" [^\W\d]")
_SUBJECT_OF = re.compile(r" (?:is|and|or|tags?|elements?|blocks?)\b")
_JSON_START = re.compile(r'\{(?=\s*+(?:"|\Z))|\[(?=\s*+["{\[])|\A\[')
_JSON_TOKEN = re.compile(
    r"(?P<open>[\[{])|(?P<close>[\]}])"
    r'|"(?:[^"\\\n]|\\.)*+(?:"|\\?\Z)'
    r"|[-+.\deE,:\s]++|true|false|null|[tfn][a-z]{0,3}\Z"
)


def shown_text(text: str) -> str:
    return _without_partial_json(_without_hidden_tags(text).strip())


def _without_hidden_tags(text: str) -> str:
    tags = [tag for tag in _HIDDEN_TAG.finditer(text) if not _is_quoted(tag)]
    prose = _CODE.sub(lambda code: " " * len(code[0]), text) if tags else text
    last_closed = {tag[2].lower(): tag.start() for tag in tags if tag[1] and not _is_named(tag)}
    shown: list[str] = []
    position, inside, depth = 0, "", 0
    for tag in tags:
        closing, name = bool(tag[1]), tag[2].lower()
        if depth:
            if name == inside:
                depth += -1 if closing else 1
        elif prose[tag.start()] != "<" or (
            _is_named(tag) and (closing or last_closed.get(name, -1) < tag.start())
        ):
            continue
        elif closing:
            # The chat template opened it, so everything so far was inside.
            shown.clear()
        else:
            shown.append(text[position : tag.start()])
            inside, depth = name, 1
        position = tag.end()
    return "".join(shown) + ("" if depth else text[position:])


def _is_quoted(tag: re.Match[str]) -> bool:
    before, after = tag.string[tag.start() - 1 : tag.start()], tag.string[tag.end() : tag.end() + 1]
    return before == after == "`"


def _is_named(tag: re.Match[str]) -> bool:
    """Whether the reply speaks of the tag, as in "use a <think> element".

    A closing tag needs more to show, since all that came before it may be reasoning.
    """
    text, end = tag.string, tag.end()
    if not _MID_SENTENCE.search(text, max(tag.start() - 4, 0), tag.start()):
        return not tag[1] and bool(_SUBJECT_OF.match(text, end))
    return bool(_PROSE_AFTER.match(text, end) or (not tag[1] and _WORD_AFTER.match(text, end)))


def _without_partial_json(text: str) -> str:
    """Cut off a JSON object or array that is still open where the text ends."""
    position = 0
    while start := _JSON_START.search(text, position):
        position, depth = start.end(), 1
        while depth and (token := _JSON_TOKEN.match(text, position)):
            depth += bool(token["open"]) - bool(token["close"])
            position = token.end()
        if depth and position == len(text):
            before = text[: start.start()].rstrip()
            if before.count("```") % 2:
                before = before.removesuffix("```json").removesuffix("```")
            return before.rstrip()
    return text
