"""mmuscope beside other tools, and beside the least that reading a file can cost."""

import json
import subprocess
import time
from collections.abc import Iterator

from .figures import Figure, as_long, faster, leaner, memory
from .inputs import Inputs
from .processes import Cost, command_costs, listening, median_cost, serving, timed

FIRST_PLOT = "/mmu?mode=plot&flags=stw|background|assist"
OTHER_PLOT = "/mmu?mode=plot&flags=stw|assist|sweep"


def go_viewer(inputs: Inputs) -> Iterator[Figure]:
    trace, binary = inputs.go_trace(20), inputs.mmuscope
    viewer = subprocess.check_output(["go", "tool", "-n", "trace"], text=True).strip()
    began = time.perf_counter()
    with listening(viewer, "-http=127.0.0.1:0", trace) as peer:
        peer.get(FIRST_PLOT)
        theirs = Cost(time.perf_counter() - began, peer.peak_mebibytes())
        their_other = timed(lambda: peer.get(OTHER_PLOT))

    others: list[float] = []

    def first_curve() -> Cost:
        began = time.perf_counter()
        with serving(binary) as server:
            page = server.upload(trace).removeprefix("/api")
            server.get(page + FIRST_PLOT)
            cost = Cost(time.perf_counter() - began, server.peak_mebibytes())
            others.append(timed(lambda: server.get(page + OTHER_PLOT)))
        return cost

    ours = median_cost(first_curve, 9)
    work = "20 MB Go trace, start to first curve over HTTP, against `go tool trace`"
    yield faster(work, ours.seconds, theirs.seconds, 100)
    yield leaner("20 MB Go trace", ours.mebibytes, theirs.mebibytes, 40)
    yield faster(
        "20 MB Go trace, a new set of flags", sorted(others)[len(others) // 2], their_other, 10
    )


def go_reader(inputs: Inputs) -> Iterator[Figure]:
    bare, small, large = command_costs(
        [inputs.programs["bare_decode"], inputs.go_trace(100)],
        [inputs.mmuscope, "mmu", inputs.go_trace(100)],
        [inputs.mmuscope, "mmu", inputs.go_trace(1000)],
        runs=15,
    )
    yield as_long(
        "100 MB Go trace, `mmuscope mmu` against a bare decode", small.seconds, bare.seconds, 1.1
    )
    yield memory("100 MB Go trace", small.mebibytes, 80)
    yield as_long("1 GB Go trace, against 100 MB", large.seconds, small.seconds, 12)
    yield memory("1 GB Go trace", large.mebibytes, 400)


def curve(inputs: Inputs) -> Iterator[Figure]:
    times = json.loads(subprocess.check_output([inputs.programs["curve"], inputs.go_trace(1000)]))
    recorded, equal = times["recorded"], times["equal"]
    yield faster(
        "128 windows, a million recorded steps, against the plain pass",
        recorded["search"],
        recorded["plain"],
        25,
    )
    yield as_long("128 windows, a million equal pauses", equal["search"], equal["plain"], 3)
    yield as_long(
        "Three quantiles on the recorded steps", recorded["quantiles"], recorded["plain"], 1
    )


def hotspot(inputs: Inputs) -> Iterator[Figure]:
    grep, small, large = command_costs(
        ["grep", "-c", "Pause", inputs.g1_log(100)],
        [inputs.mmuscope, "mmu", inputs.g1_log(100)],
        [inputs.mmuscope, "mmu", inputs.g1_log(1000)],
        runs=15,
    )
    yield as_long("100 MB G1 log, against `grep -c Pause`", small.seconds, grep.seconds, 2.5)
    yield memory("100 MB G1 log", small.mebibytes, 150)
    yield as_long("1 GB G1 log, against 100 MB", large.seconds, small.seconds, 12)


def jfr(inputs: Inputs) -> Iterator[Figure]:
    for recording in map(inputs.flight_recording, [11, 30]):
        theirs, ours = command_costs(
            ["jfr", "view", "gc-pauses", recording], [inputs.mmuscope, "pauses", recording], runs=15
        )
        work = f"{recording.stat().st_size / 1e6:.0f} MB JFR, against `jfr view gc-pauses`"
        yield faster(work, ours.seconds, theirs.seconds, 12)


def v8(inputs: Inputs) -> Iterator[Figure]:
    parse = "JSON.parse(require('fs').readFileSync(process.argv[1], 'utf8'))"
    file = inputs.trace_events()
    theirs, ours = command_costs(
        ["node", "-e", parse, file], [inputs.mmuscope, "mmu", file], runs=5
    )
    yield faster(
        "200 MB of trace events, against Node's `JSON.parse`", ours.seconds, theirs.seconds, 4
    )
    yield leaner("200 MB of trace events", ours.mebibytes, theirs.mebibytes, 5)


def dotnet(inputs: Inputs) -> Iterator[Figure]:
    file = inputs.dotnet_trace()
    bare, ours = command_costs(["wc", "-l", file], [inputs.mmuscope, "mmu", file], runs=15)
    yield as_long("200 MB .NET trace, against a bare read (`wc -l`)", ours.seconds, bare.seconds, 2)
    yield memory("200 MB .NET trace", ours.mebibytes, 150)
