"""Finds which of a page's blocks make up its true text."""

from collections import defaultdict

import regex

CJK = r"\p{Han}\p{Hiragana}\p{Katakana}\p{Hangul}"
WORD = regex.compile(rf"[{CJK}]|[[\p{{L}}\p{{N}}]--[{CJK}]]+", regex.V1)
# A block of this many words is found by its phrases. A shorter one needs its neighbours to tell where it belongs.
LONG = 7
PHRASE = 4


def words(text: str) -> list[str]:
    return WORD.findall(text.lower())


def label(texts: list[str], truth: str) -> tuple[list[float], list[int], int]:
    """Returns the share of each block that is content, each block's length in words, and the true text's length."""
    blocks, wanted = [words(text) for text in texts], words(truth)
    places: dict[tuple[str, ...], list[int]] = defaultdict(list)
    for at in range(len(wanted) - PHRASE + 1):
        places[tuple(wanted[at : at + PHRASE])].append(at)

    def phrases(block: list[str]) -> list[tuple[str, ...]]:
        return [tuple(block[at : at + PHRASE]) for at in range(len(block) - PHRASE + 1)]

    def likeness(index: int) -> float:
        found = sum(phrase in places for phrase in phrases(blocks[index]))
        return round(found / (len(blocks[index]) - PHRASE + 1), 1)

    taken = [False] * len(wanted)
    shares = [0.0] * len(blocks)
    spans: dict[int, tuple[int, int]] = {}
    # Each true word is claimed once, by the best and longest match, so that a teaser or a copy is not content too.
    long = [index for index, block in enumerate(blocks) if len(block) >= LONG]
    for index in sorted(long, key=lambda index: (-likeness(index), -len(blocks[index]))):
        claimed: dict[int, int] = {}
        last = -2
        for at, phrase in enumerate(phrases(blocks[index])):
            free = [place for place in places.get(phrase, []) if not taken[place + PHRASE - 1]]
            if free:
                last = last + 1 if last + 1 in free else free[0]
                claimed.update((at + step, last + step) for step in range(PHRASE))
        share = len(claimed) / len(blocks[index])
        if share >= 0.4:
            shares[index] = share
            spans[index] = (min(claimed.values()), max(claimed.values()) + 1)
            for place in claimed.values():
                taken[place] = True

    def claim(block: list[str], starts: range) -> int | None:
        for at in starts:
            if wanted[at : at + len(block)] == block and not any(taken[at : at + len(block)]):
                taken[at : at + len(block)] = [True] * len(block)
                return at
        return None

    edges = [-1, *sorted(spans), len(blocks)]
    for before, after in zip(edges, edges[1:]):
        between = [index for index in range(before + 1, after) if 0 < len(blocks[index]) < LONG]
        # Before the first match, the blocks nearest to it claim first.
        for index in between if before >= 0 else reversed(between):
            near = [range(spans[before][1], min(spans[before][1] + 12 * len(between), len(wanted)))] if before >= 0 else []
            if after < len(blocks):
                near.append(range(spans[after][0] - 1, max(spans[after][0] - 12 * len(between), 0) - 1, -1))
            if any(claim(blocks[index], starts) is not None for starts in near or [range(len(wanted))]):
                shares[index] = 1.0
    return shares, [len(block) for block in blocks], len(wanted)
