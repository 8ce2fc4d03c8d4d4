#!/usr/bin/env python3
"""Tests what-if against second runs: each run of a series predicts every other run of it.

    what_if.py BINARY FOLDER [--tuning] [--pairs]

Records into FOLDER whatever is not there yet, with `go`, `node` and `java` (21 or later) from the
path. The models' constants were chosen on the --tuning programs, so only the others are evidence.
"""

import argparse
import itertools
import json
import os
import statistics
import subprocess
from collections.abc import Iterator
from dataclasses import dataclass
from pathlib import Path
from typing import Any

WORKLOADS = Path(__file__).resolve().parents[2] / "workloads" / "sizing"
FIGURES = ["collections", "gc_time_ns", "longest_pause_ns", "peak_heap_bytes"]
# A program's arguments: the MiB that it keeps, and how much it does.
TUNING = {
    "fixed": "40 4 2000",
    "cache": "cache 48 1500",
    "orders": "orders 32 1200",
    "trees": "trees 56 700",
}
HELD_OUT = {"batches": "batches 36 2000", "pages": "pages 44 1600"}


@dataclass
class Series:
    name: str
    runtime: str
    flags: str
    settings: list[str]


def java_series(collector: str, flag: str) -> Iterator[Series]:
    flags = f"-XX:+Use{flag}GC"
    if collector in ("G1", "Parallel", "Serial"):
        young = [f"-Xmn{size}m" for size in (16, 40, 96)]
        yield Series(f"{collector} -Xmn", "java", f"{flags} -Xms512m -Xmx512m", young)
    heaps = (128, 224, 448) if collector != "ZGC" else (192, 320, 640)
    yield Series(f"{collector} -Xmx", "java", flags, [f"-Xms{it}m -Xmx{it}m" for it in heaps])


SERIES = [
    Series("Go GOGC", "go", "", [f"GOGC={percent}" for percent in (50, 100, 200, 400)]),
    Series(
        "Go GOMEMLIMIT",
        "go",
        "",
        ["GOGC=100 GOMEMLIMIT=off", "GOGC=off GOMEMLIMIT=256MiB", "GOGC=300 GOMEMLIMIT=110MiB"],
    ),
    *(
        series
        for name in ("G1", "Parallel", "Serial", "Shenandoah")
        for series in java_series(name, name)
    ),
    *java_series("ZGC", "Z"),
    Series("V8 semi-space", "node", "", [f"--max-semi-space-size={it}" for it in (4, 16, 64)]),
    Series("V8 old space", "node", "", [f"--max-old-space-size={it}" for it in (100, 200, 2048)]),
]


def build(folder: Path) -> None:
    if not (folder / "Patterns.class").exists():
        for name, package in (("fixed", "."), ("patterns", "./patterns")):
            subprocess.run(["go", "build", "-o", folder / name, package], cwd=WORKLOADS, check=True)
        subprocess.run(["javac", "-d", folder, *WORKLOADS.glob("*.java")], check=True)


def record(folder: Path, series: Series, setting: str, program: str, arguments: str) -> Path:
    log = folder / f"{program} {series.name} {setting}.log".replace(" ", "_")
    if log.exists():
        return log
    flags, fixed = f"{series.flags} {setting}".split(), program == "fixed"
    if series.runtime == "go":
        binary = folder / ("fixed" if fixed else "patterns")
        command = ["env", "GODEBUG=gctrace=1", *flags, str(binary)]
    elif series.runtime == "java":
        main_class = "FixedWork" if fixed else "Patterns"
        command = ["java", *flags, "-Xlog:gc*", "-cp", str(folder), main_class]
    else:
        script = WORKLOADS / ("fixed-work.js" if fixed else "patterns.js")
        command = ["node", *flags, "--trace-gc", "--trace-gc-nvp", str(script)]
    output = subprocess.check_output([*command, *arguments.split()], stderr=subprocess.STDOUT)
    log.write_bytes(output)
    return log


def what_if(binary: str, log: Path, setting: str) -> dict[str, Any]:
    flags = [f"--set={flag}" for flag in setting.split()]
    output = subprocess.check_output([binary, "what-if", log, *flags, "--format=json"])
    answer: dict[str, Any] = json.loads(output)
    return answer


@dataclass
class Pair:
    """A prediction, beside what the second run measured. Both are empty if it was declined."""

    errors: dict[str, float]
    held: dict[str, bool]


def pairs(binary: str, logs: dict[str, Path], verbose: bool) -> Iterator[Pair]:
    measured = {setting: what_if(binary, log, "") for setting, log in logs.items()}
    for first, second in itertools.permutations(logs, 2):
        answer = what_if(binary, logs[first], second)
        real = {name: measured[second][name]["now"] for name in FIGURES if measured[second][name]}
        given = {name: answer[name] for name in real if answer[name]}
        if verbose:
            cells = (
                f"{it['predicted'] / real[name]:.2f} "
                f"({it['low'] / real[name]:.2f}-{it['high'] / real[name]:.2f})"
                for name, it in given.items()
            )
            print(f"{logs[first].stem} > {second}:", *cells, answer["reason"] or "")
        yield Pair(
            {name: abs(it["predicted"] / real[name] - 1) for name, it in given.items()},
            {name: it["low"] <= real[name] <= it["high"] for name, it in given.items()},
        )


def row(name: str, results: list[Pair]) -> str:
    answered = [pair for pair in results if pair.errors]

    def within(figure: str, limit: float) -> str:
        return str(sum(pair.errors[figure] <= limit for pair in answered))

    def median(figure: str) -> str:
        return (
            f"{statistics.median(pair.errors[figure] for pair in answered):.0%}" if answered else ""
        )

    held = (str(sum(pair.held[figure] for pair in answered)) for figure in FIGURES)
    cells = [name, f"{len(answered)} of {len(results)}", within("collections", 0.2)]
    cells += [within("peak_heap_bytes", 0.3), median("gc_time_ns"), ", ".join(held)]
    return f"| {' | '.join(cells)} |"


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("binary", type=os.path.abspath)
    parser.add_argument("folder", type=lambda text: Path(text).resolve())
    parser.add_argument("--tuning", action="store_true", help="use the tuning programs")
    parser.add_argument("--pairs", action="store_true", help="print predicted over measured")
    options = parser.parse_args()
    options.folder.mkdir(parents=True, exist_ok=True)
    build(options.folder)
    results: dict[str, list[Pair]] = {series.name: [] for series in SERIES}
    for series, program in itertools.product(
        SERIES, (TUNING if options.tuning else HELD_OUT).items()
    ):
        logs = {it: record(options.folder, series, it, *program) for it in series.settings}
        results[series.name] += pairs(options.binary, logs, options.pairs)
    results["All"] = [pair for series in results.values() for pair in series]
    print("| Setting | Answered | Collections within 20% | Peak within 30% ", end="")
    print("| Median error of GC time | Ranges that held |\n| --- |" + " ---: |" * 5)
    print(*(row(name, found) for name, found in results.items()), sep="\n")


if __name__ == "__main__":
    main()
