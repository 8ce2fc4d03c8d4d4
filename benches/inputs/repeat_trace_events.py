#!/usr/bin/env python3
"""Makes a large trace-event file by playing a real one over and over.

Usage: repeat_trace_events.py testdata/v8/node16-events.json.gz 200 > v8-200.json

The second argument is the least size in MB. Like Node, it writes one long line.
"""

import gzip
import json
import sys
from collections.abc import Iterator
from itertools import count
from typing import Any

Event = dict[str, Any]


def rounds(events: list[Event]) -> Iterator[str]:
    """Yields the events without end, each round starting where the last one stopped."""
    start = min(event["ts"] for event in events)
    period = max(event["ts"] + event.get("dur", 0) for event in events) - start + 1000
    for number in count():
        shifted = [{**event, "ts": event["ts"] + number * period} for event in events]
        yield listed(shifted)


def listed(events: list[Event]) -> str:
    return json.dumps(events, separators=(",", ":"))[1:-1]


def main(source: str, megabytes: str) -> None:
    with gzip.open(source, "rt", encoding="utf-8") as file:
        events: list[Event] = json.load(file)["traceEvents"]
    written = sys.stdout.write('{"traceEvents":[')
    for text in rounds([event for event in events if event["ph"] != "M"]):
        written += sys.stdout.write(text + ",")
        if written >= float(megabytes) * 1e6:
            break
    sys.stdout.write(listed([event for event in events if event["ph"] == "M"]) + "]}")


if __name__ == "__main__":
    if len(sys.argv) != 3:
        sys.exit(__doc__)
    main(*sys.argv[1:])
