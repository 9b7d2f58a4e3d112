"""One row of the peer benchmark: our best entry and the peer's take turns."""

import time
from collections.abc import Callable
from dataclasses import dataclass

from harness import Harness

FEWEST_TURNS, MAX_TURNS, CASE_S = 3, 15, 2.0
SHORT_CALL_S = 0.05
Entry = tuple[str, Callable[[], float]]


@dataclass
class Row:
    case: str
    ours: str
    ours_s: float
    peer: str
    peer_s: float
    target: float
    roof: str = ""
    """The ceiling that would take longest over our entry alone, if one is known."""
    roof_s: float = 0

    @property
    def ratio(self) -> float:
        return self.peer_s / self.ours_s

    @property
    def share(self) -> float:
        return self.roof_s / self.ours_s


def best_of(entries: list[Entry]) -> Entry:
    """Short calls are all timed twice, so that one stall does not rule an entry out. Those that
    came close get a third time."""
    if len(entries) == 1:
        return entries[0]
    least_s = [measure() for _, measure in entries]
    if min(least_s) < SHORT_CALL_S:
        least_s = [
            min(first_s, entry[1]()) for first_s, entry in zip(least_s, entries, strict=True)
        ]
        close = sorted(range(len(entries)), key=least_s.__getitem__)[:3]
        close = [index for index in close if least_s[index] < 1.6 * min(least_s)]
        for index in close if len(close) > 1 else []:
            least_s[index] = min(least_s[index], entries[index][1]())
    return entries[least_s.index(min(least_s))]


def is_open(harness: Harness, ours_s: list[float], peer_s: list[float], target: float) -> bool:
    """Whether a turn came within a quarter of the target, or a side's time is still vague."""
    is_near = any(
        0.8 < peer / ours / target < 1.25 for ours, peer in zip(ours_s, peer_s, strict=True)
    )
    times = map(harness.quiet_time, (ours_s, peer_s))
    return is_near or any(quiet.high > 1.5 * quiet.low for quiet in times)


def race(harness: Harness, case: str, ours: list[Entry], peers: list[Entry], target: float) -> Row:
    """Only the turns count, and of those each side's quiet ones."""
    (our_name, time_ours), (peer_name, time_peer) = best_of(ours), best_of(peers)
    ours_s = [time_ours()]
    roof = harness.roof()
    peer_s = [time_peer()]
    end = time.perf_counter() + CASE_S
    while len(ours_s) < FEWEST_TURNS or (
        len(ours_s) < MAX_TURNS
        and time.perf_counter() < end
        and is_open(harness, ours_s, peer_s, target)
    ):
        ours_s.append(time_ours())
        peer_s.append(time_peer())
    our_time, peer_time = map(harness.quiet_time, (ours_s, peer_s))
    return Row(case, our_name, our_time.value, peer_name, peer_time.value, target, *roof)
