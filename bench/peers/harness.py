"""Our side of the peer benchmark: the C harness, through bridge.c."""

import ctypes
from collections.abc import Iterator
from contextlib import contextmanager
from functools import partial
from pathlib import Path
from typing import Any

import numpy as np
from numpy.typing import DTypeLike, NDArray


class HarnessError(RuntimeError):
    pass


class Interval(ctypes.Structure):
    _fields_ = tuple((name, ctypes.c_double) for name in ("value", "low", "high"))


def replace_rows(sets: list[NDArray[Any]], table: NDArray[Any]) -> None:
    """Fills generated rows from a table. They go on repeating where they did, as the verifier
    works out only one period."""
    for index, rows in enumerate(sets):
        bits = rows.view("u1")
        firsts = np.flatnonzero((bits == bits[0]).all(axis=1))
        places = np.arange(len(rows)) % (firsts[1] if len(firsts) > 1 else len(rows))
        rows[:] = table.take(index * len(rows) + places, axis=0, mode="wrap")


class Harness:
    def __init__(self, library: Path, threads: int, blas: Path | None = None) -> None:
        self.library = library.resolve()
        self._c = ctypes.CDLL(str(self.library))
        for name in (
            "open",
            "plugin",
            "gpu",
            "load",
            "variant",
            "refusal",
            "time",
            "time_bare",
            "read_rate",
            "roof",
        ):
            getattr(self._c, f"bridge_{name}").restype = ctypes.c_char_p
        self._c.bridge_buffer.restype = ctypes.c_void_p
        self._c.bridge_sets.restype = ctypes.c_size_t
        self._c.bridge_verify.restype = ctypes.c_double
        self._c.bridge_quiet_time.restype = Interval
        self._timed_upload = False
        self._blas = bytes(blas) if blas else None  # the harness keeps its address
        self._check(self._c.bridge_open(threads, self._blas))
        self.gpu: str = self._c.bridge_gpu().decode()
        self.threads: int = self._c.bridge_threads()

    @staticmethod
    def _check(failure: bytes | None) -> None:
        if failure is not None:
            raise HarnessError(failure.decode())

    def add_plugin(self, path: Path) -> None:
        """One that `try` built takes its OpenMP from whoever loads it."""
        ctypes.CDLL(str(self.library), mode=ctypes.RTLD_GLOBAL)
        self._check(self._c.bridge_plugin(bytes(path)))

    def load(self, workload: str, settings: str, model: Path | None = None) -> None:
        """Replaces the present problem. Arrays from the last one become invalid."""
        path = bytes(model) if model else None
        self._check(self._c.bridge_load(workload.encode(), settings.encode(), path))

    @property
    def sets(self) -> int:
        """How many sets of inputs the calls rotate through."""
        return int(self._c.bridge_sets())

    def array(self, buffer: int, dtype: DTypeLike, input_set: int = 0) -> NDArray[Any]:
        """The harness's own memory, not a copy."""
        size = ctypes.c_size_t()
        address = self._c.bridge_buffer(
            ctypes.c_size_t(buffer), ctypes.c_size_t(input_set), ctypes.byref(size)
        )
        return np.frombuffer((ctypes.c_char * size.value).from_address(address), dtype=dtype)

    def poison(self) -> None:
        self._c.bridge_poison()

    def verify(self, who: str, slack: float = 1) -> None:
        """Holds a peer's outputs, from the first set of inputs, to our own standard."""
        excess = self._c.bridge_verify(ctypes.c_size_t(0))
        if not excess <= slack:
            raise HarnessError(f"{who} gave a wrong answer (error / allowed: {excess:.3g})")

    def variants(self, side: str) -> list[str]:
        names: list[str] = []
        while name := self._c.bridge_variant(side == "gpu", ctypes.c_size_t(len(names))):
            names.append(name.decode())
        return names

    def usable_variants(self, side: str) -> list[str]:
        """The upper rungs that have their library, and take the problem."""
        refusal = partial(self._c.bridge_refusal, side == "gpu")
        return [name for name in self.variants(side) if refusal(name.encode()) is None]

    def read_rate(self, side: str) -> float:
        """The ceiling of a side's main memory, in bytes a second."""
        rate = ctypes.c_double()
        self._check(self._c.bridge_read_rate(side == "gpu", ctypes.byref(rate)))
        return rate.value

    def time(self, variant: str, mode: str, threads: int = 0, upload: bool = False) -> float:
        seconds = (ctypes.c_double * 2)()
        self._check(self._c.bridge_time(variant.encode(), mode.encode(), threads, seconds))
        self._timed_upload = upload
        return float(seconds[upload])

    def quiet_time(self, turns_s: list[float]) -> Interval:
        """By the rule that a run uses for its rounds."""
        values = (ctypes.c_double * len(turns_s))(*turns_s)
        quiet: Interval = self._c.bridge_quiet_time(values, ctypes.c_size_t(len(turns_s)))
        return quiet

    def roof(self) -> tuple[str, float]:
        """The ceiling that would take longest over the call timed last, and that time. Its name is
        empty if none is known, or if only the upload counted."""
        name, seconds = ctypes.c_char_p(), ctypes.c_double()
        self._check(self._c.bridge_roof(ctypes.byref(name), ctypes.byref(seconds)))
        return (
            (name.value.decode(), seconds.value)
            if name.value and not self._timed_upload
            else ("", 0)
        )

    def time_bare(self, copy_bytes: int) -> float:
        seconds = ctypes.c_double()
        self._check(self._c.bridge_time_bare(ctypes.c_size_t(copy_bytes), ctypes.byref(seconds)))
        return seconds.value

    @contextmanager
    def team(self, threads: int) -> Iterator[None]:
        """Binds an OpenMP team to the CPUs as for our variants; with 0, sends idle threads away."""
        self._c.bridge_enter(threads)
        try:
            yield
        finally:
            self._c.bridge_leave(threads)
