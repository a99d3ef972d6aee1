"""The operating rules in every input format, with optima worked out by hand."""

import json
from typing import Any

import pytest
from conftest import Program


def make_line_instance(**vehicle: Any) -> dict[str, Any]:
    """Customers a and b at 10 and 20 on a line from the depot."""
    return {"fleet": [vehicle], "depot": {"x": 0, "y": 0},
            "customers": [{"id": "a", "x": 10, "y": 0}, {"id": "b", "x": 20, "y": 0}]}


def write_file(packroute: Program, name: str, content: object) -> str:
    text = content if isinstance(content, str) else json.dumps(content)
    (packroute.directory / name).write_text(text)
    return name


def solve_and_check(packroute: Program, name: str, *options: object) -> Any:
    result = packroute.json("solve", name, *options)
    assert result["status"] == "optimal"
    packroute("check", name, write_file(packroute, "result.json", result), *options)
    return result


@pytest.mark.parametrize(("vehicle", "options", "expected_cost"), [
    ({"open": True}, [], 20),
    ({}, ["--open-routes"], 20),
    ({"distance_cost": 0.5, "duration_cost": 2, "fixed_cost": 1}, [], 101),
    ({}, ["--distance-cost", 0, "--duration-cost", 2, "--fixed-cost", 1], 81),
    ({"duration_cost": 1, "due": 50, "break": {"duration": 7, "ready": 15, "due": 25}}, [], 87),
    ({"duration_cost": 1, "due": 55, "break": {"duration": 7, "ready": 15, "due": 25}}, [], 80),
])
def test_costs(packroute: Program, vehicle: dict[str, Any], options: list[object],
               expected_cost: float) -> None:
    name = write_file(packroute, "line.json", make_line_instance(**vehicle))
    assert solve_and_check(packroute, name, *options)["cost"] == expected_cost


@pytest.mark.parametrize(("vehicle", "expected_text"), [
    ({"max_distance": 39}, "a distance of at least 40, but max_distance is 39"),
    ({"max_duration": 39}, "takes at least 40, but max_duration is 39"),
    ({"ready": 5, "due": 44}, "before the shift ends at 44"),
])
def test_reason_names_the_rule(packroute: Program, vehicle: dict[str, Any],
                               expected_text: str) -> None:
    result = packroute.json("solve", write_file(packroute, "line.json",
                                                make_line_instance(**vehicle)))
    assert result["status"] == "infeasible"
    assert "customer b" in result["reason"] and expected_text in result["reason"]


@pytest.mark.parametrize(("vehicle", "expected_text"), [
    ({"max_distance": 39}, "distance of 40 exceeds max_distance"),
    ({"max_duration": 39}, "duration of 40 exceeds max_duration"),
    ({"due": 39}, "after the end of its shift"),
    ({"due": 46, "break": {"duration": 7, "ready": 15, "due": 25}}, "room for the break"),
])
def test_check_names_the_rule(packroute: Program, vehicle: dict[str, Any],
                              expected_text: str) -> None:
    name = write_file(packroute, "line.json", make_line_instance(**vehicle))
    plan = write_file(packroute, "plan.sol", "Route #1: 1 2\n")
    assert expected_text in packroute("check", name, plan, status=1).stdout


def test_later_window_shortens_the_route(packroute: Program) -> None:
    instance = make_line_instance(max_duration=40, count=1)
    instance["customers"][0]["windows"] = [[10, 12], [100, 110]]
    instance["customers"][1].update(ready=115, due=118)
    (route,) = solve_and_check(packroute, write_file(packroute, "line.json", instance))["routes"]
    assert (route["departure"], route["duration"], route["starts"]) == (95, 40, [105, 115])


def test_matrices_list_the_depots_first(packroute: Program) -> None:
    instance = {"depots": [{"id": "north"}, {"id": "south"}], "customers": [{"id": "a"}],
                "fleet": [{"depot": "south", "end_depot": "north"}],
                "distances": [[0, 1, 2], [4, 0, 8], [16, 32, 0]]}
    assert solve_and_check(packroute, write_file(packroute, "two.json", instance))["cost"] == 24


@pytest.mark.parametrize(("vehicle", "customer", "expected_text"), [
    ({"depot": "x"}, {}, "no depot has that id"),
    ({"open": True, "end_depot": "depot"}, {}, "an open route can have no end_depot"),
    ({"break": {"duration": 5}}, {}, "a break needs"),
    ({"max_duration": 0}, {}, "max_duration is 0"),
    ({"ready": 9, "due": 8}, {}, "the shift ends before it starts"),
    ({}, {"vehicles": ["van"]}, "no vehicle type has that name"),
    ({}, {"windows": [[1, 2]], "due": 3}, "takes the place of ready and due"),
    ({}, {"windows": [[1, 2, 3]]}, "must be a pair"),
    ({}, {"windows": [[2 * k, 2 * k + 1] for k in range(9)]}, "more than the limit of 8"),
])
def test_bad_rules_are_refused(packroute: Program, vehicle: dict[str, Any],
                               customer: dict[str, Any], expected_text: str) -> None:
    instance = make_line_instance(**vehicle)
    instance["customers"][0].update(customer)
    assert expected_text in packroute.refusal("solve", write_file(packroute, "bad.json", instance))


ORDERS = """id,x,y,ready,due,ready2,due2,width (cm),length (cm),count,stack,vehicles,address
depot,0,0,06:00,18:00,,,,,,,,
a,10,0,05:00,06:05,14:00,15:00,100,100,5,3,van,1 Main St
b,20,0,08:00,09:00,,,100,100,1,,van;truck,
"""


def test_order_sheet_with_fleet_file(packroute: Program) -> None:
    """Five items in stacks of three fill the van, and only the second window of a is reachable."""
    orders = write_file(packroute, "orders.csv", ORDERS)
    fleet = write_file(packroute, "fleet.csv",
                       "name,count,width (m),length (m),distance_cost,max_duration (h)\n"
                       "van,1,1,2,1,1\ntruck,1,2,6,2,\n")
    result = solve_and_check(packroute, orders, "--fleet", fleet)
    routes = {route["vehicle"]: route for route in result["routes"]}
    assert result["cost"] == 100 and routes["van"]["starts"] == [14 * 60]
    write_file(packroute, "fleet.csv", "name,count,colour\nvan,1,red\n")
    assert "unknown column" in packroute.refusal("solve", orders, "--fleet", fleet)


VRPLIB = """TYPE: MDVRP
DIMENSION: 4
VEHICLES: 3
EDGE_WEIGHT_TYPE: EUC_2D
NODE_COORD_SECTION
1 0 0
2 100 0
3 10 0
4 80 0
VEHICLES_DEPOT_SECTION
1 1
2 1
3 2
VEHICLES_UNIT_DISTANCE_COST_SECTION
1 1
2 1
3 2
VEHICLES_ALLOWED_CLIENTS_SECTION
1 3
2 3
3 3 4
DEPOT_SECTION
1
2
EOF
"""


def test_sol_numbers_routes_by_vehicle(packroute: Program) -> None:
    name = write_file(packroute, "fleet.vrp", VRPLIB)
    packroute("solve", name, "--out", "plan.sol")
    expected = "Route #1: 2\nRoute #2:\nRoute #3: 3\nCost 100\n"
    assert (packroute.directory / "plan.sol").read_text() == expected
    scaled = write_file(packroute, "scaled.sol", expected.replace("100", "100000"))
    packroute("check", name, scaled)
    swapped = write_file(packroute, "swapped.sol", "Route #1: 3\nRoute #3: 2\n")
    assert "does not admit" in packroute("check", name, swapped, status=1).stdout


def test_vrplib_distance_counts_service_times(packroute: Program) -> None:
    text = ("DIMENSION: 3\nDISTANCE: 49\nSERVICE_TIME: 5\nEDGE_WEIGHT_TYPE: EUC_2D\n"
            "NODE_COORD_SECTION\n1 0 0\n2 10 0\n3 20 0\nDEPOT_SECTION\n1\nEOF\n")
    assert solve_and_check(packroute, write_file(packroute, "limit.vrp", text))["cost"] == 60


def test_cordeau_layout(packroute: Program) -> None:
    text = ("2 1 2 2\n0 10\n50 10\n1 10 0 0 6 1 2 1 2\n2 80 0 5 6 1 2 1 2\n"
            "3 0 0 0 0 0 0\n4 100 0 0 0 0 0\n")
    assert solve_and_check(packroute, write_file(packroute, "p00", text))["cost"] == 60


def test_generated_rules_on_several_ranks(packroute: Program) -> None:
    packroute("generate", "--rules", "--customers", 12, "--lifo", "--out", "rules.json")
    instance = json.loads((packroute.directory / "rules.json").read_text())
    assert len(instance["depots"]) == 2 and len(instance["customers"]) == 12
    assert all("x" in depot for depot in instance["depots"]) and "distances" not in instance
    expected_cost = solve_and_check(packroute, "rules.json")["cost"]
    result = packroute.json("solve", "rules.json", "--checkpoint", "search.h5", ranks=3)
    assert result["cost"] == pytest.approx(expected_cost)
    resumed = packroute.json("solve", "rules.json", "--checkpoint", "search.h5", "--resume")
    assert resumed["cost"] == pytest.approx(expected_cost)
