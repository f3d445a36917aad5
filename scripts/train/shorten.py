"""Cuts articles down to news briefs. The corpus has few pages whose clutter far outweighs their text."""

from typing import Any

import regex

from labels import words

PARAGRAPH = regex.compile(r"<p[\s>].*?</p>", regex.S)
TAG = regex.compile(r"<[^>]*>")
KEPT_PARAGRAPHS = 2


def shortened(page: dict[str, Any]) -> dict[str, Any] | None:
    """Returns a copy with only the first paragraphs of its true text, if that takes most of the text away."""
    if page["type"] != "article":
        return None
    truth = words(page["text"])
    wanted, seen, words_cut = " ".join(truth), 0, 0

    def cut(paragraph: regex.Match[str]) -> str:
        nonlocal seen, words_cut
        own = words(TAG.sub(" ", paragraph[0]))
        if len(own) < 8 or " ".join(own[:6]) not in wanted:
            return paragraph[0]
        seen += 1
        if seen <= KEPT_PARAGRAPHS:
            return paragraph[0]
        words_cut += len(own)
        return ""

    html = PARAGRAPH.sub(cut, page["html"])
    return {**page, "html": html, "words_cut": words_cut} if words_cut > 0.6 * len(truth) else None
