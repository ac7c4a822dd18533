#!/usr/bin/env python3
"""Time Headroom on GOAL schedules, beside LogGOPSim in the same run. docs/performance.md has the method."""

import argparse
import json
import math
import os
import random
import statistics
import subprocess
import sys
import tempfile
import time
from dataclasses import dataclass
from pathlib import Path

# LogGOPSim's defaults, so that both programs have the same costs. The rules are Headroom's default ones.
MACHINE = [
    "network.latency=2500ns",
    "network.overhead=1500ns",
    "network.gap=1000ns",
    f"network.bandwidth={1 / 6}GB/s",
    "network.eager_limit=65535B",
]
# Both sweeps simulate as many points, and differ only in those that they replay.
FEW_POINTS, MANY_POINTS = 64, 1088
MOST_BYTES_PER_OPERATION = 100
MOST_PREVIEW_ERROR = 0.02
# Ranks and iterations for one and for ten million operations.
SIZES: dict[str, list[tuple[int, int]]] = {
    "halo": [(256, 434), (1024, 1085)],
    "allreduce": [(256, 230), (1024, 465)],
    "alltoall": [(64, 123), (64, 1230)],
}


@dataclass(frozen=True)
class Sample:
    seconds: float
    cpu_seconds: float
    peak_bytes: int


@dataclass(frozen=True)
class Row:
    name: str
    seconds: float
    peer_seconds: float | None = None
    target: float | None = None

    def is_met(self) -> bool:
        return self.peer_seconds is None or self.peer_seconds / self.seconds >= (self.target or 0)

    def __str__(self) -> str:
        own = f"  {self.name:<28}{self.seconds * 1e3:>11.3f} ms"
        if self.peer_seconds is None:
            return own
        ratio = f"{self.peer_seconds * 1e3:>9.0f} ms{self.peer_seconds / self.seconds:>8.1f}x"
        return own + ratio + (f"{self.target:>6g}x" if self.target else "") + ("" if self.is_met() else "  MISSED")


def steps_of(pattern: str, ranks: int) -> list[tuple[list[int], list[int]]]:
    """For each step of an iteration, how many ranks further on a rank's sources and its destinations lie."""
    if pattern == "allreduce":
        return [([-(1 << bit)], [1 << bit]) for bit in range((ranks - 1).bit_length())]
    side = math.isqrt(ranks)
    offsets = [1, -1, side, -side] if pattern == "halo" else list(range(1, ranks))
    return [(offsets, offsets)]


def write_schedule(folder: Path, pattern: str, ranks: int, iterations: int) -> Path:
    """A synthetic run: compute for 25 to 75 us, then swap 8 KiB in steps. Each waits for all of the one before."""
    noise, path = random.Random(1), folder / f"{pattern}-{ranks}x{iterations}.goal"
    with path.open("w") as out:
        out.write(f"num_ranks {ranks}\n")
        for rank in range(ranks):
            out.write(f"rank {rank} {{\n")
            exchanges = [
                [f"recv 8192b from {(rank + offset) % ranks}" for offset in sources]
                + [f"send 8192b to {(rank + offset) % ranks}" for offset in destinations]
                for sources, destinations in steps_of(pattern, ranks)
            ]
            before = range(1, 1)
            for iteration in range(iterations):
                tagged = ([f"{end} tag {iteration}" for end in ends] for ends in exchanges)
                for step in ([f"calc {noise.randint(25_000, 75_000)}"], *tagged):
                    for label, operation in enumerate(step, before.stop):
                        out.write(f"l{label}: {operation}\n")
                        out.writelines(f"l{label} requires l{earlier}\n" for earlier in before)
                    before = range(before.stop, before.stop + len(step))
            out.write("}\n")
    return path


def run(command: list[str | Path], hides_warnings: bool = False) -> Sample:
    start = time.perf_counter()
    process = subprocess.Popen(command, stdout=subprocess.DEVNULL, stderr=subprocess.DEVNULL if hides_warnings else None)
    _, status, usage = os.wait4(process.pid, 0)
    if status != 0:
        sys.exit(f"This failed: {' '.join(map(str, command))}")
    return Sample(time.perf_counter() - start, usage.ru_utime + usage.ru_stime, usage.ru_maxrss * 1024)


def verdict(error: float) -> str:
    return "" if error <= MOST_PREVIEW_ERROR else "  MISSED"


def measure(schedule: Path, programs: Path, peer: Path | None, repeats: int, scratch: Path) -> bool:
    base = [word for setting in MACHINE for word in ("--base", setting)]
    sweep = [programs / "headroom-cli", "sweep", schedule, *base, "--fast", "--csv", "--vary"]
    commands: dict[str, list[str | Path]] = {
        "predict": [programs / "headroom-cli", "predict", schedule, *base, "--set", "network.bandwidth=2x"],
        "few": [*sweep, f"network.bandwidth=0.5x:2x:{FEW_POINTS}"],
        "many": [*sweep, f"network.bandwidth=0.5x:2x:{MANY_POINTS}"],
    }
    if peer:
        commands["convert"] = [peer / "txt2bin", "-i", schedule, "-o", scratch / "schedule.bin"]
        commands["run"] = [peer / "LogGOPSim", "-f", scratch / "schedule.bin"]
    # In turns, so that a busy moment falls on both programs.
    rounds = [{name: run(command) for name, command in commands.items()} for _ in range(repeats)]
    seconds = {name: statistics.median(samples[name].seconds for samples in rounds) for name in commands}
    engine, errors, drags = (
        json.loads(subprocess.check_output([programs / "engine-timings", mode, schedule, *MACHINE]))
        for mode in ("times", "errors", "drags")
    )

    peer_run = seconds.get("run")
    further_point = (seconds["many"] - seconds["few"]) / (MANY_POINTS - FEW_POINTS)
    if further_point <= 0:
        sys.exit("The longer sweep was the quicker one. Run this again on a quieter machine.")
    rows = [
        Row("text file to answer", seconds["predict"], seconds["convert"] + seconds["run"] if peer else None, 5),
        Row("exact simulation", engine["simulate_s"], peer_run, 8),
        Row("one preview", engine["preview_s"], peer_run, 200),
        Row("  in a drag that begins cold", drags["preview_s"], peer_run, 200),
        Row("    its 95th percentile", drags["slow_preview_s"], peer_run),
        Row("one replay of the tape", engine["replay_s"]),
        Row("further point, sweep --fast", further_point, peer_run, 500),
        Row("run with timeline and tape", engine["record_s"]),
        Row("one range", engine["range_s"]),
    ]
    memory = max(samples["predict"].peak_bytes for samples in rounds) / engine["operations"]
    is_close = max(errors["preview"], drags["worst_unmarked"], drags["worst_rough"]) <= MOST_PREVIEW_ERROR
    print(f"{schedule.name}: {engine['operations']:,} operations")
    print(f"{'Headroom':>44}" + (f"{'LogGOPSim':>12}{'ratio':>9}{'target':>7}" if peer else ""))
    print(*rows, sep="\n")
    print(f"  memory of predict: {memory:.0f} bytes per operation (target {MOST_BYTES_PER_OPERATION})")
    print(f"  worst preview error: {errors['preview']:.1%} (target {MOST_PREVIEW_ERROR:.0%}){verdict(errors['preview'])}")
    print(f"    in drags that begin cold: median {drags['median']:.1%}, {drags['rough_share']:.0%} of the frames marked rough")
    for title, error in (("unmarked", drags["worst_unmarked"]), ("marked", drags["worst_rough"])):
        print(f"      the worst {title} one: {error:.1%}{verdict(error)}")
    print(f"    the exact time's own change, for a move by a millionth: {errors['nudged']:.1%}\n", flush=True)
    return is_close and memory <= MOST_BYTES_PER_OPERATION and all(row.is_met() for row in rows)


def main() -> int:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("schedules", nargs="*", type=Path, help="default: three patterns")
    parser.add_argument("--large", action="store_true", help="ten million operations in each pattern, in place of one")
    parser.add_argument("--loggopsim", type=Path, metavar="DIR", help="the folder of LogGOPSim and txt2bin")
    parser.add_argument("--programs", type=Path, metavar="DIR", default=Path(__file__).resolve().parents[2] / "build/bin")
    parser.add_argument("--repeats", type=int, default=3)
    given = parser.parse_args()
    with tempfile.TemporaryDirectory() as folder:
        scratch = Path(folder)
        schedules = given.schedules or (
            write_schedule(scratch, pattern, *sizes[given.large]) for pattern, sizes in SIZES.items()
        )
        met = [measure(schedule, given.programs, given.loggopsim, given.repeats, scratch) for schedule in schedules]
    return 0 if all(met) else 1


if __name__ == "__main__":
    sys.exit(main())
