"""--set, `help parameters`, the component statistics, and what each --without switch turns off."""

import re
from typing import Any, NamedTuple

import pytest
from conftest import EXAMPLES, ROOT, Program

SMALL = EXAMPLES / "small.json"
CLUSTERED = "--customers 25 --capacity 100 --geography C"
KINDS = {"separator": "SEPARATOR_TABLE", "branching": "BRANCH_RULE_TABLE",
         "heuristic": "PRIMAL_HEURISTIC_TABLE"}


class Parameter(NamedTuple):
    default: float
    minimum: float
    maximum: float


def read_parameters(packroute: Program) -> dict[str, Parameter]:
    text = " ".join(packroute("help", "parameters").stdout.split())
    entries = re.findall(r"([a-z_]+\.[a-z_]+) .*?\(default (\S+), from (\S+) to (\S+)\)", text)
    return {name: Parameter(*map(float, values)) for name, *values in entries}


def format_assignments(values: dict[str, float]) -> list[str]:
    return [f"--set={name}={value!r}" for name, value in values.items()]


def test_help_lists_every_parameter(packroute: Program) -> None:
    table = (ROOT / "src/model/parameters.h").read_text()
    parameters = read_parameters(packroute)
    assert sorted(parameters) == sorted(re.findall(r'X\(\w+, "([\w.]+)"', table))
    assert parameters
    for name, parameter in parameters.items():
        assert parameter.minimum <= parameter.default <= parameter.maximum, name


@pytest.mark.parametrize("field", Parameter._fields)
def test_values_from_help_are_accepted_and_recorded(packroute: Program, field: str) -> None:
    parameters = read_parameters(packroute)
    values = {name: getattr(parameter, field) for name, parameter in parameters.items()}
    result = packroute.json("solve", SMALL, *format_assignments(values))
    assert result["run"]["options"]["set"] == {
        name: value for name, value in values.items() if value != parameters[name].default}
    assert result["status"] == "optimal"
    assert result["cost"] == pytest.approx(packroute.json("solve", SMALL)["cost"])


def test_last_assignment_is_used_and_logged(packroute: Program) -> None:
    options = ["--set", "colgen.smoothing=0.1", "--set", "colgen.smoothing=0.25"]
    assert "colgen.smoothing=0.25" in packroute("solve", SMALL, *options).stderr
    result = packroute.json("solve", SMALL, *options, ranks=2)
    assert result["run"]["options"]["set"] == {"colgen.smoothing": 0.25}


@pytest.mark.parametrize("assignment, cause", [
    ("colgen.smoothing", "NAME=VALUE"),
    ("colgen.smoothing=", "0.99"),
    ("colgen.smoothing=high", "0.99"),
    ("colgen.smoothing=nan", "0.99"),
    ("colgen.smoothing=-0.01", "0.99"),
    ("colgen.smoothing=1", "0.99"),
    ("branching.candidates=0", "1000"),
    ("branching.candidates=2.5", "integer"),
    ("colgen.magic=1", "help parameters"),
    ("=1", "unknown parameter"),
])
def test_invalid_assignment_is_refused(packroute: Program, assignment: str, cause: str) -> None:
    message = packroute.refusal("solve", SMALL, "--set", assignment)
    assert "--set" in message and assignment in message and cause in message


def generate_instance(packroute: Program, options: str, seed: int) -> str:
    """Returns the path of an instance in which weights and time windows bind."""
    common = "--class 1 --floor 20x40 --horizon short --out instance.json"
    packroute("generate", *common.split(), *options.split(), "--seed", seed)
    return "instance.json"


def count_table_rows(macro: str) -> int:
    headers = "".join(path.read_text() for path in ROOT.glob("src/worker/**/*.h"))
    (definition,) = re.findall(rf"#define {macro}\(X\)((?:.*\\\n)*.*)", headers)
    return len(re.findall(r"\bX\(", definition))


def test_statistics_table_matches_the_result(packroute: Program) -> None:
    options = ["solve", generate_instance(packroute, CLUSTERED, 1), "--threads", 1]
    assert "successes" not in packroute(*options).stderr
    log = packroute(*options, "--statistics").stderr
    header, *rows = log[log.index("\nkind ") + 1:].split("\n\n")[0].splitlines()
    assert header.split() == ["kind", "component", "calls", "successes", "seconds"]
    components = packroute.json(*options)["stats"]["components"]
    assert [row.split()[:4] for row in rows] == [
        [str(component[key]) for key in ("kind", "name", "calls", "successes")]
        for component in components]
    for kind, macro in KINDS.items():
        assert sum(component["kind"] == kind for component in components) == count_table_rows(macro)
    assert any(component["successes"] for component in components)
    for component in components:
        assert 0 <= component["successes"] <= component["calls"] and component["seconds"] >= 0


def get_call_counts(stats: Any) -> dict[str, int]:
    return {component["name"]: component["calls"] for component in stats["components"]}


def test_component_statistics_are_summed_over_ranks(packroute: Program) -> None:
    result = packroute.json("solve", generate_instance(packroute, CLUSTERED, 1), ranks=3)
    by_rank = [get_call_counts(stats) for stats in result["ranks"]]
    totals = get_call_counts(result["stats"])
    assert any(totals.values())
    assert totals == {name: sum(counts.get(name, 0) for counts in by_rank) for name in totals}


def solve_generated(packroute: Program, instance_options: str, seed: int, *options: str) -> Any:
    """Returns the statistics."""
    path = generate_instance(packroute, instance_options, seed)
    return packroute.json("solve", path, "--threads", 1, *options)["stats"]


# The components that each switch turns off.
DISABLED_COMPONENTS: dict[str, set[str]] = {
    "capacity-cuts": {"capacity"},
    "subset-rows": {"subset-row", "rank-one"},
    "ruin-recreate": {"ruin-recreate", "annealing"},
    "regions": {"regions"},
    "diving": {"pool-diving", "pricing-diving"},
    "restricted-master": {"restricted-master"},
    "enumeration": set(),
    "ng-routes": set(),
    "same-set-dominance,bidirectional,staged-pricing,smoothing,column-pool,arc-fixing,"
    "strong-branching,cluster-branching,packing-portfolio,dense-simplex,"
    "dual-ascent,deferred-loading,early-branching": set(),
}
# With these values every heuristic is due at the root.
EARLY_HEURISTICS = format_assignments({
    "lns.initial_size": 20, "lns.min_total_work": 0, "pricing_diving.min_total_work": 0,
    "pricing_diving.min_gap": 0, "restricted_master.first_round": 0, "enumeration.max_routes": 100,
    "annealing.min_total_work": 0, "annealing.full_gap": 0.0001})


@pytest.mark.parametrize("switches", DISABLED_COMPONENTS)
def test_switch_turns_off_only_its_components(packroute: Program, switches: str) -> None:
    # Diving with pricing needs 92 customers, at which the switches of pricing take too long.
    is_large = switches in ("diving", "regions", "ruin-recreate")
    instance_options = f"--customers {94 if is_large else 50} --capacity 80 --geography RC"
    expected = DISABLED_COMPONENTS[switches] | (set() if is_large else {"pricing-diving"})
    # Without ng-routes these roots seldom run the restricted-master search, so it is exempt.
    called = {"restricted-master"} if switches == "ng-routes" else set()
    for seed in range(1, 9):  # one solve may end before a component is due
        stats = solve_generated(packroute, instance_options, seed, "--root-only",
                                "--without", switches, *EARLY_HEURISTICS)
        names = {entry["name"] for entry in stats["components"] if entry["kind"] != "branching"}
        called |= {name for name, count in get_call_counts(stats).items() if count}
        if names - called <= expected:
            break
    assert names - called == expected


def test_cluster_switch_leaves_the_other_branching_rules(packroute: Program) -> None:
    def get_chosen_rules(*options: str) -> set[str]:
        return {
            entry["name"] for seed in range(1, 4)
            for entry in solve_generated(
                packroute, CLUSTERED, seed,
                "--without", "capacity-cuts,subset-rows", *options)["components"]
            if entry["kind"] == "branching" and entry["successes"]}

    assert "cluster" in get_chosen_rules()
    rules = get_chosen_rules("--without", "cluster-branching")
    assert "cluster" not in rules and "fleet" in rules and len(rules) > 1
