"""The patterns' cases, and PyTorch's way with each, on either side."""

from collections.abc import Callable, Iterator
from dataclasses import dataclass, replace
from functools import partial

import torch
from harness import Harness
from peer_calls import DTYPES, Call, Peer
from torch import Tensor

CG_STEPS = 50


class Buffers:
    """The loaded problem's arrays as tensors: its own memory, or copies of that on the GPU."""

    def __init__(self, harness: Harness, dtype: str, device: str) -> None:
        self.harness, self.dtype, self.device = harness, dtype, device

    def __call__(self, buffer: int, *shape: int, dtype: str = "") -> Tensor:
        array = self.harness.array(buffer, DTYPES[dtype or self.dtype])
        return torch.from_numpy(array).view(*shape, -1).to(self.device)

    def peer(self, call: Call, outputs: dict[int, Tensor], dtype: str = "") -> Peer:
        def deliver() -> None:
            for buffer, tensor in outputs.items():
                array = self.harness.array(buffer, DTYPES[dtype or self.dtype])
                array[:] = tensor.cpu().numpy().ravel()

        def call_and_wait() -> None:
            call()
            torch.cuda.synchronize()

        if self.device == "cuda":
            return Peer("PyTorch", "serial", [call_and_wait], deliver)
        return Peer("PyTorch", "torch", [call], deliver, resizes_team=True)

    def allocating(self, call: Callable[[], dict[int, Tensor]]) -> Peer:
        """For a function that is quickest when it chooses its outputs' layout."""
        outputs: dict[int, Tensor] = {}
        return self.peer(lambda: outputs.update(call()), outputs)


def map_with(op: str, buffers: Buffers) -> Peer:
    out, x = buffers(0), buffers(1)
    if op == "triad":
        return buffers.peer(partial(torch.add, x, buffers(2), alpha=3, out=out), {0: out})
    call = partial(torch.exp, x, out=out) if op == "exp" else partial(torch.gt, x, 0.5, out=out)
    return buffers.peer(call, {0: out})


def reduce(buffers: Buffers) -> Peer:
    total = buffers(1)[0]
    return buffers.peer(partial(torch.sum, buffers(0), 0, out=total), {1: total})


def scan(buffers: Buffers) -> Peer:
    sums = buffers(1)
    return buffers.peer(partial(torch.cumsum, buffers(0), 0, out=sums), {1: sums})


def histogram(buffers: Buffers) -> Peer:
    values = buffers(0)
    counts = values.new_empty(256)
    return buffers.peer(partial(torch.histc, values, 256, 0, 1, out=counts), {1: counts}, "u32")


def sparse_matrix(buffers: Buffers) -> Tensor:
    starts = buffers(0, dtype="i32")
    edges = (len(starts) - 1,) * 2
    return torch.sparse_csr_tensor(starts, buffers(1, dtype="i32"), buffers(2), edges)


def spmv(buffers: Buffers) -> Peer:
    out = buffers(4)
    return buffers.peer(partial(torch.mv, sparse_matrix(buffers), buffers(3), out=out), {4: out})


def cg(buffers: Buffers) -> Peer:
    """Like ours, it brings the residual to the host in each iteration."""
    matrix, b, x = sparse_matrix(buffers), buffers(3), buffers(4)
    r, p, q = (torch.empty_like(b) for _ in range(3))

    def solve() -> None:
        x.zero_()
        p.copy_(r.copy_(b))
        rr = torch.dot(r, r).item()
        for _ in range(CG_STEPS):
            alpha = rr / torch.dot(p, torch.mv(matrix, p, out=q))
            x.addcmul_(p, alpha)
            r.addcmul_(q, alpha, value=-1)
            last, rr = rr, torch.dot(r, r).item()
            torch.add(r, p, alpha=rr / last, out=p)

    return buffers.peer(solve, {4: x})


def batch(count: int, edge: int, buffers: Buffers) -> Peer:
    a, b, c = (buffers(buffer, count, edge) for buffer in range(3))
    return buffers.peer(partial(torch.bmm, a, b, out=c), {2: c})


def fft(extents: tuple[int, ...], buffers: Buffers) -> Peer:
    signal = torch.view_as_complex(buffers(0, *extents))
    return buffers.allocating(lambda: {1: torch.view_as_real(torch.fft.fftn(signal))})


def dense(name: str, edge: int, buffers: Buffers) -> Peer:
    a = buffers(0, edge)
    b = buffers(2) if name == "solve" else a

    def eigh() -> dict[int, Tensor]:
        values, vectors = torch.linalg.eigh(a)
        return {1: values, 2: vectors.T}

    calls: dict[str, Callable[[], dict[int, Tensor]]] = {
        "solve": lambda: {1: torch.linalg.solve_ex(a, b)[0]},
        "cholesky": lambda: {1: torch.linalg.cholesky_ex(a)[0].T},
        "eigh": eigh,
        "svd": lambda: dict(zip((2, 1, 3), torch.linalg.svd(a, full_matrices=False), strict=True)),
    }
    # On the GPU its SVD is by Jacobi's rotations, which are less exact than ours must be.
    slack = 32 if (name, buffers.device) == ("svd", "cuda") else 1
    return replace(buffers.allocating(calls[name]), slack=slack)


def conv(count: int, buffers: Buffers) -> Peer:
    torch.backends.cudnn.allow_tf32, torch.backends.cudnn.benchmark = False, True
    images = buffers(0, count, 56, 56).permute(0, 3, 1, 2)
    weights = buffers(1, 64, 3, 3).permute(0, 3, 1, 2)
    layer = partial(torch.nn.functional.conv2d, images, weights, padding=1)
    return buffers.allocating(lambda: {2: layer().permute(0, 2, 3, 1)})


@dataclass
class Case:
    name: str
    """It starts with the workload's."""
    settings: str
    peer: Callable[[Buffers], Peer] | None
    target: float = 1.0
    cpu_target: float | None = None
    dtype: str = "f32"
    large: bool = True
    moved_bytes: int = 0
    """If the case is also held against the memory's ceiling, of which it must reach `share`."""
    share: float = 0.8


def arrays() -> Iterator[Case]:
    for power in (20, 23, 26):
        size, at_ceiling = f"size=2^{power}", 4 * 2**power if power == 26 else 0
        case = partial(Case, large=power > 20)
        for op, count in [("triad", 3), ("exp", 2), ("threshold", 2)]:
            name, peer = f"map {op} 2^{power}", partial(map_with, op)
            yield case(name, f"{size} op={op}", peer, moved_bytes=count * at_ceiling)
        yield case(f"reduce 2^{power}", size, reduce, moved_bytes=at_ceiling)
        yield case(f"scan 2^{power}", size, scan, moved_bytes=2 * at_ceiling)
        yield case(f"histogram 2^{power}", size, histogram, moved_bytes=at_ceiling, share=0.5)
    for shape in ("8192x8192", "256x512x512"):
        yield Case(f"stencil {shape}", f"shape={shape}", None, moved_bytes=8 * 2**26, share=0.7)


def sparse() -> Iterator[Case]:
    for edge in (16, 48, 160):
        case = partial(Case, dtype="f64", large=edge > 48)
        for matrix in ("grid", "graph"):
            yield case(f"spmv {matrix} {edge}^3", f"size={edge**3} matrix={matrix}", spmv)
        yield case(f"cg {edge}^3", f"size={edge**3} steps={CG_STEPS}", cg, 1.5)


def products() -> Iterator[Case]:
    for edge in (3, 4, 8, 13, 16, 32):
        peer = partial(batch, 2**16, edge)
        yield Case(f"matmul-batch {edge}", f"size={edge} batch=2^16", peer, 2 if edge <= 8 else 1)
    for count in (1, 32):
        yield Case(f"conv {count}", f"size={count}", partial(conv, count), 0.95, cpu_target=0.8)


def libraries() -> Iterator[Case]:
    for extents in [(2**16,), (2**20,), (2**24,), (1024, 512)]:
        shape, large = "x".join(map(str, extents)), extents != (2**16,)
        yield Case(f"fft {shape}", f"shape={shape}", partial(fft, extents), 0.95, large=large)
    for name, edges in [
        ("solve", (128, 512, 2048)),
        ("cholesky", (128, 512, 2048)),
        ("eigh", (128, 512, 2048)),
        ("svd", (128, 1024)),
    ]:
        for edge in edges:
            peer = partial(dense, name, edge)
            yield Case(f"{name} {edge}", f"size={edge}", peer, 0.95, dtype="f64", large=edge > 512)


CASES = [*arrays(), *sparse(), *products(), *libraries()]
