#!/usr/bin/env python3
"""Set Headroom's topologies beside Debian's SimGrid, and time them at scale. docs/accuracy.md has the method."""

import argparse
import itertools
import json
import random
import re
import subprocess
import sys
import tempfile
from dataclasses import dataclass
from pathlib import Path

from speed import Sample, run

CLI: Path = Path(__file__).resolve().parents[2] / "build/bin/headroom-cli"
LINKS: list[str] = [
    *"network.bandwidth=10GB/s network.latency=100ns network.switch_latency=100ns".split(),
    *"network.overhead=0 network.gap=0 network.eager_limit=inf network.chunk=4KiB".split(),
]
LINK: str = 'sharing_policy="SPLITDUPLEX"'
NO_CORRECTIONS: list[str] = ["network/model:CM02", "network/crosstraffic:0", "network/TCP-gamma:0"]
LARGE: int = 4_000_000

# Sender, receiver and bytes. A rank posts all its messages of a step, and waits for them.
Step = list[tuple[int, int, int]]


@dataclass(frozen=True)
class Network:
    name: str
    nodes: int
    settings: list[str]
    platform: str


def fat_tree(leaves: int, down: int, up: int) -> Network:
    settings = ["network.topology=fat-tree", f"network.node_ports={down}", f"network.taper={down / up}"]
    platform = (
        f'<cluster id="tree" prefix="n" suffix="" radical="0-{leaves * down - 1}" speed="1Gf" bw="10GBps" lat="100ns" '
        f'{LINK} topology="FAT_TREE" topo_parameters="2;{down},{leaves};1,{up};1,1"/>'
    )
    return Network(f"Fat-tree, taper {down // up}", leaves * down, settings, platform)


def torus(side: int) -> Network:
    """SimGrid's own torus has no port between a node and its router, so the links and routes are listed."""
    nodes = side**3
    parts = [f'<host id="n{node}" speed="1Gf"/>' for node in range(nodes)]
    names = [f"{kind}-{node}" for node in range(nodes) for kind in ("port", 1, side, side * side)]
    parts += [f'<link id="{name}" bandwidth="10GBps" latency="100ns" {LINK}/>' for name in names]
    for source, target in itertools.permutations(range(nodes), 2):
        hops, at = [(f"port-{source}", "UP")], source
        for stride in (1, side, side * side):
            while (ahead := (target // stride - at // stride) % side) > 0:
                rises = 2 * ahead <= side
                place = at // stride % side
                after = at + ((place + (1 if rises else -1)) % side - place) * stride
                hops.append((f"{stride}-{at}", "UP") if rises else (f"{stride}-{after}", "DOWN"))
                at = after
        links = "".join(f'<link_ctn id="{name}" direction="{way}"/>' for name, way in [*hops, (f"port-{target}", "DOWN")])
        parts.append(f'<route src="n{source}" dst="n{target}" symmetrical="NO">{links}</route>')
    settings = ["network.topology=torus", *(f"network.torus_{axis}={side}" for axis in "xyz")]
    return Network(f"Torus, {side}³", nodes, settings, '<zone id="torus" routing="Full">' + "\n".join(parts) + "</zone>")


def traffic_on(nodes: int) -> dict[str, list[Step]]:
    order = random.Random(1).sample(range(nodes), nodes)
    return {
        "Permutation": [[(one, other, LARGE) for one, other in zip(order, order[1:] + order[:1])]],
        "Incast": [[(node, 0, LARGE) for node in range(1, nodes)]],
        "All-to-all": [[(node, (node + shift) % nodes, LARGE // 4) for shift in range(1, nodes) for node in range(nodes)]],
    }


def halo(nodes: int, steps: int, least: int, most: int) -> list[Step]:
    draw = random.Random(1)
    ends = [(node, (node + shift) % nodes) for node in range(nodes) for shift in (1, -1, 16, -16)]
    return [[(one, other, draw.randint(least, most)) for one, other in ends] for _ in range(steps)]


def write_inputs(folder: Path, network: Network, steps: list[Step]) -> None:
    goal: list[list[str]] = [["l0: calc 0"] for _ in range(network.nodes)]
    replay: list[list[str]] = [[f"{rank} init"] for rank in range(network.nodes)]
    labels = [0] * network.nodes
    for tag, step in enumerate(steps):
        opening = labels.copy()
        for one, other, size in step:
            for rank, peer, verb, side in ((one, other, "send", "to"), (other, one, "recv", "from")):
                labels[rank] += 1
                goal[rank].append(f"l{labels[rank]}: {verb} {size}b {side} {peer} tag {tag}")
                goal[rank].append(f"l{labels[rank]} requires l{opening[rank]}")
                replay[rank].append(f"{rank} i{verb} {peer} {tag} {size}")
        for rank in range(network.nodes):
            labels[rank] += 1
            goal[rank].append(f"l{labels[rank]}: calc 0")
            goal[rank] += [f"l{labels[rank]} requires l{label}" for label in range(opening[rank] + 1, labels[rank])]
            replay[rank].append(f"{rank} waitall")
    ranks = "".join(f"rank {rank} {{\n" + "\n".join(lines) + "\n}\n" for rank, lines in enumerate(goal))
    (folder / "run.goal").write_text(f"num_ranks {network.nodes}\n{ranks}")
    for rank, lines in enumerate(replay):
        (folder / f"{rank}.txt").write_text("\n".join([*lines, f"{rank} finalize\n"]))
    (folder / "traces").write_text("".join(f"{folder}/{rank}.txt\n" for rank in range(network.nodes)))
    (folder / "hosts").write_text("".join(f"n{node}\n" for node in range(network.nodes)))
    (folder / "platform.xml").write_text(
        '<?xml version="1.0"?>\n<!DOCTYPE platform SYSTEM "https://simgrid.org/simgrid.dtd">\n'
        f'<platform version="4.1">{network.platform}</platform>\n'
    )


def commands(folder: Path, network: Network, *more: str) -> tuple[list[str | Path], list[str | Path]]:
    own: list[str | Path] = [CLI, "predict", folder / "run.goal", "--json"]
    own += [f"--base={setting}" for setting in (*LINKS, *network.settings, *more)]
    peer: list[str | Path] = ["smpirun", "-np", str(network.nodes), "-platform", folder / "platform.xml"]
    peer += ["-hostfile", folder / "hosts", "-replay", folder / "traces", *(f"--cfg={each}" for each in NO_CORRECTIONS)]
    return own, peer


SCHEDULINGS = ("fcfs", "round-robin", "fair")


def output_of(command: list[str | Path]) -> str:
    return subprocess.run(command, check=True, stdout=subprocess.PIPE, stderr=subprocess.STDOUT, text=True).stdout


def compare_times(folder: Path) -> bool:
    print("| Network | Traffic | SimGrid | First come first served | Round-robin | Fair, on fixed routes |\n|---|---|--:|--:|--:|--:|")
    worst = 0.0
    for network in (fat_tree(8, 8, 8), fat_tree(8, 8, 2), torus(4)):
        for name, steps in traffic_on(network.nodes).items():
            write_inputs(folder, network, steps)
            peer = float(re.findall(r"Simulation time ([\d.]+)", output_of(commands(folder, network)[1]))[0])
            own = [commands(folder, network, f"network.scheduling={kind}", "network.routes=fixed")[0] for kind in SCHEDULINGS]
            errors = [json.loads(output_of(command))["predicted_s"] / peer - 1 for command in own]
            # SimGrid shares a port among its messages, as round-robin and fair do.
            worst = max(worst, *map(abs, errors[1:]))
            print(f"| {network.name} | {name} | {1e3 * peer:.2f} ms | {errors[0]:+.1%} | {errors[1]:+.1%} | {errors[2]:+.1%} |", flush=True)
    return worst <= 0.1


def in_turns(*each: list[str | Path]) -> list[Sample]:
    """The median of three runs of each."""
    turns = [[run(command) for command in each] for _ in range(3)]
    return [sorted(runs, key=lambda run: run.seconds)[len(runs) // 2] for runs in zip(*turns)]


def compare_speed(folder: Path) -> bool:
    print("\n| Replay on 256 nodes | Messages | Headroom | SimGrid | Ratio | Target |\n|---|--:|--:|--:|--:|--:|")
    network, met = fat_tree(16, 16, 8), True
    for name, steps, target in (("Up to 8 KiB", halo(256, 100, 8, 8192), 30), ("1 MB", halo(256, 20, 10**6, 10**6), 1)):
        write_inputs(folder, network, steps)
        own, peer = commands(folder, network)
        mine, theirs = in_turns(own, [*peer, "--log=root.thres:critical"])
        ratio = theirs.seconds / mine.seconds
        met &= ratio >= target
        print(f"| {name} | {sum(map(len, steps)):,} | {mine.seconds:.3f} s | {theirs.seconds:.2f} s | {ratio:.1f}× | {target}× |")
    return met


def check_scale() -> bool:
    print("\n| 3-D stencil on a dragonfly | Time | Memory |\n|--:|--:|--:|")
    counts = (6400, 64_000, 65_536)
    machine = ["--base=network.topology=dragonfly", "--base=network.chunk=32KiB"]
    samples = in_turns(*([CLI, "predict", f"pattern:stencil-3d,ranks={ranks}", *machine] for ranks in counts))
    for ranks, sample in zip(counts, samples):
        print(f"| {ranks:,} ranks | {sample.seconds:.2f} s | {sample.peak_bytes / 2**20:,.0f} MiB |")
    growth = samples[1].seconds / samples[0].seconds
    print(f"Ten times the ranks cost {growth:.1f} times the time.")
    return growth <= 15 and samples[2].peak_bytes < 4 * 2**30


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--only", choices=("times", "speed", "scale"))
    only = parser.parse_args().only
    with tempfile.TemporaryDirectory() as folder:
        parts = {"times": lambda: compare_times(Path(folder)), "speed": lambda: compare_speed(Path(folder)), "scale": check_scale}
        missed = [name for name, part in parts.items() if only in (None, name) and not part()]
    if missed:
        sys.exit(f"Missed: {', '.join(missed)}.")


if __name__ == "__main__":
    main()
