"""The server at work: answers, restarts, load and refusals, all on loopback."""

import re
import signal
import subprocess
import tempfile
import time
from collections.abc import Iterator
from functools import partial

from .figures import Figure, as_long, memory, seconds
from .inputs import Inputs
from .processes import Server, command_costs, listening, serving, timed

QUESTIONS = [
    *[
        "mmu",
        "mmu.svg?quantiles=0.95,0.99,0.999",
        "mmu?view=per-proc",
        "worst",
        "worst?window=1s",
        "latency",
    ],
    *[
        "timeline",
        "timeline.svg?from=1s&to=1.1s",
        "timeline?include=stw,background,assist,sweep",
        "pauses",
    ],
    *["phases", "overhead", "rates", "prediction", "requests", "assists", "findings"],
]


def answers(inputs: Inputs) -> Iterator[Figure]:
    trace = inputs.go_trace(100)
    with serving(inputs.mmuscope) as server:
        began = time.perf_counter()
        api = server.upload(trace)
        upload = time.perf_counter() - began
        paths = {question: f"{api}/{question}" for question in QUESTIONS}
        paths["the page"] = api.removeprefix("/api") + "?budget=20ms"
        paths["a zoom of the page"] = api.removeprefix("/api") + "?section=timeline&from=1s&to=2s"
        for which, target in [("first", 1), ("repeated", 0.1)]:
            slowest, name = max(
                (timed(partial(server.get, path)), name) for name, path in paths.items()
            )
            yield as_long(
                f"100 MB Go trace, slowest {which} answer ({name}) against the upload",
                slowest,
                upload,
                target,
            )


def restart(inputs: Inputs) -> Iterator[Figure]:
    trace = inputs.go_trace(1000)
    parse = command_costs([inputs.mmuscope, "pauses", trace], runs=3)[0].seconds
    with tempfile.TemporaryDirectory(dir=inputs.folder) as store:
        serve = partial(
            listening, inputs.mmuscope, "serve", "--listen", "127.0.0.1:0", "--store", store
        )
        with serve() as server:
            api = server.upload(trace)

        def reopen() -> float:
            with serve() as server:
                return timed(lambda: server.get(f"{api}/pauses"))

        opening = sorted(reopen() for _ in range(5))[2]
    yield as_long("1 GB Go trace, opening after a restart against parsing", opening, parse, 0.2)


def wrk(server: Server, path: str, duration: str) -> "subprocess.Popen[str]":
    command = ["wrk", "-t1", "-c64", "-d", duration, f"http://127.0.0.1:{server.port}{path}"]
    return subprocess.Popen(command, stdout=subprocess.PIPE, text=True)


def rate(run: "subprocess.Popen[str]") -> float:
    """Requests a second. Any error, or a reply that took over two seconds, ends the benchmark."""
    report = run.communicate()[0]
    if "Non-2xx" in report or "Socket errors" in report:
        raise RuntimeError(report)
    return float(re.findall(r"Requests/sec:\s*([\d.]+)", report)[0])


def load(inputs: Inputs) -> Iterator[Figure]:
    large = inputs.go_trace(1000)
    with serving(inputs.mmuscope) as server:
        curve = server.upload(inputs.go_trace(20)) + "/mmu"
        health, cached = (rate(wrk(server, path, "5s")) for path in ["/healthz", curve])
        during = wrk(server, curve, "120s")
        server.upload(large)
        during.send_signal(signal.SIGINT)
        busy = rate(during)
    measured = (
        f"{cached:.0f} against {health:.0f} a second; {busy:.0f} during a 1 GB upload; no errors"
    )
    yield Figure(
        "Cached curves under wrk, against `/healthz`",
        measured,
        cached / health,
        0.5,
        "× the rate",
        True,
    )


def bomb(inputs: Inputs) -> Iterator[Figure]:
    file = inputs.gigabyte_of_text()
    with serving(inputs.mmuscope, "--max-unpacked", "100MB") as server:
        began = time.perf_counter()
        status, body = server.post(file)
        taken = time.perf_counter() - began
        if status != 413:
            raise RuntimeError(f"expected 413, got {status}: {body!r}")
        yield Figure("A gzip of 1 GB of text, to its 413", seconds(taken), taken, 5, " s")
        yield memory("A gzip of 1 GB of text", server.peak_mebibytes(), 200)
