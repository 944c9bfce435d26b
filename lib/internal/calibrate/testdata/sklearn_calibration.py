"""Write sklearn.json: scores of the UCI digits, and what scikit-learn's calibrators make of them, for the Go tests.

Run it as `python sklearn_calibration.py > sklearn.json`. The first third of the scored rows calibrates, the rest tests.
"""

import json

import numpy as np
from sklearn.base import BaseEstimator, ClassifierMixin
from sklearn.calibration import CalibratedClassifierCV, calibration_curve
from sklearn.datasets import load_digits
from sklearn.frozen import FrozenEstimator
from sklearn.linear_model import LogisticRegression, RidgeClassifier
from sklearn.metrics import log_loss


class Scores(ClassifierMixin, BaseEstimator):
    """A classifier whose features are its scores."""

    def fit(self, x, y):
        self.classes_ = np.unique(y)
        return self

    def decision_function(self, x):
        return x if x.shape[1] > 2 else x[:, 1] - x[:, 0]

    def predict(self, x):
        return x.argmax(axis=1)


rng = np.random.default_rng(0)
x, digits = load_digits(return_X_y=True)
order = rng.permutation(len(x))
train, scored = order[:200], order[200:1100]
cases = []
for classes, model in ((2, RidgeClassifier()), (4, RidgeClassifier()), (3, LogisticRegression(max_iter=1000))):
    y = digits[scored] % classes
    s = model.fit(x[train], digits[train] % classes).decision_function(x[scored])
    s = np.round(100 * (np.c_[0 * s, s] if classes == 2 else s)).astype(int)
    losses = {}
    for method in ("sigmoid", "isotonic", "temperature"):
        peer = CalibratedClassifierCV(FrozenEstimator(Scores().fit(s, y)), method=method).fit(s[:300] / 100, y[:300])
        losses[method] = log_loss(y[300:], peer.predict_proba(s[300:] / 100))
    cases.append({"Scores": s.tolist(), "Classes": y.tolist(), "LogLoss": losses})

p = np.r_[0, 0.5, 1, (rng.random(60) ** 3).round(3)]
happened = rng.random(len(p)) < p
observed, predicted = calibration_curve(happened, p, n_bins=16)
curve = {"P": p.tolist(), "Happened": happened.tolist(), "Observed": observed.tolist(), "Predicted": predicted.tolist()}
print(json.dumps({"Cases": cases, "Curve": curve}, separators=(",", ":")))
