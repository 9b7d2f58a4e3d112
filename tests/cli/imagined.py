"""Results folders of machines that do not exist, from a few numbers each."""

import csv
from dataclasses import dataclass, field

from blackbox import rows_of, write_rows

# For each: its params, axis, positions, and a position's flops and bytes moved.
SWEEPS = [
    ("matmul", "dtype=f32", "size", [2**i for i in range(4, 13)], lambda n: (2 * n**3, 12 * n**2)),
    ("matmul", "dtype=f64", "size", [2**i for i in range(4, 13)], lambda n: (2 * n**3, 24 * n**2)),
    ("dot", "dtype=f32", "size", [4**i for i in range(5, 14)], lambda n: (2 * n, 8 * n)),
    ("sort", "dtype=u32", "size", [4**i for i in range(4, 14)], lambda n: (800 * n, 8 * n)),
    ("tree", "dtype=f32", "size", [4**i for i in range(11)], lambda n: (3e4 * n, 132 * n)),
    ("mlp-forward", "dtype=f32", "size", [4**i for i in range(9)], lambda n: (5e5 * n, 3e3 * n)),
    ("mlp-train", "dtype=f32", "size", [4**i for i in range(9)], lambda n: (1e6 * n, 3e3 * n)),
    ("intensity", "dtype=f32", "fmas", [4**i for i in range(8)], lambda k: (2**23 * k, 2**25)),
    ("branch", "order=shuffled", "paths", [1, 32], lambda _: (2e9, 2**24)),
    ("branch", "order=grouped", "paths", [1, 32], lambda _: (2e9, 2**24)),
    ("chains", "dtype=f32", "size", [4**i for i in range(11)], lambda n: (2**25, 8 * n)),
]
TRANSFER = ("transfer", "dtype=f32", "size", [4**i for i in range(3, 14)], lambda n: (1, 8 * n))
COLUMNS = [
    "workload",
    "params",
    "size",
    "side",
    "variant",
    "threads",
    "mode",
    "status",
    "median_s",
    "low_s",
    "high_s",
    "upload_s",
    "compute_s",
    "download_s",
    "work",
    "work_unit",
    "bytes_in",
    "bytes_out",
    "axis",
    "round",
]


@dataclass
class Machine:
    cpu_flops: float = 1e12
    cpu_bytes: float = 1e11
    gpu_flops: float = 5e13
    gpu_bytes: float = 3e12
    link: float = 5e10
    pageable_link: float = 8e9
    launch_s: float = 1e-5
    context_s: float = 0.3
    divergence: float = 12
    gpu_slowdown: dict = field(default_factory=dict)
    """By workload."""
    chain_speed: float = 0.5
    """Of one chain on the GPU, against one on the CPU."""
    watts: float = 600
    scatter: float = 0.01
    rounds: int = 3
    facts: dict = field(default_factory=dict)
    peak_margin: float = 1.2
    """Of the ceilings over what any workload reaches."""
    blas_slowdown: float = 1
    has_gpu: bool = True
    staged_link: float | None = None
    """That of plain copies unless given; 0 leaves staging out. It starts three launches later."""
    has_every_mode: bool = False
    """Overlapped copies use the link both ways at once, and managed memory a tenth of it."""
    sweeps: list = field(default_factory=lambda: SWEEPS)

    def cases(self, workload, params, position, flops, moved):
        cpu_s = max(flops / self.cpu_flops, moved / self.cpu_bytes)
        gpu_s = max(flops / self.gpu_flops, moved / self.gpu_bytes)
        if workload == "chains":
            cpu_s *= max(1, 2048 / position)
            gpu_s = max(gpu_s, flops / self.cpu_flops * 2048 / position / self.chain_speed)
        gpu_s *= self.gpu_slowdown.get(workload, 1)
        diverged = self.divergence if "shuffled" in params and position == 32 else 1
        resident_s = self.launch_s + gpu_s
        yield "tuned", 16, "host", cpu_s, 0
        yield "tuned", 1, "host", cpu_s * 12, 0
        yield "blas", 16, "host", cpu_s * self.blas_slowdown * 1.01, 0
        yield "plain", 16, "host", cpu_s * 10, 0
        yield "plain", 1, "host", cpu_s * 150, 0
        if not self.has_gpu:
            return
        staged_link = self.pageable_link if self.staged_link is None else self.staged_link
        if staged_link:
            yield "tuned", 0, "staged", resident_s, 4 * self.launch_s + moved / staged_link
        yield "plain", 0, "resident", resident_s * 2 * diverged, 0
        yield "tuned", 0, "resident", resident_s, 0
        links = {"pinned": self.link, "pageable": self.pageable_link}
        if self.has_every_mode:
            links |= {"overlapped": 2 * self.link, "managed": self.link / 10}
        for mode, link in links.items():
            yield "tuned", 0, mode, resident_s, self.launch_s + moved / link

    def timings(self, visit):
        for workload, params, axis, positions, cost in self.sweeps:
            for position in positions:
                flops, moved = cost(position)
                shown = params if axis == "size" else f"{params} {axis}={position}"
                size = position if axis == "size" else 2**22
                for variant, threads, mode, compute_s, copies_s in self.cases(
                    workload, params, position, flops, moved
                ):
                    seconds = (compute_s + copies_s) * (1 + self.scatter) ** (visit % 3 - 1)
                    side = "cpu" if mode == "host" else "gpu"
                    yield [
                        *(workload, shown, size, side, variant, threads, mode, "ok"),
                        *(seconds, seconds, seconds, copies_s / 2, compute_s, copies_s / 2),
                        *(flops, "flop", moved / 2, moved / 2, axis, visit),
                    ]

    def write(self, folder):
        margin = self.peak_margin
        facts = {"format": 1, "gpu": "Imagined GPU", "cpu": "Imagined CPU", "threads": 16}
        facts |= {"cpu_count": 16, "duration_s": 90, "gpu_context_s": self.context_s, **self.facts}
        facts |= {} if self.has_gpu else {"gpu": ""}
        ceilings = [("gpu", "launch", 0, 0, self.launch_s), ("gpu", "read", 0, 0, self.gpu_bytes)]
        ceilings += [
            ("gpu", f"{way}-{mode}", 0, moved, moved / (self.launch_s + moved / link))
            for mode, link in (("pinned", self.link), ("pageable", self.pageable_link))
            for way in ("up", "down")
            for moved in (*(4**power for power in range(6, 15)), 10**9)
        ]
        ceilings += [("cpu", "read", 16, 2**30, self.cpu_bytes)]
        for dtype in ("f32", "f64"):
            ceilings += [("gpu", dtype, 0, 0, self.gpu_flops * margin)]
            ceilings += [("cpu", dtype, 16, 0, self.cpu_flops * margin)]
        energy = [("matmul", "dtype=f32", 4096, "gpu", "tuned", 0.003, self.watts)]
        tables = {
            "machine": [("key", "value"), *facts.items()],
            "timings": [COLUMNS, *self.timings(0)],
            "rounds": [COLUMNS, *(row for i in range(1, self.rounds) for row in self.timings(i))],
            "ceilings": [("side", "name", "threads", "bytes", "value"), *ceilings],
            "energy": [("workload", "params", "size", "side", "variant", "call_s", "watts")]
            + (energy if self.watts else []),
        }
        folder.mkdir(exist_ok=True)
        for name, rows in tables.items():
            with open(folder / f"{name}.csv", "w", newline="", encoding="utf-8") as file:
                csv.writer(file).writerows(rows)
        return folder


def drop(folder, is_dropped):
    """Takes the cases of some sizes and modes out of a results folder."""
    for name in ("timings.csv", "rounds.csv"):
        rows = rows_of(folder / name)
        with open(folder / name, "w", newline="", encoding="utf-8") as file:
            writer = csv.DictWriter(file, rows[0])
            writer.writeheader()
            writer.writerows(row for row in rows if not is_dropped(int(row["size"]), row["mode"]))


def set_suite(folder, workload, suite):
    """Without a suite, a workload that the first release did not have counts as a plug-in's."""
    for name in ("timings.csv", "rounds.csv"):
        rows = rows_of(folder / name)
        for row in rows:
            if row["workload"] == workload:
                row |= {"suite": suite, "rung": "first" if row["variant"] == "plain" else "top"}
        write_rows(folder / name, rows)
