"""Write sklearn.json: scikit-learn's and SciPy's figures on small problems, for the Go tests.

Run it as `python sklearn_measures.py > sklearn.json`.
"""

import json
import warnings

import numpy as np
from scipy import stats
from sklearn import metrics

warnings.simplefilter("ignore")  # of the ratios with nothing to divide by, which are here on purpose
rng = np.random.default_rng(0)


def report(predicted, truth, p, labels, **rest):
    precision, recall, f1, _ = metrics.precision_recall_fscore_support(truth, predicted, labels=range(labels))
    return {
        "Predicted": predicted.tolist(),
        "Truth": truth.tolist(),
        "P": p.tolist(),
        "Precision": precision.tolist(),
        "Recall": recall.tolist(),
        "F1": f1.tolist(),
        "Accuracy": metrics.accuracy_score(truth, predicted),
        "Micro": metrics.f1_score(truth, predicted, average="micro"),
        "Macro": metrics.f1_score(truth, predicted, average="macro", labels=range(labels)),
        **rest,
    }


truth = rng.choice(5, 40, p=[0.4, 0.3, 0.2, 0.1, 0])
predicted = np.where((rng.random(40) < 0.6) & (truth != 3), truth, rng.choice([0, 1, 2, 4], 40))
p = rng.multinomial(16, [0.2] * 5, 40) / 16
classes = report(predicted, truth, p, 5, LogLoss=metrics.log_loss(truth, p, labels=range(5)))
classes["Example"] = classes["Accuracy"]

truth = rng.random((40, 5)) < [0.5, 0.3, 0.2, 0.1, 0]
predicted = (truth ^ (rng.random((40, 5)) < 0.2)) & [True, True, True, False, False]
p = rng.integers(0, 17, (40, 5)) / 16
sets = report(predicted, truth, p, 5, LogLoss=metrics.log_loss(truth.ravel(), p.ravel()))
sets["Example"] = metrics.f1_score(truth, predicted, average="samples", zero_division=1)

pairs = []
for n in (2, 5, 30):
    a, b = rng.random(n).round(3), (1.4 * rng.random(n)).round(3)
    test = stats.ttest_rel(a, b)
    low, high = test.confidence_interval()
    pairs.append({"A": a.tolist(), "B": b.tolist(), "P": test.pvalue, "Low": low, "High": high})

print(json.dumps({"Classes": classes, "Sets": sets, "Pairs": pairs}, separators=(",", ":")))
