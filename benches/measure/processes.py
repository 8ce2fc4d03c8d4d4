"""Runs commands and loopback servers, and measures their time and memory. Linux only."""

import http.client
import json
import os
import re
import statistics
import subprocess
import tempfile
import time
from collections.abc import Callable, Iterator, Sequence
from contextlib import closing, contextmanager
from dataclasses import dataclass
from functools import partial
from pathlib import Path
from typing import NamedTuple

Word = str | Path


class Cost(NamedTuple):
    seconds: float
    mebibytes: float


def timed(work: Callable[[], object]) -> float:
    began = time.perf_counter()
    work()
    return time.perf_counter() - began


def median_cost(measure: Callable[[], Cost], runs: int) -> Cost:
    costs = [measure() for _ in range(runs)]
    return Cost(
        statistics.median(cost.seconds for cost in costs), max(cost.mebibytes for cost in costs)
    )


def peak_mebibytes(command: Sequence[Word]) -> float:
    with tempfile.NamedTemporaryFile("r") as report:
        subprocess.run(
            ["time", "-f%M", "-o", report.name, *command], check=True, capture_output=True
        )
        return int(report.read()) / 1024


def command_costs(*commands: Sequence[Word], runs: int) -> list[Cost]:
    """The median times of commands that write into a pipe.

    They take turns, so that a slow spell of the machine falls on all alike. The run that measures
    memory warms the page cache.
    """
    peaks = [peak_mebibytes(command) for command in commands]
    run = partial(subprocess.run, check=True, capture_output=True)
    rounds = [[timed(partial(run, command)) for command in commands] for _ in range(runs)]
    return [
        Cost(statistics.median(times), peak)
        for times, peak in zip(zip(*rounds, strict=True), peaks, strict=True)
    ]


@dataclass
class Server:
    process: "subprocess.Popen[str]"
    port: int

    def connect(self) -> "closing[http.client.HTTPConnection]":
        return closing(http.client.HTTPConnection("127.0.0.1", self.port, timeout=600))

    def get(self, path: str) -> bytes:
        with self.connect() as connection:
            connection.request("GET", path)
            response = connection.getresponse()
            body = response.read()
        if response.status != 200:
            raise RuntimeError(f"{path} answered {response.status}: {body[:200]!r}")
        return body

    def post(self, file: Path) -> tuple[int, bytes]:
        with self.connect() as connection, file.open("rb") as content:
            connection.request(
                "POST", "/api/traces", headers={"Content-Length": str(file.stat().st_size)}
            )
            connection.sock.sendfile(content)
            response = connection.getresponse()
            return response.status, response.read()

    def upload(self, file: Path) -> str:
        """Returns the trace's path in the API."""
        return f"/api/traces/{json.loads(self.post(file)[1])['id']}"

    def cpu_seconds(self) -> float:
        fields = Path(f"/proc/{self.process.pid}/stat").read_text().rpartition(")")[2].split()
        return (int(fields[11]) + int(fields[12])) / os.sysconf("SC_CLK_TCK")

    def peak_mebibytes(self) -> float:
        status = Path(f"/proc/{self.process.pid}/status").read_text()
        return int(re.findall(r"VmHWM:\s*(\d+)", status)[0]) / 1024


@contextmanager
def listening(*command: Word) -> Iterator[Server]:
    """Runs a server until the block ends. Ours and Go's both print their address."""
    environment = dict(os.environ, BROWSER="true")
    process = subprocess.Popen(
        command, stdout=subprocess.PIPE, stderr=subprocess.STDOUT, text=True, env=environment
    )
    try:
        assert process.stdout
        ports = (
            re.search(r"listening on http://127\.0\.0\.1:(\d+)", line) for line in process.stdout
        )
        port = int(next(filter(None, ports))[1])
        # A server that logs must not fill the pipe.
        subprocess.Popen(["cat"], stdin=process.stdout, stdout=subprocess.DEVNULL)
        yield Server(process, port)
    finally:
        process.kill()
        process.wait()


@contextmanager
def serving(binary: Path, *flags: Word) -> Iterator[Server]:
    """Runs mmuscope on an empty store beside the binary, which is on a real disk."""
    with (
        tempfile.TemporaryDirectory(dir=binary.parent) as store,
        listening(binary, "serve", "--listen", "127.0.0.1:0", "--store", store, *flags) as server,
    ):
        yield server
