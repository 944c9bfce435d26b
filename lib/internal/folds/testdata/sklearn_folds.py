"""Write sklearn.json: scikit-learn's folds of small problems, for the Go tests.

Run it as `python sklearn_folds.py > sklearn.json`.
"""

import json

import numpy as np
from sklearn.model_selection import StratifiedGroupKFold, TimeSeriesSplit

rng = np.random.default_rng(0)
grouped = []
for count in (15, 40, 40, 100):
    groups = np.repeat(np.arange(count), rng.integers(1, 12, count))
    leanings = rng.dirichlet([2, 1, 0.4], count)
    classes = np.array([rng.choice(3, p=leanings[g]) for g in groups])
    tests = [test.tolist() for _, test in StratifiedGroupKFold(4).split(groups, classes, groups)]
    grouped.append({"Groups": groups.tolist(), "Classes": classes.tolist(), "Tests": tests})

timed = [
    {"Rows": n, "Splits": [{"Train": a.tolist(), "Test": b.tolist()} for a, b in TimeSeriesSplit(k).split(range(n))]}
    for n, k in ((4, 3), (12, 2), (24, 5))
]
print(json.dumps({"Grouped": grouped, "Timed": timed}, separators=(",", ":")))
