"""Impossible orders, the planning options, start plans and locks."""

import copy
import itertools
import json
from pathlib import Path
from typing import Any

import pytest
from conftest import Program


def make_customer(name: str, x: float, y: float, pallets: int = 2, **fields: Any) -> dict[str, Any]:
    items = [{"width": 80, "length": 120, "count": pallets}]
    return {"id": name, "x": x, "y": y, "weight": 100 * pallets, "items": items, **fields}


def make_day(*customers: dict[str, Any], **vehicle: Any) -> dict[str, Any]:
    """A vehicle takes six pallets."""
    return {"fleet": [{"width": 240, "length": 240, "capacity": 1000, **vehicle}],
            "depot": {"x": 0, "y": 0, "ready": "06:00", "due": "18:00"},
            "customers": copy.deepcopy(list(customers))}


def write_json(packroute: Program, name: str, value: object) -> str:
    (packroute.directory / name).write_text(json.dumps(value))
    return name


def read_json(packroute: Program, name: str) -> Any:
    return json.loads((packroute.directory / name).read_text())


def solve_and_check(packroute: Program, day: object, *options: object, ranks: int = 0) -> Any:
    """Leaves day.json and plan.json."""
    packroute("solve", write_json(packroute, "day.json", day), *options, "--out", "plan.json",
              ranks=ranks)
    assert "made for other" not in packroute("check", "day.json", "plan.json").stderr
    return read_json(packroute, "plan.json")


POSSIBLE = [make_customer("A", 10, 0), make_customer("B", 0, 10)]
IMPOSSIBLE: dict[str, tuple[dict[str, Any], str, str]] = {
    "wide": ({"items": [{"width": 300, "length": 100}]}, "300 x 100", "--rotate"),
    "mm": ({"items": [{"width": 800, "length": 1200}]}, "800 x 1200", "mm and cm"),
    "heavy": ({"weight": 1500}, "weight of 1500", "--split-oversized"),
    "grams": ({"weight": 200000}, "weight of 200000", "different units"),
    "late": ({"due": "06:05"}, "06:10", "06:05"),
    "night": ({"ready": "17:55"}, "17:55", "18:00"),
    "bulky": ({"items": [{"width": 130, "length": 200, "count": 2}]}, "together", "--split"),
    "turn": ({"items": [{"width": 130, "length": 120, "count": 3}]}, "together", "--rotate"),
}


def make_day_with_impossible_orders() -> dict[str, Any]:
    return make_day(*POSSIBLE, *(make_customer(name, 10, 0, **fields)
                                 for name, (fields, *_) in IMPOSSIBLE.items()), length=320)


def test_every_impossible_order_is_named_with_its_cure(packroute: Program) -> None:
    day = write_json(packroute, "day.json", make_day_with_impossible_orders())
    summary = packroute("solve", day, "--out", "plan.json", "--out", "plan.html").stdout
    result = read_json(packroute, "plan.json")
    assert result["status"] == "infeasible"
    assert list(result["left_out_reasons"]) == list(IMPOSSIBLE)
    for name, (_, *phrases) in IMPOSSIBLE.items():
        reason = result["left_out_reasons"][name]
        assert all(phrase in reason for phrase in phrases), reason
        for output in summary, result["reason"], (packroute.directory / "plan.html").read_text():
            assert reason in output
    assert "--allow-left-out" in summary


def test_ids_are_escaped_as_keys_of_reasons(packroute: Program) -> None:
    name = 'Café "Nord" \\ 2'
    day = make_day(*POSSIBLE, make_customer(name, 5, 5, weight=1500))
    assert list(solve_and_check(packroute, day, "--allow-left-out")["left_out_reasons"]) == [name]


def test_reasons_are_in_the_units_of_the_sheet(packroute: Program, tmp_path: Path) -> None:
    (tmp_path / "day.csv").write_text("id,x,y,weight (t),width (m),length (m)\n"
                                      "depot,0,0,,,\nA,1,1,30,0.8,1.2\nB,2,2,1,2.6,2.6\n")
    result = packroute.json("solve", "day.csv", "--floor", "245x1360cm", "--capacity", "24000kg")
    assert "30 t, but the greatest capacity is 24 t" in result["left_out_reasons"]["A"]
    assert "2.6 x 2.6 m" in result["left_out_reasons"]["B"]


def test_impossible_orders_are_left_out(packroute: Program) -> None:
    expected = solve_and_check(packroute, make_day(*POSSIBLE, length=320))
    result = solve_and_check(packroute, make_day_with_impossible_orders(), "--allow-left-out")
    assert result["status"] == "optimal"
    assert result["cost"] == result["bound"] == expected["cost"]
    assert result["left_out"] == list(result["left_out_reasons"]) == list(IMPOSSIBLE)
    packroute("report", "day.json", "plan.json", "--out", "converted.json")
    assert read_json(packroute, "converted.json")["left_out_reasons"] == result["left_out_reasons"]
    process = packroute("check", "day.json", "plan.json", "--ignore-stored-options", status=1)
    assert process.stdout.count("is missing") == len(IMPOSSIBLE)


@pytest.mark.parametrize("ranks", [0, 3])
def test_a_short_fleet_serves_most_customers(packroute: Program, ranks: int) -> None:
    """The one large order is nearest, and the three small ones are not the cheapest."""
    day = make_day(make_customer("large", 1, 0, 5), make_customer("farthest", 90, 0),
                   *(make_customer(name, x, 0) for name, x in zip("ABC", (30, 40, 50))), count=1)
    result = solve_and_check(packroute, day, "--allow-left-out", ranks=ranks)
    assert (result["status"], result["cost"], result["bound"]) == ("optimal", 100, 100)
    assert result["left_out"] == ["large", "farthest"]
    assert "serves more" in result["left_out_reasons"]["large"]
    assert all(point["cost"] <= 180 for point in result["history"] if point["cost"])
    assert "exclude each other" in packroute.refusal("solve", "day.json", "--allow-left-out",
                                                     "--cutoff", 500)


@pytest.mark.parametrize(("sentinel", "distance", "expected_status"), [
    (999999999, 7, "optimal"), (999999999, 7.25, "optimal"), (10**11, 7, "optimal"),
    (999999999, 7.000001, "feasible"), (10**14, 7, "feasible")])
def test_a_sentinel_distance_keeps_the_proof_if_the_cost_step_exceeds_the_tolerance(
        packroute: Program, sentinel: int, distance: float, expected_status: str) -> None:
    """The vehicle takes two customers. A and B cost 40 + `distance`, and B and C cost 48."""
    day = {"depot": {"id": "depot"}, "fleet": [{"capacity": 2, "count": 1}],
           "customers": [{"id": name, "weight": 1} for name in "ABC"],
           "distances": [[0, 20, 20, 20], [20, 0, distance, sentinel], [20, distance, 0, 8],
                         [20, sentinel, 8, 0]]}
    result = solve_and_check(packroute, day, "--allow-left-out")
    assert result["status"] == expected_status
    if expected_status == "optimal":
        assert result["cost"] == result["bound"] == 40 + distance
    else:
        assert result["bound"] < 40 + distance
    (reason,) = result["left_out_reasons"].values()
    assert "no plan serves more customers" in reason


def test_a_checkpoint_resumes_with_orders_left_out(packroute: Program) -> None:
    day = make_day_with_impossible_orders()
    options = ("--allow-left-out", "--checkpoint", "day.h5", "--resume")
    packroute("solve", write_json(packroute, "day.json", day), *options, "--time-limit", 0)
    result = solve_and_check(packroute, day, *options)
    assert (result["status"], result["left_out"]) == ("optimal", list(IMPOSSIBLE))


def test_the_gap_limit_ignores_the_penalty(packroute: Program) -> None:
    customers = [make_customer(f"C{k}", k * 37 % 50, k * 23 % 41, 1 + k % 3) for k in range(14)]
    result = solve_and_check(packroute, make_day(*customers, count=2), "--allow-left-out",
                             "--gap", 0.02)
    assert len(result["left_out"]) == 6 and result["gap"] <= 0.02
    assert result["termination"] in ("gap_limit", "completed")


def test_oversized_orders_are_split(packroute: Program) -> None:
    day = make_day(make_customer("big", 10, 0, 14), make_customer("big/2", 10, 0, 1),
                   make_customer("heavy", 0, 10, 3, weight=1500),
                   {"id": "bulk", "x": 0, "y": -10, "weight": 2500})
    result = solve_and_check(packroute, day, "--split-oversized")
    assert result["status"] == "optimal" and len(result["warnings"]) == 3
    assert all("split" in warning for warning in result["warnings"])
    items = [item["customer"] for route in result["routes"] for item in route["items"]]
    assert {name: items.count(name) for name in items} == {
        "big/1": 6, "big/3": 6, "big/4": 2, "big/2": 1, "heavy/1": 2, "heavy/2": 1}
    assert sum(route["weight"] for route in result["routes"]) == 1400 + 100 + 1500 + 2500
    assert {"bulk/1", "bulk/2", "bulk/3"} < {
        name for route in result["routes"] for name in route["customers"]}


def test_an_item_that_fits_nothing_is_split_off(packroute: Program) -> None:
    day = make_day(make_customer("A", 10, 0))
    day["customers"][0]["items"].append({"width": 250, "length": 250})
    day["customers"].append(make_customer("B", 10, 0, weight=2100))
    result = solve_and_check(packroute, day, "--split-oversized", "--allow-left-out")
    assert result["routes"][0]["customers"] == ["A/1"]
    assert "250 x 250" in result["left_out_reasons"]["A/2"]
    assert result["left_out_reasons"]["B"].endswith("capacity is 1000.")


def make_day_with_limited_truck(order: dict[str, Any], **limits: Any) -> dict[str, Any]:
    """The round trip from `near` is 60. A truck takes six pallets, and a van two."""
    return {"depots": [{"id": "near", "x": 0, "y": 0}, {"id": "far", "x": 500, "y": 0}],
            "fleet": [{"name": "truck", "width": 240, "length": 240, "capacity": 600,
                       "depot": "near", **limits},
                      {"name": "van", "width": 160, "length": 120, "capacity": 200,
                       "depot": "near"}],
            "customers": [{"id": "A", "x": 30, "y": 0, "due": 100, **order}]}


@pytest.mark.parametrize("limits", [{"max_distance": 59}, {"max_duration": 59}, {"due": 59},
                                    {"ready": 71}, {"depot": "far"}])
@pytest.mark.parametrize(("order", "part_count"), [
    ({"weight": 400}, 2), ({"weight": 800}, 4),
    ({"items": [{"width": 80, "length": 120, "count": 6}]}, 3)])
def test_splitting_ignores_a_type_that_cannot_reach_the_customer(
        packroute: Program, limits: dict[str, Any], order: dict[str, Any], part_count: int) -> None:
    day = make_day_with_limited_truck(order, **limits)
    result = solve_and_check(packroute, day, "--split-oversized")
    assert (result["status"], result["cost"]) == ("optimal", 60 * part_count)
    assert [route["vehicle"] for route in result["routes"]] == ["van"] * part_count


def test_splitting_uses_a_type_that_is_exactly_at_its_limit(packroute: Program) -> None:
    day = make_day_with_limited_truck({"weight": 1200}, max_distance=60)
    result = solve_and_check(packroute, day, "--split-oversized")
    assert [route["weight"] for route in result["routes"]] == [600, 600]


@pytest.mark.parametrize(("order", "expects_hint"), [
    ({"weight": 400}, True), ({"weight": 400, "due": 29}, False),
    ({"weight": 400, "items": [{"width": 80, "length": 120, "count": 2}]}, True),
    ({"weight": 500, "items": [{"width": 80, "length": 120, "count": 2}]}, False),
    ({"items": [{"width": 200, "length": 100, "count": 2}]}, False)])
def test_splitting_is_suggested_if_a_smaller_type_can_serve_the_parts(
        packroute: Program, order: dict[str, Any], expects_hint: bool) -> None:
    day = write_json(packroute, "day.json", make_day_with_limited_truck(order, max_distance=59))
    reason = packroute.json("solve", day)["left_out_reasons"]["A"]
    assert ("--split-oversized" in reason) == expects_hint
    status = packroute.json("solve", day, "--split-oversized")["status"]
    assert status == ("optimal" if expects_hint else "infeasible")


def test_too_many_parts_are_refused(packroute: Program) -> None:
    day = write_json(packroute, "day.json", make_day({"id": "A", "x": 1, "y": 1, "weight": 1e9}))
    assert "limit of 5000" in packroute.refusal("solve", day, "--split-oversized")


def get_distance(a: Any, b: Any) -> float:
    return float(max(a["x"] - b["x"] - b["width"], b["x"] - a["x"] - a["width"],
                     a["y"] - b["y"] - b["length"], b["y"] - a["y"] - a["length"]))


@pytest.mark.parametrize(("clearance", "route_count"), [(2.5, 1), (2.6, 2)])
def test_clearance_is_exact(packroute: Program, clearance: float, route_count: int) -> None:
    """Three pallets across leave 5 for two gaps, and none is needed at a wall."""
    day = make_day(make_customer("A", 10, 0, 3), make_customer("B", 10, 1, 3),
                   width=245, length=243)
    result = solve_and_check(packroute, day, "--clearance", clearance, "--lifo")
    assert (result["status"], len(result["routes"])) == ("optimal", route_count)
    packroute("report", "day.json", "plan.json", "--out", "plan.sol")
    packroute("report", "day.json", "plan.sol", "--clearance", clearance, "--out", "placed.json")
    for route in result["routes"] + read_json(packroute, "placed.json")["routes"]:
        assert {(item["width"], item["length"]) for item in route["items"]} == {(80, 120)}
        assert min(get_distance(*pair) for pair in itertools.combinations(route["items"], 2)
                   ) == pytest.approx(clearance)
    process = packroute("check", "day.json", "plan.json", "--clearance", 50, status=1)
    assert "closer than --clearance 50" in process.stdout
    assert "made for other" in packroute("check", "day.json", "plan.json", "--clearance", 0).stderr


def test_a_clearance_can_make_an_order_impossible(packroute: Program) -> None:
    day = write_json(packroute, "day.json", make_day(make_customer("A", 10, 0, 6)))
    assert "without --clearance" in packroute.json("solve", day, "--clearance", 1)["reason"]
    assert "--clearance" in packroute.refusal("solve", day, "--clearance", 1e-9)


MORNING = [make_customer(f"{name}{k}", x + k, y)
           for name, x, y in (("E", 50, 0), ("N", 0, 50), ("W", -50, 0)) for k in (1, 2)]


def solve_morning(packroute: Program) -> dict[str, int]:
    """Writes morning.json, and returns the route number for each direction."""
    result = solve_and_check(packroute, make_day(*MORNING, capacity=500), "--lifo")
    write_json(packroute, "morning.json", result)
    return {route["customers"][0][0]: number for number, route in enumerate(result["routes"], 1)}


def test_a_start_plan_is_repaired(packroute: Program) -> None:
    numbers = solve_morning(packroute)
    day = make_day(*MORNING[1:], make_customer("new", 0, 52, 1), capacity=500)
    day["customers"][-2]["items"][0]["width"] = 60
    result = solve_and_check(packroute, day, "--lifo", "--start", "morning.json")
    assert result["cost"] == pytest.approx(packroute.json("solve", "day.json", "--lifo")["cost"])
    assert result["changes"][:2] == [f"Added: new (route {numbers['N']})",
                                     f"Cancelled: E1 (was on route {numbers['E']})"]
    assert result["changes"][2].startswith(f"No longer valid: route {numbers['W']} (customer W2")
    summary = packroute("solve", "day.json", "--lifo", "--start", "morning.json").stdout
    assert all(line in summary for line in result["changes"][:2])


def test_the_repair_keeps_the_routes(packroute: Program) -> None:
    """With no time to search, the result is the start plan without the cancelled order."""
    routes = [["E1", "gone", "W1"], ["E2", "N1"], ["W2", "N2"]]
    write_json(packroute, "start.json", {"routes": [{"customers": route} for route in routes]})
    day = make_day(*({**customer, "items": []} for customer in MORNING))
    result = solve_and_check(packroute, day, "--start", "start.json", "--time-limit", 0)
    assert [route["customers"] for route in result["routes"]] == [["E1", "W1"], *routes[1:]]


@pytest.mark.parametrize(("route", "expected_change"), [
    ({"vehicle": "sold", "customers": ["B"]},
     "No longer valid: route 2 (its vehicle type sold is not in the instance)"),
    ({"vehicle": "van", "customers": ["B", "C"]}, "Cancelled: C (was on route 2)")])
def test_a_route_with_an_unknown_reference_is_changed(
        packroute: Program, route: dict[str, Any], expected_change: str) -> None:
    write_json(packroute, "start.json", {"routes": [{"vehicle": "van", "customers": ["A"]}, route]})
    day = make_day(*POSSIBLE, name="van", capacity=200)
    assert solve_and_check(packroute, day, "--start", "start.json")["changes"] == [
        expected_change, "Routes with the same vehicle and stops: 1", "Changed or new routes: 2"]


@pytest.mark.parametrize("ranks", [0, 2])
def test_a_locked_route_stays_as_it_is(packroute: Program, ranks: int) -> None:
    number = solve_morning(packroute)["N"]
    morning = read_json(packroute, "morning.json")
    for item in morning["routes"][number - 1]["items"]:
        item["x"] = 240 - item["x"] - item["width"]
    write_json(packroute, "morning.json", morning)
    day = make_day(*MORNING, make_customer("new", 0, 52, 1), capacity=500)
    options = ("--lifo", "--start", "morning.json")
    unlocked = solve_and_check(packroute, day, *options)
    result = solve_and_check(packroute, day, *options, "--lock", number, ranks=ranks)
    kept, given = result["routes"][number - 1], morning["routes"][number - 1]
    assert kept.pop("locked") and sorted(map(str, kept.pop("items"))) == sorted(
        map(str, given.pop("items")))
    assert kept == given
    assert result["status"] == "optimal" and result["bound"] == result["cost"] > unlocked["cost"]
    below = packroute.json("solve", "day.json", *options, "--lock", number,
                           "--cutoff", result["cost"] - 1)
    assert (below["termination"], below["bound"]) == ("cutoff", pytest.approx(result["cost"] - 1))


def test_locks_can_leave_no_vehicle(packroute: Program) -> None:
    solve_morning(packroute)
    day = make_day(*MORNING, make_customer("new", 0, 52, 1), capacity=500, count=3)
    options = ("--lifo", "--start", "morning.json", "--lock", "3,1,2")
    assert solve_and_check(packroute, day, *options, "--allow-left-out")["left_out"] == ["new"]
    result = packroute.json("solve", "day.json", *options)
    assert result["status"] == "infeasible" and "locked routes" in result["reason"]


def test_impossible_locks_are_refused(packroute: Program) -> None:
    number = solve_morning(packroute)["E"]
    start = ("solve", "day.json", "--start", "morning.json")
    assert "needs --start" in packroute.refusal("solve", "day.json", "--lock", 1)
    assert "such as 1,4" in packroute.refusal(*start, "--lock", "1,,0")
    assert "has 3 routes" in packroute.refusal(*start, "--lock", 4)
    assert "--clearance" in packroute.refusal(*start, "--lock", number, "--clearance", 1)
    assert "capacity of 300" in packroute.refusal(*start, "--lock", number, "--capacity", 300)
    write_json(packroute, "day.json", make_day(*MORNING[1:]))
    assert f"route {number} cannot stay as it is: its customer E1" in packroute.refusal(
        *start, "--lock", number)
    write_json(packroute, "day.json", make_day(*POSSIBLE))
    assert "none of its customers" in packroute.refusal(*start)


def test_check_and_report_inherit_the_options(packroute: Program, tmp_path: Path) -> None:
    (tmp_path / "day.csv").write_text("id,x,y,width,length\ndepot,0,0,,\nA,3,4,300,100\n")
    (tmp_path / "roads.csv").write_text(",depot,A\ndepot,0,7\nA,7,0\n")
    options = ("--floor", "240x400", "--rotate", "--distances", "roads.csv")
    packroute("solve", "day.csv", *options, "--time-limit", 60, "--out", "plan.json")
    process = packroute("check", "day.csv", "plan.json")
    assert "cost 14" in process.stdout
    assert "result: --floor=240x400 --rotate --distances=roads.csv\n" in process.stderr
    packroute("report", "day.csv", "plan.json", "--out", "converted.json")
    (tmp_path / "elsewhere").mkdir()
    Program(packroute.path, tmp_path / "elsewhere")("check", "../day.csv", "../converted.json")
    assert "outside the floor" in packroute("check", "day.csv", "plan.json", "--floor", "240x250",
                                            status=1).stdout
    assert "may not rotate" in packroute("check", "day.csv", "plan.json", *options[:2],
                                         "--ignore-stored-options", status=1).stdout
    assert "replace the input" in packroute.refusal("report", "day.csv", "plan.json",
                                                    "--out", "roads.csv")


@pytest.mark.usefixtures("hard_instance")
def test_ranks_solve_a_reduction_with_shared_matrices(packroute: Program) -> None:
    """At 400 customers the distances and durations of both instances are in shared memory."""
    result = packroute.json("solve", "big.json", "--allow-left-out", "--speed", 50, "--gap", 0.99,
                            "--out", "plan.json", ranks=2)
    assert result["status"] == "feasible" and not result["left_out"]
    packroute("check", "big.json", "plan.json")
