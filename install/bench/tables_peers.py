"""scikit-learn's side of tables.py: tables_peers.py METHOD FOLDER.

It fits FOLDER/train.csv, whose last column is the label, writes its predictions for test.csv to
FOLDER/answer, and prints its time and peak memory. The time leaves out the imports.
"""

import csv
import json
import sys
import time
from functools import partial
from pathlib import Path
from typing import Any

import numpy as np
from numpy.typing import NDArray
from scipy import sparse
from sklearn.ensemble import HistGradientBoostingClassifier
from sklearn.feature_extraction.text import CountVectorizer, TfidfVectorizer
from sklearn.impute import SimpleImputer
from sklearn.linear_model import LogisticRegression
from sklearn.multiclass import OneVsRestClassifier
from sklearn.pipeline import make_pipeline
from sklearn.preprocessing import MultiLabelBinarizer, OneHotEncoder, OrdinalEncoder, StandardScaler, normalize
from sklearn.svm import LinearSVC

Array = NDArray[Any]
Answer = dict[str, Any]
WORDS = {"ngram_range": (1, 2), "min_df": 2, "token_pattern": r"\w+|[^\w\s]"}
TRIGRAMS = {"ngram_range": (3, 3), "min_df": 2, "analyzer": "char_wb"}


def columns(train: Array, test: Array) -> tuple[Array, Array]:
    """The numbers and the categories of both tables, the training rows first."""
    numbers, categories = [], []
    for column in np.vstack([train, test]).T[:-1]:
        try:
            numbers.append(np.where(np.isin(column, ["", "NA", "?"]), "nan", column).astype(float))
        except ValueError:
            categories.append(column)
    return np.transpose(numbers), np.transpose(categories)


def classify(model: Any, x: Any, train: Array) -> Answer:
    n = len(train)
    probabilities = model.fit(x[:n], train[:, -1]).predict_proba(x[n:])
    predicted = model.classes_[probabilities.argmax(axis=1), None]
    return {"predicted": predicted.tolist(), "classes": list(model.classes_), "probabilities": probabilities.tolist()}


def trees(train: Array, test: Array) -> Answer:
    numbers, categories = columns(train, test)
    coder = OrdinalEncoder(handle_unknown="use_encoded_value", unknown_value=np.nan).fit(categories[: len(train)])
    model = HistGradientBoostingClassifier(categorical_features=list(range(categories.shape[1])), random_state=0)
    return classify(model, np.hstack([coder.transform(categories), numbers]), train)


def logistic(train: Array, test: Array, steps: int = 0) -> Answer:
    (numbers, categories), n = columns(train, test), len(train)
    scaled = make_pipeline(SimpleImputer(add_indicator=True), StandardScaler()).fit(numbers[:n]).transform(numbers)
    blocks = [scaled, OneHotEncoder(handle_unknown="ignore").fit(categories[:n]).transform(categories).toarray()]
    for column in numbers.T if steps else []:
        distinct = np.unique(column[:n])
        thresholds = np.unique(np.quantile(distinct, np.arange(1, steps + 1) / (steps + 1), method="higher"))
        blocks.append(0.5 * (column[:, None] >= thresholds))
    return classify(LogisticRegression(C=10, solver="newton-cholesky"), np.hstack(blocks), train)


def tfidf(train: Array, test: Array) -> tuple[Any, Any]:
    vectorizer = TfidfVectorizer(sublinear_tf=True, **WORDS)
    return vectorizer.fit_transform(train[:, 0]), vectorizer.transform(test[:, 0])


def with_trigrams(train: Array, test: Array) -> tuple[Any, Any]:
    """The library's features, but for trigrams that take in the punctuation beside a word."""
    blocks = []
    for settings in (WORDS, TRIGRAMS):
        counter = CountVectorizer(dtype=float, **settings)
        seen = counter.fit_transform(train[:, 0])
        rarity = np.sqrt(1 + np.log((1 + len(train)) / (1 + seen.getnnz(axis=0))))
        x = sparse.vstack([seen, counter.transform(test[:, 0])], format="csr")
        x.data = (1 + np.log(x.data)) * rarity[x.indices]
        blocks.append(normalize(x) / np.sqrt(2))
    x = sparse.hstack(blocks, format="csr")
    return x[: len(train)], x[len(train) :]


def decide(scores: Array, threshold: float) -> Array:
    """The best label, and any other above the threshold."""
    chosen: Array = (scores > threshold) | (scores == scores.max(axis=1, keepdims=True))
    return chosen


def svm(features: Any, train: Array, test: Array) -> Answer:
    """An SVM for each label. C rises while the F1 on a held-out tenth does, at the best threshold."""
    x, unseen = features(train, test)
    labels = MultiLabelBinarizer()
    y = labels.fit_transform([cell.split(";") for cell in train[:, -1]]).astype(bool)
    held = np.random.default_rng(0).permutation(len(y)) < len(y) // 10

    def fit(c: float, rows: Array | slice) -> Any:
        return OneVsRestClassifier(LinearSVC(C=c, dual=True, tol=0.1, random_state=0)).fit(x[rows], y[rows])

    def f1(z: Array) -> float:
        return float(np.mean(2 * (z & y[held]).sum(axis=1) / (z.sum(axis=1) + y[held].sum(axis=1))))

    best = (-1.0, 0.0, 0.0)
    for c in (0.1, 0.3, 1.0, 3.0):
        scores = fit(c, ~held).decision_function(x[held])
        trial = max((f1(decide(scores, threshold)), c, threshold) for threshold in np.linspace(-0.8, 0, 17))
        if trial[0] <= best[0]:
            break
        best = trial
    _, c, threshold = best
    return {"predicted": labels.inverse_transform(decide(fit(c, slice(None)).decision_function(unseen), threshold))}


def read(path: Path) -> Array:
    with open(path, encoding="utf-8", newline="") as file:
        return np.array(list(csv.reader(file))[1:], dtype=object)


def main(method: str, folder: Path) -> None:
    methods: dict[str, Any] = {"trees": trees, "logistic": logistic, "steps": partial(logistic, steps=128)}
    methods |= {"words": partial(svm, tfidf), "trigrams": partial(svm, with_trigrams)}
    start = time.perf_counter()
    answer = methods[method](read(folder / "train.csv"), read(folder / "test.csv"))
    result = {"seconds": time.perf_counter() - start}
    if (status := Path("/proc/self/status")).exists():
        result["peak"] = 1024 * int(status.read_text().partition("VmHWM:")[2].split()[0])
    (folder / "answer").write_text(json.dumps(answer), encoding="utf-8")
    print(json.dumps(result))


if __name__ == "__main__":
    main(sys.argv[1], Path(sys.argv[2]))
