"""Trains the main-content model: train.py EXAMINER FOLDER MODEL.

FOLDER/pages.jsonl has a line for each page: id, url, html, text (the truth), type, site and fold. The model goes to MODEL.
FOLDER/predictions.jsonl gets each page's Markdown from a model that did not see its fold.
"""

import json
import subprocess
import sys
from collections import Counter
from pathlib import Path
from typing import Any

import numpy as np
import regex
from catboost import CatBoostClassifier

from labels import CJK, label
from shorten import shortened

Json = dict[str, Any]
TREES = (1800, 900)
DEPTH = 6
# All the manuals of one generator weigh as much as this many web pages, since they are all alike.
GENERATOR_WEIGHT = 8

examiner, folder, model_file = map(Path, sys.argv[1:])


def examine(pages: list[Json], model: Json) -> None:
    """Adds to each page its blocks, its signals and the Markdown that this model gives."""
    saved = folder / f"model-{pages[0]['fold']}.json"
    saved.write_text(json.dumps(model))
    given = "".join(json.dumps({"url": page["url"], "html": page["html"]}) + "\n" for page in pages)
    command = [examiner, saved, folder / "signals"]
    seen = subprocess.run(command, input=given.encode(), stdout=subprocess.PIPE, check=True)
    with open(folder / "signals", "rb") as signals:
        for page, line in zip(pages, seen.stdout.splitlines(), strict=True):
            page.update(json.loads(line))
            shape = (len(page["names"]), len(page["texts"]))
            page["signals"] = np.fromfile(signals, "<f4", shape[0] * shape[1]).reshape(shape).T


def weigh(page: Json, alike: int) -> None:
    """Labels and weights the blocks. A block counts by its share of the page's true text, as the score is a mean over pages."""
    shares, lengths, total = label(page["texts"], page["text"])
    total = max(total - page.get("words_cut", 0), 0)
    page["labels"] = np.array(shares)
    weights = (np.array(lengths) + 3.0) / (total + 100)
    wrong = weights[page["labels"] < 0.5].sum()
    weights = np.minimum(weights, 0.3) / np.where(page["labels"] < 0.5, max(1.0, wrong) ** 0.5, 1.0)
    weights *= 0.5 if "words_cut" in page else 1.0
    weights *= GENERATOR_WEIGHT / alike if page["type"] == "manual" else 1.0
    # The many tiny blocks are sampled, and weigh more in return.
    chosen = np.minimum(weights * 150, 1.0)
    page["sample"] = np.random.default_rng(len(lengths)).random(len(lengths)) < chosen
    # Kinds of page that the corpus has few of count for more.
    is_rare = page["type"] != "article" or regex.search(f"[{CJK}]{{9}}", page["text"])
    page["weights"] = weights / chosen * (1.5 if is_rare else 1.0)


def fit(pages: list[Json], key: str, names: list[str], trees: int) -> Json:
    def gather(name: str) -> np.ndarray:
        return np.concatenate([page[name][page["sample"]] for page in pages])

    weights = gather("weights")
    booster = CatBoostClassifier(
        loss_function="CrossEntropy", iterations=trees, depth=DEPTH, learning_rate=0.025, l2_leaf_reg=100,
        border_count=16, rsm=0.07, random_seed=1, verbose=False, allow_writing_files=False,
    )
    booster.fit(gather(key), gather("labels"), sample_weight=weights / weights.mean())
    booster.save_model(str(folder / "booster"), format="json")
    saved = json.loads((folder / "booster").read_text())["oblivious_trees"]

    def compact(tree: Json) -> list[Any]:
        questions = [[split["float_feature_index"], float(f"{split['border']:.5g}")] for split in tree["splits"]]
        return [questions, [round(1000 * leaf) for leaf in tree["leaf_values"]]]

    return {"signals": names, "trees": [compact(tree) for tree in saved]}


def main() -> None:
    pages = [json.loads(line) for line in open(folder / "pages.jsonl", encoding="utf-8")]
    real = list(pages)
    # A manual must be known by its structure, as its address often says nothing.
    for page in [page for page in pages if page["type"] == "manual"][::2]:
        page["url"] = regex.sub("/(manual|doc|reference|api)(?=.*/)", "/x", page["url"])
    pages += filter(None, map(shortened, real))
    folds = sorted({page["fold"] for page in pages})
    sites = Counter(page["site"] for page in pages)
    # The key None holds the model to ship. Each stage learns from an earlier one that had not seen the page.
    models: dict[int | None, Json] = {fold: {"forests": []} for fold in [*folds, None]}
    held_out = {fold: [page for page in pages if page["fold"] == fold] for fold in folds}
    for fold in folds:
        examine(held_out[fold], models[fold])
        for page in held_out[fold]:
            weigh(page, sites[page["site"]])
    for stage, trees in enumerate(TREES):
        names = pages[0]["names"]
        for page in pages:
            page["inputs"] = page["signals"]
        for fold, model in models.items():
            print(f"forest {stage + 1}, {'all folds' if fold is None else f'without fold {fold}'}", file=sys.stderr)
            model["forests"].append(fit([page for page in pages if page["fold"] != fold], "inputs", names, trees))
            if fold is not None:
                examine(held_out[fold], model)
    text = json.dumps(models[None], separators=(",", ":"))
    model_file.write_text(text.replace("[[[", "\n[[[") + "\n")
    lines = [json.dumps({"id": page["id"], "markdown": page["markdown"]}) + "\n" for page in real]
    (folder / "predictions.jsonl").write_text("".join(lines))


if __name__ == "__main__":
    main()
