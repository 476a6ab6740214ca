"""Prints the benchmark suite's ratios, and writes its tables into docs/performance.md and README.md."""

import argparse
import json
import shlex
import sys
from collections import defaultdict
from collections.abc import Callable, Iterable, Iterator
from itertools import groupby
from pathlib import Path
from statistics import median
from typing import Any, NamedTuple

ROOT = Path(__file__).resolve().parent.parent
PAGE = ROOT / "docs" / "performance.md"
README = ROOT / "README.md"

# The device whose figures the README shows.
HEADLINE_DEVICE = "software-vulkan"

RENDERERS = {
    "pool": "Pool",
    "push-values": "`push_values`",
    "set": "`set`, binds",
    "push": "`push`, binds",
    "belt-binds": "Belt, binds",
    "immediates": "Immediates",
    "packed-rewrite": "Packed rewrite",
    "kept-rewrite": "Kept, rewrite",
    "kept-copies": "Kept, copies",
    "scatter": "Kept, scatter",
}
HEADLINE_CULLERS = {
    "gpu": "**A pool, culled on the GPU**",
    "cpu": "**A pool, culled on the CPU**",
    "sorted": "By hand: filter and sort",
    "careful": "By hand: keep each mesh's spheres",
    "by-hand": "By hand: a compute cull that cannot spawn",
}
HEADLINE_UPLOADERS = {
    "arena": "**A handle each**",
    "belt-rewrite": "By hand: a padded rewrite into a `StagingBelt`",
    "belt-per-change": "By hand: a copy for each change",
    "encase": "encase and `write_buffer`",
}
STAGES = {
    "vertex": "Vertex",
    "vertex-compute": "Vertex and compute",
    "vertex-fragment": "Vertex and fragment",
    "default": "All three, the default",
}
UPLOADERS = {
    "arena": "Arena, `set`",
    "arena-batch": "Arena, batch",
    "arena-push": "Arena, `push`",
    "belt-rewrite": "`Pod` rewrite into a belt",
    "dense-rewrite": "Dense `Pod` rewrite",
    "belt-per-change": "Belt copy per change",
    "write-per-change": "`write_buffer` per change",
    "encase": "encase + `write_buffer`",
    "crevice": "crevice + `write_buffer`",
}
UPLOADS = {f"frame/100000x128/random/{changes}": changes for changes in [100, 1000, 10_000, 100_000]}


class Time(NamedTuple):
    """Microseconds until `submit` returned, and until the GPU was done."""

    cpu: float
    done: float


class Pass(NamedTuple):
    """One pass over the suite: the header of its log, and times by work and contender."""

    header: dict[str, Any]
    times: dict[str, dict[str, Time]]

    def device(self) -> str:
        return f"{'software' if self.header['software'] else 'hardware'}-{self.header['backend']}"

    def command(self) -> str:
        words = [f"WGPU_BACKEND={self.header['backend']}", *["BENCH_FULL=1"] * self.header["full"]]
        words += [f"BENCH_PASSES={self.header['passes']}", "cargo", "bench"]
        if self.header["arguments"]:
            words += ["--", *self.header["arguments"]]
        return shlex.join(words)


class Scene(NamedTuple):
    """The work of a whole frame."""

    count: int
    percent: int
    meshes: int = 100

    def work(self) -> str:
        return f"whole/{self.count}in{self.meshes}/{self.count * self.percent // 100}"

    def label(self) -> str:
        meshes = "" if self.meshes == 100 else f" in {self.meshes:,} meshes"
        return f"{self.count:,}{meshes}, {'all' if self.percent == 100 else f'{self.percent}%'} changed"


UNIQUE_MESHES = Scene(10_000, 1, meshes=10_000)
SCENES = [Scene(10**power, percent) for power in range(3, 7) for percent in [1, 10, 100]] + [UNIQUE_MESHES]


class Peers(NamedTuple):
    """The fastest of `names` counts. They do the same work as ours, unless `work` names another."""

    label: str
    names: list[str]
    work: str | None = None


class Ratio(NamedTuple):
    """How many times as fast `ours` is as its peers, in CPU time."""

    label: str
    work: str
    ours: str
    peers: Peers
    # For the terminal only.
    target: str = ""

    def of(self, each: Pass) -> float | None:
        ours = each.times.get(self.work, {}).get(self.ours)
        theirs = each.times.get(self.peers.work or self.work, {})
        peers = [theirs[name].cpu for name in self.peers.names if name in theirs]
        return min(peers) / ours.cpu if ours and peers else None


BINDS = Peers("A belt with binds", ["belt-binds"])
PACKED = Peers("The packed rewrite", ["packed-rewrite"])
COMMON = Peers("The fastest common way", ["packed-rewrite", "kept-rewrite", "kept-copies"])
BY_HAND = Peers("The fastest way by hand", [*COMMON.names, "scatter", "belt-binds", "immediates"])
SOME_WRITTEN = Peers("The fastest upload by hand", ["belt-rewrite", "belt-per-change", "write-per-change"])


def ratios() -> Iterator[Ratio]:
    def whole(ours: str, scene: Scene, peers: Peers, target: str = "") -> Ratio:
        return Ratio(f"{RENDERERS[ours].partition(',')[0]}, {scene.label()}", scene.work(), ours, peers, target)

    yield whole("pool", Scene(100_000, 1), BINDS, "floor 25, goal 60")
    yield whole("pool", Scene(100_000, 1), COMMON, "floor 2.1, goal 4")
    yield whole("pool", Scene(100_000, 1), Peers("The hand-written scatter", ["scatter"]), "floor 0.5, goal 0.8")
    yield whole("pool", Scene(100_000, 10), COMMON, "floor 1.6, goal 2.5")
    yield whole("pool", Scene(100_000, 100), BY_HAND, "floor 0.8, goal 1")
    yield whole("pool", Scene(10_000, 10), COMMON, "floor 1.2, goal 2")
    for percent in [1, 10]:
        yield whole("pool", Scene(1000, percent), BY_HAND, "goal 0.9")
    yield whole("pool", UNIQUE_MESHES, BINDS, "floor 2, goal 2.5")
    for count in [10_000, 100_000]:
        yield whole("push-values", Scene(count, 1), PACKED, "floor 1, goal 1.2")
    yield whole("set", Scene(10_000, 1), BINDS, "floor 1, goal 1.1")
    yield whole("push", Scene(10_000, 1), BINDS, "floor 0.85, goal 1")
    for (work, changes), goal in zip(UPLOADS.items(), [3, 5, 2.5]):
        yield Ratio(f"`set`, {changes:,} of 100,000, upload alone", work, "arena", SOME_WRITTEN, f"goal {goal}")

    yield Ratio("Packing", "pack/10000", "arena", Peers("Copying `Pod`s", ["pod-copy"]))
    yield Ratio("Packing", "pack/10000", "arena", Peers("The faster of encase and crevice", ["encase", "crevice"]))
    allocators = Peers("slotmap and offset-allocator", ["slotmap+offset-allocator"])
    yield Ratio("`insert` and `remove`", "churn/100000/1000", "arena", allocators)
    for threads, name in [(1, "one thread"), (2, "two threads")]:
        own_call = Peers("`set_bind_group`", ["set_bind_group"])
        yield Ratio(f"`bind`, on {name}", f"record/20000/{threads}", "arena", own_call, "floor 0.91")
    yield Ratio("Filling a batch on two threads", "threads/100000", "2", Peers("One thread", ["1"]))


def features(count: int) -> Iterator[Ratio]:
    """Each feature, with `count` objects, against plain wgpu code for the same job."""
    frame = Scene(count, 10, meshes=min(100, count // 10)).work()
    compared = Peers("Comparing, then the faster upload", ["compared-copies", "compared-rewrite"])
    guarded = Peers("Slots in `Arc`s, and the faster upload", ["guarded-kept", "guarded-packed"])
    yield Ratio("A pool", frame, "pool", COMMON)
    yield Ratio("A pool, with `flush`", frame, "pool-flush", COMMON)
    yield Ratio("A pool, through `OwnedId`s", frame, "pool-owned", COMMON)
    yield Ratio("A pool's `remove` and `insert`", frame, "pool-respawn", COMMON)
    yield Ratio("A pool's `insert_owned`, and drops", frame, "pool-owned-respawn", guarded)
    yield Ratio("A pool's `set_if_changed`, of all", frame, "pool-if-changed", compared)
    yield Ratio("A pool on uniform windows", frame, "pool-windows", Peers("A rewrite into windows", ["windows"]))
    yield Ratio("`push_values`", frame, "push-values", PACKED)

    def some(size: int, pattern: str) -> str:
        return f"feature/{count}x{size}/{pattern}/{count // 10}"

    whole_values, every = some(128, "shuffled"), f"feature/{count}x128/random/{count}"
    compared = compared._replace(names=["compared-belt-rewrite", "compared-belt-per-change"])
    guarded = guarded._replace(names=["guarded-belt-rewrite", "guarded-belt-per-change"])
    rewrite = Peers("A rewrite into a belt", ["belt-rewrite"])
    yield Ratio("`set`", whole_values, "set", SOME_WRITTEN)
    yield Ratio("`set`, of an `Owned`", whole_values, "owned-set", SOME_WRITTEN)
    yield Ratio("`set_if_changed`, of all", whole_values, "set-if-changed", compared)
    yield Ratio("`set_field`", some(128, "onefield"), "set-field", SOME_WRITTEN)
    yield Ratio("`set_named`, with a path", some(128, "onefield"), "set-named", SOME_WRITTEN)
    yield Ratio("`set_prefix`, of 1 KiB", some(1024, "shuffled"), "set-prefix", SOME_WRITTEN)
    yield Ratio("A writer's `set`", whole_values, "writer", SOME_WRITTEN)
    yield Ratio("`remove` and `insert`", whole_values, "respawn", SOME_WRITTEN)
    yield Ratio("`insert_owned`, and drops", whole_values, "owned-respawn", guarded)
    yield Ratio("`set_element`", whole_values, "set-element", SOME_WRITTEN)
    yield Ratio("`write_batch`, of all", every, "write-batch", Peers("A dense rewrite", ["dense-rewrite"]))
    yield Ratio("`push`, of all", every, "push", rewrite)
    yield Ratio("`push_chunks`, of all", every, "push-chunks", rewrite)

    draws, offsets = f"draw/{count}", Peers("`set_bind_group`", ["set_bind_group"])
    yield Ratio("`bind`", draws, "arena", offsets)
    yield Ratio("`bind_group_with`", draws, "arena-group-per-draw", offsets)
    groups = Peers("A bind group each", ["set_bind_group-each"])
    yield Ratio("`bind_group`", draws, "arena-group-each", groups)
    yield Ratio("`bind_listed`, with its list", draws, "arena-listed", groups)
    yield Ratio("A batch's windows", draws, "arena-batch", Peers("Windows by hand", ["windows"]))


CULLERS = {"cpu": "On the CPU", "gpu": "On the GPU", "sorted": "Sorted", "careful": "Careful", "by-hand": "Cull by hand"}


class Crowd(NamedTuple):
    """The work of a true frame."""

    count: int
    changes: int
    meshes: int = 100
    change: str = "moved"

    def work(self) -> str:
        return f"culled/{self.count}in{self.meshes}/{self.changes}{self.change}"

    def label(self) -> str:
        meshes = "" if self.meshes == 100 else f" in {self.meshes:,} meshes"
        share = "all" if self.changes == self.count else f"{100 * self.changes / self.count:g}%"
        return f"{self.count:,}{meshes}, {share} {self.change}"


USUAL, VARIED = Crowd(100_000, 1000), Crowd(100_000, 1000, meshes=2000)
CROWDS = [
    Crowd(2000, 20),
    Crowd(10_000, 100),
    *(crowd._replace(change=change) for crowd in [USUAL, VARIED] for change in ["moved", "replaced"]),
    Crowd(100_000, 100_000),
    Crowd(1_000_000, 1000),
]


def culled_ratios() -> Iterator[Ratio]:
    def both(crowd: Crowd, peer: str, **targets: str) -> Iterator[Ratio]:
        for ours, target in targets.items():
            label = f"{crowd.label()}, {ours.upper()}"
            yield Ratio(label, crowd.work(), ours, Peers(CULLERS[peer], [peer]), target)

    yield from both(USUAL, "sorted", cpu="floor 9, goal 20", gpu="floor 25, goal 50")
    yield from both(USUAL, "careful", cpu="floor 2.7, goal 5", gpu="floor 9, goal 16")
    yield from both(USUAL, "by-hand", gpu="floor 0.75, goal 1")
    yield from both(VARIED, "careful", cpu="floor 2.4, goal 4", gpu="floor 6, goal 12")
    yield from both(Crowd(100_000, 100_000), "careful", cpu="floor 1.3, goal 2", gpu="floor 1.2, goal 2")
    yield from both(Crowd(1_000_000, 1000), "careful", gpu="floor 50, goal 100")
    yield from both(Crowd(10_000, 100), "careful", cpu="floor 1.8, goal 3", gpu="floor 2.5, goal 5")
    yield from both(Crowd(2000, 20), "careful", cpu="floor 1.1, goal 2", gpu="floor 1.1, goal 2")
    for moved in [USUAL, VARIED]:
        replaced = moved._replace(change="replaced")
        for ours in ["cpu", "gpu"]:
            peers = Peers("Moving as many", [ours], moved.work())
            yield Ratio(f"{replaced.label()}, {ours.upper()}", replaced.work(), ours, peers, "floor 0.33")


def read(log: Path) -> Iterator[Pass]:
    header, *lines = map(json.loads, log.read_text().splitlines())
    for _, rows in groupby(lines, lambda line: line["pass"]):
        times: dict[str, dict[str, Time]] = {}
        for row in rows:
            times.setdefault(row["work"], {})[row["contender"]] = Time(row["cpu_us"], row["done_us"])
        yield Pass(header, times)


def median_time(passes: list[Pass], work: str, contender: str) -> Time | None:
    times = [time for each in passes if (time := each.times.get(work, {}).get(contender))]
    return Time(*map(median, zip(*times))) if times else None


def number(value: float) -> str:
    return f"{value:,.0f}" if value >= 10 else f"{value:.2f}"


class Table(NamedTuple):
    head: list[str]
    rows: list[list[str]]
    # The columns after these hold figures.
    label_columns: int = 1

    def markdown(self) -> str:
        rule = ["---" if column < self.label_columns else "---:" for column in range(len(self.head))]
        return "\n".join("| " + " | ".join(row) + " |" for row in [self.head, rule, *self.rows])

    def text(self) -> str:
        rows = [[cell.replace("`", "") for cell in row] for row in [self.head, *self.rows]]
        widths = [max(map(len, column)) for column in zip(*rows)]
        justify = [str.ljust if column < self.label_columns else str.rjust for column in range(len(widths))]
        return "\n".join("  ".join(pad(cell, width) for pad, cell, width in zip(justify, row, widths)) for row in rows)


def times_table(corner: str, columns: Iterable[str], rows: dict[str, list[str]]) -> Table:
    """Leaves out the rows and the columns that have no figure."""
    filled = [[label, *cells] for label, cells in rows.items() if any(cells)]
    head = [corner, *columns]
    kept = [column for column in range(len(head)) if any(row[column] for row in filled)]
    return Table([head[column] for column in kept], [[row[column] for column in kept] for row in filled])


def frames_table(passes: list[Pass], clock: str = "cpu") -> Table:
    def cell(scene: Scene, name: str) -> str:
        time = median_time(passes, scene.work(), name)
        return f"{getattr(time, clock):,.0f}" if time else ""

    rows = {scene.label(): [cell(scene, name) for name in RENDERERS] for scene in SCENES}
    corner = "Whole frame, CPU µs" if clock == "cpu" else "Whole frame, µs until done"
    return times_table(corner, RENDERERS.values(), rows)


def done_table(passes: list[Pass]) -> Table:
    return frames_table(passes, "done")


def headline_tables(passes: list[Pass]) -> dict[str, Table]:
    def table(corner: str, works: dict[str, str], contenders: dict[str, str]) -> Table:
        def cell(work: str, name: str) -> str:
            time = median_time(passes, work, name)
            return f"{time.cpu:,.0f}" if time else ""

        rows = {label: [cell(work, name) for work in works] for name, label in contenders.items()}
        return times_table(corner, works.values(), rows)

    crowds = [Crowd(10_000, 100), USUAL, Crowd(100_000, 100_000), Crowd(1_000_000, 1000)]
    uploads = {work: f"{changes:,} changed" for work, changes in UPLOADS.items()}
    return {
        "true frames": table("True frame, µs", {it.work(): it.label() for it in crowds}, HEADLINE_CULLERS),
        "uploads": table("The upload alone, of 100,000, µs", uploads, HEADLINE_UPLOADERS),
    }


def stages_table(passes: list[Pass]) -> Table:
    times = {label: median_time(passes, "stages/10000", name) for name, label in STAGES.items()}
    rows = [[label, f"{time.cpu:,.0f}", f"{time.done:,.0f}"] for label, time in times.items() if time]
    return Table(["10,000 binds and draws, visible to", "CPU µs", "µs until done"], rows)


def features_table(passes: list[Pass], before: list[Pass] | None = None) -> Table:
    def cell(ratio: Ratio, passes: list[Pass]) -> str:
        found = [value for each in passes if (value := ratio.of(each))]
        return number(median(found)) + "×" if found else ""

    runs = {" before": before, " after": passes} if before else {"": passes}
    head = [f"At {count}{when}" for count in ["100", "100,000"] for when in runs]
    rows = [
        [few.label, few.peers.label, *(cell(ratio, run) for ratio in [few, many] for run in runs.values())]
        for few, many in zip(features(100), features(100_000))
    ]
    return Table(["Feature", "Against", *head], [row for row in rows if any(row[2:])], 2)


def upload_table(passes: list[Pass]) -> Table:
    def cell(work: str, name: str) -> str:
        time = median_time(passes, work, name)
        return f"{time.cpu:,.0f} ({time.done:,.0f})" if time else ""

    rows = {label: [cell(work, name) for work in UPLOADS] for name, label in UPLOADERS.items()}
    columns = (f"{changes:,} changed" for changes in UPLOADS.values())
    return times_table("Upload alone, of 100,000 objects: CPU µs (until done)", columns, rows)


def measured_ratios(passes: list[Pass], wanted: Iterable[Ratio]) -> Iterator[tuple[Ratio, list[str]]]:
    """Each ratio is taken within a pass, since a machine's speed drifts between them."""
    for ratio in wanted:
        if found := sorted(value for each in passes if (value := ratio.of(each))):
            spread = f"{number(found[0])}–{number(found[-1])}" if len(found) > 1 else ""
            yield ratio, [ratio.label, ratio.peers.label, number(median(found)) + "×", spread]


def ratios_table(passes: list[Pass]) -> Table:
    return Table(["Work", "Against", "Speed", "Range"], [row for _, row in measured_ratios(passes, ratios())], 2)


def culled_table(passes: list[Pass]) -> Table:
    def cell(crowd: Crowd, name: str) -> str:
        time = median_time(passes, crowd.work(), name)
        return f"{time.cpu:,.0f}" if time else ""

    rows = {crowd.label(): [cell(crowd, name) for name in CULLERS] for crowd in CROWDS}
    return times_table("True frame, CPU µs", CULLERS.values(), rows)


def culled_ratios_table(passes: list[Pass]) -> Table:
    rows = [row for _, row in measured_ratios(passes, culled_ratios())]
    return Table(["Work", "Against", "Speed", "Range"], rows, 2)


def targets_table(passes: list[Pass]) -> Table:
    rows = [[*row, ratio.target] for ratio, row in measured_ratios(passes, [*ratios(), *culled_ratios()])]
    return Table(["Work", "Against", "Speed", "Range", "Target"], rows, 2)


def planner_table(passes: list[Pass]) -> Table:
    """The works of `BENCH_FULL=1` in which a forced route most outruns the planner's choice."""
    losses: dict[str, list[float]] = defaultdict(list)
    for each in passes:
        for work, times in each.times.items():
            if "planner" in times:
                losses[work].append(times["planner"].done / min(time.done for time in times.values()))
    worst = sorted(losses, key=lambda work: -median(losses[work]))[:10]
    rows = [[work, number(median(losses[work])) + "×"] for work in worst]
    return Table([f"The planner's worst of {len(losses)} works", "Time against the best route"], rows)


Tabulate = Callable[[list[Pass]], Table]
PAGE_PARTS: dict[str, Tabulate] = {
    "frames": frames_table,
    "done": done_table,
    "upload": upload_table,
    "ratios": ratios_table,
    "features": features_table,
    "stages": stages_table,
    "culled": culled_table,
    "culled ratios": culled_ratios_table,
}
TERMINAL_PARTS: list[Tabulate] = [frames_table, upload_table, features_table, culled_table, targets_table, planner_table]


def caption(passes: list[Pass]) -> str:
    sources = {
        f"{each.header['adapter']} ({each.header['driver']}), commit {each.header.get('commit', 'unknown')}"
        for each in passes
    }
    if len(sources) > 1:
        sys.exit(f"error: one table would mix {' with '.join(sorted(sources))}; report those logs apart")
    commands = " and ".join(dict.fromkeys(f"`{each.command()}`" for each in passes))
    return f"{sources.pop()}: {commands}, {f'median of {len(passes)} passes' if len(passes) > 1 else 'one pass'}."


def part(tabulate: Tabulate, passes: list[Pass]) -> tuple[Table, str] | None:
    """A table and its caption, if any pass has figures for it."""
    used = [each for each in passes if tabulate([each]).rows]
    return (tabulate(used), caption(used)) if used else None


def with_block(page: str, name: str, text: str, add: bool = False) -> str:
    """Replaces the block of that name. If the page has none, `add` puts one at its end."""
    begin, end = f"<!-- begin {name} -->", f"<!-- end {name} -->"
    before, found, rest = page.partition(begin)
    if found and end not in rest:
        sys.exit(f"error: a page has `{begin}` and no `{end}`")
    block = f"{begin}\n\n{text}\n\n{end}"
    if found:
        return before + block + rest.partition(end)[2]
    return f"{page}\n{block}\n" if add else page


def passes_by_device(logs: list[Path]) -> dict[str, list[Pass]]:
    devices: dict[str, list[Pass]] = defaultdict(list)
    for log in logs:
        try:
            for each in read(log):
                devices[each.device()].append(each)
        except (OSError, ValueError, KeyError) as error:
            sys.exit(f"error: {log} is no log of `cargo bench` ({error})")
    return devices


def main() -> None:
    parser = argparse.ArgumentParser(prog="scripts/bench-report", description=__doc__)
    parser.add_argument("--print", action="store_true", help="only print, and leave the pages as they are")
    parser.add_argument("--before", metavar="LOG", type=Path, help="also print how an earlier run compares")
    parser.add_argument(
        "logs",
        metavar="LOG",
        nargs="*",
        type=Path,
        default=[ROOT / "target" / "tmp" / "bench.jsonl"],
        help="by default that of the last `cargo bench`; the passes of one device give medians",
    )
    arguments = parser.parse_args()

    devices = passes_by_device(arguments.logs)
    earlier = passes_by_device([arguments.before] if arguments.before else [])
    if not devices:
        sys.exit("error: the logs have no rows; run `cargo bench` with a filter that matches some")

    page, readme = (path.read_text(encoding="utf-8") for path in [PAGE, README])
    for device, passes in devices.items():
        for table, source in filter(None, (part(tabulate, passes) for tabulate in TERMINAL_PARTS)):
            print(source, table.text(), "", sep="\n")
        is_new_device = f"<!-- begin {device} " not in page
        for name, tabulate in PAGE_PARTS.items():
            if found := part(tabulate, passes):
                table, source = found
                page = with_block(page, f"{device} {name}", f"{table.markdown()}\n\n{source}", is_new_device)
        for name, table in headline_tables(passes).items():
            if device == HEADLINE_DEVICE and table.rows:
                readme = with_block(readme, name, table.markdown())
        if before := earlier.get(device):
            print("Before:", targets_table(before).text(), "", features_table(passes, before).markdown(), sep="\n")
    if not arguments.print:
        PAGE.write_text(page, encoding="utf-8")
        README.write_text(readme, encoding="utf-8")


if __name__ == "__main__":
    main()
