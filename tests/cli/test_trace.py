"""--trace, and its section of the report."""

import itertools
import json
import re
from pathlib import Path
from typing import Any

import pytest
from conftest import EXAMPLES, ROOT, Program

SMALL = EXAMPLES / "small.json"
# Without these techniques the tree has some hundreds of nodes.
TREE = (ROOT / "tests/fixtures/tree.json", "--threads", 1,
        "--without", "subset-rows,capacity-cuts,strong-branching,ruin-recreate,diving")


def select_events(trace: Any, category: str, rank: int | None = None) -> list[Any]:
    return [event for event in trace["traceEvents"]
            if event["cat"] == category and rank in (None, event["pid"])]


@pytest.mark.parametrize("ranks", [0, 3])
def test_trace_agrees_with_the_result(packroute: Program, tmp_path: Path, ranks: int) -> None:
    result = packroute.json("solve", *TREE, "--trace", "t.json", "--out", "r.html", ranks=ranks)
    trace = json.loads((tmp_path / "t.json").read_text())
    summary = trace["otherData"]
    assert summary["ranks"] == len(result["ranks"]) == max(ranks, 1)
    for rank, stats in enumerate(result["ranks"]):
        slices = select_events(trace, "phase", rank)
        assert all(a["ts"] + a["dur"] == b["ts"] for a, b in itertools.pairwise(slices))
        merged_phases = [{key: value for key, value in event["args"].items() if key != "node"}
                         for event in slices]
        pricing_microseconds = sum(
            event["dur"] - sum(merged.values()) if event["name"] == "pricing"
            else merged.get("pricing", 0) for event, merged in zip(slices, merged_phases))
        # Each number in a slice is rounded to a microsecond.
        assert pricing_microseconds == pytest.approx(1e6 * stats["seconds"]["pricing"],
                                                     abs=5 * len(slices))
        messages = [event for event in select_events(trace, "message", rank) if event["ph"] == "i"]
        assert len(messages) == stats["messages"]
        assert sum(event["args"]["bytes"] for event in messages) == stats["bytes_sent"]

    assert summary["nodes"] >= result["stats"]["nodes"] > 3
    nodes = {event["args"]["node"]: event["args"] for event in select_events(trace, "node")}
    assert all(number == 1 or node["parent"] < number for number, node in nodes.items())
    assert all("node" in event["args"] for event in select_events(trace, "task"))
    path = select_events(trace, "critical_path")
    assert path[0]["args"]["node"] == 1 and len(path) == summary["critical_path"]["nodes"] > 1
    assert all(a["ts"] + a["dur"] <= b["ts"] for a, b in itertools.pairwise(path))

    report = (tmp_path / "r.html").read_text()
    assert re.findall(r">rank (\d+)<", report) == [str(rank) for rank in range(max(ranks, 1))]
    assert f"<dt>Idle share</dt><dd>{round(100 * summary['idle_share'])}%" in report
    assert report.count("<rect class='critical'") == len(path)


def test_tracing_does_not_change_the_search(packroute: Program, tmp_path: Path) -> None:
    plain = packroute.json("solve", SMALL, "--threads", 1, "--out", "r.html")
    assert "Ranks over time" not in (tmp_path / "r.html").read_text()
    traced = packroute.json("solve", SMALL, "--threads", 1, "--trace", "t.json")
    assert (traced["routes"], traced["stats"]["effort"]) == (plain["routes"],
                                                             plain["stats"]["effort"])


def test_run_without_nodes_has_no_critical_path(packroute: Program, tmp_path: Path) -> None:
    packroute("solve", SMALL, "--heuristic", "--trace", "t.json", "--out", "r.html")
    summary = json.loads((tmp_path / "t.json").read_text())["otherData"]
    assert summary["critical_path"]["nodes"] == 0 and summary["background_heuristic_share"] > 0
    report = (tmp_path / "r.html").read_text()
    assert "Idle share" in report and "Critical path" not in report


def test_unusable_paths_are_refused(packroute: Program, tmp_path: Path) -> None:
    (tmp_path / "day.json").write_bytes(SMALL.read_bytes())
    solve = ("solve", "day.json", "--trace")
    assert "would replace the input" in packroute.refusal(*solve, "day.json")
    assert "--out and --trace" in packroute.refusal(*solve, "t.json", "--out", "t.json")
    assert "--trace and --checkpoint" in packroute.refusal(*solve, "t", "--checkpoint", "t")
    assert "missing/t.json" in packroute.refusal(*solve, "missing/t.json", ranks=2)
    (tmp_path / "damaged.h5").write_text("no checkpoint")
    packroute.refusal(*solve, "t.json", "--checkpoint", "damaged.h5", "--resume", ranks=2)
    assert not (tmp_path / "t.json").exists()


def test_result_survives_a_failed_trace(packroute: Program) -> None:
    process = packroute("solve", SMALL, "--json", "--trace", "/dev/full", ranks=2, status=1)
    assert json.loads(process.stdout)["status"] == "optimal" and "/dev/full" in process.stderr
