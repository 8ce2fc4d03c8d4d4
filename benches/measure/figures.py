"""A measured figure, and the table and plot of them all."""

from dataclasses import dataclass
from pathlib import Path

from matplotlib.figure import Figure as Plot


@dataclass(frozen=True)
class Figure:
    """One measurement beside its target, which is a floor or else a ceiling."""

    work: str
    measured: str
    value: float
    target: float
    unit: str
    at_least: bool = False

    @property
    def margin(self) -> float:
        """Above 1 where the target is met."""
        return self.value / self.target if self.at_least else self.target / self.value

    def row(self) -> str:
        result = (
            f"{self.value:.3g}{self.unit}" if self.value < 1000 else f"{self.value:.0f}{self.unit}"
        )
        target = f"{'≥' if self.at_least else '≤'} {self.target:g}{self.unit}"
        result = result if self.margin >= 1 else f"**{result}**"
        return f"| {self.work} | {self.measured} | {result} | {target} |"


HEADER = "| Work | Measured | Result | Target |\n| --- | --- | --- | --- |"


def seconds(value: float) -> str:
    return f"{value:.3g} s" if value >= 0.9995 else f"{value * 1000:.3g} ms"


def faster(work: str, ours: float, theirs: float, target: float) -> Figure:
    """How many times faster we are than something else."""
    return Figure(
        work, f"{seconds(ours)} against {seconds(theirs)}", theirs / ours, target, "× faster", True
    )


def as_long(work: str, ours: float, reference: float, target: float) -> Figure:
    """Our time as a multiple of another."""
    return Figure(
        work, f"{seconds(ours)} against {seconds(reference)}", ours / reference, target, "× as long"
    )


def memory(work: str, mebibytes: float, target: float) -> Figure:
    return Figure(f"{work}: memory", "peak resident", mebibytes, target, " MiB")


def leaner(work: str, ours: float, theirs: float, target: float) -> Figure:
    """How many times less memory we need than something else."""
    return Figure(
        f"{work}: memory",
        f"{ours:.0f} MiB against {theirs:.0f} MiB",
        theirs / ours,
        target,
        "× less",
        True,
    )


def plot(figures: list[Figure], path: Path) -> None:
    """Draws how far each figure is from its target."""
    sheet = Plot(figsize=(12, 0.26 * len(figures) + 1), layout="constrained")
    axes = sheet.subplots()
    colours = ["#0072B2" if figure.margin >= 1 else "#D55E00" for figure in figures]
    names = [figure.work.replace("`", "") for figure in figures]
    axes.barh(names, [figure.margin - 1 for figure in figures], left=1, color=colours)
    axes.axvline(1, color="black", linewidth=1)
    axes.set(xscale="log", xlabel="Times better than the target")
    axes.xaxis.set_major_formatter("{x:g}")
    axes.margins(y=0.01)
    axes.invert_yaxis()
    sheet.savefig(path)
