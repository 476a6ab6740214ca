"""Turns the benchmark suite's log into a block of docs/performance.md."""

import json
import re
import sys
from collections import defaultdict
from copy import copy
from itertools import groupby
from pathlib import Path
from statistics import median
from typing import Any, Iterable, Iterator, NamedTuple

import matplotlib
from matplotlib.figure import Figure

DOCS = Path(__file__).resolve().parent.parent / "docs"
HEADLINE = "frame/100000x128/random/"
CHANGES = [0, 100, 1000, 10_000, 50_000, 100_000]
PER_MILLE = [1, 10, 100, 500, 1000]

# The peers that give each object a slot of its own, as `set` does.
PEERS = {
    "belt-rewrite": "`Pod` rewrite into a belt",
    "belt-per-change": "Belt copy per change",
    "write-per-change": "`write_buffer` per change",
    "encase": "encase + `write_buffer`",
    "crevice": "crevice + `write_buffer`",
    "buffer-per-object": "A buffer per object",
}
OURS = {"arena": "Arena, `set`", "arena-batch": "Arena, batch", "arena-push": "Arena, `push`"}
NAMES = OURS | PEERS | {"dense-rewrite": "Dense `Pod` rewrite", "two-passes": "Belt rewrite through a CPU copy"}


class Time(NamedTuple):
    cpu: float
    done: float


Row = dict[str, Time]


class Score(NamedTuple):
    work: str
    found: float
    target: float
    at_least: bool
    unit: str = "×"


class Run:
    """One pass over the suite."""

    def __init__(self, header: dict[str, Any], lines: Iterable[dict[str, Any]]) -> None:
        self.header = header
        self.rows: dict[str, Row] = defaultdict(dict)
        for line in lines:
            self.rows[line["work"]][line["contender"]] = Time(line["cpu_us"], line["done_us"])
        self.rows = dict(self.rows)
        self.kind = "software" if self.header["software"] else "hardware"
        self.name = f"{self.kind}-{self.header['backend']}" + "-full" * self.header["full"]

    def caption(self) -> str:
        header = self.header
        command = f"WGPU_BACKEND={header['backend']} " + "BENCH_FULL=1 " * header["full"]
        command += f"BENCH_PASSES={header['passes']} cargo bench"
        if header["arguments"]:
            command += " -- " + " ".join(f"'{argument}'" for argument in header["arguments"])
        return f"{header['adapter']}, a {self.kind} adapter ({header['driver']}): `{command}`"

    def group(self, name: str) -> dict[str, Row]:
        return {work: row for work, row in self.rows.items() if work.startswith(name + "/")}


def read(log: Path) -> Iterator[Run]:
    header, *lines = map(json.loads, log.read_text().splitlines())
    return (Run(header, each) for _, each in groupby(lines, lambda line: line["pass"]))


def median_of(runs: list[Run]) -> Run:
    """Each figure is the median of the runs that have it."""
    times: dict[str, dict[str, list[Time]]] = defaultdict(lambda: defaultdict(list))
    for run in runs:
        for work, row in run.rows.items():
            for name, time in row.items():
                times[work][name].append(time)
    merged = copy(runs[0])
    merged.rows = {
        work: {name: Time(*map(median, zip(*each))) for name, each in row.items()} for work, row in times.items()
    }
    return merged


def table(head: list[str], rows: Iterable[list[str]]) -> str:
    rule = ["---"] + ["---:"] * (len(head) - 1)
    return "\n".join("| " + " | ".join(row) + " |" for row in [head, rule, *rows])


def number(value: float) -> str:
    return f"{value:,.0f}" if value >= 10 else f"{value:.2f}"


def against_peers(row: Row, ours: str, clock: str) -> float:
    fastest = min(getattr(time, clock) for name, time in row.items() if name in PEERS)
    return fastest / getattr(row[ours], clock)


def frame_table(run: Run) -> str:
    def cell(time: Time | None) -> str:
        return f"{time.cpu:,.0f} ({time.done:,.0f})" if time else ""

    rows = [run.rows[f"{HEADLINE}{changes}"] for changes in CHANGES]
    present = [name for name in NAMES if any(name in row for row in rows)]
    return table(
        ["µs to submit (until done)"] + [f"{changes:,} changed" for changes in CHANGES],
        ([NAMES[name]] + [cell(row.get(name)) for row in rows] for name in present),
    )


def scores(run: Run) -> Iterator[Score]:
    def at_least(work: str, found: float, target: float) -> Score:
        return Score(work, found, target, True)

    def at_most(work: str, found: float, target: float, unit: str = "×") -> Score:
        return Score(work, found, target, False, unit)

    def cost(work: str, ours: str, *peers: str) -> float:
        return run.rows[work][ours].cpu / min(run.rows[work][peer].cpu for peer in peers)

    everything = f"{HEADLINE}100000"
    for label, changes, ours, target in [
        ("100 changed", 100, "arena", 2),
        ("1,000 changed", 1000, "arena", 5),
        ("10,000 changed", 10_000, "arena", 2),
        ("all changed by `set`", 100_000, "arena", 0.7),
        ("all changed by `write_batch`", 100_000, "arena-batch", 0.95),
    ]:
        row = run.rows[f"{HEADLINE}{changes}"]
        yield at_least(f"Speed against the fastest peer, {label}", against_peers(row, ours, "cpu"), target)
        yield at_least("… until the GPU is done", against_peers(row, ours, "done"), 0.75)
    yield at_least("Speed of `write_batch` against encase", 1 / cost(everything, "arena-batch", "encase"), 2)
    yield at_least("Speed of `push` against the belt rewrite", 1 / cost(everything, "arena-push", "belt-rewrite"), 0.85)
    for label, work, target in [("all", everything, 0.65), ("1%", f"{HEADLINE}1000", 5)]:
        found = 1 / cost(work, "arena-batch", "dense-rewrite")
        yield at_least(f"Speed of a batch against the dense rewrite, {label} changed", found, target)
    yield at_least("Speed of two threads against one", cost("threads/100000", "1", "2"), 1.5)

    yield at_most("Cost of packing against copying `Pod`s", cost("pack/10000", "arena", "pod-copy"), 1.15)
    yield at_most("… against the faster of encase and crevice", cost("pack/10000", "arena", "encase", "crevice"), 1)
    yield at_most("Cost of a resolved path against a typed field", cost("field/10000", "path", "typed"), 3)
    churn = cost("churn/100000/1000", "arena", "slotmap+offset-allocator")
    yield at_most("Cost of insert and remove against slotmap + offset-allocator", churn, 1.5)
    yield at_most("Cost of `bind` against `set_bind_group`", cost("draw/10000", "arena", "set_bind_group"), 1.1)
    small, large = (run.rows[f"scale/{count}x128/random/100"]["arena"].cpu for count in [10_000, 1_000_000])
    yield at_most("Cost of 100 changes among 1,000,000 against among 10,000", large / small, 2)
    # A round is a thousand flushes, so its microseconds are one flush's nanoseconds.
    yield at_most("A clean flush of 1,000,000 values", run.rows["clean-flush/1000000/1000"]["arena"].cpu, 1000, " ns")


def target_table(runs: list[Run]) -> str:
    columns = 4 if len(runs) > 1 else 3

    def row(each: tuple[Score, ...]) -> list[str]:
        work, _, target, at_least, unit = each[0]
        found = sorted(score.found for score in each)
        missed = median(found) < target if at_least else median(found) > target
        return [
            work,
            f"{'≥' if at_least else '≤'} {target}{unit}",
            "**missed:** " * missed + number(median(found)) + unit,
            f"{number(found[0])}–{number(found[-1])}",
        ][:columns]

    return table(["Work", "Target", "Measured", "Range"][:columns], map(row, zip(*map(scores, runs))))


def chart(run: Run) -> str:
    matplotlib.rcParams.update({"svg.fonttype": "none", "svg.hashsalt": "uniform-arena"})
    figure = Figure(figsize=(10, 4.2), layout="constrained")
    left, right = figure.subplots(1, 2, sharey=True)
    for axes, clock, title in [(left, "cpu", "CPU time to submit"), (right, "done", "Until the GPU is done")]:
        for name, label in NAMES.items():
            rows = ((changes, run.rows[f"{HEADLINE}{changes}"]) for changes in CHANGES[1:])
            points = [(changes / 1000, getattr(row[name], clock)) for changes, row in rows if name in row]
            if len(points) > 1:
                width = 2.8 if name in OURS else 1.1
                axes.loglog(*zip(*points), marker=".", linewidth=width, label=label.replace("`", ""))
        axes.set(title=title, xlabel="Share of 100,000 objects changed")
        axes.xaxis.set_major_formatter("{x:g}%")
        axes.yaxis.set_major_formatter("{x:,.0f} µs")
        axes.grid(alpha=0.3)
    right.legend(loc="center left", bbox_to_anchor=(1, 0.5), frameon=False)
    figure.suptitle(f"{run.header['adapter']}, {run.header['backend']} ({run.kind})")
    path = f"images/frame-{run.name}.svg"
    figure.savefig(DOCS / path, metadata={"Date": None, "Creator": None})
    return f"![Frame cost against the share of objects changed]({path})"


def others(run: Run) -> Iterator[str]:
    for title, work in [("Packing 10,000 objects", "pack/10000"), ("Drawing 10,000 objects", "draw/10000")]:
        times = ", ".join(f"{name} {time.cpu:,.0f}" for name, time in run.rows[work].items())
        yield f"{title}, CPU µs: {times}."


def grid_table(rows: dict[str, Row]) -> str:
    cells: dict[tuple[int, int], dict[int, list[float]]] = defaultdict(lambda: defaultdict(list))
    for work, row in rows.items():
        count, size, changes = map(int, re.findall(r"\d+", work))
        cells[size, count][changes * 1000 // count].append(against_peers(row, "arena", "cpu"))

    def spread(ratios: list[float]) -> str:
        text = "–".join(dict.fromkeys(number(ratio) for ratio in (min(ratios), max(ratios))))
        return f"**{text}**" if min(ratios) < 1 else text

    return table(
        ["Speed of `set` against the fastest peer"] + [f"{share / 10:g}% changed" for share in PER_MILLE],
        (
            [f"{count:,} × {size:,} bytes"] + [spread(shares[share]) if shares[share] else "" for share in PER_MILLE]
            for (size, count), shares in sorted(cells.items())
        ),
    )


def planner_summary(rows: dict[str, Row]) -> str:
    regret = {
        work: row["planner"].done / min(time.done for name, time in row.items() if name != "planner")
        for work, row in rows.items()
    }
    close = sum(ratio <= 1.25 for ratio in regret.values()) / len(regret)
    worst = max(regret, key=regret.__getitem__)
    return (
        f"The planner is within 1.25× of the best forced route on {close:.1%} of {len(regret)} cells "
        f"(target 90%{', **missed**' * (close < 0.9)}), and at worst {regret[worst]:.2f}× "
        f"(target 2×{', **missed**' * (regret[worst] > 2)}), on `{worst}`."
    )


def paragraphs(runs: list[Run]) -> Iterator[str]:
    run = median_of(runs)
    yield run.caption() + (f", medians of {len(runs)} passes." if len(runs) > 1 else ", one pass.")
    if not run.header["full"]:
        yield from [chart(run), frame_table(run)]
        if run.header["backend"] == "vulkan":  # The targets are set for it alone.
            yield target_table(runs)
        yield from others(run)
        return
    if frames := run.group("frame"):
        yield grid_table(frames)
    if routes := run.group("route"):
        yield planner_summary(routes)


def publish(name: str, runs: list[Run]) -> None:
    """Replaces the block of the same kind of run, or adds one at the end."""
    page = DOCS / "performance.md"
    begin, end = f"<!-- begin {name} -->", f"<!-- end {name} -->"
    before, _, rest = page.read_text().partition(begin)
    block = "\n\n".join([begin, *paragraphs(runs), end])
    page.write_text(before + block + rest.partition(end)[2] if rest else f"{before}\n{block}\n")


try:
    kinds: dict[str, list[Run]] = defaultdict(list)
    for log in sys.argv[1:]:
        for run in read(Path(log)):
            kinds[run.name].append(run)
    for name, runs in kinds.items():
        publish(name, runs)
except FileNotFoundError as error:
    sys.exit(f"error: no {error.filename}; run `cargo bench` first")
except KeyError as row:
    sys.exit(f"error: a log lacks the row {row}; run `cargo bench` with no filter")
