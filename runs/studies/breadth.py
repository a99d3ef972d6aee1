"""Generated instances of many kinds and sizes, to which nothing was tuned."""

import json
import math
import random
from collections.abc import Callable
from dataclasses import dataclass
from typing import Any

from driver.cases import Case
from driver.session import Session
from driver.solves import Outcome, Setup, solve_cases

Instance = dict[str, Any]  # as in a JSON file

SEED = 7100


def _open_windows(instance: Instance) -> None:
    for customer in instance["customers"]:
        del customer["ready"], customer["due"]


def _make_pallets_equal(instance: Instance) -> None:
    for customer in instance["customers"]:
        customer["items"] = [{"width": 800, "length": 1200}] * len(customer["items"])


def _add_small_vehicles(instance: Instance) -> None:
    instance["fleet"] = [{"name": "truck", "width": 20, "length": 10, "fixed_cost": 40},
                         {"name": "van", "width": 14, "length": 8, "fixed_cost": 15}]


def _add_detours(instance: Instance) -> None:
    """Makes each arc up to 30% longer than the straight line, independently by direction."""
    draw = random.Random(SEED)
    points = [(stop["x"], stop["y"]) for stop in [instance["depot"], *instance["customers"]]]
    instance["durations"] = [[math.dist(a, b) for b in points] for a in points]
    instance["distances"] = [[round(straight * draw.uniform(1, 1.3), 1) for straight in row]
                             for row in instance["durations"]]


@dataclass(frozen=True)
class Kind:
    name: str
    options: str  # of generate
    edit: Callable[[Instance], None] = lambda instance: None


KINDS = [
    Kind("plain", "--class 3 --horizon short"),
    Kind("no windows", "--class 2 --horizon long", _open_windows),
    Kind("long routes", "--class 1 --horizon long --floor 6x5"),
    Kind("many small items", "--class 5 --horizon long --items 8"),
    Kind("identical pallets", "--class pallets --floor 2450x7200 --rotate", _make_pallets_equal),
    Kind("LIFO", "--class 3 --lifo"),
    Kind("rotation", "--class 4 --rotate"),
    Kind("mixed fleet", "--class 4 --horizon short", _add_small_vehicles),
    Kind("asymmetric", "--class 2", _add_detours),
    Kind("LIFO trailers", "--class pallets --floor 2450x13600 --horizon long --lifo"),
]


def generate_case(session: Session, kind: Kind, customers: int, geography: str) -> Case:
    name = f"{kind.name} {geography}{customers}"
    instance = session.run_program(f"generate {name}", "generate", *kind.options.split(),
                                   "--geography", geography, "--customers", customers,
                                   "--seed", SEED + customers).read_json()
    kind.edit(instance)
    path = session.out / (name.replace(" ", "-") + ".json")
    path.write_text(json.dumps(instance))
    return Case(name, path, customers=customers, baseline_reads=False)


def _format_outcome(outcome: Outcome) -> str:
    return f"{outcome.seconds:.2f} s" if outcome.proved else f"gap {outcome.gap:.1%}"


def run_breadth(session: Session) -> None:
    """Ten kinds of generated instances with 25, 50 and 100 customers, for 20 s on one core."""
    sizes = 25, 50, 100
    outcomes = solve_cases(session,
                           [generate_case(session, kind, size, geography) for kind in KINDS
                            for size in sizes for geography in ("R", "RC")], Setup(20))
    session.add_table(["Kind", *(f"{size} customers" for size in sizes)], [
        [kind.name, *(", ".join(_format_outcome(o) for o in outcomes if o.case.customers == size
                                and o.case.name.rpartition(" ")[0] == kind.name)
                      for size in sizes)] for kind in KINDS])
    session.add_paragraph(f"{sum(o.proved for o in outcomes)} of {len(outcomes)} are proved.")


def _get_first_plan_time(outcome: Outcome) -> float:
    """From the start of the process, with the reading of the file."""
    found = (point["seconds"] for point in outcome.result["history"] if point["cost"] is not None)
    return float(next(found, math.inf))


def _time_command(session: Session, outcome: Outcome, command: str, *options: object) -> float:
    return session.run_program(f"{command} {outcome.name}", command, outcome.case.path,
                               outcome.result_file, *options).usage.cpu_seconds


def _format_size_row(session: Session, outcome: Outcome) -> list[object]:
    seconds = [_get_first_plan_time(outcome), outcome.usage.cpu_seconds,
               _time_command(session, outcome, "check"),
               _time_command(session, outcome, "report", "--out", session.out / "report.html")]
    item_count = sum(len(route["items"]) for route in outcome.result["routes"])
    return [outcome.case.name, item_count, *(f"{value:.2f}" for value in seconds),
            f"{outcome.usage.megabytes:.0f}"]


def run_sizes(session: Session) -> None:
    """Generated instances of 250 to 5,000 customers, for 5 s on one core."""
    outcomes = solve_cases(session, [
        *(generate_case(session, KINDS[0], size, "RC") for size in (250, 1000, 2000, 5000)),
        generate_case(session, KINDS[3], 5000, "RC")], Setup(5))
    session.add_paragraph("All times but the first are CPU seconds of the whole process:")
    session.add_table(
        ["Instance", "Items", "First plan", "End of the run", "`check`", "`report`", "Memory, MB"],
        [_format_size_row(session, outcome) for outcome in outcomes if outcome.cost < math.inf])
    session.check_threshold("a plan for every instance",
                            f"{sum(o.cost < math.inf for o in outcomes)} of {len(outcomes)}",
                            all(outcome.cost < math.inf for outcome in outcomes))


STUDIES = {
    "breadth": run_breadth,
    "sizes": run_sizes,
}
