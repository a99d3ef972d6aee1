"""The public instances, each with its convention and what is known of its optimum."""

import csv
import math
from dataclasses import dataclass, replace
from pathlib import Path

from driver.session import Session

PUBLISHED_CONVENTION = ("--round", "nearest-0.1", "--capacity", "inf", "--vehicles", "inf")
FIRST_DAY_SEED = 201


@dataclass(frozen=True)
class Case:
    name: str
    path: Path
    options: tuple[str, ...] = ()  # problem options
    customers: int = 0  # 0 if the study has no need to know
    lower: float = -math.inf  # the reference: the optimum lies from lower to upper
    upper: float = math.inf
    tolerance: float = 2e-3  # for the rounding of the reference in print
    published: float | None = None  # a cost from the literature that is shown but not checked
    peer_seconds: float | None = None  # the baseline's recorded time, or a published one
    baseline_reads: bool = True
    cutoff: float | None = None  # passed as --cutoff

    @property
    def optimum(self) -> float | None:
        return self.upper if self.lower == self.upper else None


def _read_rows(path: Path) -> list[dict[str, str]]:
    with path.open(newline="") as file:
        return list(csv.DictReader(file))


def _parse_number(text: str) -> float | None:
    return float(text) if text else None


def _add_reference(case: Case, cost: str, proved: bool = True, bound: str = "") -> Case:
    return replace(case, upper=float(cost or "inf"),
                   lower=float(cost if proved else bound or "-inf"))


def _get_short_name(path: Path) -> str:
    return path.stem.removeprefix("2l-CVRP-").removeprefix("2L_VRPTW-")


def read_references(session: Session, directory: str) -> list[Case]:
    """The rows of khebbache/reference.csv or solomon-items/reference.csv."""
    cases = []
    for row in _read_rows(session.data / directory / "reference.csv"):
        path, options = session.data / directory / row["file"], tuple(row["options"].split())
        has_weights = directory == "khebbache" and "--capacity" not in options
        case = Case(_get_short_name(path) + (" with weights" if has_weights else ""), path, options,
                    int(row["customers"]), published=_parse_number(row["published"]),
                    peer_seconds=_parse_number(row["baseline_seconds"]))
        cases.append(_add_reference(case, row["cost"], row["proved"] == "yes", row["bound"]))
    return cases


def _attach_references(session: Session, directory: str, cases: list[Case]) -> list[Case]:
    known = {(case.path, case.options): case for case in read_references(session, directory)}
    return [known.get((case.path, case.options), case) for case in cases]


def read_khebbache(session: Session, graphs: list[int]) -> list[Case]:
    """Window types A and B, classes 02 and 03, in the published convention."""
    paths = [session.data / "khebbache" / f"2l-CVRP-{windows}{graph}{items}.txt"
             for graph in graphs for windows in "AB" for items in ("02", "03")]
    return _attach_references(session, "khebbache", [
        Case(_get_short_name(path), path, PUBLISHED_CONVENTION) for path in paths])


def read_khebbache_c(session: Session, graphs: list[int]) -> list[Case]:
    """Window type C, classes 02 and 03, in the published convention."""
    paths = [session.data / "khebbache-c" / f"2l-CVRP-C{graph}{items}.txt"
             for graph in graphs for items in ("02", "03")]
    return _attach_references(session, "khebbache-c", [
        Case(_get_short_name(path), path, PUBLISHED_CONVENTION) for path in paths])


def read_solomon_items(session: Session, customers: int) -> list[Case]:
    """Classes 2-5."""
    paths = sorted((session.data / "solomon-items").glob(f"*-{customers}-PC[2-5].csv"))
    options = ("--round", "nearest-0.1", "--floor", "20x10")
    return _attach_references(session, "solomon-items", [
        Case(_get_short_name(path), path, options, customers) for path in paths])


def _make_vrptw_case(directory: Path, name: str, customers: int, peer_seconds: str) -> Case:
    return Case(name, directory / f"{name}.txt", ("--round", "down-0.1"), customers,
                peer_seconds=_parse_number(peer_seconds))


def read_solomon(session: Session) -> list[Case]:
    """With 100 customers."""
    directory = session.data / "solomon"
    seconds = {row["instance"]: row["seconds"] for row in _read_rows(directory / "peer_times.csv")
               if row["proved"] == "yes"}
    return [_add_reference(_make_vrptw_case(directory, row["instance"], 100,
                                            seconds.get(row["instance"], "")), row["cost"])
            for row in _read_rows(directory / "optima.csv") if row["customers"] == "100"]


def read_homberger(session: Session) -> list[Case]:
    directory = session.data / "homberger"
    return [_add_reference(_make_vrptw_case(directory, row["instance"], 200, row["peer_seconds"]),
                           row["cost"], row["proved"] == "yes")
            for row in _read_rows(directory / "best.csv")]


def read_large_set(session: Session, directory: str) -> list[Case]:
    """cvrp-x, homberger-400 or homberger-1000, each instance with its best known cost."""
    options = ("--round", "down-0.1") if directory.startswith("homberger") else ()
    return [Case(row["instance"], session.data / directory / f"{row['instance']}.vrp", options,
                 int(row["customers"]), upper=float(row["cost"]), baseline_reads=False)
            for row in _read_rows(session.data / directory / "reference.csv")]


def read_cutoff_set(session: Session, directory: str) -> list[Case]:
    """cvrp-x, cvrp-classic or vrptw-times, with the best known cost as cutoff, as RouteOpt had.

    `peer_seconds` is RouteOpt's time if it finished its proof.
    """
    cases = []
    for row in _read_rows(session.data / directory / "reference.csv"):
        name, customers = row["instance"], int(row["customers"])
        seconds = row["routeopt_seconds"] if row["routeopt_proved"] == "yes" else ""
        if directory == "vrptw-times":
            source = session.data / ("homberger" if customers == 200 else "solomon")
            case = _make_vrptw_case(source, name, customers, seconds)
        else:
            case = Case(name, session.data / directory / f"{name}.vrp", (), customers,
                        peer_seconds=_parse_number(seconds), baseline_reads=False)
        cases.append(_add_reference(replace(case, cutoff=float(row["cost"])), row["cost"],
                                    row["proved"] == "yes"))
    return cases


def generate_days(session: Session, order_count: int, day_count: int,
                  has_rules: bool = False) -> list[Case]:
    """Those of the first `day_count` days that --only selects."""
    days = []
    for seed in range(FIRST_DAY_SEED, FIRST_DAY_SEED + day_count):
        name = f"day-{order_count}-{seed}" + "-rules" * has_rules
        if not session.is_selected(name):
            continue
        command = [session.python, str(session.day_generator), str(order_count), str(seed)]
        command += ["--rules"] * has_rules
        days.append(Case(name, session.measure_command(f"generate {name}", command, 60).output,
                         ("--lifo", "--rotate"), order_count, baseline_reads=False))
    return days


def read_vrplib(session: Session) -> list[Case]:
    directory = session.data / "vrplib"
    options = {"truncate_0.1": ("--round", "down-0.1")}
    return [_add_reference(Case(row["instance"], directory / row["instance"],
                                options.get(row["rounding"], ()), baseline_reads=False),
                           row["cost"]) for row in _read_rows(directory / "optima.csv")]


def _make_iori_case(session: Session, name: str, options: tuple[str, ...]) -> Case:
    path = session.data / "iori" / f"{name}.txt"
    customers = next(int(line.split()[0]) for line in path.read_text().splitlines()
                     if "number of customers" in line)
    return Case(name.removeprefix("2l_cvrp"), path, options, customers)


def read_iori_exact(session: Session) -> list[Case]:
    options = ("--round", "down-1", "--lifo", "--use-all-vehicles", "--no-single-stop-routes")
    return [_add_reference(replace(_make_iori_case(session, row["instance"], options),
                                   peer_seconds=_parse_number(row["seconds"])),
                           row["cost"], row["proved"] == "yes")
            for row in _read_rows(session.data / "iori" / "exact.csv")]


IORI_VARIANTS = {"unrestricted_oriented": (), "sequential_oriented": ("--lifo",),
                 "unrestricted_rotated": ("--rotate",),
                 "sequential_rotated": ("--lifo", "--rotate")}


def read_iori_best_known(session: Session, variant: str, last_graph: int) -> list[Case]:
    cases = []
    for row in _read_rows(session.data / "iori" / "best_known.csv"):
        case = _make_iori_case(session, row["instance"], IORI_VARIANTS[variant])
        if int(case.name[:2]) <= last_graph:
            cases.append(replace(case, name=f"{case.name} {variant}", upper=float(row[variant]),
                                 tolerance=0.011))
    return cases
