"""NumPy scripts for ports.py. Each makes its library calls through `call`, and returns a figure by
which its port is checked.

`port_scripts.py NAME numpy` runs one as it is, and `port_scripts.py NAME cupy` runs its port.
"""

import importlib
import json
import sys
import time
from collections.abc import Callable
from functools import reduce
from typing import Any

import numpy as np
from numpy.typing import NDArray

Array = NDArray[Any]
Call = Callable[..., Any]


def random(*shape: int) -> Array:
    return np.random.default_rng(1).random(shape) - 0.5


def components(call: Call) -> float:
    x = random(12000, 3000)
    for _ in range(3):
        values, vectors = call("linalg.eigh", call("matmul", np.ascontiguousarray(x.T), x))
        x = np.tanh(call("matmul", x, vectors))
    return float(values[-1])


def kriging(call: Call) -> float:
    points, total = random(5000, 1), 0.0
    for length in (0.1, 0.2, 0.4):
        covariance = np.exp(-abs(points - points.T) / length) + np.eye(len(points))
        total += call("linalg.cholesky", covariance).trace()
        total += call("linalg.solve", covariance, points).sum()
    return float(total)


def layers(call: Call) -> float:
    x, weights = random(8192, 4096).astype("f4"), random(4096, 4096).astype("f4") / 16
    for _ in range(16):
        x = np.maximum(call("matmul", x, weights), 0)
    return float(x.mean(dtype="f8"))


def powers(call: Call) -> float:
    matrix = random(4000, 4000)
    for _ in range(16):
        matrix = call("matmul", matrix, matrix)
        matrix /= abs(matrix).max()
    return float(abs(matrix).mean())


def power_iteration(call: Call) -> float:
    """It loses: the matrix is copied for every product with a vector."""
    matrix, vector = random(1500, 1500) + 1, random(1500)
    for _ in range(2000):
        vector = call("matmul", matrix, vector)
        vector /= (size := abs(vector).max())
    return float(size)


def ridge(call: Call) -> float:
    x, y = random(24000, 3000), random(24000, 8)
    rows, total = np.ascontiguousarray(x.T), 0.0
    gram, moments = call("matmul", rows, x), call("matmul", rows, y)
    for penalty in np.geomspace(1, 1e3, 6):
        weights = call("linalg.solve", gram + penalty * np.eye(len(gram)), moments)
        total += abs(weights).sum()
    return float(total)


def attention(call: Call) -> float:
    x = random(6000, 2048).astype("f4")
    for _ in range(6):
        scores = np.exp(call("matmul", x, np.ascontiguousarray(x.T)) / 64)
        x = x + call("matmul", scores / scores.sum(axis=1, keepdims=True), x) / 8
    return float(abs(x).mean(dtype="f8"))


def orbitals(call: Call) -> float:
    core, density = random(2200, 2200), np.zeros((2200, 2200))
    for _ in range(5):
        energies, vectors = call("linalg.eigh", core + core.T + np.diag(density.diagonal()))
        filled = vectors[:, :700].copy()
        density = call("matmul", filled, filled.T.copy())
    return float(energies[:700].sum())


def completion(call: Call) -> float:
    known = random(1400, 1400)
    guess = np.where(known > 0, known, 0)
    for _ in range(4):
        left, values, right = call("linalg.svd", guess)
        guess = np.where(known > 0, known, call("matmul", left * np.maximum(values - 4, 0), right))
    return float(values.sum())


def sampling(call: Call) -> float:
    points, draws, total = np.linspace(0, 1, 3500), random(3500, 3500), 0.0
    for length in (0.05, 0.1, 0.2, 0.4, 0.8):
        covariance = 1 / (1 + abs(points[:, None] - points) / length) + np.eye(len(points))
        total += call("matmul", call("linalg.cholesky", covariance), draws).std()
    return float(total)


def recurrence(call: Call) -> float:
    """It loses: its products are too small for their copies."""
    state, weights = random(64, 512), random(512, 512) / 8
    for _ in range(4000):
        state = call("matmul", state, weights)
        state /= (size := abs(state).max())
    return float(size)


def whitening(call: Call) -> float:
    x, total = random(5000, 2600), 0.0
    for _ in range(6):
        values, axes = call("linalg.eigh", call("matmul", np.ascontiguousarray(x.T), x))
        x = np.clip(call("matmul", x, axes / np.sqrt(values)) * 70, -2, 2)
        total += values.sum()
    return float(total)


def procrustes(call: Call) -> float:
    source, total = random(4000, 1600), 0.0
    target = np.roll(source, 1, axis=1) + source**2
    for _ in range(7):
        left, values, right = call("linalg.svd", call("matmul", source.T.copy(), target))
        source = call("matmul", source, call("matmul", left, right))
        total += values.sum()
    return float(total)


def implicit_steps(call: Call) -> float:
    system, states = random(3600, 3600) / 60 + np.eye(3600), random(3600, 900)
    for _ in range(14):
        states = call("linalg.solve", system, states)
        system[np.diag_indices_from(system)] += 0.01
    return float(abs(states).mean())


def neighbours(call: Call) -> float:
    library, total = random(6144, 12000).astype("f4"), 0.0
    queries = random(3000, 6144).astype("f4")
    for _ in range(8):
        total += call("matmul", queries, library).max(axis=1).sum(dtype="f8")
        queries = np.roll(queries, 1, axis=1)
    return float(total)


def likelihoods(call: Call) -> float:
    """Its own element-wise work is most of its time."""
    gaps, total = abs(np.arange(3000)[:, None] - np.arange(3000)), 0.0
    for length in np.geomspace(2, 50, 12):
        factor = call("linalg.cholesky", np.exp(-gaps / length) + np.eye(len(gaps)))
        total += np.log(factor.diagonal()).sum()
    return float(total)


def filtering(call: Call) -> float:
    """It loses: it has many small calls."""
    model, spread = random(200, 200) / 5, np.eye(200)
    for _ in range(1000):
        spread = call("matmul", call("matmul", model, spread), model.T.copy()) + np.eye(200)
        spread = call("linalg.solve", spread + np.eye(200), spread)
    return float(spread.trace())


def precision(call: Call) -> float:
    samples, total = random(6000, 3200), 0.0
    spread = call("matmul", samples.T.copy(), samples) / len(samples)
    for shrinkage in (0.4, 0.2, 0.1, 0.05):
        total += call("linalg.solve", spread + shrinkage * np.eye(3200), np.eye(3200)).trace()
    return float(total)


def embedding(call: Call) -> float:
    points, total = random(3000, 3), 0.0
    distances = ((points[:, None] - points) ** 2).sum(axis=2)
    for width in (0.1, 0.3, 0.9):
        total += call("linalg.eigh", np.exp(-distances / width))[0][-5:].sum()
    return float(total)


def factors(call: Call) -> float:
    table, left, right = (
        random(*shape).astype("f4") + 1 for shape in ((7000, 5000), (7000, 600), (600, 5000))
    )
    for _ in range(10):
        columns = left.T.copy()
        right *= call("matmul", columns, table) / call(
            "matmul", call("matmul", columns, left), right
        )
    return float(right.mean(dtype="f8"))


def modes(call: Call) -> float:
    snapshots, total = random(1200, 1200), 0.0
    for _ in range(8):
        left, values, right = call("linalg.svd", snapshots)
        snapshots = np.tanh(call("matmul", left * np.sqrt(values), right) * 3 + snapshots)
        total += values.sum()
    return float(total)


def ensemble(call: Call) -> float:
    """It loses, or nearly: its calls are of middling size."""
    members, seen = random(500, 400), random(500, 400)
    for _ in range(200):
        spread = call("matmul", members, members.T.copy()) / 400 + np.eye(500)
        members += call("linalg.solve", spread, seen - members) / 10
    return float(abs(members).mean())


def walks(call: Call) -> float:
    steps, places = random(5000, 5000) + 0.5, random(5000, 1000) + 1
    steps /= steps.sum(axis=0)
    for _ in range(14):
        places = call("matmul", steps, places)
    return float(places.std())


# The CuPy costs in watch were fitted to the first five of these, and the rest were seen before its
# latest change.
STUDIED = (components, kriging, layers, powers, power_iteration)
STUDIED_LATER = (ridge, attention, orbitals, completion, sampling, recurrence)
STUDIED_LAST = (whitening, procrustes, implicit_steps, neighbours, likelihoods, filtering)
# Nothing in watch may be fitted to these.
HELD_OUT = (precision, embedding, factors, modes, ensemble, walks)
SCRIPTS: dict[str, Callable[[Call], float]] = {
    script.__name__: script for script in HELD_OUT + STUDIED + STUDIED_LATER + STUDIED_LAST
}


class Library:
    """Calls a routine of NumPy's by name, or CuPy's of that name with copies around it."""

    def __init__(self, module: str) -> None:
        self._module = importlib.import_module(module)

    def __call__(self, name: str, *arrays: Array) -> Any:
        routine: Any = reduce(getattr, name.split("."), self._module)
        if self._module is np:
            return routine(*arrays)
        results = routine(*map(self._module.asarray, arrays))
        if isinstance(results, tuple):
            return tuple(map(self._module.asnumpy, results))
        return self._module.asnumpy(results)


def main(name: str, module: str) -> None:
    start = time.perf_counter()
    library = Library(module)
    import_s = time.perf_counter() - start
    print(json.dumps({"result": SCRIPTS[name](library), "import_s": import_s}))


if __name__ == "__main__":
    main(*sys.argv[1:])
