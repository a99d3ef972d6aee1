"""The predictor's effect on whole solves under LIFO, and its cost on easy instances."""

import math
from collections import defaultdict
from collections.abc import Callable
from dataclasses import replace

from driver import cases, report
from driver.cases import Case
from driver.session import Session
from driver.solves import Outcome, Setup, compare_setups
from driver.training import generate_instances, sample_loads, train_model
from studies.breadth import KINDS, generate_case

NONE = Setup(0, "none", ("--learned", "none"))
DEFAULT = Setup(0, "default")
PURE = Setup(0, "PCGA", ("--checking", "pure"))
INTEGRATED = Setup(0, "ICGA", ("--checking", "integrated"))


def _list_groups(session: Session) -> list[tuple[str, list[Case], float]]:
    """Names, instances with equal loading rules, and time limits in seconds."""
    def read_iori(variant: str, first: int) -> list[Case]:
        return [case for case in cases.read_iori_best_known(session, variant, 12)
                if not case.path.stem.endswith("01")][first::3]

    breadth = [generate_case(session, kind, size, geography) for kind in KINDS
               if "LIFO" in kind.name for size in (25, 50, 100) for geography in ("R", "RC")]
    days = [day for order_count, seed_count in ((40, 4), (60, 2), (80, 2))
            for day in cases.generate_days(session, order_count, seed_count)]
    return [("iori", read_iori("sequential_oriented", 0), 3),
            ("iori", read_iori("sequential_rotated", 1), 3), ("breadth", breadth, 4),
            ("days", days, 5)]


def _find_time_to_gap(outcome: Outcome, gap: float) -> float:
    return float(next((point["seconds"] for point in outcome.result["history"]
                       if point["cost"] and point["bound"] is not None
                       and 1 - point["bound"] / point["cost"] <= gap + 1e-9),
                      outcome.result["seconds"]))


def _compute_time_ratio(old: Outcome, new: Outcome) -> float:
    """Of the times to the wider of the two final gaps."""
    if old.proved and new.proved:
        return report.compute_cpu_ratio(new, old)
    gap = max(old.gap, new.gap)
    return (_find_time_to_gap(new, gap) + 0.01) / (_find_time_to_gap(old, gap) + 0.01)


def _compare_groups(session: Session,
                    get_setups: Callable[[bool], list[Setup]]) -> dict[str, tuple[float, float]]:
    """Prints each setup against the first, and returns its ratios of time and checks over all.

    `get_setups` is told whether the items may rotate.
    """
    pairs: defaultdict[tuple[str, str], list[tuple[Outcome, Outcome]]] = defaultdict(list)
    for name, chosen, seconds in _list_groups(session):
        setups = [replace(setup, seconds=seconds)
                  for setup in get_setups("--rotate" in chosen[0].options)]
        old, *others = compare_setups(session, chosen, setups)
        for setup, new in zip(setups[1:], others):
            pairs[setup.label, name] += zip(old, new)
    for (label, _), group in list(pairs.items()):
        pairs[label, "all"] += group
    rows, totals = [], {}
    for (label, name), group in pairs.items():
        times = [_compute_time_ratio(old, new) for old, new in group]
        time = report.compute_geomean(times)
        variance = report.compute_mean(math.log(ratio / time) ** 2 for ratio in times)
        checks, work = (report.compute_geomean(report.compute_count_ratio(new, old, counter)
                                               for old, new in group if old.proved and new.proved)
                        for counter in ("exact_checks", "effort"))
        totals[label] = time, checks
        rows.append([label, name, len(group),
                     " / ".join(str(sum(pair[k].proved for pair in group)) for k in (0, 1)),
                     f"{time:.2f} ± {time * math.sqrt(variance / max(1, len(times) - 1)):.2f}",
                     report.format_number(work), report.format_number(checks)])
    session.add_paragraph(f"Against {setups[0].label}; work and checks where both prove:")
    session.add_table(["Setup", "Instances", "Count", "Proved", "Time to the same gap", "Work",
                       "Exact checks"], rows)
    return totals


def _train_rule(session: Session, rotate: bool) -> Setup:
    """A model whose only input is the load's cutting-stock LP value."""
    name, rules = ("rule-rotate", ("--lifo", "--rotate")) if rotate else ("rule", ("--lifo",))
    instances = [path for index, options in enumerate((
        "--floor 20x40 --count 16", "--count 8 --seed 101",
        "--floor 2.45x13.6 --class pallets --horizon long --count 8 --seed 201"))
        for path in generate_instances(session, f"{name}-{index}", *rules, *options.split())]
    samples = sample_loads(session, f"{name}-checks.h5", *instances, "--solve", "--loads", 1000,
                           "--time-limit", "inf")
    model, _ = train_model(session, name, samples, "--features", "cutting-stock", "--hidden", 16,
                           "--epochs", 20, "--rate", 0.01)
    return Setup(0, "rule", ("--model", str(model)))


def run_predictor(session: Session) -> None:
    """The default predictor, and a cutting-stock rule, against no model, on one core."""
    rules = [_train_rule(session, rotate) for rotate in (False, True)]
    time, _ = _compare_groups(session, lambda rotate: [NONE, DEFAULT, rules[rotate]])["default"]
    session.check_threshold("25% less time to the same gap", f"{1 - time:.0%}", time <= 0.75)


def run_predictor_checking(session: Session) -> None:
    """ICGA against PCGA on the same instances."""
    time, checks = _compare_groups(session, lambda rotate: [PURE, INTEGRATED])["ICGA"]
    session.check_threshold("70% fewer exact checks", f"{1 - checks:.0%}", checks <= 0.3)
    session.check_threshold("40% less time", f"{1 - time:.0%}", time <= 0.6)


def run_predictor_cost(session: Session) -> None:
    """The default against no model on easy instances without LIFO, on one core."""
    chosen = cases.read_solomon_items(session, 25)[::3] + cases.read_khebbache(session, [5, 6, 7])
    old, new = compare_setups(session, chosen, [replace(s, seconds=2) for s in (NONE, DEFAULT)])
    pairs = [pair for pair in zip(old, new) if pair[0].proved and pair[1].proved]
    time = report.compute_geomean(report.compute_cpu_ratio(b, a) for a, b in pairs)
    work = report.compute_geomean(report.compute_count_ratio(b, a, "effort") for a, b in pairs)
    session.check_threshold("at most 3% more time", f"{time:.3f} times the CPU time and {work:.3f}"
                            f" times the work, over {len(pairs)} instances", time <= 1.03)


STUDIES = {
    "predictor": run_predictor,
    "predictor-checking": run_predictor_checking,
    "predictor-cost": run_predictor_cost,
}
