"""Accuracy on public data: `python -m benchmarks.accuracy FOLDER [NAME ...]`.

Every method runs with its default settings on one random split, and tables print as Markdown.
"""

import argparse
from dataclasses import replace
from pathlib import Path

import numpy as np
import pandas as pd

import recsys_core as rc
from benchmarks.data import FILES, load
from recsys_core.evaluation.metrics import predict_held, rmse, score_lists
from recsys_core.evaluation.splits import hold_out
from recsys_core.methods import METHODS

FEWEST_RATINGS = 5  # for a Book-Crossing item to be kept
BINS = 10


def prepared(folder, name):
    data = load(folder, name, catalogue=True)
    if name != "book-crossing":
        return data
    rated = data.histories.keep(~np.isnan(data.histories.cells.data))
    return data.with_histories(rated.keep(rated.popularity[rated.cells.indices] >= FEWEST_RATINGS))


def without_catalogue(data):
    return replace(data, items=data.items[["title"]])


def measure(split, method, data):
    model = rc.train(data, method).model
    figures = {"nDCG@10": score_lists(split, model).ndcg.mean()}
    if model.predicts_ratings:
        figures["RMSE"] = rmse(predict_held(split, model))
        rows, items, actual = split.held.triples()
        _, low, high, like = model.rate(split.given, rows, items)
        if like is not None:
            figures["Inside the 80% range"] = np.mean((low <= actual) & (actual <= high))
            gaps = (like - (actual >= split.liked))[np.argsort(like)]
            figures["Like error"] = np.mean([abs(g.mean()) for g in np.array_split(gaps, BINS)])
    return figures


def contenders(data, chosen):
    """Label, method and data. Only the rows that say so see the catalogue."""
    bare = without_catalogue(data)
    for method in (METHODS[name]() for name in chosen):
        if not method.unsuited(bare):
            yield method.label, method, bare
        if not method.unsuited(data) and (
            method.unsuited(bare) or method.name in ("auto", "bayesian")
        ):
            yield f"{method.label}, with catalogue", method, data


def same_author(data, method):
    """Among books whose first author wrote another, the share of ten neighbours by that author."""
    authors = data.items["author"].str.split(",").str[0]
    asked = authors.index[authors.duplicated(keep=False)]
    found = rc.train(without_catalogue(data), method).similar(asked, n=10)
    matches = authors[found["item"]].to_numpy() == authors[found["similar"]].to_numpy()
    return matches.sum() / (10 * len(asked))


def markdown(table):
    cells = table.map(lambda value: "" if pd.isna(value) else f"{value:.4f}")
    lines = [[table.index.name, *table.columns], ["---"] * (table.shape[1] + 1)]
    lines += cells.reset_index().to_numpy().tolist()
    return "\n".join(f"| {' | '.join(line)} |" for line in lines)


def main():
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("folder", type=Path)
    parser.add_argument("names", nargs="*", default=list(FILES))
    parser.add_argument("--methods", nargs="+", choices=METHODS, default=list(METHODS))
    parser.add_argument("--split", choices=["random", "date", "users"], default="random")
    args = parser.parse_args()

    results, neighbours = {}, {}
    for name in args.names:
        data = prepared(args.folder, name)
        split = hold_out(data, args.split)
        for label, method, train in contenders(split.train, args.methods):
            for figure, value in measure(split, method, train).items():
                results.setdefault(figure, {}).setdefault(label, {})[name] = value
        if name == "goodbooks":
            methods = [METHODS[m]() for m in args.methods if m in ("auto", "svd", "knn")]
            neighbours = {method.label: {name: same_author(data, method)} for method in methods}
    for figure, rows in (results | {"Same author": neighbours}).items():
        if rows:
            print(markdown(pd.DataFrame(rows).T.rename_axis(figure)), end="\n\n")


if __name__ == "__main__":
    main()
