"""Joining ten million requests to a recording, by their timestamps and by a fit."""

import json
import random
import subprocess
from bisect import bisect
from collections.abc import Iterator
from datetime import UTC, datetime
from functools import cache

from .figures import Figure, memory
from .inputs import Inputs
from .processes import Word, command_costs

RATE, SECONDS = 1000, 10_000
STARTED = 1_772_373_800
BUDGET_MS = 100


@cache
def pauses() -> list[tuple[int, int]]:
    """Their ends and lengths in milliseconds: one a second, and one in fifty of them long."""
    chance = random.Random(1)
    return [
        (
            second * 1000 + chance.randrange(500, 1000),
            chance.randrange(5, 30 if second % 50 else 400),
        )
        for second in range(SECONDS)
    ]


def gc_log() -> Iterator[str]:
    yield "[0ns][info][gc] Using G1\n"
    for number, (end, length) in enumerate(pauses()):
        yield f"[{end}000000ns][info][gc] GC({number}) Pause Young (Normal) 9M->1M(64M) {length}.000ms\n"


def requests() -> Iterator[tuple[int, int]]:
    """Their starts and durations in milliseconds. One that arrives in a pause waits for its end."""
    ends = [end for end, _ in pauses()]
    for start in range(0, SECONDS * 1000, 1000 // RATE):
        end, length = pauses()[min(bisect(ends, start), SECONDS - 1)]
        yield start, 2 + (end - start if end - length <= start < end else 0)


@cache
def date(second: int, form: str) -> str:
    return datetime.fromtimestamp(STARTED + second, UTC).strftime(form)


def csv_rows() -> Iterator[str]:
    yield "start,duration_ms\n"
    for start, duration in requests():
        yield f"{date(start // 1000, '%FT%T')}.{start % 1000:03}Z,{duration}.{start % 997:03}\n"


def nginx_lines() -> Iterator[str]:
    for start, duration in requests():
        second, millis = divmod(start + duration, 1000)
        yield (
            f'10.0.0.1 - - [{date(second, "%d/%b/%Y:%T %z")}] "GET /items/{start} HTTP/1.1" 200 512 '
            f'"-" "curl" {STARTED + second}.{millis:03} {duration / 1000:.3f}\n'
        )


def join(inputs: Inputs) -> Iterator[Figure]:
    findings: list[Word] = [inputs.mmuscope, "findings", inputs.written("served.log", gc_log())]
    findings += [f"--budget={BUDGET_MS}ms", "--format=json", "--requests"]
    nginx = '$remote_addr - - [$time_local] "$request" $status $sent "$a" "$b" $msec $request_time'
    logs: dict[str, list[Word]] = {
        "CSV, placed by dates": [
            inputs.written("requests.csv", csv_rows()),
            f"--started={date(0, '%FT%TZ')}",
        ],
        "nginx, placed by a fit": [
            inputs.written("access.log", nginx_lines()),
            f"--requests-format={nginx}",
        ],
    }
    for name, flags in logs.items():
        measured = json.loads(subprocess.check_output([*findings, *flags]))["measured"]
        if not 0 < measured["over_budget"] == measured["slow_by_gc"]:
            raise RuntimeError(f"only pauses made these requests slow: {measured}")
        [cost] = command_costs([*findings, *flags], runs=3)
        work = f"Ten million requests: {name}"
        yield Figure(work, "`findings`", cost.seconds, 10, " s")
        yield memory(work, cost.mebibytes, 1024)
