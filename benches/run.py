#!/usr/bin/env python3
"""Measures mmuscope beside its peers, and prints the table of docs/performance.md.

Needs Linux with go, a JDK of 21 or later, node, the .NET SDK, wrk and GNU time on the PATH, matplotlib, and
8 GB of disk for the inputs, which are made on the first run.
"""

import argparse
from pathlib import Path

from measure import figures, follow, listing, month, peers, requests, service, shapes
from measure.inputs import ROOT, Inputs

GROUPS = {
    group.__name__: group
    for group in [
        *[peers.go_viewer, peers.go_reader, peers.curve, peers.hotspot, peers.jfr, peers.v8],
        peers.dotnet,
        *[service.answers, service.restart, service.load, service.bomb, shapes.growth],
        month.month,
        follow.follow,
        listing.listing,
        requests.join,
    ]
}


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument(
        "--only", nargs="+", choices=GROUPS, default=GROUPS, help="run just these groups"
    )
    parser.add_argument(
        "--inputs", type=Path, default=ROOT / "target/bench-inputs", help="where inputs are kept"
    )
    parser.add_argument("--plot", type=Path, help="also draw the figures into this PNG file")
    arguments = parser.parse_args()

    inputs, measured = Inputs(arguments.inputs.resolve()), []
    print(figures.HEADER)
    for name in arguments.only:
        for figure in GROUPS[name](inputs):
            print(figure.row(), flush=True)
            measured.append(figure)
    if arguments.plot:
        figures.plot(measured, arguments.plot)


if __name__ == "__main__":
    main()
