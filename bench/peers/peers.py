"""Times breakeven's kernels and their peers in one run. docs/performance.md gives the method."""

import argparse
import csv
import os
import re
import sys
import time
from collections.abc import Callable, Iterator
from dataclasses import replace
from functools import partial
from pathlib import Path
from statistics import geometric_mean

# An idle OpenBLAS pool would spin for 100 ms beside the next case. This still bridges calls.
os.environ.setdefault("OPENBLAS_THREAD_TIMEOUT", "21")

import forests
import loops
import numpy as np
import patterns
import peer_calls
from harness import Harness, HarnessError
from race import Entry, Row, race

INPUTS = Path(__file__).resolve().parents[2] / "data/inputs"
TUNED_TREES = ["tuned", "masked", "gathered"]
OWN_PRODUCTS = ["tuned", "avx512-dot", "amx"]


def slower(measure: Callable[[], float], share_of_speed: float) -> float:
    return measure() / share_of_speed


def mean_of(rows: list[Row], case: str, peer: str, target: float) -> Row:
    ours_s = geometric_mean(row.ours_s for row in rows)
    peer_s = geometric_mean(row.peer_s for row in rows)
    return Row(f"{case} geometric mean", "ours", ours_s, peer, peer_s, target)


class Benchmark:
    def __init__(self, harness: Harness, arguments: argparse.Namespace) -> None:
        self.libraries = forests.Libraries(arguments.libraries)
        self.models: list[Path] = arguments.model
        self.saved_plugins: Path | None = arguments.plugins
        self.harness = harness
        self.race = partial(race, harness)
        self.time_peer = peer_calls.Timer(harness)
        self.wanted = re.compile(arguments.only)
        self.case = ""
        self.failures: list[str] = []

    def load(self, case: str, workload: str, settings: str, model: Path | None = None) -> bool:
        wanted = bool(self.wanted.search(case)) and (case[:3] == "CPU" or bool(self.harness.gpu))
        if wanted:
            self.case = case
            self.harness.load(workload, settings, model)
        return wanted

    def thread_counts(self, large: bool) -> list[int]:
        """Both sides choose from the same counts. Few threads never win a large case."""
        most = self.harness.threads
        return sorted({max(1, most // share) for share in ([1] if large else [1, 2, 4, most])})

    def on_cpu(self, variants: list[str], large: bool) -> list[Entry]:
        return [
            (f"{variant} on {threads}", partial(self.harness.time, variant, "host", threads))
            for variant in variants
            if variant in self.harness.variants("cpu")
            for threads in self.thread_counts(large)
        ]

    def on_gpu(
        self, variants: list[str], mode: str = "resident", upload: bool = False
    ) -> list[Entry]:
        threads = self.harness.threads if mode == "staged" else 0
        return [
            (f"{variant}, {mode}", partial(self.harness.time, variant, mode, threads, upload))
            for variant in variants
        ]

    def entries(self, peers: list[peer_calls.Peer], large: bool) -> list[Entry]:
        entries: list[Entry] = []
        for peer in peers:
            if peer.library == "serial":
                entries.append((peer.name, partial(self.time_peer, peer, 1)))
                continue
            for threads in self.thread_counts(large):
                for bound in {False, peer.library in ("torch", "openmp") and threads > 1}:
                    name = f"{peer.name} on {threads}"
                    entries.append((name, partial(self.time_peer, peer, threads, bound)))
        return entries

    def matmul(
        self, case: str, dtype: str, shape: tuple[int, int, int], target: float
    ) -> Iterator[Row]:
        m, n, k = shape
        if self.load(case, "matmul", f"dtype={dtype} shape={m}x{n}x{k}"):
            large = max(m * n, n * k, m * k) > 2e6 or m * n * k > 5e8
            peers = self.entries(peer_calls.matmul(self.harness, dtype, m, n, k), large)
            yield self.race(case, self.on_cpu(["tuned"], large), peers, target)

    def cpu_matmul(self) -> Iterator[Row]:
        edges = (64, 128, 256, 512, 1000, 1024, 2048, 4096)
        for dtype in ("f32", "f64"):
            rows = []
            for edge in edges:
                target = 1.0 if edge >= 1000 else 0.9
                for row in self.matmul(f"CPU matmul {dtype} {edge}", dtype, (edge,) * 3, target):
                    rows.append(row)
                    yield row
            if len(rows) == len(edges):
                yield mean_of(rows, f"CPU matmul {dtype}", "the faster peer", 1.0)
        skinny = [(1, 30, 100), (2, 1000000, 2), (32, 32, 65536)]
        for few in (1, 8, 32):
            skinny += [(few, 4096, 4096), (4096, few, 4096), (4096, 4096, few)]
        for m, n, k in skinny:
            yield from self.matmul(f"CPU matmul f32 {m}x{n}x{k}", "f32", (m, n, k), 0.9)

    def has_narrow_instructions(self) -> bool:
        """Without them PyTorch is a hundred times slower than in f32, and no peer."""
        return "avx512-dot" in self.harness.variants("cpu")

    def time_of(self, settings: str, entry: Callable[[], float]) -> float:
        self.harness.load("matmul", settings)
        return entry()

    def narrow_matmul(self, dtype: str) -> Iterator[Row]:
        edges, rows = (256, 512, 1024, 2048, 4096), []
        for edge in edges:
            settings, large = f"dtype={dtype} size={edge}", edge > 512
            if not self.load(case := f"CPU matmul {dtype} {edge}", "matmul", settings):
                continue
            ours = self.on_cpu(OWN_PRODUCTS, large)
            if dtype == "f16" or not self.has_narrow_instructions():
                in_f32: list[Entry] = [
                    (f"our f32, {name}", partial(self.time_of, f"size={edge}", entry))
                    for name, entry in self.on_cpu(["tuned"], large)
                ]
                ours = [(name, partial(self.time_of, settings, entry)) for name, entry in ours]
                yield self.race(case, ours, in_f32, 0.9)
                continue
            peers = self.entries(peer_calls.narrow_matmul(self.harness, dtype, edge, "cpu"), large)
            rows.append(self.race(case, ours, peers, 2 if (dtype, edge) == ("bf16", 4096) else 1.0))
            yield rows[-1]
        if len(rows) == len(edges):
            yield mean_of(rows, f"CPU matmul {dtype}", "PyTorch", 1.2)

    def tensor_cores(self, dtype: str) -> Iterator[Row]:
        if self.load(case := f"GPU matmul {dtype} 4096", "matmul", f"dtype={dtype} size=4096"):
            peers = self.entries(peer_calls.narrow_matmul(self.harness, dtype, 4096, "cuda"), True)
            yield self.race(case, self.on_gpu(["tuned", "cublas"]), peers, 0.97)
            if dtype == "bf16":
                yield self.race(
                    f"{case}, by hand", self.on_gpu(["tuned"]), self.on_gpu(["cublas"]), 0.5
                )
            if dtype != "i8" and peer_calls.CAN_WIDEN:
                peers = self.entries(peer_calls.widening_matmul(self.harness, dtype, 4096), True)
                yield self.race(f"{case}, into f32", self.on_gpu(["cublas"]), peers, 0.97)

    def narrow_networks(self) -> Iterator[Row]:
        for workload in ("mlp-forward", "mlp-train"):
            for batch in (256, 4096, 65536):
                case = f"CPU {workload} bf16 {batch}"
                loaded = self.load(case, workload, f"dtype=bf16 size={batch}")
                if loaded and self.has_narrow_instructions():
                    peer = peer_calls.network(self.harness, workload == "mlp-train", "cpu", "bf16")
                    ours = self.on_cpu(OWN_PRODUCTS, batch > 256)
                    yield self.race(case, ours, self.entries(peer, batch > 256), 1.2)

    def cpu_dot(self) -> Iterator[Row]:
        for power in range(10, 29, 2):
            if self.load(case := f"CPU dot 2^{power}", "dot", f"size=2^{power}"):
                large = power > 20
                peers = self.entries(peer_calls.dot(self.harness), large) + self.on_cpu(
                    ["blas"], large
                )
                yield self.race(case, self.on_cpu(["tuned"], large), peers, 1.0)

    def cpu_sort(self) -> Iterator[Row]:
        cases = [("u32", "random", power, 0.9) for power in (10, 12, 14, 16)]
        cases += [("u32", "random", 20, 3.5), ("u32", "random", 24, 6.5)]
        cases += [(dtype, "random", 24, 3) for dtype in ("i32", "f32", "u64", "i64", "f64")]
        cases += [
            ("u32", order, 24, 3) for order in ("sorted", "reversed", "nearly-sorted", "few-unique")
        ]
        for dtype, order, power, target in cases:
            case = f"CPU sort {dtype} {order} 2^{power}"
            if self.load(case, "sort", f"dtype={dtype} order={order} size=2^{power}"):
                peers = self.entries(peer_calls.sort(self.harness, dtype), True)
                yield self.race(case, self.on_cpu(["tuned"], power > 16), peers, target)

    def trees(self) -> Iterator[Row]:
        if self.load(case := "CPU tree 2^20", "tree", "size=2^20"):
            yield self.race(case, self.on_cpu(TUNED_TREES, True), self.on_cpu(["plain"], True), 8)
        for rows in (1, 32, 1024, 2**20):
            if self.load(case := f"GPU tree {rows}", "tree", f"size={rows}"):
                yield self.race(case, self.on_gpu(["tuned"]), self.on_gpu(["plain"]), 5)

    def real_model(self, model: Path, count: int, table: forests.Rows | None) -> Iterator[Row]:
        if self.load(case := f"CPU {model.stem} {count}", "tree", f"size={count}", model):
            large = count > 1
            peers = self.entries([self.libraries.peer(self.harness, model, count, table)], large)
            yield self.race(case, self.on_cpu(TUNED_TREES, large), peers, 2)

    def real_models(self) -> Iterator[Row]:
        """The two digits models are alike in size, so each is held against the faster library."""
        if not self.libraries.found:
            print("XGBoost and LightGBM were not both found, so their rows are left out.")
            return
        digits = np.loadtxt(INPUTS / "digits.csv", delimiter=",", dtype=np.float32)[:, :-1]
        for count in (1, 10**5):
            pair = [INPUTS / "digits-xgboost.ubj", INPUTS / "digits-lightgbm.txt"]
            rows = [row for model in pair for row in self.real_model(model, count, digits)]
            for row in rows:
                faster = min(rows, key=lambda other: other.peer_s)
                yield replace(row, peer=faster.peer, peer_s=faster.peer_s)
            for model in self.models:
                yield from self.real_model(model, count, None)

    def networks(self) -> Iterator[Row]:
        for workload in ("mlp-forward", "mlp-train"):
            train = workload == "mlp-train"
            for batch in (1, 32, 256, 4096, 65536):
                if self.load(case := f"CPU {workload} {batch}", workload, f"size={batch}"):
                    large = batch > 256
                    peers = self.entries(peer_calls.network(self.harness, train, "cpu"), large)
                    yield self.race(
                        case, self.on_cpu(["tuned"], large), peers, 2 if batch <= 32 else 1.3
                    )
                if self.load(case := f"GPU {workload} {batch}", workload, f"size={batch}"):
                    peers = self.entries(peer_calls.network(self.harness, train, "cuda"), True)
                    yield self.race(
                        case, self.on_gpu(["tuned"]), peers, 1.5 if batch <= 256 else 1.0
                    )

    def gpu_kernels(self) -> Iterator[Row]:
        tuned = self.on_gpu(["tuned"])
        if self.load(case := "GPU matmul f32 4096", "matmul", "size=4096"):
            yield self.race(case, tuned, self.on_gpu(["cublas"]), 0.85)
        for power in (10, 13, 16):
            if self.load(case := f"GPU dot 2^{power}", "dot", f"size=2^{power}"):
                yield self.race(case, tuned, self.on_gpu(["cublas"]), 1.2)
        if self.load(case := "GPU dot 2^28", "dot", "size=2^28"):
            # Copying 1 GiB reads and writes as many bytes as this dot product reads.
            yield self.race(
                case, tuned, [("device copy", partial(self.harness.time_bare, 2**30))], 0.95
            )
        for power in range(8, 29, 4):
            if self.load(case := f"GPU sort 2^{power}", "sort", f"size=2^{power}"):
                thrust = [("thrust::sort", measure) for _, measure in self.on_gpu(["plain"])]
                yield self.race(case, tuned, thrust, 1.0)

    def transfers(self) -> Iterator[Row]:
        if self.load(case := "staged upload 1 GiB", "dot", "size=2^27"):
            staged, pinned = (self.on_gpu(["tuned"], mode, True) for mode in ("staged", "pinned"))
            yield self.race(case, staged, pinned, 0.8)
        for case, workload, size, variant, mode, baseline, target in [
            ("staged sort 2^24", "sort", 2**24, "tuned", "staged", "pageable", 2.5),
            ("staged matmul 4096", "matmul", 4096, "cublas", "staged", "pageable", 2.5),
            ("overlapped matmul 4096", "matmul", 4096, "cublas", "overlapped", "pinned", 1.4),
        ]:
            if self.load(case, workload, f"size={size}"):
                yield self.race(
                    case, self.on_gpu([variant], mode), self.on_gpu([variant], baseline), target
                )
        for power in (18, 20, 22, 24):
            case = f"staged upload {2**power >> 10} KiB"
            if self.load(case, "dot", f"size={2**power // 8}"):
                (_, pinned_s), *_ = self.on_gpu(["tuned"], "pinned", True)
                peers: list[Entry] = [
                    *self.on_gpu(["tuned"], "pageable", True),
                    ("0.7 of pinned", partial(slower, pinned_s, 0.7)),
                ]
                yield self.race(case, self.on_gpu(["tuned"], "staged", True), peers, 1.0)
        if self.load(case := "harness, empty variant", "empty", ""):
            bare: Entry = ("bare launch and wait", partial(self.harness.time_bare, 0))
            row = self.race(case, self.on_gpu(["empty"]), [bare], 1.0)
            row.target = row.peer_s / (row.peer_s + 1e-6)  # within a microsecond
            yield row

    def own_loops(self) -> Iterator[Row]:
        sides = {"CPU": 0.95, "GPU": 0.9} if self.harness.gpu else {"CPU": 0.95}
        cases = [
            (f"{side} try {name} {size}", side, name, size)
            for name, sizes in loops.SIZES.items()
            for size in sizes
            for side in sides
        ]
        cases = [case for case in cases if self.wanted.search(case[0])]
        if cases:
            self.case = "building the examples"
            loops.add_plugins(self.harness, self.saved_plugins)
        for case, side, name, size in cases:
            self.load(case, name, f"size={size}")
            ours = set(self.harness.usable_variants(side.lower())) - {"serial", loops.BY_HAND}
            enter = partial(self.on_cpu, large=size == loops.SIZES[name][-1])
            entries = enter if side == "CPU" else self.on_gpu
            yield self.race(case, entries(sorted(ours)), entries([loops.BY_HAND]), sides[side])

    def pattern(self, side: str, case: patterns.Case) -> Iterator[Row]:
        name, on_cpu = f"{side} {case.name}", side == "CPU"
        if not self.load(name, case.name.split()[0], f"dtype={case.dtype} {case.settings}"):
            return
        variants = self.harness.usable_variants(side.lower())
        if not variants:
            print(f"{name} is left out: no library was found for it.")
            return
        ours = self.on_cpu(variants, case.large) if on_cpu else self.on_gpu(variants)
        if case.peer:
            buffers = patterns.Buffers(self.harness, case.dtype, "cpu" if on_cpu else "cuda")
            target = case.cpu_target if on_cpu and case.cpu_target else case.target
            yield self.race(name, ours, self.entries([case.peer(buffers)], case.large), target)
        if case.moved_bytes:
            ceiling_s = case.moved_bytes / self.harness.read_rate(side.lower())
            yield self.race(
                f"{name}, roof", ours, [("memory's ceiling", lambda: ceiling_s)], case.share
            )

    def groups(self) -> Iterator[Iterator[Row]]:
        yield from (self.cpu_matmul(), self.cpu_dot(), self.cpu_sort())
        yield from (self.trees(), self.real_models(), self.networks())
        for dtype in peer_calls.NARROW:
            yield from (self.narrow_matmul(dtype), self.tensor_cores(dtype))
        yield from (self.narrow_networks(), self.gpu_kernels(), self.transfers(), self.own_loops())
        for case in patterns.CASES:
            yield from (self.pattern("CPU", case), self.pattern("GPU", case))

    def rows(self) -> Iterator[Row]:
        """A failure, ours or PyTorch's, ends only its own group."""
        for group in self.groups():
            try:
                yield from group
            except RuntimeError as error:
                self.failures.append(f"{self.case}: {error}")


def record(rows: Iterator[Row], path: Path) -> None:
    """Writes each row as it comes, so that an interrupted run keeps them."""
    met = count = 0
    with path.open("x", newline="", buffering=1) as file:
        writer = csv.writer(file, lineterminator="\n")
        writer.writerow(
            ["case", "ours_s", "peer", "peer_s", "ratio", "target", "ours", "roof", "share"]
        )
        print(
            f"{'case':34} {'ours':20} {'µs':>10}  {'peer':21} {'µs':>10} {'ratio':>6} target  "
            "share of the ceiling"
        )
        for row in rows:
            times = (f"{row.ours_s:.5g}", row.peer, f"{row.peer_s:.5g}")
            ratios = (f"{row.ratio:.4g}", f"{row.target:.3g}")
            writer.writerow(
                [
                    row.case,
                    *times,
                    *ratios,
                    row.ours,
                    row.roof,
                    f"{row.share:.3g}" if row.roof else "",
                ]
            )
            share = f"{row.share:4.0%} of {row.roof}" if row.roof else ""
            print(
                f"{row.case:34} {row.ours:20} {row.ours_s * 1e6:10.2f}  {row.peer:21} "
                f"{row.peer_s * 1e6:10.2f} {row.ratio:6.2f} {row.target:6.2f}  {share:18}"
                f"{'' if row.ratio >= row.target else '  SHORT'}",
                flush=True,
            )
            met += row.ratio >= row.target
            count += 1
    print(f"\n{met} of {count} targets are met. The rows are in {path}")


def usual_folder() -> Path:
    """The latest run's, unless that has its peers already."""
    runs = sorted(Path("results").glob("*/machine.csv"), key=lambda path: path.stat().st_mtime)
    if runs and not runs[-1].with_name("peers.csv").exists():
        return runs[-1].parent
    return Path("results") / time.strftime("peers-%Y%m%d-%H%M%S")


def main() -> int:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--bridge", type=Path, default=Path("build/libpeer_bridge.so"))
    parser.add_argument(
        "--out", type=Path, default=usual_folder(), help="for peers.csv (%(default)s)"
    )
    parser.add_argument("--threads", type=int, default=0, help="the most for either side (all)")
    parser.add_argument("--only", default="", help="a regular expression for the cases to run")
    parser.add_argument(
        "--libraries", type=Path, help="where XGBoost's and LightGBM's .so files are"
    )
    parser.add_argument("--blas", type=Path, help="a library for our side, such as an MKL")
    parser.add_argument("--model", type=Path, action="append", default=[], help="one more to score")
    parser.add_argument(
        "--plugins", type=Path, help="where `try --save-plugin` left NAME.so for each example loop"
    )
    arguments = parser.parse_args()
    try:
        harness = Harness(arguments.bridge, max(0, arguments.threads), arguments.blas)
        benchmark = Benchmark(harness, arguments)
        gpu = benchmark.harness.gpu or "no GPU: CPU rows only"
        print(f"{benchmark.harness.threads} threads; {gpu}")
        arguments.out.mkdir(parents=True, exist_ok=True)
        record(benchmark.rows(), arguments.out / "peers.csv")
    except (HarnessError, OSError, re.error) as error:
        print(f"peers: {error}", file=sys.stderr)
        return 1 if isinstance(error, HarnessError) else 2
    for failure in benchmark.failures:
        print(f"peers: {failure}", file=sys.stderr)
    return 1 if benchmark.failures else 0


if __name__ == "__main__":
    sys.exit(main())
