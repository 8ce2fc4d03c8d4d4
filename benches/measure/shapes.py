"""Shapes that could turn quadratic. Four times the input would then take sixteen times as long."""

from collections.abc import Callable, Iterator
from pathlib import Path

from .figures import Figure, as_long
from .inputs import Inputs
from .processes import Word, command_costs


def pause(number: int) -> str:
    return f"[{(number + 1) / 100:.3f}s][info][gc] GC({number}) Pause Young (Normal) 9M->1M(64M) 1.000ms\n"


def equal_pauses(count: int) -> Iterator[str]:
    return map(pause, range(count))


def restarts(count: int) -> Iterator[str]:
    return ("[0.001s][info][gc] Using G1\n" + "".join(equal_pauses(20)) for _ in range(count))


def isolates(count: int) -> Iterator[str]:
    for millisecond in range(10, 210, 10):
        for isolate in range(1, count + 1):
            yield f"[1:{isolate << 12:#x}] {millisecond} ms: Scavenge 9.0 (20.0) -> 4.0 (20.0) MB, 1.0 / 0.0 ms\n"


def long_line(length: int) -> Iterator[str]:
    return iter([pause(0), "[GC( " * (length // 5), "\n", pause(1)])


def growth(inputs: Inputs) -> Iterator[Figure]:
    def text(lines: Callable[[int], Iterator[str]], size: int) -> list[Path]:
        return [
            inputs.written(f"{lines.__name__}-{count}.log", lines(count))
            for count in (size // 4, size)
        ]

    for work, files in [
        (
            "256 processors, per-proc",
            [inputs.go_trace(megabytes, processors=256) for megabytes in (20, 80)],
        ),
        ("A million equal pauses", text(equal_pauses, 1_000_000)),
        ("8,000 restarts", text(restarts, 8000)),
        ("8,000 isolates", text(isolates, 8000)),
        ("One line of 400 MB", text(long_line, 400_000_000)),
    ]:
        report: list[Word] = [inputs.mmuscope, "report", "--view", "per-proc"]
        quarter, whole = command_costs(*([*report, file] for file in files), runs=3)
        yield as_long(
            f"{work}: `report` against a quarter the size", whole.seconds, quarter.seconds, 6
        )
