#!/usr/bin/env python3
"""Makes a large G1 log by repeating a small one with shifted stamps and ids.

    repeat_g1_log.py 100 > g1-100.log

The source needs uptime stamps in seconds. Its head is written once, and its
exit summary not at all, so the result reads as one long run.
"""

import argparse
import gzip
import re
import sys
from collections.abc import Iterator
from dataclasses import dataclass
from itertools import count
from pathlib import Path

DEFAULT_SOURCE = Path(__file__).parents[2] / "testdata/jvm/g1-25-troubled.log.gz"
LINE = re.compile(r"\[(\d+)\.(\d{3})s\](.*?\] )(?:GC\((\d+)\))?(.*\n)")
SAFEPOINT_TIMES = re.compile(r"(?:Time since last|Total): (\d+) ns")


@dataclass(frozen=True)
class Line:
    """A line, divided around the two numbers that change."""

    millis: int
    decorators: str
    cycle: int | None
    message: str

    def shifted(self, millis: int, cycles: int) -> str:
        seconds, fraction = divmod(self.millis + millis, 1000)
        cycle = "" if self.cycle is None else f"GC({self.cycle + cycles})"
        return f"[{seconds}.{fraction:03}s]{self.decorators}{cycle}{self.message}"


def read(source: Path) -> list[Line]:
    opener = gzip.open if source.suffix == ".gz" else open
    with opener(source, "rt", encoding="utf-8") as file:
        matches = [match for text in file if (match := LINE.match(text))]
    return [Line(int(m[1] + m[2]), m[3], int(m[4]) if m[4] else None, m[5]) for m in matches]


def divide(lines: list[Line]) -> tuple[list[Line], list[Line]]:
    """The head, and the collections up to a point where none is under way."""
    first = next(i for i, line in enumerate(lines) if line.cycle is not None)
    marking, last = False, first
    for index, line in enumerate(lines):
        if re.match(r" Concurrent (\w+ )?Cycle", line.message):
            marking = not line.message.endswith("ms\n")
        if not marking and re.match(r" User=|Safepoint ", line.message):
            last = index
    return lines[:first], lines[first : last + 1]


def period(body: list[Line]) -> int:
    """Milliseconds from one repeat to the next, true to the safepoint clock if any."""
    clock = sum(int(n) for line in body for n in SAFEPOINT_TIMES.findall(line.message))
    return max(round(clock / 1e6), body[-1].millis - body[0].millis + 1)


def blocks(source: Path) -> Iterator[str]:
    head, body = divide(read(source))
    millis = period(body)
    cycles = 1 + max(line.cycle or 0 for line in body)
    yield "".join(line.shifted(0, 0) for line in head)
    for repeat in count():
        yield "".join(line.shifted(repeat * millis, repeat * cycles) for line in body)


def main() -> None:
    parser = argparse.ArgumentParser(description="Repeats a G1 log to a given size.")
    parser.add_argument("megabytes", type=float, help="the least size, in decimal MB")
    parser.add_argument("source", type=Path, nargs="?", default=DEFAULT_SOURCE)
    arguments = parser.parse_args()
    written = 0
    for block in blocks(arguments.source):
        written += sys.stdout.write(block)
        if written >= arguments.megabytes * 1e6:
            break


if __name__ == "__main__":
    main()
