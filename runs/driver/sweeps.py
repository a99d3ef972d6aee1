"""Tables and a plot of speed-up, with its spread over seeds."""

import statistics
from collections.abc import Mapping, Sequence
from typing import Any

from driver import report
from driver.plot import draw_speedup
from driver.session import Session

Result = Mapping[str, Any]  # as the program wrote it
Runs = dict[tuple[int, int], Result]  # by the number of ranks or threads, and the seed
Sweep = dict[str, Runs]  # by instance


def format_spread(values: Sequence[float]) -> str:
    """The geometric mean, and the range if there are several values."""
    mean = report.format_number(report.compute_geomean(values))
    return mean if len(values) < 2 else f"{mean} ({min(values):.2f} to {max(values):.2f})"


def _is_proved(result: Result) -> bool:
    return result["status"] in ("optimal", "infeasible")


def _get_message_rate(result: Result) -> float:
    """The messages that a typical rank sends in a second."""
    return float(statistics.median(rank["messages"] for rank in result["ranks"])
                 / result["seconds"])


def _get_ramp_up(result: Result) -> float:
    """The fraction of the run before there is an open node for each rank."""
    enough = (point["seconds"] for point in result["history"]
              if point["open_nodes"] >= len(result["ranks"]))
    return float(next(enough, result["seconds"]) / result["seconds"])


def _check_agreement(session: Session, name: str, runs: Runs) -> None:
    costs = [run["cost"] for run in runs.values() if run.get("cost") is not None]
    for (count, seed), run in runs.items():
        if costs and (run.get("bound") or 0) > min(costs) * (1 + 1e-12) + 1e-6:
            session.add_error(f"{name} on {count}, seed {seed}: the bound is above a plan of "
                              f"{min(costs)}")


def _select_seeds(session: Session, name: str, runs: Runs, counts: Sequence[int]) -> list[int]:
    """The seeds with a result for each count; none unless one of them is proved on one core."""
    all_seeds = sorted({seed for _, seed in runs})
    seeds = [seed for seed in all_seeds
             if all(runs.get((count, seed), {}).get("ranks") for count in counts)]
    if not any(_is_proved(runs[1, seed]) for seed in seeds):
        session.add_paragraph(
            f"Left out, since no seed is proved on 1 and has every result: {name}")
        return []
    for seed in all_seeds:
        if seed not in seeds:
            session.add_paragraph(f"Left out, since a result is missing: {name}, seed {seed}")
        elif unproved := [str(count) for count in counts if not _is_proved(runs[count, seed])]:
            session.add_paragraph(f"Not proved, and counted with the time at which it ended: "
                                  f"{name} on {', '.join(unproved)}, seed {seed}")
    return seeds


def _summarize_count(count: int, pairs: Sequence[tuple[Result, Result]],
                     speedups: Sequence[float]) -> list[object]:
    """`pairs` has the result on 1 and that on `count`, for each instance and seed."""
    results = [result for _, result in pairs]
    node_ratio = report.compute_geomean(
        max(result["stats"]["nodes"], 1) / max(serial["stats"]["nodes"], 1)
        for serial, result in pairs)
    return [count, format_spread(speedups), f"{report.compute_geomean(speedups) / count:.0%}",
            report.format_number(node_ratio),
            f"{report.compute_mean(map(_get_ramp_up, results)):.0%}",
            *(f"{report.compute_phase_fraction(results, phase):.0%}"
              for phase in ("waiting", "heuristic")),
            report.format_number(report.compute_mean(map(_get_message_rate, results)), 0)]


def show_sweep(session: Session, title: str, unit: str, sweep: Sweep) -> bool:
    """`unit` is "Ranks" or "Threads". Returns whether any instance could be shown."""
    counts = sorted({1, *(count for runs in sweep.values() for count, _ in runs)})
    seeds = {}
    for name, runs in sweep.items():
        _check_agreement(session, name, runs)
        if selected := _select_seeds(session, name, runs, counts):
            seeds[name] = selected
    if not seeds:
        return False
    speedups = {name: {count: {seed: sweep[name][1, seed]["seconds"]
                               / sweep[name][count, seed]["seconds"] for seed in seeds[name]}
                       for count in counts} for name in seeds}
    all_seeds = sorted({seed for selected in seeds.values() for seed in selected})
    means = {count: [report.compute_geomean(by_count[count][seed] for by_count in speedups.values()
                                            if seed in by_count[count]) for seed in all_seeds]
             for count in counts}
    session.add_paragraph(f"{title}. Geometric means over seeds {', '.join(map(str, all_seeds))}, "
                          "with the range between seeds:")
    session.add_table(
        ["Instance", "Nodes on 1", *(f"Seconds on {count}" for count in counts),
         *(f"Speed-up on {count}" for count in counts[1:])],
        [[name, statistics.median_low(sweep[name][1, seed]["stats"]["nodes"] for seed in selected),
          *(format_spread([sweep[name][count, seed]["seconds"] for seed in selected])
            for count in counts),
          *(format_spread(list(speedups[name][count].values())) for count in counts[1:])]
         for name, selected in seeds.items()])
    header = [unit, "Speed-up", "Efficiency", "Nodes against 1", "Ramp-up", "Waiting", "Heuristic",
              "Messages a second, median rank"]
    column_count = len(header) if unit == "Ranks" else header.index("Ramp-up")
    session.add_table(header[:column_count], [
        _summarize_count(count, [(sweep[name][1, seed], sweep[name][count, seed])
                                 for name in seeds for seed in seeds[name]],
                         means[count])[:column_count] for count in counts])
    plot = session.out.with_suffix(".svg")
    plot.write_text(draw_speedup(title, unit, means, {
        name: {count: list(by_seed.values()) for count, by_seed in by_count.items()}
        for name, by_count in speedups.items()}))
    session.add_paragraph(f"![{title}]({plot.name})")
    return True
