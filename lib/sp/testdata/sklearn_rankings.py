"""Write sklearn_rankings.json: scikit-learn's NDCG and average precision of small queries, for the Go tests.

Run it as `python sklearn_rankings.py > sklearn_rankings.json`. Every second query has ties.
"""

import itertools
import json
import warnings

import numpy as np
from sklearn.metrics import average_precision_score, ndcg_score

warnings.simplefilter("ignore")  # of the query with no relevant item, which is here on purpose
rng = np.random.default_rng(0)
queries = []
for case in range(24):
    items, k = int(rng.integers(2, 9)), int(rng.integers(1, 10))
    scores = rng.permutation(items) // (3 if case % 2 else 1)
    grades = np.sort(rng.integers(0, 3 if case else 1, items))[::-1]  # as a file that is sorted by relevance
    # ndcg_score averages over the orders of a tie, and average_precision_score has to be given each.
    ties = [np.flatnonzero(scores == score) for score in np.unique(scores)]
    orders = [np.concatenate(parts) for parts in itertools.product(*map(itertools.permutations, ties))]
    precision = np.mean([average_precision_score(grades[order] > 0, np.arange(items)) for order in orders])
    ndcg = ndcg_score([2**grades - 1], [scores], k=k)
    queries.append({"Scores": scores.tolist(), "Grades": grades.tolist(), "K": k, "NDCG": ndcg, "AP": precision})
print(json.dumps(queries, separators=(",", ":")))
