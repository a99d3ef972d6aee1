"""Exact routing on public sets, against the published optima and times."""

import math

from driver import cases, report
from driver.cases import Case
from driver.session import Session
from driver.solves import Outcome, Setup, solve_cases

PEER = "VRPSolverEasy seconds"
CUTOFF_PEER = "RouteOpt seconds"
QUICK_SOLOMON = "C101 C201 R101 R102 R103 R105 R106 R107 R110 R201 RC101 RC105 RC201 RC202".split()


def run_solomon(session: Session) -> None:
    """Solomon's 56 instances of 100 customers, for a minute each with 2 threads."""
    outcomes = solve_cases(session, cases.read_solomon(session), Setup(60, threads=2))
    report.add_solve_table(session, outcomes, PEER)
    report.check_proved(session, "on 2 cores", outcomes, 60, 45 / 56)


def run_solomon_quick(session: Session) -> None:
    """Fourteen of Solomon's instances, on one core."""
    chosen = [case for case in cases.read_solomon(session) if case.name in QUICK_SOLOMON]
    outcomes = solve_cases(session, chosen, Setup(120))
    report.add_solve_table(session, outcomes, PEER)
    seconds = report.compute_geomean(o.seconds for o in outcomes)
    proved = sum(o.proved for o in outcomes)
    session.check_threshold("all proved, in a geometric mean of 1.9 s",
                            f"{proved} of {len(outcomes)}, in {seconds:.2f} s",
                            seconds <= 1.9 and proved == len(outcomes))


def run_homberger(session: Session) -> None:
    """The first two 200-customer instances of each Gehring-Homberger family, with 2 threads."""
    chosen = [case for case in cases.read_homberger(session) if case.name.endswith(("_1", "_2"))]
    outcomes = solve_cases(session, chosen, Setup(120, threads=2))
    report.add_solve_table(session, outcomes, PEER)
    ratios = [o.case.peer_seconds / o.seconds for o in outcomes if o.proved and o.case.peer_seconds]
    session.add_paragraph(
        f"{sum(o.proved for o in outcomes)} of {len(outcomes)} are proved. On the "
        f"{len(ratios)} that both prove, the published time is "
        f"{report.format_number(report.compute_geomean(ratios))} times ours in geometric mean. "
        "It is from another machine, and that run was given an upper bound.")


def run_vrplib(session: Session) -> None:
    """The VRPLIB files with a known optimum, on one core."""
    outcomes = solve_cases(session, cases.read_vrplib(session), Setup(60))
    report.add_solve_table(session, outcomes)
    session.add_paragraph(f"{sum(o.proved for o in outcomes)} of {len(outcomes)} are proved.")


def _solve_with_cutoff(session: Session, chosen: list[Case], seconds: float,
                       fraction: float) -> list[Outcome]:
    outcomes = solve_cases(session, chosen, Setup(seconds))
    report.add_solve_table(session, outcomes, CUTOFF_PEER)
    report.check_proved(session, "on one core", outcomes, seconds, fraction)
    peer_count = sum((o.case.peer_seconds or math.inf) <= seconds for o in outcomes)
    session.add_paragraph(f"RouteOpt with Gurobi proves {peer_count} within {seconds:g} s on an "
                          "i9-12900K, with the same cutoff.")
    return outcomes


def run_cutoff_x(session: Session) -> None:
    """The 22 X instances below 200 customers, with the optimum as cutoff, on one core."""
    chosen = [case for case in cases.read_cutoff_set(session, "cvrp-x") if case.customers < 200]
    _solve_with_cutoff(session, chosen, 60, 12 / 22)


def run_cutoff_homberger(session: Session) -> None:
    """Gehring and Homberger's 60 instances of 200 customers, with the best cost as cutoff."""
    chosen = [case for case in cases.read_cutoff_set(session, "vrptw-times")
              if case.customers == 200]
    _solve_with_cutoff(session, chosen, 60, 33 / 60)


def run_cutoff_classic(session: Session) -> None:
    """CVRPLIB's sets A, B, E, F, M and P, with the optimum as cutoff, on one core."""
    outcomes = _solve_with_cutoff(session, cases.read_cutoff_set(session, "cvrp-classic"), 60,
                                  90 / 91)
    ratios = [o.seconds / o.case.peer_seconds for o in outcomes if o.proved and o.case.peer_seconds]
    ratio = report.compute_geomean(ratios)
    session.check_threshold("half of RouteOpt's time in geometric mean",
                            f"{ratio:.2f} times, over the {len(ratios)} that both prove",
                            ratio <= 0.5)


def run_cutoff_r208(session: Session) -> None:
    """Solomon's R208, with the optimum as cutoff, for ten minutes on one core."""
    chosen = [case for case in cases.read_cutoff_set(session, "vrptw-times") if case.name == "R208"]
    _solve_with_cutoff(session, chosen, 600, 1)


def run_khebbache_proofs(session: Session) -> None:
    """Khebbache A, B and C on 2 ranks: 120 and 150 customers in a minute, 199 in 20 minutes."""
    for customers, graphs, seconds, fraction in (("120 and 150", [11, 12], 60, 1.0),
                                                 ("199", [13], 1200, 0.5)):
        chosen = cases.read_khebbache(session, graphs) + cases.read_khebbache_c(session, graphs)
        outcomes = solve_cases(session, chosen, Setup(seconds, ranks=2))
        report.add_solve_table(session, outcomes)
        report.check_proved(session, f"{customers} customers", outcomes, seconds, fraction)


STUDIES = {
    "solomon": run_solomon,
    "solomon-quick": run_solomon_quick,
    "homberger": run_homberger,
    "vrplib": run_vrplib,
    "cutoff-x": run_cutoff_x,
    "cutoff-homberger": run_cutoff_homberger,
    "cutoff-classic": run_cutoff_classic,
    "cutoff-r208": run_cutoff_r208,
    "khebbache-proofs": run_khebbache_proofs,
}
