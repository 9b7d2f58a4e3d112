"""Trains small models of many kinds, and checks the readers against the libraries' own margins.

usage: test_libraries.py TEST_MARGINS [FOLDER]

The models stay in FOLDER, if one is named. Needs xgboost, lightgbm, pandas and scikit-learn.
"""

import json
import os
import re
import subprocess
import sys
import tempfile
import warnings
from pathlib import Path

os.environ["OMP_NUM_THREADS"] = "1"
try:
    import lightgbm as lgb
    import numpy as np
    import pandas as pd
    import sklearn  # noqa: F401
    import xgboost as xgb
except ImportError as absent:
    print(f"skipped: {absent}")
    sys.exit(77)

RANDOM = np.random.default_rng(1)
ROWS, ROUNDS = 400, 4
XGBOOST = tuple(map(int, re.findall(r"\d+", xgb.__version__)[:2]))
ODD_VALUES = [np.nan, np.inf, -np.inf, 0.0, -0.0, 1e-36, -1e-36, 1e-45, -1e-45, 3e38, -3e38]
ODD_VALUES += [-0.5, -1, -3, 0.5, 1.9, 2**24, 2**24 + 2, 2**31, 2**32 + 1]
ODD_VALUES += [float(np.float32(1e-35)), -float(np.float32(1e-35))]


def make_table():
    """Column 0 has 3 categories and column 1 has 24, with large ids. Column 2 is often zero."""
    x = RANDOM.normal(size=(ROWS, 6))
    x[:, 0] = RANDOM.integers(3, size=ROWS)
    x[:, 1] = RANDOM.integers(24, size=ROWS) * 131
    x[:, 2] *= RANDOM.random(ROWS) < 0.6
    x[:, 5] *= 1e6
    y = np.sin(x[:, 1]) + (x[:, 0] == 1) + (x[:, 2] == 0) + x[:, 3] * x[:, 4] + x[:, 5] / 2e6
    holes = np.where(RANDOM.random(x.shape) < 0.15, np.nan, x)
    return x, holes, y


X, HOLES, Y = make_table()
POSITIVE, BINARY, CLASSES = np.exp(Y / 3), Y > 0.5, np.digitize(Y, [0, 1])
SEVERAL = np.column_stack([Y, X[:, 3], -Y * X[:, 4]])
GROUPS = [ROWS // 10] * 10


def probing_rows(x, splits, dtype, count=300):
    """Real rows, then such rows with a value on or beside a threshold, or with odd values."""
    rows = x[RANDOM.integers(len(x), size=3 * count)].astype(dtype)
    for row in rows[count : 2 * count] if splits else []:
        for pick in RANDOM.integers(len(splits), size=3):
            feature, threshold = splits[pick]
            on = dtype(threshold)
            row[feature] = np.nextafter(on, RANDOM.choice(np.array([-np.inf, on, np.inf], dtype)))
    odd = rows[2 * count :]
    chosen = RANDOM.random(odd.shape) < 0.3
    odd[chosen] = RANDOM.choice(ODD_VALUES, size=chosen.sum())
    return rows


def save_answers(stem, rows, margins):
    for ending, table in ("input", rows), ("margin", margins.reshape(len(rows), -1)):
        header = ",".join(f"{ending[0]}{i}" for i in range(table.shape[1]))
        np.savetxt(f"{stem}.{ending}.csv", table, "%.17g", ",", header=header, comments="")


def save_xgboost(stem, model, x, count=300):
    model.save_model(f"{stem}.json")
    model.save_model(f"{stem}.ubj")
    forest = json.loads(Path(f"{stem}.json").read_text())["learner"]["gradient_booster"]
    splits = [
        split
        for tree in forest.get("gbtree", forest)["model"]["trees"]
        for left, *split in zip(
            tree["left_children"], tree["split_indices"], tree["split_conditions"], strict=True
        )
        if left != -1
    ]
    rows = probing_rows(x, splits, np.float32, count)
    booster = xgb.Booster(model_file=f"{stem}.json")
    # A DMatrix would refuse the infinities.
    rounds = (0, getattr(model, "best_iteration", -1) + 1)  # 0 is all of them
    margins = booster.inplace_predict(rows, rounds, "margin", validate_features=False)
    save_answers(stem, rows, margins)


def save_lightgbm(stem, booster, x, count=300, dtype=np.float64):
    booster.save_model(f"{stem}.txt")
    text = Path(f"{stem}.txt").read_text()
    features, thresholds = (
        " ".join(re.findall(f"^{key}=(.*)", text, re.MULTILINE)).split()
        for key in ("split_feature", "threshold")
    )
    splits = list(zip(map(int, features), map(float, thresholds), strict=True))
    rows = probing_rows(x, splits, dtype, count)
    save_answers(stem, rows, booster.predict(rows, raw_score=True))


def xgboost_cases():
    """A name, the labels and the parameters."""
    for labels, objectives in [
        (Y, "reg:squarederror reg:absoluteerror reg:pseudohubererror"),
        (POSITIVE, "reg:squaredlogerror count:poisson reg:gamma reg:tweedie"),
        (POSITIVE, "survival:cox survival:aft"),
        (BINARY, "reg:logistic binary:logistic binary:logitraw binary:hinge"),
        (BINARY, "rank:pairwise rank:ndcg rank:map"),
    ]:
        for objective in objectives.split():
            yield objective.replace(":", "_"), labels, {"objective": objective}
            given = {"objective": objective, "base_score": 0.3}
            yield objective.replace(":", "_") + "_given_base", labels, given
    logistic, classes = {"objective": "binary:logistic"}, {"num_class": 3}
    softprob = {"objective": "multi:softprob", **classes}
    yield "nearly_sure", BINARY, {**logistic, "base_score": 0.99999}
    yield "all_but_sure", BINARY, {**logistic, "base_score": 0.9999999}
    yield "all_but_never", BINARY, {**logistic, "base_score": 1e-9}
    yield "softmax", CLASSES, {"objective": "multi:softmax", **classes}
    yield "forest", CLASSES, {**softprob, "num_parallel_tree": 3, "subsample": 0.7}
    yield "dart", CLASSES, {**softprob, "booster": "dart", "rate_drop": 0.5}
    yield "targets", SEVERAL, {}
    yield "labels", SEVERAL > 0, logistic
    yield "pruned", Y, {"tree_method": "exact", "gamma": 8}
    yield "approx", Y, {"tree_method": "approx"}
    yield "lossguide", Y, {"grow_policy": "lossguide", "max_depth": 0, "max_leaves": 200}
    yield "stumps", Y, {"gamma": 1e9}
    yield "no_trees", Y, {"rounds": 0}
    yield "one_hot", Y, {"types": "ccqqqq", "max_cat_to_onehot": 10**4}
    yield "partition", Y, {"types": "ccqqqq", "max_cat_to_onehot": 1}
    if XGBOOST < (2, 0):
        return
    vectors = {"multi_strategy": "multi_output_tree"}
    quantiles = {"objective": "reg:quantileerror", "quantile_alpha": [0.1, 0.5, 0.9]}
    yield "quantiles", Y, quantiles
    yield "vector_targets", SEVERAL, {**vectors, "gamma": 2}
    yield "vector_classes", CLASSES, {**vectors, **softprob, "num_parallel_tree": 2}
    yield "vector_stumps", SEVERAL, {**vectors, "gamma": 1e9}
    if XGBOOST >= (3, 4):
        yield "never", BINARY & False, logistic
        yield "always", BINARY | True, logistic
        expectiles = {"objective": "reg:expectileerror", "expectile_alpha": [0.1, 0.5, 0.9]}
        for scale in 0, 1e-6, 1e-4, 1, 100:
            yield f"expectiles_{scale * 1e6:.0f}", Y * scale, {**expectiles}
        yield "expectiles_given_base", Y, {**expectiles, "base_score": 0.3}
        yield "vector_quantiles", Y, {**vectors, **quantiles}
        yield "vector_dart", SEVERAL, {**vectors, "booster": "dart", "rate_drop": 0.5}
        yield "vector_partition", SEVERAL, {**vectors, "types": "ccqqqq"}


def train_xgboost(labels, parameters):
    types = list(parameters.pop("types", "qqqqqq"))
    table = xgb.DMatrix(HOLES, labels, feature_types=types, enable_categorical=True)
    objective = parameters.get("objective", "")
    if objective.startswith("rank"):
        table.set_group(GROUPS)
    if objective == "survival:aft":
        table.set_info(label_lower_bound=labels, label_upper_bound=labels * 2)
    rounds = parameters.pop("rounds", ROUNDS)
    return xgb.train({"tree_method": "hist", "verbosity": 0, **parameters}, table, rounds)


def lightgbm_cases():
    for labels, objectives in [
        (Y, "regression regression_l1 huber fair quantile mape"),
        (POSITIVE, "poisson gamma tweedie"),
        (BINARY, "binary cross_entropy cross_entropy_lambda lambdarank rank_xendcg"),
    ]:
        for objective in objectives.split():
            yield objective, labels, {"objective": objective}
    bagging = {"bagging_fraction": 0.6, "bagging_freq": 1}
    categories = {"categories": [0, 1], "min_data_per_group": 3, "cat_smooth": 1}
    yield "multiclass", CLASSES, {"objective": "multiclass", "num_class": 3}
    yield "absent_class", CLASSES, {"objective": "multiclassova", "num_class": 4}
    yield "dart", Y, {"boosting": "dart", "skip_drop": 0, "drop_rate": 0.5}
    yield "rf", Y, {"boosting": "rf", **bagging}
    yield "goss", Y, {"boosting": "goss", "learning_rate": 0.9}
    yield "sqrt", POSITIVE, {"reg_sqrt": True}
    yield "monotone", Y, {"monotone_constraints": [0, 0, 0, 1, -1, 1], "extra_trees": True}
    yield "deep", Y, {"num_leaves": 300, "min_data_in_leaf": 1, "min_data_in_bin": 1}
    yield "stump", Y, {"min_gain_to_split": 1e9}
    yield "zero_as_missing", Y, {"zero_as_missing": True, **categories}
    yield "no_missing", Y, {"use_missing": False, **categories}
    yield "one_hot", Y, {"max_cat_to_onehot": 100, **categories}
    yield "partition", Y, {"max_cat_to_onehot": 1, **categories}
    yield "linear_tree", Y, {"linear_tree": True}


def train_lightgbm(x, labels, parameters):
    group = GROUPS if "rank" in parameters.get("objective", "") else None
    categories = parameters.get("categories", "auto")
    table = lgb.Dataset(x, labels, group=group, categorical_feature=categories)
    own = {key: value for key, value in parameters.items() if key != "categories"}
    return lgb.train({"verbose": -1, "min_data_in_leaf": 5, **own}, table, ROUNDS)


def save_wrapped(folder):
    """Through scikit-learn's interface: early stopping, and frames with awkward names."""
    frame = pd.DataFrame(X, columns=["trees", "Tree=1", "größe", "nodeid", "x", "y"])
    frame["trees"] = pd.Categorical.from_codes(X[:, 0].astype(int), ["end of trees", '"]}', "é"])
    fitting = {"X": frame[:300], "y": CLASSES[:300], "eval_set": [(frame[300:], CLASSES[300:])]}
    eager = {"n_estimators": 30, "learning_rate": 1}
    categorical = {"tree_method": "hist", "enable_categorical": True}
    stopped = xgb.XGBClassifier(early_stopping_rounds=2, **eager, **categorical)
    save_xgboost(folder / "xgb_stopped", stopped.fit(**fitting, verbose=False), X)
    save_xgboost(folder / "xgb_rf", xgb.XGBRFRegressor(n_estimators=5).fit(X, Y), X)
    save_xgboost(folder / "xgb_slice", train_xgboost(Y, {})[1:3], X)
    stopped = lgb.LGBMClassifier(verbose=-1, **eager)
    stopped.fit(**fitting, callbacks=[lgb.early_stopping(2, verbose=False)])
    save_lightgbm(folder / "lgb_stopped", stopped.booster_, X)
    untrained = lgb.Booster({"verbose": -1}, lgb.Dataset(X, Y, params={"verbose": -1}))
    save_lightgbm(folder / "lgb_no_trees", untrained, X)


def check(program, folder):
    for name, labels, parameters in xgboost_cases():
        save_xgboost(folder / f"xgb_{name}", train_xgboost(labels, parameters), HOLES)
    for name, labels, parameters in lightgbm_cases():
        for kind, x, dtype in ("whole", X, np.float32), ("holes", HOLES, np.float64):
            booster = train_lightgbm(x, labels, parameters)
            save_lightgbm(folder / f"lgb_{name}_{kind}", booster, x, dtype=dtype)
    save_wrapped(folder)
    models = sorted(path for path in folder.iterdir() if path.suffix != ".csv")
    return subprocess.run([program, *models], check=False).returncode


if __name__ == "__main__":
    warnings.simplefilter("ignore")
    with tempfile.TemporaryDirectory() as scratch:
        sys.exit(check(sys.argv[1], Path(sys.argv[2] if sys.argv[2:] else scratch)))
