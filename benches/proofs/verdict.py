#!/usr/bin/env python3
"""Holds the verdict to real latencies, and prints the table of docs/verdict.md.

Runs each service in workloads/services under open-loop load: slow through its GC, through a lock,
and through both. A slow request is the lock's if the service held it for half of the request's
time, and otherwise the GC's. Needs go, a JDK of 17 or later and node on the PATH, and a machine
that is otherwise quiet.
"""

import argparse
import csv
import json
import os
import socket
import subprocess
import sys
import tempfile
import time
import urllib.request
from collections.abc import Iterator
from concurrent.futures import ThreadPoolExecutor
from contextlib import contextmanager
from dataclasses import dataclass
from datetime import UTC, datetime
from pathlib import Path
from typing import Any, NamedTuple

SERVICES = Path(__file__).resolve().parents[2] / "workloads/services"
RATE, SECONDS, BUDGET_MS = 40, 20, 100
JAVA = "java -Xlog:gc*,safepoint:file=recording:time,uptimenanos,level,tags -cp .."
NODE = "node --trace-event-categories=v8,disabled-by-default-v8.gc"
NODE += " --trace-event-file-pattern=recording"


@dataclass(frozen=True)
class Run:
    name: str
    command: str
    environment: str = ""


RUNS = [
    Run("go-guilty", "../service -port PORT -live 200 -alloc 512", "GOMEMLIMIT=260MiB"),
    Run("go-innocent", "../service -port PORT -lock 300ms"),
    Run("go-mixed", "../service -port PORT -live 200 -alloc 512 -lock 300ms", "GOMEMLIMIT=260MiB"),
    Run("java-guilty", f"{JAVA} -XX:+UseParallelGC -Xmx260m Service PORT 150 120 200 0"),
    Run("java-innocent", f"{JAVA} -XX:+UseG1GC -Xmx256m Service PORT 8 2 50 300"),
    Run("java-mixed", f"{JAVA} -XX:+UseG1GC -Xmx200m Service PORT 150 120 200 350"),
    Run(
        "node-guilty",
        f"{NODE} --single-threaded-gc --max-old-space-size=400 SCRIPT PORT 300000 400 0",
    ),
    Run("node-innocent", f"{NODE} SCRIPT PORT 5000 20 300"),
    Run(
        "node-mixed",
        f"{NODE} --single-threaded-gc --max-old-space-size=400 SCRIPT PORT 300000 400 300",
    ),
]


class Request(NamedTuple):
    start: float
    millis: float


@contextmanager
def serving(run: Run, folder: Path) -> Iterator[int]:
    """Runs the service on a free port until the block ends."""
    with socket.create_server(("127.0.0.1", 0)) as free:
        port = free.getsockname()[1]
    names = {"PORT": str(port), "SCRIPT": str(SERVICES / "service.js")}
    command = [names.get(word, word) for word in run.command.split()]
    environment = os.environ | dict(it.split("=") for it in run.environment.split())
    (folder / "started").write_text(datetime.now(UTC).isoformat())
    with (
        (folder / "holds").open("w") as holds,
        subprocess.Popen(command, cwd=folder, env=environment, stderr=holds) as service,
    ):
        try:
            while service.poll() is None and not is_listening(port):
                time.sleep(0.1)
            yield port
        finally:
            service.terminate()


def is_listening(port: int) -> bool:
    with socket.socket() as probe:
        return probe.connect_ex(("127.0.0.1", port)) == 0


def fetch_trace(port: int, path: Path) -> None:
    url = f"http://127.0.0.1:{port}/debug/pprof/trace?seconds={SECONDS + 2}"
    with urllib.request.build_opener(urllib.request.ProxyHandler({})).open(url) as trace:
        path.write_bytes(trace.read())


def record(run: Run, folder: Path) -> None:
    folder.mkdir()
    with serving(run, folder) as port, ThreadPoolExecutor() as pool:
        if run.name.startswith("go"):
            pool.submit(fetch_trace, port, folder / "recording")
        load = [sys.executable, str(SERVICES / "load.py"), str(port), str(RATE)]
        # The first requests load classes and compile code, which is neither cause.
        subprocess.check_output([*load, "1"])
        (folder / "requests.csv").write_bytes(subprocess.check_output([*load, str(SECONDS)]))


def read_requests(folder: Path) -> tuple[list[Request], list[Request]]:
    """All of them, and those that the lock did not hold."""
    with (folder / "requests.csv").open() as file:
        requests = [
            Request(
                datetime.fromisoformat(row["start"]).timestamp() * 1000, float(row["duration_ms"])
            )
            for row in csv.DictReader(file)
        ]
    lines = map(str.split, (folder / "holds").read_text().splitlines())
    holds = [(float(words[1]), float(words[2])) for words in lines if words[:1] == ["HOLD"]]

    def is_held(it: Request) -> bool:
        overlaps = (min(end, it.start + it.millis) - max(start, it.start) for start, end in holds)
        return sum(overlap for overlap in overlaps if overlap > 0) >= it.millis / 2

    return requests, [request for request in requests if not is_held(request)]


def percentile(requests: list[Request], share: float) -> float:
    return sorted(request.millis for request in requests)[int(share * len(requests))]


def findings(mmuscope: Path, folder: Path, *flags: str) -> dict[str, Any]:
    command = [str(mmuscope), "findings", "recording", f"--budget={BUDGET_MS}ms", "--format=json"]
    answer: dict[str, Any] = json.loads(subprocess.check_output([*command, *flags], cwd=folder))
    return answer


def judge(mmuscope: Path, folder: Path) -> tuple[list[str], bool]:
    """The run's row, and whether it is all within the targets."""
    requests, unheld = read_requests(folder)
    slow, by_gc = (sum(it.millis > BUDGET_MS for it in some) for some in (requests, unheld))
    work = f"--work={percentile(requests, 0.5)}ms"
    joined = findings(mmuscope, folder, work, "--requests=requests.csv")
    if joined["verdict"] == "cannot-tell" and joined["measured"]["clock"] == "unknown":
        started = f"--started={(folder / 'started').read_text()}"
        joined = findings(mmuscope, folder, work, "--requests=requests.csv", started)
    alone = findings(mmuscope, folder, work, f"--rate={RATE}")
    if alone["after_startup"]:
        after = f"--from={alone['after_startup']['from_ns']}"
        alone = findings(mmuscope, folder, work, f"--rate={RATE}", after)

    right = "gc" if by_gc else "not-gc"
    claimed, real, modelled = (
        joined["measured"]["slow_by_gc"],
        percentile(unheld, 0.99),
        alone["p99_ns"] / 1e6,
    )
    checked = [
        (str(claimed), claimed is not None and abs(claimed - by_gc) <= 0.15 * slow),
        (joined["verdict"], joined["verdict"] == right),
        (alone["verdict"], alone["verdict"] == right),
        (f"{real:.0f} ms", True),
        (f"{modelled:.0f} ms", real <= BUDGET_MS or 0.5 <= modelled / real <= 2),
    ]
    cells = [text if holds else f"**{text}**" for text, holds in checked]
    row = [folder.name, joined["measured"]["clock"], str(slow), str(by_gc), *cells]
    return row, all(holds for _, holds in checked)


def prove(mmuscope: Path, runs: list[Run], folder: Path) -> bool:
    folder.mkdir(parents=True, exist_ok=True)
    if not all((folder / run.name).exists() for run in runs):
        subprocess.run(["go", "build", "-o", folder / "service"], cwd=SERVICES, check=True)
        subprocess.run(["javac", "-d", folder, SERVICES / "Service.java"], check=True)
    columns = ["Run", "Clock", "Slow", "By the GC", "`slow_by_gc`", "Verdict", "Without the log"]
    columns += ["p99 without the lock", "Modelled p99"]
    print("|", " | ".join(columns), "|\n|" + " --- |" * len(columns))
    results = []
    for run in runs:
        if not (folder / run.name).exists():
            record(run, folder / run.name)
        row, holds = judge(mmuscope, folder / run.name)
        print("|", " | ".join(row), "|", flush=True)
        results.append(holds)
    return all(results)


def main() -> int:
    names = [run.name for run in RUNS]
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("mmuscope", type=Path, help="the binary")
    parser.add_argument("--only", nargs="+", choices=names, default=names)
    parser.add_argument("--keep", type=Path, help="keep the runs here, and reuse any that are")
    arguments = parser.parse_args()
    runs = [run for run in RUNS if run.name in arguments.only]
    with tempfile.TemporaryDirectory() as scratch:
        folder = (arguments.keep or Path(scratch)).resolve()
        return 0 if prove(arguments.mmuscope.resolve(), runs, folder) else 1


if __name__ == "__main__":
    sys.exit(main())
