"""solve: options, errors and results."""

import copy
import gc
import html
import json
import pickle
import re
import subprocess
import sys
from concurrent.futures import ThreadPoolExecutor

import pytest
from conftest import PROGRAM, SMALL

import packroute


def run_program(*arguments):
    return subprocess.run([PROGRAM, *arguments], capture_output=True, text=True, check=False)


def test_result_equals_that_of_the_program():
    expected = json.loads(
        run_program("solve", SMALL, "--lifo", "--threads", "1", "--json", "--quiet").stdout)
    result = packroute.solve(SMALL, lifo=True, threads=1)
    assert (result.status, result.termination, result.failure) == ("optimal", "completed", None)
    assert (result.cost, result.bound) == (expected["cost"], expected["bound"])
    assert result.to_dict().keys() == expected.keys()
    assert [route.to_dict() for route in result.routes] == expected["routes"]
    assert result.routes[0].customers == expected["routes"][0]["customers"]
    assert result.routes[0]["return"] == expected["routes"][0]["return"]
    assert result.routes[0].items[0].width == expected["routes"][0]["items"][0]["width"]
    assert result.run["version"] == packroute.__version__


def test_keywords_are_the_options_of_the_program():
    sections = re.split(r"^(?=\S)", run_program("solve", "--help").stdout, flags=re.MULTILINE)
    text = "".join(section for section in sections if not section.startswith("Output"))
    names = set(re.findall(r"^  --([\w-]+)", text, re.MULTILINE)) - {"help"}
    assert {name.replace("-", "_") for name in names} == set(packroute.describe_options())


def test_keyword_values_are_formatted_as_arguments():
    result = packroute.solve(
        SMALL, rotate=True, lifo=False, gap=None, floor=(180, 330.5), capacity=float("inf"),
        without=["enumeration", "subset-rows"], time_limit=60, model=[])
    assert result.run["arguments"] == [
        "--rotate", "--floor=180x330.5", "--capacity=inf", "--without=enumeration,subset-rows",
        "--time-limit=60"]


def test_error_message_equals_that_of_the_program(tmp_path):
    path = tmp_path / "bad.json"
    path.write_text('{"customers": 3}')
    with pytest.raises(ValueError) as caught:
        packroute.solve(path)
    assert run_program("solve", path).stderr == f"packroute: {caught.value}\n"


@pytest.mark.parametrize(("options", "message"), [
    ({"time_limt": None}, "time_limt: unknown option; did you mean time_limit"),
    ({"time_limit": -1}, "--time-limit '-1': expected a number"),
    ({"threads": True}, "--threads: expected N, not True"),
    ({"lifo": "no"}, "--lifo: expected True or False"),
    ({"resume": True}, "--resume needs --checkpoint"),
    ({"round": "none\0"}, "null character"),
    ({"set": {"no_such_parameter": 1}}, "--set 'no_such_parameter=1': unknown parameter"),
])
def test_bad_option_raises_value_error(options, message):
    with pytest.raises(ValueError, match=message):
        packroute.solve(SMALL, **options)


def test_infeasible_instance_is_a_result():
    result = packroute.solve(SMALL, capacity=100)
    assert (result.status, result.cost, result.routes) == ("infeasible", None, [])
    assert result.reason
    assert result.to_dataframe("items").empty


def test_failed_final_checkpoint_keeps_the_plan(tmp_path, hard_instance):
    directory = tmp_path / "checkpoints"
    directory.mkdir()

    def move_directory(progress):
        if progress.cost is not None and directory.exists():
            directory.rename(tmp_path / "moved")
        return progress.cost is None

    with pytest.warns(RuntimeWarning, match="state.h5"):
        result = packroute.solve(
            hard_instance, checkpoint=directory / "state.h5", progress=move_directory)
    assert result.routes and "state.h5" in result.failure


def test_result_is_accepted_as_start():
    first = packroute.solve(SMALL)
    second = packroute.solve(SMALL, start=first, lock=[1])
    locked = [route.customers for route in second.routes if "locked" in route]
    assert locked == [first.routes[0].customers]


def test_dataframes_list_stops_routes_and_items():
    result = packroute.solve(SMALL, capacity=500, allow_left_out=True)
    stops = result.to_dataframe()
    served = [customer for route in result.routes for customer in route.customers]
    assert list(stops["customer"]) == [*served, "Grocer"]
    assert list(stops["route"].isna()) == [False] * 4 + [True]
    assert list(stops["start"][:4]) == [start for route in result.routes for start in route.starts]
    assert result.to_dataframe("routes")["distance"].sum() == pytest.approx(result.cost)
    assert len(result.to_dataframe("items")) == 8
    with pytest.raises(ValueError, match="table: expected"):
        result.to_dataframe("drivers")


def test_written_files_pass_the_check(tmp_path):
    result = copy.deepcopy(packroute.solve(SMALL))
    gc.collect()  # the copy must keep the library's result alive
    result.write(tmp_path / "plan.json")
    assert run_program("check", SMALL, tmp_path / "plan.json").returncode == 0
    result.write(tmp_path / "plan.html")
    (document,) = re.findall(r'srcdoc="([^"]*)"', result._repr_html_())
    assert html.unescape(document) == (tmp_path / "plan.html").read_text()
    with pytest.raises(ValueError, match="plan.docx"):
        result.write(tmp_path / "plan.docx")


def test_unpickled_result_keeps_its_data_and_refuses_to_write(tmp_path):
    result = packroute.solve(SMALL)
    unpickled = pickle.loads(pickle.dumps(result))
    assert unpickled.to_dataframe().equals(result.to_dataframe())
    assert unpickled._repr_html_() is None
    with pytest.raises(RuntimeError, match="unpickled"):
        unpickled.write(tmp_path / "plan.json")


def test_threads_solve_concurrently():
    with ThreadPoolExecutor(3) as executor:
        costs = set(executor.map(lambda _: packroute.solve(SMALL).cost, range(6)))
    assert costs == {packroute.solve(SMALL).cost}


def test_optional_dependencies_are_not_imported():
    code = ("import sys, packroute; packroute.solve(sys.argv[1]);"
            "print(sorted({'pandas', 'numpy', 'mpi4py'} & set(sys.modules)))")
    assert subprocess.check_output([sys.executable, "-c", code, SMALL], text=True) == "[]\n"


def test_trace_is_written_and_reaches_the_report(tmp_path):
    result = packroute.solve(SMALL, trace=tmp_path / "trace.json")
    assert json.loads((tmp_path / "trace.json").read_text())["otherData"]["nodes"] >= 1
    result.write(tmp_path / "plan.html")
    assert "Ranks over time" in (tmp_path / "plan.html").read_text()
