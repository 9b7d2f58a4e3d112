"""The peers: NumPy and PyTorch, on the harness's buffers, with their outputs allocated ahead."""

import os
import time
from collections.abc import Callable
from dataclasses import dataclass
from functools import partial
from itertools import pairwise
from statistics import median
from typing import Any

import numpy as np
import torch
from harness import Harness, HarnessError
from threadpoolctl import ThreadpoolController

DTYPES = {"f32": "f4", "f64": "f8", "u32": "u4", "i32": "i4", "u64": "u8", "i64": "i8"}
NARROW = {"bf16": torch.bfloat16, "f16": torch.float16, "i8": torch.int8}
CAN_WIDEN = torch.__version__ >= "2.8"
LAYERS = (784, 256, 128, 10)
WARM_S, SAMPLE_S, ENOUGH_S = 0.004, 0.001, 0.012

Call = Callable[[], object]


@dataclass
class Peer:
    name: str
    library: str
    calls: list[Call]
    """One for each set of inputs."""
    deliver: Call = lambda: None
    """Puts the last call's result in the harness's output, if the call itself does not."""
    set_threads: Callable[[int], object] = lambda _: None
    idle: Call | None = None
    """A call that does nothing with the same arguments: its time is Python's, and is taken off."""
    slack: float = 1
    """How many times our own allowance its error may be."""
    resizes_team: bool = False
    """Threads that it starts anew would inherit a bound main thread's one CPU."""


def time_calls(calls: list[Call]) -> float:
    """The median time of a call, sampled as the harness does."""

    def sample(repeats: int) -> float:
        batch = calls * repeats
        start = time.perf_counter()
        for call in batch:
            call()
        return (time.perf_counter() - start) / len(batch)

    repeats, warm_until = 1, time.perf_counter() + WARM_S
    while (too_short := sample(repeats) * repeats * len(calls) < SAMPLE_S) or (
        time.perf_counter() < warm_until
    ):
        repeats *= 2 if too_short else 1
    samples: list[float] = []
    enough_at = time.perf_counter() + ENOUGH_S
    while not samples or time.perf_counter() < enough_at:
        samples.append(sample(repeats))
    return median(samples)


class Timer:
    """Times a peer with a given number of threads, and checks its answer."""

    def __init__(self, harness: Harness) -> None:
        self._harness = harness
        self._cpus = os.sched_getaffinity(0)
        self._blas = ThreadpoolController().select(user_api="blas")

    def __call__(self, peer: Peer, threads: int, bound: bool = False) -> float:
        """PyTorch shares our OpenMP runtime, so its threads can be `bound` as ours are."""
        self._harness.poison()
        torch.set_num_threads(threads)
        peer.set_threads(threads)
        with self._blas.limit(limits=threads), self._harness.team(threads if bound else 0):
            if peer.resizes_team:
                os.sched_setaffinity(0, self._cpus)
            seconds = time_calls(peer.calls) - (time_calls([peer.idle]) if peer.idle else 0)
        if len(peer.calls) > 1:
            peer.calls[0]()
        peer.deliver()
        torch.set_num_threads(self._harness.threads)
        self._harness.verify(peer.name, peer.slack)
        return seconds


def matmul(harness: Harness, dtype: str, m: int, n: int, k: int) -> list[Peer]:
    a, b, c = (
        harness.array(buffer, DTYPES[dtype]).reshape(shape)
        for buffer, shape in enumerate([(m, k), (k, n), (m, n)])
    )
    ta, tb, tc = map(torch.from_numpy, (a, b, c))
    return [
        Peer("NumPy", "numpy", [partial(np.dot, a, b, c)]),
        Peer("NumPy", "numpy", [partial(np.matmul, a, b, c)]),
        Peer("PyTorch", "torch", [partial(torch.mm, ta, tb, out=tc)]),
    ]


def _tensor(harness: Harness, buffer: int, dtype: str) -> torch.Tensor:
    return torch.from_numpy(harness.array(buffer, "u1")).view(NARROW.get(dtype, torch.float32))


def _multiply_turned(
    a: torch.Tensor, b: torch.Tensor, by_columns: torch.Tensor, out: torch.Tensor
) -> None:
    """cuBLAS is quick in i8 only with B by columns, so our variant turns it on the clock too."""
    torch._int_mm(a, by_columns.copy_(b), out=out)


def narrow_matmul(harness: Harness, dtype: str, edge: int, device: str) -> list[Peer]:
    """PyTorch rounds a 16-bit product's result to 16 bits, and so writes half of what we do."""
    a, b = (_tensor(harness, buffer, dtype).view(edge, edge) for buffer in range(2))
    c = torch.from_numpy(harness.array(2, "i4" if dtype == "i8" else "f4")).view(edge, edge)
    wide = None if dtype == "i8" else a.float() @ b.float()
    out = torch.empty(edge, edge, dtype=c.dtype if wide is None else a.dtype, device=device)
    a, b = a.to(device), b.to(device)
    multiply = partial(torch._int_mm if wide is None else torch.mm, a, b, out=out)

    def deliver() -> None:
        c[:] = out if wide is None else wide
        if not torch.allclose(out.cpu().to(c.dtype), c, rtol=2**-7, atol=2**-9 * edge**0.5):
            raise HarnessError(f"PyTorch's {dtype} product is not the f32 one, rounded")

    if device == "cpu":
        return [Peer("PyTorch", "torch", [multiply], deliver)]
    steps: list[Call] = [multiply]
    if dtype == "i8":
        steps.append(partial(_multiply_turned, a, b, torch.empty_like(b).t(), out))
    return [Peer("PyTorch, CUDA graph", "serial", [_as_graph(step)], deliver) for step in steps]


def widening_matmul(harness: Harness, dtype: str, edge: int) -> list[Peer]:
    """On the GPU, a recent PyTorch can write the f32 result that we do."""
    a, b = (_tensor(harness, buffer, dtype).view(edge, edge).cuda() for buffer in range(2))
    c, out = _tensor(harness, 2, "f32").view(edge, edge), torch.empty(edge, edge, device="cuda")
    graph = _as_graph(partial(torch.mm, a, b, out_dtype=torch.float32, out=out))
    return [Peer("PyTorch, CUDA graph", "serial", [graph], lambda: c.copy_(out))]


def dot(harness: Harness) -> list[Peer]:
    x, y, total = (harness.array(buffer, "f4") for buffer in range(3))
    tx, ty, scalar = torch.from_numpy(x), torch.from_numpy(y), torch.from_numpy(total)[0]
    return [
        Peer("NumPy", "numpy", [partial(np.dot, x, y, total.reshape(()))]),
        Peer("PyTorch", "torch", [partial(torch.dot, tx, ty, out=scalar)]),
    ]


def sort(harness: Harness, dtype: str) -> list[Peer]:
    """What np.sort does, less its allocation."""
    result = harness.array(1, DTYPES[dtype])

    def sort_copy(keys: Any) -> None:
        result[:] = keys
        result.sort()

    inputs = [harness.array(0, DTYPES[dtype], index) for index in range(harness.sets)]
    return [Peer("np.sort", "serial", [partial(sort_copy, keys) for keys in inputs])]


def _layers(
    harness: Harness, device: str, train: bool, dtype: str
) -> list[tuple[torch.Tensor, torch.Tensor]]:
    """Each layer's weights, as nn.Linear stores them, and its biases."""
    rest = _tensor(harness, 1, dtype)
    layers = []
    for inputs, outputs in pairwise(LAYERS):
        weights, biases, rest = rest.tensor_split([inputs * outputs, (inputs + 1) * outputs])
        weights = weights.view(inputs, outputs).T.contiguous().to(device)
        layers.append((weights.requires_grad_(train), biases.to(device).requires_grad_(train)))
    return layers


def _as_graph(step: Call) -> Call:
    stream = torch.cuda.Stream()  # type: ignore[no-untyped-call, unused-ignore]
    torch.cuda.synchronize()
    with torch.cuda.stream(stream):
        for _ in range(3):
            step()
    torch.cuda.synchronize()
    graph = torch.cuda.CUDAGraph()
    with torch.cuda.graph(graph, stream=stream):
        step()
    wait = torch.cuda.current_stream().synchronize

    # The graph holds bare addresses; holding `step` keeps its tensors alive.
    def replay(_step: Call = step) -> None:
        graph.replay()
        wait()

    return replay


def network(harness: Harness, train: bool, device: str, dtype: str = "f32") -> list[Peer]:
    """Functional calls, which spare PyTorch the overhead of modules and an optimiser."""
    torch.backends.cuda.matmul.allow_tf32 = False
    functional = torch.nn.functional
    rows = _tensor(harness, 0, dtype).view(-1, LAYERS[0]).to(device)
    labels = torch.from_numpy(harness.array(3, "i4")).long().to(device) if train else rows
    layers = _layers(harness, device, train, dtype)
    parameters = [tensor for layer in layers for tensor in layer]
    results: list[torch.Tensor] = []

    def step() -> None:
        values = rows
        for weights, biases in layers[:-1]:
            values = functional.linear(values, weights, biases).relu_()
        logits = functional.linear(values, *layers[-1]).float()
        if train:
            loss = functional.cross_entropy(logits, labels)
            results[:] = [*torch.autograd.grad(loss, parameters), loss.detach()]
        else:
            results[:] = [logits.softmax(1)]

    def deliver() -> None:
        flat = torch.cat(
            [(result.t() if train else result).flatten().float() for result in results]
        )
        harness.array(2, "f4")[:] = flat.cpu().numpy()

    if device == "cuda":
        return [Peer("PyTorch, CUDA graph", "serial", [_as_graph(step)], deliver)]
    return [Peer("PyTorch", "torch", [step], deliver)]
