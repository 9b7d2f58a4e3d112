"""XGBoost and LightGBM as peers. Their C interfaces are far quicker than their Python ones."""

import ctypes
import importlib.util
import json
import sys
from functools import partial
from pathlib import Path

import numpy as np
from harness import Harness, HarnessError, replace_rows
from numpy.typing import NDArray
from peer_calls import Call, Peer

ROWS, MARGINS = 0, 2
Rows = NDArray[np.float32]


def find_library(package: str, file: str, folder: Path | None) -> ctypes.CDLL | None:
    """In the folder given, or where pip or conda put it."""
    spec = importlib.util.find_spec(package)
    installed = [Path(spec.origin).parent / "lib"] if spec and spec.origin else []
    for place in [folder] if folder else [*installed, Path(sys.prefix) / "lib"]:
        if (place / file).exists():
            return ctypes.CDLL(str((place / file).resolve()))
    return None


def check(status: int, what: str) -> None:
    if status != 0:
        raise HarnessError(f"{what} failed")


def xgboost(library: ctypes.CDLL, model: Path, sets: list[Rows], margins: Rows) -> Peer:
    booster, result = ctypes.c_void_p(), ctypes.POINTER(ctypes.c_float)()
    check(library.XGBoosterCreate(None, ctypes.c_uint64(0), ctypes.byref(booster)), "XGBoost")
    check(library.XGBoosterLoadModel(booster, bytes(model)), f"XGBoost's reading of {model}")
    config = {"type": 1, "training": False, "strict_shape": False, "missing": float("nan")}
    config |= {"iteration_begin": 0, "iteration_end": 0, "cache_id": 0}
    outputs = [ctypes.byref(value) for value in (ctypes.c_void_p(), ctypes.c_uint64(), result)]
    arguments = [
        (booster, json.dumps(rows.__array_interface__).encode(), json.dumps(config).encode(), None)
        for rows in sets
    ]
    return Peer(
        "XGBoost",
        "openmp",
        [partial(library.XGBoosterPredictFromDense, *given, *outputs) for given in arguments],
        lambda: np.copyto(margins, np.ctypeslib.as_array(result, margins.shape)),
        lambda threads: library.XGBoosterSetParam(booster, b"nthread", b"%d" % threads),
        partial(library.XGBGetLastError, *arguments[0], *outputs),
    )


def lightgbm(library: ctypes.CDLL, model: Path, sets: list[Rows], margins: Rows) -> Peer:
    """It takes its thread count from OpenMP, and has a call of its own for single rows."""
    booster, fast = ctypes.c_void_p(), ctypes.c_void_p()
    iterations, result = ctypes.byref(ctypes.c_int()), np.empty(margins.shape)
    loaded = library.LGBM_BoosterCreateFromModelfile(
        bytes(model), iterations, ctypes.byref(booster)
    )
    check(loaded, f"LightGBM's reading of {model}")
    count, features = sets[0].shape
    raw, f32 = (1, 0, -1), 0
    prepare = library.LGBM_BoosterPredictForMatSingleRowFastInit
    check(prepare(booster, *raw, f32, features, b"", ctypes.byref(fast)), "LightGBM")
    outputs = (ctypes.byref(ctypes.c_int64()), ctypes.c_void_p(result.ctypes.data))
    predict = getattr(library, f"LGBM_BoosterPredictForMat{'SingleRowFast' if count == 1 else ''}")
    arguments = [
        (fast, data) if count == 1 else (booster, data, f32, count, features, 1, *raw, b"")
        for data in (ctypes.c_void_p(rows.ctypes.data) for rows in sets)
    ]
    calls: list[Call] = [partial(predict, *given, *outputs) for given in arguments]
    return Peer(
        "LightGBM",
        "openmp",
        calls,
        lambda: np.copyto(margins, result),
        idle=partial(library.LGBM_GetLastError, *arguments[0], *outputs),
    )


class Libraries:
    def __init__(self, folder: Path | None) -> None:
        self._xgboost = find_library("xgboost", "libxgboost.so", folder)
        self._lightgbm = find_library("lightgbm", "lib_lightgbm.so", folder)
        self.found = bool(self._xgboost and self._lightgbm)

    def peer(self, harness: Harness, model: Path, count: int, table: Rows | None) -> Peer:
        """The model's own library. With a table, the harness's rows first become its rows."""
        sets = [harness.array(ROWS, "f4", i).reshape(count, -1) for i in range(harness.sets)]
        if table is not None:
            replace_rows(sets, table)
        is_text = model.read_bytes().startswith(b"tree")
        library = self._lightgbm if is_text else self._xgboost
        if library is None:
            raise HarnessError(f"there is no library for {model}")
        return (lightgbm if is_text else xgboost)(
            library, model, sets, harness.array(MARGINS, "f4")
        )
