#!/usr/bin/env python3
"""Predict real runs on 6 and 16 hosts from recordings on 2, 4 and 8, and LAMMPS's messages on 27 and 64 ranks.

docs/accuracy.md has the method. Recording needs root, iproute2, LAMMPS and an idle machine.
"""

import argparse
import re
import subprocess
import sys
import tempfile
from collections.abc import Sequence
from dataclasses import dataclass
from pathlib import Path
from statistics import median

from runs import Runs
from speed import SIZES, run, write_schedule
from testbed import Testbed

ROOT: Path = Path(__file__).resolve().parents[2]
GIVEN, PREDICTED, LAMMPS_PREDICTED = (2, 4, 8), (6, 16), (27, 64)
DECKS: tuple[str, ...] = ("bulk", "slab")
MEDIAN, WORST, MEDIAN_OF_ONE, WORST_EPOCH, WORST_COUNT = 0.08, 0.25, 0.15, 0.05, 0.1
MOST_PEER_RUNS: int = 10
# In a GOAL schedule, the messages of collectives have the tags from here up.
FIRST_COLLECTIVE_TAG: int = 1_000_000
WEAK: tuple[str, ...] = ("corners", "wavefront", "butterfly", "mesh", "pairwise")
GROUPS: dict[str, tuple[str, ...]] = {
    "seen": ("halo2d", "halo3d", "corners", "transpose", "pencils", "wavefront", "workers", "solver", "ring", "butterfly",
             "collector", "mesh"),
    "unseen": ("panels", "pairwise", "multigrid"),
}  # fmt: skip


@dataclass(frozen=True)
class Score:
    error: float
    ideal: float
    is_inside: bool
    width: float


class Session(Runs):
    def trace(self, name: str, ranks: int, repeat: int = 0) -> Path:
        return self.folder / f"{name}-{ranks}-{repeat}"

    def record(self, trace: Path, command: Sequence[str | Path]) -> None:
        subprocess.run([self.cli, "record", "-o", trace, "--", *command], check=True, capture_output=True, timeout=120)

    def record_hosts(self, names: Sequence[str]) -> None:
        """What exists already is kept."""
        for repeat in range(self.repeats):
            for ranks in (*GIVEN, *PREDICTED):
                missing = [name for name in names if not self.trace(name, ranks, repeat).exists()]
                if not missing:
                    continue
                print(f"Repeat {repeat + 1} of {self.repeats}: {ranks} hosts", file=sys.stderr, flush=True)
                with Testbed(ranks, 100) as hosts:
                    launcher = [*hosts.mpirun(ranks), "-x", "LD_PRELOAD", "-x", "HEADROOM_SPOOL"]
                    for name in missing:
                        self.record(self.trace(name, ranks, repeat), [*launcher, self.programs / "scalers", name])

    def record_lammps(self, deck: str) -> None:
        launcher = "mpirun --allow-run-as-root --oversubscribe --bind-to none --mca mpi_yield_when_idle 1 -n".split()
        lammps = ["lmp", "-log", "none", "-screen", "none", "-in", str(Path(__file__).with_name("programs") / f"{deck}.lammps")]
        for ranks in (*GIVEN, *LAMMPS_PREDICTED):
            if not self.trace(deck, ranks).exists():
                self.record(self.trace(deck, ranks), [*launcher, str(ranks), *lammps])

    def score(self, given: Sequence[Sequence[Path]], ranks: int, real: Sequence[Path], base: int, is_weak: bool) -> Score:
        """`given` has the traces of each repeat, the largest last, which is on `base` ranks. Several tell their own kind."""
        kind = ["--scaling", "weak"] if is_weak and len(given[0]) == 1 else []
        points = [self.ask("scale", *traces, "--ranks", str(ranks), *kind)["points"][0] for traces in given]
        measured, recorded = (median(self.ask("predict", one)["measured_s"] for one in runs) for runs in (real, [one[-1] for one in given]))
        low, high = (median(point["predicted_range_s"][end] for point in points) for end in (0, 1))
        ideal = recorded if is_weak else recorded * base / ranks
        predicted = median(point["predicted_s"] for point in points)
        return Score(predicted / measured - 1, ideal / measured - 1, low <= measured <= high, high / low)

    def score_hosts(self, name: str, counts: Sequence[int]) -> list[Score]:
        repeats = range(self.repeats)
        given = [[self.trace(name, ranks, repeat) for ranks in counts] for repeat in repeats]
        real = {ranks: [self.trace(name, ranks, repeat) for repeat in repeats] for ranks in PREDICTED}
        return [self.score(given, ranks, runs, counts[-1], name in WEAK) for ranks, runs in real.items()]

    def traffic(self, *words: str | Path) -> tuple[int, int]:
        """The point-to-point messages of a run, and their bytes."""
        with tempfile.TemporaryDirectory() as scratch:
            schedule = Path(scratch) / "run.goal"
            self.ask("goal", *words, "-o", schedule)
            sends = re.findall(r"send (\d+)b to \d+ tag (\d+)", schedule.read_text())
        sizes = [int(size) for size, tag in sends if int(tag) < FIRST_COLLECTIVE_TAG]
        return len(sizes), sum(sizes)


def report_hosts(session: Session, names: Sequence[str]) -> bool:
    scores = {name: {counts: session.score_hosts(name, counts) for counts in (GIVEN, GIVEN[-1:])} for name in names}
    print("| Program | From 2, 4, 8: on 6 | on 16 | From 8: on 6 | on 16 | Ideal scaling: on 6 | on 16 |\n|---|" + "--:|" * 6)
    for name, own in scores.items():
        cells = [f"{score.error:+.1%}{'' if score.is_inside else '*'}" for some in own.values() for score in some]
        print(f"| {name} |", " | ".join([*cells, *(f"{score.ideal:+.0%}" for score in own[GIVEN])]), "|")
    print("\n| From | Programs | Median error | Worst | Ideal scaling | Its worst | Inside the range | Its width |\n|---|---|" + "--:|" * 6)
    errors = {}
    for counts in (GIVEN, GIVEN[-1:]):
        for group, members in (GROUPS | {"all": tuple(names)}).items():
            if some := [score for name in members if name in scores for score in scores[name][counts]]:
                errors[counts], ideals = [abs(score.error) for score in some], [abs(score.ideal) for score in some]
                inside, width = sum(score.is_inside for score in some) / len(some), median(score.width for score in some)
                print(f"| {', '.join(map(str, counts))} | {group} | {median(errors[counts]):.1%} | {max(errors[counts]):.1%} |",
                      f"{median(ideals):.0%} | {max(ideals):.0%} | {inside:.0%} | {width:.2f}× |")  # fmt: skip
    return median(errors[GIVEN]) <= MEDIAN and max(errors[GIVEN]) <= WORST and median(errors[GIVEN[-1:]]) <= MEDIAN_OF_ONE


def report_lammps(session: Session, deck: str) -> bool:
    """The simple rule keeps each rank's messages, and shrinks their bytes as a cube's surface."""
    print(f"\n| LAMMPS, {deck} | Messages | Error | Bytes | Error | Surface rule |\n|---|" + "--:|" * 5)
    largest = session.trace(deck, GIVEN[-1])
    further = [f"--with-trace={session.trace(deck, ranks)}" for ranks in GIVEN[:-1]]
    errors = []
    for ranks in LAMMPS_PREDICTED:
        real, predicted = session.traffic(session.trace(deck, ranks)), session.traffic(largest, *further, "--ranks", str(ranks))
        errors += [own / wanted - 1 for own, wanted in zip(predicted, real)]
        rule = session.traffic(largest)[1] * (ranks / GIVEN[-1]) ** (1 / 3) / real[1] - 1
        print(f"| {ranks} ranks | {real[0]:,} | {errors[-2]:+.1%} | {real[1] / 1e6:.0f} MB | {errors[-1]:+.1%} | {rule:+.0%} |")
    return max(map(abs, errors)) <= WORST_COUNT


def report_epoch(session: Session, folder: Path) -> bool:
    *given, real = (folder / f"epoch_{ranks}proc.prv.gz" for ranks in (1, 2, 4, 16))
    score = session.score([given], 16, [real], 4, is_weak=False)
    print(f"\nEPOCH on 16 ranks: {score.error:+.1%}{'' if score.is_inside else '*'}; ideal scaling: {score.ideal:+.1%}")
    return abs(score.error) <= WORST_EPOCH


def report_speed(session: Session, peer: Path, traces: Sequence[Path]) -> bool:
    with tempfile.TemporaryDirectory() as scratch:
        schedule, binary = write_schedule(Path(scratch), "halo", *SIZES["halo"][0]), Path(scratch) / "halo.bin"
        run([peer / "txt2bin", "-i", schedule, "-o", binary])
        peer_s = median(run([peer / "LogGOPSim", "-f", binary]).seconds for _ in range(3))
    print(f"\n| Curve of | Time | LogGOPSim runs of {peer_s:.2f} s |\n|---|--:|--:|")
    times = [run([session.cli, "scale", trace, "--ranks", "2:4096:12"], hides_warnings=True).seconds for trace in traces]
    for trace, seconds in zip(traces, times):
        print(f"| {trace.name} | {seconds:.2f} s | {seconds / peer_s:.1f} |")
    return max(times) < MOST_PEER_RUNS * peer_s


def main() -> int:
    everything = [*(name for names in GROUPS.values() for name in names), *DECKS]
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("names", nargs="*", default=everything, help=f"some of {', '.join(everything)}")
    parser.add_argument("--programs", type=Path, default=ROOT / "build" / "bin")
    parser.add_argument("--keep", type=Path, help="a folder for the recordings; those in it are used again")
    parser.add_argument("--repeats", type=int, default=3)
    parser.add_argument("--epoch", type=Path, help="a folder with PyPOP's traces of EPOCH")
    parser.add_argument("--loggopsim", type=Path, metavar="DIR", help="times curves beside the LogGOPSim and txt2bin there")
    options = parser.parse_args()
    with tempfile.TemporaryDirectory() as scratch:
        folder = (options.keep or Path(scratch)).resolve()
        folder.mkdir(exist_ok=True)
        session = Session(options.programs, options.programs / "headroom-cli", folder, options.repeats)
        names = [name for name in options.names if name not in DECKS]
        session.record_hosts(names)
        verdicts = [report_hosts(session, names)] if names else []
        for deck in (name for name in options.names if name in DECKS):
            session.record_lammps(deck)
            verdicts.append(report_lammps(session, deck))
        if options.epoch:
            verdicts.append(report_epoch(session, options.epoch))
    if options.loggopsim:
            traces = [session.trace(name, 16) for name in names if name in ("halo2d", "halo3d", "solver")]
            traces += [ROOT / "samples" / "halo", *([options.epoch / "epoch_16proc.prv.gz"] if options.epoch else [])]
            verdicts.append(report_speed(session, options.loggopsim, traces))
    return 0 if all(verdicts) else 1


if __name__ == "__main__":
    sys.exit(main())
