"""Ablations: the effect of each part of the solver."""

import re
from collections.abc import Sequence
from pathlib import Path

from driver import cases, report
from driver.session import Session
from driver.solves import Outcome, Setup, compare_setups, solve_cases

SETTINGS = Path(__file__).resolve().parents[2] / "src" / "model" / "settings.h"


def _read_techniques() -> list[str]:
    return re.findall(r'X\(\w+, "([a-z-]+)",', SETTINGS.read_text())


def _disable_techniques(*names: str) -> tuple[str, ...]:
    return ("--without", ",".join(names))


def _summarise_setups(session: Session, columns: Sequence[Sequence[Outcome]]) -> None:
    """A row for each setup, against the first. A run that was stopped counts with its limit."""
    session.add_table(
        ["Setup", "Proved", "Geometric mean, s", "Against the first", "Total, s", "Nodes"],
        [[column[0].setup.label, f"{sum(o.proved for o in column)} of {len(column)}",
          report.format_number(report.compute_geomean(o.seconds for o in column), 3),
          report.format_number(report.compute_geomean(o.seconds / first.seconds
                                                      for o, first in zip(column, columns[0]))),
          report.format_number(sum(o.seconds for o in column), 1),
          sum(o.get_counter("nodes") for o in column)] for column in columns if column])


def run_techniques(session: Session) -> None:
    """Each technique switched off alone, and all of them, on one core."""
    names = _read_techniques()
    setups = [Setup(20, "everything on"),
              *(Setup(20, f"without {name}", _disable_techniques(name)) for name in names),
              Setup(20, "everything off", _disable_techniques(*names))]
    plain = [case for case in cases.read_solomon(session) if case.name.endswith("02")]
    for title, chosen in (
            ("Khebbache, 75 and 100 customers", cases.read_khebbache(session, [9, 10])),
            ("The second of each Solomon family, 100 customers", plain)):
        session.add_paragraph(title + ":")
        _summarise_setups(session, compare_setups(session, chosen, setups))


def run_dominance(session: Session) -> None:
    """Approximate against exact dominance, as published and with our additions, on one core."""
    chosen = cases.read_khebbache(session, list(range(1, 9)))
    for title, options in ("As published",
                           _disable_techniques(*_read_techniques())), ("With additions", ()):
        exact, approximate = compare_setups(session, chosen, [
            Setup(30, f"{title}, {rule}", (*options, "--dominance", rule))
            for rule in ("exact", "approximate")])
        session.add_table(
            ["Instance", "ED status", "ED cost", "ED seconds", "AD cost", "AD seconds"],
            [[ed.case.name, ed.status, report.format_number(ed.cost),
              report.format_number(ed.seconds, 3), report.format_number(ad.cost),
              report.format_number(ad.seconds, 3)] for ed, ad in zip(exact, approximate)])
        _summarise_setups(session, [exact, approximate])
        reached = [ad.cost <= ed.cost + 1e-6 for ed, ad in zip(exact, approximate) if ed.proved]
        session.add_paragraph(f"{title}, AD reaches {sum(reached)} of ED's {len(reached)} optima.")


def run_heuristic(session: Session) -> None:
    """The heuristic alone, for 2 s on one core, where the optimum is known."""
    sets = {"Khebbache": cases.read_khebbache(session, list(range(1, 11))),
            "Solomon with items": cases.read_references(session, "solomon-items"),
            "Solomon": cases.read_solomon(session)}
    for title, rows in sets.items():
        outcomes = solve_cases(session, [case for case in rows if case.optimum is not None],
                               Setup(2, options=("--heuristic",)))
        report.add_solve_table(session, outcomes, extra={"Excess": [report.format_percent(o.excess)
                                                                    for o in outcomes]})
        report.check_excess(session, title, outcomes, 0.01)


def run_heuristic_x(session: Session) -> None:
    """The heuristic alone on every fifth X instance, from two starts, for 60 s on one core."""
    instances = cases.read_large_set(session, "cvrp-x")
    # The set's route lengths have a period of five, so each start gives one class of lengths.
    for start in (0, 3):
        outcomes = solve_cases(session, instances[start::5], Setup(60, options=("--heuristic",)))
        if not outcomes:
            continue
        report.add_solve_table(session, outcomes, extra={
            "Excess": [report.format_percent(o.excess) for o in outcomes]})
        report.check_excess(session, f"every fifth from {instances[start].name}", outcomes, 0.003)


def _get_packing_seconds(outcome: Outcome) -> float:
    return float(outcome.result.get("stats", {}).get("seconds", {}).get("packing", 0))


def run_loading(session: Session) -> None:
    """Whole solves with the loading checker's portfolio and with BLUE alone, on one core."""
    sets = {"Khebbache, 50 and 75 customers": cases.read_khebbache(session, [8, 9]),
            "Solomon with items, 25 customers":
                [case for case in cases.read_solomon_items(session, 25) if "101-" in case.name],
            "Iori, up to 25 customers, with LIFO":
                [case for case in cases.read_iori_exact(session)
                 if case.customers <= 25 and not case.name.endswith("01")]}
    setups = [Setup(10, "portfolio"),
              Setup(10, "BLUE alone", _disable_techniques("packing-portfolio"))]
    for title, chosen in sets.items():
        columns = compare_setups(session, chosen, setups)
        session.add_paragraph(title + ":")
        _summarise_setups(session, columns)
        session.add_table(["Setup", "Checks", "Infeasible sets", "Seconds in packing"],
                          [[setup.label, sum(o.get_counter("exact_checks") for o in column),
                            sum(o.get_counter("unloadable_sets") for o in column),
                            report.format_number(sum(map(_get_packing_seconds, column)))]
                           for setup, column in zip(setups, columns)])


STUDIES = {
    "techniques": run_techniques,
    "dominance": run_dominance,
    "heuristic": run_heuristic,
    "heuristic-x": run_heuristic_x,
    "loading": run_loading,
}
