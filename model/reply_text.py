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
_JSON_START = re.compile(r'\{(?=\s*+(?:"|\Z))|\[(?=\s*+["{\[])|\A\[')
_JSON_TOKEN = re.compile(
    r"(?P<open>[\[{])|(?P<close>[\]}])"
    r'|"(?:[^"\\\n]|\\.)*+(?:"|\\?\Z)'
    r"|[-+.\deE,:\s]++|true|false|null|[tfn][a-z]{0,3}\Z"
)


def shown_text(text: str) -> str:
    return _without_partial_json(_without_hidden_tags(text).strip())


def _without_hidden_tags(text: str) -> str:
    shown: list[str] = []
    position, inside, depth = 0, "", 0
    for tag in _HIDDEN_TAG.finditer(text):
        closing, name = bool(tag[1]), tag[2].lower()
        if depth:
            if name == inside:
                depth += -1 if closing else 1
        elif closing:
            # The chat template opened it, so everything so far was inside.
            shown.clear()
        else:
            shown.append(text[position : tag.start()])
            inside, depth = name, 1
        position = tag.end()
    return "".join(shown) + ("" if depth else text[position:])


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
