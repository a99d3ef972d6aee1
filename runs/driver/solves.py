"""Solves cases, and checks each result against the verifiers and the reference."""

import math
import subprocess
from collections.abc import Iterable, Iterator, Sequence
from dataclasses import dataclass
from operator import attrgetter
from pathlib import Path
from typing import Any

from driver.cases import Case
from driver.process import Usage, get_mpirun_prefix
from driver.session import ROOT, Measurement, Session

SIMULATION_SLOWDOWN = 3  # real seconds to allow for a simulated second of one rank


@dataclass(frozen=True)
class Setup:
    """How to solve. It takes ranks x threads cores, or all that there are."""
    seconds: float
    label: str = ""
    options: tuple[str, ...] = ()  # run options
    ranks: int = 1
    threads: int = 1
    baseline: bool = False  # the baseline solves, in place of packroute
    simulated: bool = False  # SimGrid's SMPI runs all ranks in turn, on one core


@dataclass(frozen=True)
class Outcome:
    case: Case
    setup: Setup
    usage: Usage
    result: dict[str, Any]  # as the program printed it
    result_file: Path

    @property
    def name(self) -> str:
        return f"{self.case.name} {self.setup.label}".strip()

    @property
    def status(self) -> str:
        """As in the result, or "failed", or "invalid" for a plan that a verifier refused."""
        return str(self.result["status"])

    @property
    def proved(self) -> bool:
        """Under a case's cutoff, that includes the proof that no plan is below it."""
        return (self.status in ("optimal", "infeasible")
                or (self.case.cutoff is not None and self.result.get("termination") == "cutoff"))

    @property
    def cost(self) -> float:
        return self._get_number("cost", math.inf)

    @property
    def bound(self) -> float:
        return math.inf if self.status == "infeasible" else self._get_number("bound", -math.inf)

    @property
    def gap(self) -> float:
        """Between the plan and the bound, as a fraction of the plan's cost."""
        if self.proved:
            return 0
        return (self.cost - self.bound) / self.cost if 0 < self.cost < math.inf else math.inf

    @property
    def excess(self) -> float:
        """Of the plan over the reference, as a fraction of the reference."""
        return self.cost / self.case.upper - 1

    @property
    def seconds(self) -> float:
        """Ours from outside. The baseline's by its own clock, which leaves out Python's start.
        A simulation's by the simulated clock."""
        has_own_clock = self.setup.baseline or self.setup.simulated
        reported = self.result.get("seconds") if has_own_clock else None
        return self.usage.seconds if reported is None else max(float(reported), 1e-3)

    def get_counter(self, counter: str) -> int:
        return int(self.result.get("stats", {}).get(counter, 0))

    def _get_number(self, key: str, default: float) -> float:
        return default if self.result.get(key) is None else float(self.result[key])


def _build_command(session: Session, case: Case, setup: Setup) -> list[str]:
    common = [str(case.path), *case.options, *setup.options,
              "--time-limit", f"{session.cap_limit(setup.seconds):g}"]
    if case.cutoff is not None:
        common += ["--cutoff", repr(case.cutoff)]
    if not setup.baseline:
        launch = ([ROOT / "runs" / "simulate.sh", setup.ranks, session.get_simulated_program()]
                  if setup.simulated else [*get_mpirun_prefix(setup.ranks), session.program])
        return [*map(str, launch), "solve", *common, "--json", "--threads", str(setup.threads)]
    assert session.baseline
    return [session.python, str(session.baseline / "solve.py"), *common]


def find_violations(session: Session, case: Case, plan: Path, ours: bool) -> Iterator[str]:
    checks = {}
    if ours:
        checks["packroute check"] = [str(session.program), "check", str(case.path), str(plan)]
    if session.baseline and case.baseline_reads:
        checks["check.py"] = [session.python, str(session.baseline / "check.py"), str(case.path)]
    for name, command in checks.items():
        with plan.open() as stdin, session.machine.reserve_cores(1):
            check = subprocess.run([*command, *case.options], stdin=stdin, capture_output=True,
                                   text=True, start_new_session=True)
        if check.returncode:
            yield f"{name} refuses the plan: {' '.join((check.stdout + check.stderr).split())}"


def _verify_result(session: Session, name: str, case: Case, setup: Setup,
                   run: Measurement) -> dict[str, Any]:
    if run.usage.exit_code:
        session.add_error(f"{name}: exit status {run.usage.exit_code}; see {run.log}")
        return {"status": "failed"}
    result: dict[str, Any] = run.read_json()
    if result.get("cost") is not None:
        for violation in find_violations(session, case, run.output, not setup.baseline):
            session.add_error(f"{name}: {violation[:400]}")
            result = {"status": "invalid"}
    return result


def _find_contradictions(outcome: Outcome) -> Iterator[str]:
    case = outcome.case
    if outcome.cost < case.lower - case.tolerance:
        yield f"a verified plan of {outcome.cost} is below the reference's bound, {case.lower}"
    if outcome.bound > case.upper + case.tolerance:
        yield f"the bound {outcome.bound} is above the reference's plan, {case.upper}"
    if outcome.status == "optimal" and abs(outcome.cost - outcome.bound) > case.tolerance:
        yield f"optimal at {outcome.cost}, but the bound is {outcome.bound}"


def _solve_case(session: Session, case: Case, setup: Setup) -> Outcome:
    name = f"{case.name} {setup.label}".strip()
    seconds, cores = session.cap_limit(setup.seconds), setup.ranks * setup.threads
    if setup.simulated:
        seconds, cores = SIMULATION_SLOWDOWN * seconds * setup.ranks, 1
    run = session.measure_command(name, _build_command(session, case, setup), seconds, cores)
    outcome = Outcome(case, setup, run.usage, _verify_result(session, name, case, setup, run),
                      run.output)
    session.log_progress(
        f"{name:<36} {outcome.status:<10} {outcome.cost:10.2f} {outcome.bound:10.2f} "
        f"{outcome.seconds:8.2f} s {run.usage.cpu_seconds:8.2f} s CPU "
        f"{run.usage.megabytes:6.0f} MB {outcome.get_counter('nodes'):7} nodes")
    for contradiction in _find_contradictions(outcome):
        session.add_error(f"{name}: {contradiction}")
    return outcome


def compare_setups(session: Session, cases: Iterable[Case],
                   setups: Sequence[Setup]) -> list[list[Outcome]]:
    """For each setup, its outcomes on the cases that --only selects.

    A case's setups run one after another, so that a drift in the machine's speed hits all alike.
    """
    tasks = [(case, setup) for case in cases if session.is_selected(case.name) for setup in setups]
    outcomes = session.map_tasks(lambda task: _solve_case(session, *task), tasks)
    columns = [outcomes[k::len(setups)] for k in range(len(setups))]
    for row in zip(*columns):
        best, strongest = min(row, key=attrgetter("cost")), max(row, key=attrgetter("bound"))
        if strongest.bound > best.cost + best.case.tolerance:
            session.add_error(f"{strongest.name}: the bound {strongest.bound} is above the plan of "
                              f"{best.name}, {best.cost}")
    return columns


def solve_cases(session: Session, cases: Iterable[Case], setup: Setup) -> list[Outcome]:
    return compare_setups(session, cases, [setup])[0]
