#!/usr/bin/env python3
"""Holds `mmuscope heap` to what really happens to programs that leak, and to some that do not.

    benches/proofs/heap.py target/release/mmuscope FOLDER

Each program runs until it is out of memory, or for 70 s. `heap` sees only the first part of its log.
Logs that are in FOLDER already are used again. Needs java 17, node and go (1.21 or later).
"""

import argparse
import json
import os
import subprocess
import time
from concurrent.futures import ThreadPoolExecutor
from pathlib import Path
from typing import Any

WORKLOADS = Path(__file__).resolve().parents[2] / "workloads" / "heap"
PATTERNS = ["leak", "steady", "cache", "wave"]
SECONDS = 70
SEEN = [0.5, 0.75, 1.0]
JVMS = {
    "g1": ["-XX:+UseG1GC", "-Xmn8m"],
    "parallel": ["-XX:+UseParallelGC", "-Xmn8m"],
    "serial": ["-XX:+UseSerialGC", "-Xmn8m"],
    "shenandoah": ["-XX:+UseShenandoahGC"],
    "zgc": ["-XX:+UseZGC"],
}


def commands(folder: Path) -> dict[str, list[str]]:
    subprocess.run(["javac", "-d", folder, WORKLOADS / "Retain.java"], check=True)
    subprocess.run(["go", "build", "-o", folder / "retain", WORKLOADS / "retain.go"], check=True)
    java = ["java", "-Xms128m", "-Xmx128m", "-Xlog:gc*::time,uptime,tags", "-cp", str(folder)]
    node = ["node", "--trace-gc", "--max-old-space-size=128", "--max-semi-space-size=2"]
    return {
        **{name: [*java, *flags, "Retain"] for name, flags in JVMS.items()},
        "node": [*node, str(WORKLOADS / "retain.js")],
        "go": [str(folder / "retain")],
    }


def record(command: list[str], log: Path) -> dict[str, Any]:
    """Runs the program, unless it has been run, and tells how long it lived and whether it died."""
    outcome = log.with_suffix(".json")
    if not outcome.exists():
        env = {**os.environ, "GODEBUG": "gctrace=1", "GOMEMLIMIT": "128MiB"}
        start = time.monotonic()
        with log.open("wb") as out:
            ran = subprocess.run(command, stdout=out, stderr=out, env=env, check=False)
        outcome.write_text(
            json.dumps({"seconds": time.monotonic() - start, "died": ran.returncode != 0})
        )
    return dict(json.loads(outcome.read_text()))


def claim(mmuscope: str, log: Path, seconds: float) -> str:
    command = [mmuscope, "heap", str(log), "--to", f"{seconds:.0f}s", "--format", "json"]
    if log.name.startswith(("go", "node")):  # their logs do not give it
        command += ["--limit", "128MiB"]
    heap = json.loads(subprocess.run(command, capture_output=True, check=True).stdout)
    if not heap["growth"]:
        return "no growth" if heap["growth_is_known"] else "cannot tell"
    at = heap["growth"]["reaches_limit_ns"]
    rate = f"{heap['growth']['bytes_per_hour'] / 3600e6:.2f} MB/s"
    return f"{rate}, limit at {at / 1e9:.0f} s" if at else rate


def main() -> None:
    parser = argparse.ArgumentParser(description="Tests the growth and the date that `heap` gives.")
    parser.add_argument("mmuscope")
    parser.add_argument("folder", type=Path)
    arguments = parser.parse_args()
    folder = arguments.folder.resolve()
    folder.mkdir(parents=True, exist_ok=True)
    runs = {
        folder / f"{name}-{pattern}.log": [*command, pattern, str(SECONDS)]
        for name, command in commands(folder).items()
        for pattern in PATTERNS
    }
    with ThreadPoolExecutor(7) as pool:
        outcomes = list(pool.map(record, runs.values(), runs))
    print("| Run | Out of memory |", " | ".join(f"From {share:.0%} of it" for share in SEEN), "|")
    print("| --- " * (2 + len(SEEN)) + "|")
    for log, outcome in zip(runs, outcomes, strict=True):
        died = f"at {outcome['seconds']:.0f} s" if outcome["died"] else "never"
        claims = [claim(arguments.mmuscope, log, outcome["seconds"] * share) for share in SEEN]
        print(f"| {log.stem} | {died} |", " | ".join(claims), "|")


if __name__ == "__main__":
    main()
