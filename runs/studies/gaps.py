"""The proved gap after a fixed time, on instances that are too large to prove."""

from dataclasses import replace

from driver import cases, report
from driver.session import Session
from driver.solves import Outcome, Setup, compare_setups, solve_cases
from studies.breadth import KINDS, generate_case

# Orders, seconds, seeds, and the threshold for the mean gap.
DAYS = [(40, 10, 8, 0.01), (80, 30, 4, 0.02), (150, 60, 3, 0.03), (300, 60, 3, 0.05)]


def _check_gaps(session: Session, what: str, outcomes: list[Outcome], max_mean: float) -> None:
    if outcomes:
        mean = report.compute_mean(o.gap for o in outcomes)
        session.check_threshold(f"{what}: a mean gap of at most {max_mean:.1%}",
                                f"{mean:.2%} over {len(outcomes)} instances, at worst "
                                f"{max(o.gap for o in outcomes):.2%}", mean <= max_mean)


def run_days(session: Session) -> None:
    """A pallet carrier's generated days, by default and with --heuristic, on one core."""
    for order_count, seconds, seed_count, max_mean in DAYS:
        exact, heuristic = compare_setups(
            session, cases.generate_days(session, order_count, seed_count),
            [Setup(seconds), Setup(seconds, "heuristic", ("--heuristic",))])
        report.add_solve_table(session, exact, extra={
            "`--heuristic`": [report.format_number(o.cost) for o in heuristic]})
        _check_gaps(session, f"{order_count} orders in {seconds} s", exact, max_mean)
        report.check_excess(session, f"{order_count} orders, with --heuristic as the reference", [
            replace(ours, case=replace(ours.case, upper=other.cost))
            for ours, other in zip(exact, heuristic)], 0.003)


def run_days_proofs(session: Session) -> None:
    """The days of 40 orders, for a minute on one core."""
    outcomes = solve_cases(session, cases.generate_days(session, 40, DAYS[0][2]), Setup(60))
    report.add_solve_table(session, outcomes)
    report.check_proved(session, "40 orders", outcomes, 60, 0.5)


def run_days_with_rules(session: Session) -> None:
    """Days of 40 and 80 orders under operating rules, for a minute on one core."""
    for order_count, max_mean in (40, 0.02), (80, 0.05):
        outcomes = solve_cases(
            session, cases.generate_days(session, order_count, 3, has_rules=True), Setup(60))
        report.add_solve_table(session, outcomes)
        _check_gaps(session, f"{order_count} orders", outcomes, max_mean)


def run_gaps_generated(session: Session) -> None:
    """Ten generated kinds of 100 customers, and one of 500 and 1,000, for a minute on one core."""
    kinds = solve_cases(session, [generate_case(session, kind, 100, "RC") for kind in KINDS],
                        Setup(60))
    report.add_solve_table(session, kinds)
    report.check_gap(session, kinds, 0.03)
    large = solve_cases(session, [generate_case(session, KINDS[0], size, "RC")
                                  for size in (500, 1000)], Setup(60))
    report.add_solve_table(session, large)
    _check_gaps(session, "500 and 1,000 customers", large, 0.03)


def run_gaps_public(session: Session) -> None:
    """Every fifth X and Gehring-Homberger instance of 200-1,000 customers, for a minute."""
    for directory in "cvrp-x", "homberger-400", "homberger-1000":
        large = [case for case in cases.read_large_set(session, directory) if case.customers >= 200]
        outcomes = solve_cases(session, large[::5], Setup(60))
        report.add_solve_table(session, outcomes)
        _check_gaps(session, directory, outcomes, 0.03)


def run_gaps_khebbache(session: Session) -> None:
    """Khebbache A, B and C with 199-255 customers, for a minute on 2 ranks."""
    graphs = [13, 14, 15, 360]
    outcomes = solve_cases(session, cases.read_khebbache(session, graphs)
                           + cases.read_khebbache_c(session, graphs), Setup(60, ranks=2))
    report.add_solve_table(session, outcomes)
    report.check_gap(session, outcomes, 0.015)


STUDIES = {
    "days": run_days,
    "days-proofs": run_days_proofs,
    "days-rules": run_days_with_rules,
    "gaps-generated": run_gaps_generated,
    "gaps-public": run_gaps_public,
    "gaps-khebbache": run_gaps_khebbache,
}
