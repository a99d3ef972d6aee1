"""How the solver uses more ranks and threads at default settings: real, simulated, and from a SLURM
sweep."""

import json
import math
from collections.abc import Sequence
from dataclasses import dataclass, replace
from itertools import zip_longest

from driver import cases, report
from driver.cases import Case
from driver.session import Session
from driver.solves import Outcome, Setup, compare_setups, solve_cases
from driver.sweeps import Sweep, format_spread, show_sweep


@dataclass(frozen=True)
class Selection:
    """The first `count` candidates that one core proves in `min_seconds` to `max_seconds`, which is
    also the time limit of every run."""
    min_seconds: float
    max_seconds: float
    count: int


SHORT_SOLVES = Selection(10, 120, 8)
MEDIUM_SOLVES = Selection(60, 300, 4)
LONG_SOLVES = Selection(300, 1800, 2)
PACKING_SOLVES = Selection(3, 20, 12)
ANYTIME_SECONDS, ANYTIME_RANK_COUNT = 60, 16


def _read_candidates(session: Session) -> list[Case]:
    """Takes one from each set in turn, so that the first few that qualify are of several sets."""
    graphs = [10, 11, 12]
    sets = [cases.read_khebbache_c(session, graphs) + cases.read_khebbache(session, graphs),
            [case for case in cases.read_large_set(session, "cvrp-x") if case.customers < 200],
            cases.read_homberger(session),
            cases.generate_days(session, 40, 8) + cases.generate_days(session, 80, 4)]
    return [case for group in zip_longest(*sets) for case in group if case]


def _add_seed(setup: Setup, seed: int) -> Setup:
    label = (f"{setup.ranks}x{setup.threads}{' simulated' if setup.simulated else ''} "
             f"{setup.label}").strip()
    return replace(setup, label=f"{label} seed {seed}",
                   options=(*setup.options, "--seed", str(seed)))


def _select_by_time(session: Session, candidates: Sequence[Case], selection: Selection,
                    serial: Setup) -> list[Outcome]:
    """Solves candidates on one core with the first seed, until enough qualify."""
    max_seconds = session.cap_limit(selection.max_seconds)
    min_seconds = selection.min_seconds * max_seconds / selection.max_seconds
    remaining = [case for case in candidates if session.is_selected(case.name)]
    outcomes: list[Outcome] = []
    chosen: list[Outcome] = []
    while remaining and len(chosen) < selection.count:
        batch_size = selection.count - len(chosen)
        outcomes += solve_cases(session, remaining[:batch_size],
                                _add_seed(serial, session.seeds[0]))
        del remaining[:batch_size]
        chosen = [o for o in outcomes if o.proved and o.result["seconds"] >= min_seconds]
    session.add_paragraph(
        f"Of the first {len(outcomes)} candidates, one core proves {len(chosen)} in "
        f"{min_seconds:g} to {max_seconds:g} s with seed {session.seeds[0]}.")
    return chosen


def _measure_speedup(session: Session, title: str, unit: str, selection: Selection,
                     setups: dict[int, Setup]) -> None:
    """`setups` is by the number of ranks or threads, and includes 1."""
    session.share_measurements("scaling")
    chosen = _select_by_time(session, _read_candidates(session), selection, setups[1])
    keys = [(count, seed) for seed in session.seeds for count in setups]
    columns = compare_setups(session, [o.case for o in chosen],
                             [_add_seed(setups[count], seed) for count, seed in keys])
    show_sweep(session, title, unit, {
        row[0].case.name: {key: o.result for key, o in zip(keys, row)} for row in zip(*columns)})


def run_ranks(session: Session) -> None:
    """1, 2, 4, ... ranks, up to the machine's cores, on solves of 10 to 120 s."""
    max_count = max(2, len(session.machine.cores))
    counts = sorted({*(2**power for power in range(max_count.bit_length())), max_count})
    _measure_speedup(session, "Ranks on one machine", "Ranks", SHORT_SOLVES,
                     {count: Setup(SHORT_SOLVES.max_seconds, ranks=count) for count in counts})


def run_threads(session: Session) -> None:
    """Two threads against one, on the same solves."""
    _measure_speedup(session, "Threads of one rank", "Threads", SHORT_SOLVES,
                     {count: Setup(SHORT_SOLVES.max_seconds, threads=count) for count in (1, 2)})


def _simulate_speedup(session: Session, rank_count: int, selection: Selection) -> None:
    _measure_speedup(session, "Simulated ranks (SMPI)", "Ranks", selection, {
        count: Setup(selection.max_seconds, ranks=count, simulated=True)
        for count in (1, rank_count)})


def run_simulated(session: Session) -> None:
    """16 ranks under SimGrid's SMPI, on solves of 1 to 5 minutes."""
    _simulate_speedup(session, 16, MEDIUM_SOLVES)


def run_simulated_64(session: Session) -> None:
    """64 ranks under SimGrid's SMPI, on solves of 5 to 30 minutes."""
    _simulate_speedup(session, 64, LONG_SOLVES)


def _measure_time_to_gap(session: Session, case: Case, seed: int) -> tuple[Outcome, Outcome] | None:
    """The second run ends once it has the gap of the first. None if either has no gap."""
    setup = Setup(ANYTIME_SECONDS, simulated=True)
    (serial,) = solve_cases(session, [case], _add_seed(setup, seed))
    if not math.isfinite(serial.gap):
        return None
    setup = replace(setup, ranks=ANYTIME_RANK_COUNT, options=("--gap", repr(serial.gap)))
    (parallel,) = solve_cases(session, [case], _add_seed(setup, seed))
    return (serial, parallel) if "seconds" in parallel.result else None


def run_simulated_gaps(session: Session) -> None:
    """The time of 16 simulated ranks to the gap that one has at 60 s, on large instances."""
    session.share_measurements("scaling")
    large = cases.read_large_set(session, "homberger-1000")[::4] + [
        case for case in cases.read_large_set(session, "cvrp-x") if case.customers == 1000]
    for title, group in ("1,000 customers", large), ("300 orders",
                                                     cases.generate_days(session, 300, 3)):
        tasks = [(case, seed) for case in group if session.is_selected(case.name)
                 for seed in session.seeds]
        pairs = session.map_tasks(lambda task: _measure_time_to_gap(session, *task), tasks)
        rows: list[list[object]] = []
        ratios = []
        for (case, seed), pair in zip(tasks, pairs):
            if not pair:
                session.add_paragraph(f"Left out, since a run has no gap: {case.name}, seed {seed}")
                continue
            serial, parallel = pair
            ratios.append(serial.seconds / parallel.seconds)
            rows.append([case.name, seed, report.format_percent(serial.gap),
                         report.format_percent(parallel.gap),
                         *map(report.format_number, (serial.seconds, parallel.seconds, ratios[-1])),
                         parallel.result["termination"]])
        if rows:
            session.add_table(["Instance", "Seed", "Gap on 1", f"Gap on {ANYTIME_RANK_COUNT}",
                               "Seconds on 1", f"Seconds on {ANYTIME_RANK_COUNT}", "Ratio",
                               "Termination"], rows)
            session.add_paragraph(f"{title}, simulated: the time to one rank's gap is divided by "
                                  f"{format_spread(ratios)}. A run that does not reach it counts "
                                  "with its time limit.")


def run_packing_ranks(session: Session) -> None:
    """--packing-ranks from none to half of 8 simulated ranks."""
    rank_count, splits = 8, (0, 1, 2, 4)
    candidates = cases.read_khebbache(session, [10]) + [
        Case(f"{case.name} LIFO", case.path, (*case.options, "--lifo"))
        for case in cases.read_khebbache(session, [9, 10])]
    serial = Setup(PACKING_SOLVES.max_seconds, simulated=True)
    slow = _select_by_time(session, candidates, PACKING_SOLVES, serial)
    slow.sort(key=lambda o: -report.compute_phase_fraction([o.result], "packing"))
    chosen = slow[:2] + slow[2:][-1:]
    # By split, then by seed, then by instance.
    outcomes = [compare_setups(session, [o.case for o in chosen], [
        _add_seed(replace(serial, ranks=rank_count, label=f"packing {split}",
                          options=("--packing-ranks", str(split))), seed)
        for seed in session.seeds]) for split in splits]
    session.add_paragraph(
        f"The two that pack most and the one that packs least. Simulated seconds on "
        f"{rank_count} ranks, by the number of packing ranks among them:")
    session.add_table(["Instance", "Seconds on 1", "Packing on 1", *map(str, splits)], [
        *([o.case.name, report.format_number(o.seconds),
           f"{report.compute_phase_fraction([o.result], 'packing'):.0%}",
           *(format_spread([column[index].seconds for column in split]) for split in outcomes)]
          for index, o in enumerate(chosen)),
        ["Geometric mean", "", "",
         *(report.format_number(report.compute_geomean(
             o.seconds for column in split for o in column)) for split in outcomes)]])


def run_slurm_sweep(session: Session) -> None:
    """A table and a speed-up plot of what slurm/sweep.sbatch wrote into --data."""
    sweep: Sweep = {}
    for path in sorted(session.data.glob("*/*.json")):
        rank_count = path.stem.partition("-seed")[0]
        if rank_count.isdigit() and session.is_selected(path.parent.name):
            result = json.loads(path.read_text())
            key = int(rank_count), int(result["run"]["seed"])
            sweep.setdefault(path.parent.name, {})[key] = result
    if not show_sweep(session, "Ranks under SLURM", "Ranks", sweep):
        session.add_error(f"{session.data}: no instance is proved on one rank and has a result on "
                          "each other number")


STUDIES = {
    "ranks": run_ranks,
    "threads": run_threads,
    "simulated": run_simulated,
    "simulated-64": run_simulated_64,
    "simulated-gaps": run_simulated_gaps,
    "packing-ranks": run_packing_ranks,
    "sweep": run_slurm_sweep,
}
