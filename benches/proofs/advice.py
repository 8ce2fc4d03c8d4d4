#!/usr/bin/env python3
"""Tests advice by following it, and prints the table of docs/findings.md.

    benches/proofs/advice.py BINARY [NAME...]

Each troubled configuration runs once, and again with the first finding's settings appended
unchanged. The trouble is read from the runtime's own log, without mmuscope. It needs `go` and
`node` on the path, and MMUSCOPE_JDKS, a colon-separated list of the homes of JDK 8, 11, 17, 21
and 25. With MMUSCOPE_KEEP=FOLDER the logs are kept.
"""

import json
import os
import re
import shlex
import subprocess
import sys
import tempfile
from collections.abc import Sequence
from dataclasses import dataclass
from pathlib import Path
from typing import Any

WORKLOADS = Path(__file__).resolve().parents[2] / "workloads"
LEAST_HALVED = 0.83  # ten in twelve


@dataclass(frozen=True)
class Configuration:
    name: str
    runtime: str  # go, node, or a JDK's version
    settings: str
    arguments: str
    budget_ms: int


G1, PARALLEL = "-XX:+UseG1GC", "-XX:+UseParallelGC"
ZGC, SHENANDOAH = "-XX:+UnlockExperimentalVMOptions -XX:+UseZGC", "-XX:+UseShenandoahGC"
CHURN, FIXED = "v8/churn.js rounds=150", "sizing/fixed-work.js"
CONFIGURATIONS = [
    Configuration("go-low-gogc", "go", "GOGC=25", "48 8 700", 100),
    Configuration("go-small-heap", "go", "", "2 1 900", 100),
    Configuration("go-tight-limit", "go", "GOMEMLIMIT=72MiB", "48 8 700", 100),
    Configuration("g1-tight-heap", "17", f"{G1} -Xms80m -Xmx80m", "keep=20 total=600", 100),
    Configuration("g1-8-tight-heap", "8", f"{G1} -Xms80m -Xmx80m", "keep=20 total=600", 100),
    Configuration("g1-humongous", "21", f"{G1} -Xmx256m", "live=96 keep=0 large=1500", 200),
    Configuration("g1-large-young", "25", f"{G1} -Xms600m -Xmx600m -Xmn300m", "keep=30", 50),
    Configuration("g1-explicit", "11", f"{G1} -Xmx512m -Xmn8m", "keep=0 explicit=100", 30),
    Configuration("parallel-tight-heap", "8", f"{PARALLEL} -Xms128m -Xmx128m", "total=700", 50),
    Configuration("parallel-small-young", "21", f"{PARALLEL} -Xmx512m -Xmn3m", "keep=1", 200),
    Configuration("zgc-11-stalls", "11", f"{ZGC} -Xmx160m", "total=700", 50),
    Configuration("zgc-25-stalls", "25", f"{ZGC} -Xms112m -Xmx112m", "total=500", 50),
    Configuration("shenandoah-tight-heap", "17", f"{SHENANDOAH} -Xmx104m", "total=500", 50),
    Configuration("node-small-young", "node", "--max-semi-space-size=1", CHURN, 500),
    Configuration("node-tight-old", "node", "--max-old-space-size=100", f"{FIXED} 48 8 700", 50),
    Configuration("node-old-churn", "node", "--max-old-space-size=128", f"{CHURN} mode=old", 500),
]

JVM_PAUSE = r"\) (?:\w: )?Pause .* ([\d.]+)ms$|\[(?:Full )?GC [^\n]*, ([\d.]+) secs\]$"
V8_PAUSE = r"MB, ([\d.]+) / [\d.]+ ms"
GO_PAUSE = r"%: ([\d.]+)\+|\+([\d.]+) ms clock"
V8_STEPS = r"\(\+ ([\d.]+) ms in \d+ steps"
# For each finding, the figures in the log that add up to its trouble.
TROUBLE = {
    "mark-assists": r"ms clock, [\d.]+\+([\d.]+)/",
    "allocation-stalls": r"\] (?:Allocation|Relocation) Stall \(.*\) ([\d.]+)ms",
    "allocation-pacing": r"([\d.]+) of +\d+ ms \(.*\): <total>",
    "degenerated-cycles": r"Pause Degenerated GC.* ([\d.]+)ms$",
    "full-collections": r"Pause Full.* ([\d.]+)ms$|\[Full GC .*, ([\d.]+) secs\]$"
    r"|Mark-(?:Compact|sweep).*MB, ([\d.]+) / [\d.]+ ms +\(average",
    "evacuation-failures": r"Evacuation Failure.* ([\d.]+)ms$|exhausted.*, ([\d.]+) secs\]$"
    r"|To-space exhausted\n(?:.*\n)*?.*Pause Young.* ([\d.]+)ms$",
    "humongous-allocations": r"Pause .*Humongous Allocation.* ([\d.]+)ms$",
    "explicit-gc": r"Pause .*System\.gc.* ([\d.]+)ms$",
    "incremental-marking": V8_STEPS,
    "long-marking-steps": V8_STEPS,
    "back-to-back-cycles": r"\+([\d.]+)\+[\d.]+ ms clock|Concurrent (?:Mark )?Cycle ([\d.]+)ms",
}


def milliseconds(pattern: str, log: str) -> list[float]:
    matches = re.finditer(pattern, log, re.MULTILINE)
    return [float(it[it.lastindex or 0]) * (1000 if "secs" in it[0] else 1) for it in matches]


def trouble(code: str, log: str) -> float:
    """In milliseconds: the longest pause for `long-pauses`, and otherwise a total."""
    times = milliseconds(TROUBLE.get(code, f"{JVM_PAUSE}|{V8_PAUSE}|{GO_PAUSE}"), log)
    return max(times, default=0) if code == "long-pauses" else sum(times)


class Programs:
    def __init__(self, folder: Path) -> None:
        self.folder = folder
        self.jdks = {}
        for home in map(Path, os.environ["MMUSCOPE_JDKS"].split(":")):
            said = subprocess.run(
                [home / "bin/java", "-version"], capture_output=True, text=True, check=True
            )
            version = re.search(r'version "(?:1\.)?(\d+)', said.stderr)
            self.jdks[version[1] if version else ""] = home / "bin"
        source = WORKLOADS / "advice/Paced.java"
        subprocess.run([self.jdks["8"] / "javac", "-d", folder, source], check=True)
        subprocess.run(["go", "build", "-o", folder / "go"], cwd=WORKLOADS / "sizing", check=True)

    def run(self, it: Configuration, appended: Sequence[str], log: Path) -> str:
        settings = [*shlex.split(it.settings), *appended]
        if it.runtime == "go":
            command = ["env", "GODEBUG=gctrace=1", *settings, f"{self.folder}/go"]
        elif it.runtime == "node":
            command = ["node", "--trace-gc", *settings]
        else:
            legacy = ["-Xloggc:/dev/stdout"]
            logging = legacy if it.runtime == "8" else ["-Xlog:gc*::uptimenanos,level,tags"]
            java = f"{self.jdks[it.runtime]}/java"
            command = [java, *logging, *settings, "-cp", str(self.folder), "Paced"]
        command += it.arguments.split()
        done = subprocess.run(
            command,
            cwd=WORKLOADS,
            stdout=subprocess.PIPE,
            stderr=subprocess.STDOUT,
            text=True,
            check=False,
        )
        log.write_text(done.stdout)
        if done.returncode:
            sys.exit(f"{shlex.join(command)} failed:\n{done.stdout[-500:]}")
        return done.stdout


def ask(binary: str, *arguments: str | Path) -> Any:  # noqa: ANN401
    return json.loads(subprocess.check_output([binary, *arguments, "--format", "json"]))


def prove(binary: str, programs: Programs, it: Configuration, logs: Path) -> bool:
    first, second = logs / f"{it.name}.log", logs / f"{it.name}-advised.log"
    before = programs.run(it, [], first)
    findings = ask(binary, "findings", first, "--budget", f"{it.budget_ms}ms")["findings"]
    if not findings:
        print(f"| {it.name} | no finding | | | | | no |", flush=True)
        return False
    code, settings, expected = (findings[0][key] for key in ("code", "settings", "expected"))
    after = programs.run(it, settings, second)
    was, is_now = trouble(code, before), trouble(code, after)
    halved = was > 0 and is_now <= was / 2
    count = [ask(binary, "collections", log)["total"] for log in (first, second)]
    predicted = str((expected or {}).get("collections") or "–")
    cells = [
        it.name,
        f"`{code}`",
        f"`{' '.join(settings)}`" if settings else "none",
        f"{count[0]} → {count[1]}",
        predicted,
        f"{was:.0f} → {is_now:.0f}",
        "yes" if halved else "no",
    ]
    print(f"| {' | '.join(cells)} |", flush=True)
    return halved


def main(binary: str, *names: str) -> int:
    chosen = [it for it in CONFIGURATIONS if not names or it.name in names]
    print("| Run | First finding | Its settings | Collections | Predicted | Trouble, ms | Halved |")
    print("| --- " * 7 + "|")
    with tempfile.TemporaryDirectory() as scratch:
        programs, logs = Programs(Path(scratch)), Path(os.environ.get("MMUSCOPE_KEEP", scratch))
        halved = sum(prove(binary, programs, it, logs) for it in chosen)
    print(f"\nThe trouble halved in {halved} of {len(chosen)}.")
    return int(halved < LEAST_HALVED * len(chosen))


if __name__ == "__main__":
    sys.exit(main(*sys.argv[1:]) if len(sys.argv) > 1 else __doc__)
