"""Builds the programs and makes the input files, each once."""

import gzip
import json
import os
import subprocess
import sys
from collections.abc import Callable, Iterable
from dataclasses import dataclass
from functools import cached_property
from pathlib import Path

ROOT = Path(__file__).parents[2]
RECIPES = ROOT / "benches/inputs"


@dataclass
class Inputs:
    folder: Path

    @cached_property
    def programs(self) -> dict[str, Path]:
        """The product and the Rust benchmarks, by name."""
        build = [
            "cargo",
            "build",
            "--release",
            "--bins",
            "--bench",
            "curve",
            "--bench",
            "bare_decode",
        ]
        output = subprocess.check_output([*build, "--message-format", "json"], cwd=ROOT)
        messages = map(json.loads, output.splitlines())
        return {
            it["target"]["name"]: Path(it["executable"]) for it in messages if it.get("executable")
        }

    @property
    def mmuscope(self) -> Path:
        return self.programs["mmuscope"]

    def made(self, name: str, make: Callable[[Path], object]) -> Path:
        path = self.folder / name
        if not path.exists():
            self.folder.mkdir(parents=True, exist_ok=True)
            unfinished = path.with_name(f"unfinished-{name}")
            make(unfinished)
            unfinished.rename(path)
        return path

    def go_trace(self, megabytes: int, processors: int = 4) -> Path:
        def build(path: Path) -> None:
            subprocess.run(
                ["go", "build", "-trimpath", "-o", path, "."], cwd=ROOT / "workloads/go", check=True
            )

        def record(path: Path) -> None:
            flags = ["-mode", "sized", "-size", str(megabytes), "-o", str(path)]
            environment = dict(os.environ, GOMAXPROCS=str(processors))
            subprocess.run([self.made("gcload", build), *flags], env=environment, check=True)

        return self.made(
            f"go-{megabytes}{'' if processors == 4 else f'-{processors}p'}.trace", record
        )

    def g1_log(self, megabytes: int) -> Path:
        return self.printed(f"g1-{megabytes}.log", "repeat_g1_log.py", str(megabytes))

    def trace_events(self) -> Path:
        return self.printed(
            "v8-200.json",
            "repeat_trace_events.py",
            str(ROOT / "testdata/v8/node16-events.json.gz"),
            "200",
        )

    def flight_recording(self, seconds: int) -> Path:
        def record(path: Path) -> None:
            subprocess.run([RECIPES / "record_jfr.sh", path, str(seconds)], check=True)

        return self.made(f"g1-{seconds}s.jfr", record)

    def dotnet_trace(self) -> Path:
        def record(path: Path) -> None:
            subprocess.run([RECIPES / "record_dotnet.sh", path, "200"], check=True)

        return self.made("dotnet-200.nettrace", record)

    def gigabyte_of_text(self) -> Path:
        def pack(path: Path) -> None:
            with gzip.open(path, "wb") as file:
                file.writelines(
                    b"INFO served a request in no time at all\n" * 25_000 for _ in range(1000)
                )

        return self.made("text.gz", pack)

    def printed(self, name: str, script: str, *arguments: str) -> Path:
        def run(path: Path) -> None:
            with path.open("wb") as file:
                subprocess.run(
                    [sys.executable, RECIPES / script, *arguments], stdout=file, check=True
                )

        return self.made(name, run)

    def written(self, name: str, lines: Iterable[str]) -> Path:
        return self.made(name, lambda path: path.write_text("".join(lines)))
