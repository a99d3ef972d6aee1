"""The loading checker by itself."""

import csv
import json
import math
import random
from pathlib import Path
from typing import Any

from driver import report
from driver.loads import Load, is_packing, read_loads, get_rule_options
from driver.session import Session


def _run_checker(session: Session, name: str, command: list[str], loads: list[Load],
                 limit: float) -> list[Any]:
    measurement = session.measure_command(name, command, limit * len(loads))
    answers = [json.loads(line) for line in measurement.output.read_text().splitlines()]
    if measurement.usage.exit_code or len(answers) != len(loads):
        session.add_error(f"{name}: the run failed; see {measurement.log}")
        return [{"answer": "undecided", "seconds": math.nan} for _ in loads]
    for number, (load, answer) in enumerate(zip(loads, answers), 1):
        if {load.label, answer["answer"]} == {"fits", "no"}:
            session.add_error(f"{name}: the answer to load {number} is against its label")
    return answers


def _check_loads(session: Session, path: Path, seconds: float, peers: bool) -> dict[str, list[Any]]:
    """The answers of our program and, with --baseline, of each peer that knows the file's rules."""
    loads, rules, limit = read_loads(path), get_rule_options(path), session.cap_limit(seconds)
    options = [str(path), *rules, "--time-limit", str(limit)]
    commands = {"ours": [str(session.program), "pack", *options, "--json"]}
    if session.baseline and peers:
        commands["CP-SAT"] = [session.python, str(session.baseline / "pack.py"), *options]
        if not rules:
            commands["fits.c"] = [*commands["CP-SAT"], "--search"]
    runs = {checker: _run_checker(session, f"{path.stem} {checker}", command, loads, seconds)
            for checker, command in commands.items()}
    for number, (load, ours, *others) in enumerate(zip(loads, *runs.values()), 1):
        if ours["answer"] == "fits" and not is_packing(load, ours["items"], rules):
            session.add_error(f"{path.stem}: load {number} is not packed as claimed")
        if any({ours["answer"], peer["answer"]} == {"fits", "no"} for peer in others):
            session.add_error(f"{path.stem}: the baseline disagrees on load {number}")
    return runs


def _sum_seconds(answers: list[Any]) -> float:
    return math.fsum(answer["seconds"] for answer in answers)


def _count_undecided(answers: list[Any]) -> int:
    return sum(answer["answer"] == "undecided" for answer in answers)


def _format_mean_time(answers: list[Any] | None) -> str:
    if not answers:
        return "-"
    undecided = _count_undecided(answers)
    return report.format_number(1e3 * _sum_seconds(answers) / len(answers),
                                4) + (f" ({undecided})" if undecided else "")


def _compare_checkers(session: Session, paths: list[Path], seconds: float,
                      peers: bool = True) -> list[float]:
    """Reports on the files, and returns our speed-up on each over the faster peer."""
    paths = [path for path in paths if session.is_selected(path.stem)]
    files = session.map_tasks(lambda path: _check_loads(session, path, seconds, peers), paths)
    speedups = [min((_sum_seconds(peer) for checker, peer in runs.items() if checker != "ours"),
                    default=math.nan) / _sum_seconds(runs["ours"]) for runs in files]
    session.add_paragraph("Mean milliseconds a load, with the undecided loads in brackets:")
    session.add_table(
        ["File", "Loads", "Ours", "Our slowest", "fits.c", "CP-SAT", "Speed-up"],
        [[path.stem, len(runs["ours"]), _format_mean_time(runs["ours"]),
          report.format_number(1e3 * max(answer["seconds"] for answer in runs["ours"])),
          _format_mean_time(runs.get("fits.c")), _format_mean_time(runs.get("CP-SAT")),
          report.format_number(speedup, 1)] for path, runs, speedup in zip(paths, files, speedups)])
    ours = [answer for runs in files for answer in runs["ours"]]
    session.check_threshold(f"every load decided within {seconds:g} s",
                            f"{len(ours) - _count_undecided(ours)} of {len(ours)}",
                            bool(ours) and not _count_undecided(ours))
    return speedups


def run_loads(session: Session) -> None:
    """`pack` on the labelled loads, beside CP-SAT and the baseline's search."""
    paths = sorted((session.data / "loads").glob("*-*.txt"))
    speedups = _compare_checkers(session, paths, 2)
    if session.baseline and speedups:
        session.add_paragraph(f"Geometric mean: {report.compute_geomean(speedups):.1f}x.")
        session.check_threshold("5x less time than the faster peer on every file",
                                f"{min(speedups):.1f}x", min(speedups) >= 5)


def run_opp(session: Session) -> None:
    """`pack` on the orthogonal packing problems of Clautiaux et al."""
    _compare_checkers(session, [session.data / "opp" / "cjcm.txt"], 10)


# The floor's width and length, and then the pallets'. The inches have no useful common divisor.
TRAILERS: dict[str, list[tuple[float, float]]] = {
    "mm": [(2450, 13600), (800, 1200), (1000, 1200), (600, 800)],
    "inches": [(96.46, 535.5), (31.5, 47.24), (39.37, 47.24), (23.62, 31.5)],
}


def _generate_loads(sizes: list[tuple[float, float]]) -> str:
    """33 to 35 of the first pallet, and 97 random mixes that cover up to 85 to 98% of the floor."""
    (width, length), *shapes = sizes
    draw = random.Random(1)
    mixes = [[shapes[0]] * count for count in (33, 34, 35)]
    for _ in range(97):
        weights, free = [draw.random() for _ in shapes], draw.uniform(0.85, 0.98) * width * length
        mixes.append([])
        for shape in draw.choices(shapes, weights, k=100):
            if math.prod(shape) <= free:
                mixes[-1].append(shape)
                free -= math.prod(shape)
    return "".join(f"? {width} {length} {len(mix)} {' '.join(f'{w} {h}' for w, h in mix)}\n"
                   for mix in mixes)


def run_pallets(session: Session) -> None:
    """`pack` on trailers that are nearly full of pallets, in two units and under each rule."""
    paths = []
    for unit, sizes in TRAILERS.items():
        for rules in ("", "-rotate", "-lifo", "-rotate-lifo"):
            paths.append(session.out / f"{unit}{rules}.txt")
            paths[-1].write_text(_generate_loads(sizes))
    _compare_checkers(session, paths, 2, peers=False)


def run_strip(session: Session) -> None:
    """`strip` on the classic strip packing instances, on one core."""
    directory, limit = session.data / "strip", session.cap_limit(10)
    with (directory / "heights.csv").open() as file:
        known = [row for row in csv.DictReader(file) if session.is_selected(row["instance"])]

    def solve_strip(row: dict[str, str]) -> Any:
        name, height = row["instance"], int(row["height"])
        path = directory / f"{name}.TXT"
        measurement = session.measure_command(name, [str(session.program), "strip", str(path),
                                                     "--json", "--time-limit", str(limit)], limit)
        if measurement.usage.exit_code:
            session.add_error(f"{name}: the run failed; see {measurement.log}")
            return {"status": "failed", "height": "-", "bound": "-", "seconds": math.nan}
        result = measurement.read_json()
        _, width, *numbers = map(float, path.read_text().split())
        load = Load("?", width, result["height"], list(zip(numbers[1::3], numbers[2::3])))
        if not is_packing(load, result["items"], []):
            session.add_error(f"{name}: not packed as claimed")
        if result["bound"] > height or (row["proved"] == "yes" and result["height"] < height):
            session.add_error(f"{name}: contradicts the known height of {height}")
        return result | {"seconds": measurement.usage.seconds}

    results = session.map_tasks(solve_strip, known)
    session.add_table(["Instance", "Known", "Status", "Height", "Bound", "Seconds"],
                      [[row["instance"], ("" if row["proved"] == "yes" else "≤ ") + row["height"],
                        result["status"], result["height"], result["bound"],
                        report.format_number(result["seconds"], 3)]
                       for row, result in zip(known, results)])
    proved = [result["status"] == "optimal"
              for row, result in zip(known, results) if row["proved"] == "yes"]
    session.check_threshold("34 known optima proved within 10 s each",
                            f"{sum(proved)} of {len(proved)}", sum(proved) >= 34)


STUDIES = {
    "loads": run_loads,
    "opp": run_opp,
    "pallets": run_pallets,
    "strip": run_strip,
}
