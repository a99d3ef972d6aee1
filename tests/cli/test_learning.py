"""generate, sample and train, and the use of what they make."""

import json
import random
from pathlib import Path

import pytest
from conftest import ROOT, Program

FIXTURES = ROOT / "tests" / "fixtures"


def generate_instances(packroute: Program, *options: object) -> list[Path]:
    packroute("generate", "--count", 6, "--customers", 12, "--class", 2, "--out", "set", *options)
    return sorted((packroute.directory / "set").iterdir())


def predict_loads(packroute: Program, loads: str, *options: object) -> list[str]:
    (packroute.directory / "queries.txt").write_text(loads)
    lines = packroute("pack", "queries.txt", "--json", "--predict", *options).stdout.splitlines()
    return [json.loads(line)["predicted"] for line in lines]


def test_generate_follows_its_seed_and_options(packroute: Program) -> None:
    options = ("generate", "--geography", "c", "--horizon", "short", "--class", "pallets",
               "--floor", "2.45x13.6", "--customers", 4, "--lifo")
    text = packroute(*options).stdout
    assert text == packroute(*options).stdout != packroute(*options, "--seed", 2).stdout
    instance = json.loads(text)
    assert instance["fleet"] == [{"width": 2.45, "length": 13.6}] and instance["lifo"]
    assert instance["depot"]["due"] == 1236
    assert [customer["service"] for customer in instance["customers"]] == [90] * 4


def test_a_trained_model_keeps_the_optimum(packroute: Program) -> None:
    files = generate_instances(packroute)
    packroute("sample", *files, "--out", "columns.h5")
    packroute("sample", *files, "--draw", "--out", "drawn.h5")
    trained = packroute.json("train", "columns.h5", "drawn.h5", "--epochs", 8, "--out", "own.h5")
    assert len(trained["losses"]) == 8
    assert trained["losses"][-1]["training"] < trained["losses"][0]["training"]
    assert sum(sum(row.values()) for row in trained["confusion"].values()) == trained["test_loads"]
    plain = packroute.json("solve", files[0], "--learned", "none", "--checking", "pure")
    own = packroute.json("solve", files[0], "--model", "own.h5", "--checking", "integrated")
    assert own["status"] == "optimal" and own["cost"] == pytest.approx(plain["cost"])
    assert plain["run"]["options"]["learned"] == []
    assert "predictor" in own["run"]["options"]["learned"]
    assert "trained for loads with neither" in packroute.refusal(
        "solve", files[0], "--lifo", "--model", "own.h5")


def test_the_predictor_is_on_by_default_and_learns_from_whole_solves(packroute: Program) -> None:
    files = generate_instances(packroute, "--lifo")
    assert "undecided" in packroute("sample", *files, "--solve", "--out", "checks.h5").stdout
    trained = packroute.json("train", "checks.h5", "--features", "sequence", "--hidden", 16,
                             "--epochs", 8, "--out", "own.h5")
    assert trained["losses"][-1]["training"] < trained["losses"][0]["training"]
    plain, default, own = (packroute.json("solve", files[0], *options) for options in (
        ("--learned", "none"), (), ("--model", "own.h5", "--set", "predictor.min_work=0")))
    assert default["run"]["options"]["learned"] == ["predictor"]
    assert default["cost"] == pytest.approx(plain["cost"]) == own["cost"]
    assert own["stats"]["exact_checks"] != plain["stats"]["exact_checks"]
    assert "--solve" in packroute.refusal("sample", *files, "--solve", "--draw", "--out", "x.h5")


def test_samples_are_true_and_the_same_on_any_number_of_ranks(packroute: Program) -> None:
    files = generate_instances(packroute, "--rotate")
    packroute("sample", *files, "--out", "one.txt")
    packroute("sample", *files, "--out", "four.txt", ranks=4)
    text = (packroute.directory / "one.txt").read_text()
    assert text == (packroute.directory / "four.txt").read_text()
    labels = [line.split()[0] for line in text.splitlines()]
    answers = packroute("pack", "one.txt", "--rotate", "--json").stdout.splitlines()
    assert [json.loads(line)["answer"] for line in answers] == labels
    assert set(labels) == {"fits", "no"}


def test_sample_warns_of_what_it_does_not_read(packroute: Program) -> None:
    (packroute.directory / "day.csv").write_text(
        "id,x,y,width,length,rotaet\nd,0,0\nA,1,1,2,3,yes\nB,2,2,3,2,no\n")
    done = packroute("sample", "day.csv", "--floor", "4x4", "--draw", "--out", "loads.txt")
    assert 'columns not used: "rotaet"' in done.stderr


@pytest.mark.parametrize("options", [
    ("--method", "area"), ("--method", "logistic", "--features", "paper", "--rate", 1),
    ("--features", "paper", "--optimiser", "sgd", "--rate", 0.05), ()])
def test_each_method_learns_a_known_rule(packroute: Program, options: tuple[object, ...]) -> None:
    """These labels are synthetic: a load of one item fits if it covers less than half the floor."""
    draw = random.Random(1)
    sizes = [(draw.randint(50, 100), draw.randint(1, 100)) for _ in range(600)]
    (packroute.directory / "rule.txt").write_text("".join(
        f"{'fits' if w * h < 5000 else 'no'} 100 100 1 {w} {h}\n" for w, h in sizes))
    trained = packroute.json("train", "rule.txt", "--epochs", 60, "--out", "rule.h5", *options)
    assert trained["test_accuracy"] > 0.9
    assert predict_loads(packroute, "? 100 100 1 70 30\n? 100 100 1 90 90\n",
                         "--model", "rule.h5") == ["fits", "no"]


def test_deferred_checking_saves_checks_and_keeps_the_optimum(packroute: Program) -> None:
    """ICGA saves the checks of loads that fit, which most of class 4 do."""
    files = generate_instances(packroute, "--class", 4)
    runs = {checking: [packroute.json("solve", file, "--checking", checking) for file in files]
            for checking in ("pure", "integrated", "lazy")}
    checks = {checking: sum(result["stats"]["exact_checks"] for result in results)
              for checking, results in runs.items()}
    assert checks["pure"] > max(checks["integrated"], checks["lazy"])
    for checking, results in runs.items():
        for result, pure in zip(results, runs["pure"]):
            assert result["run"]["options"]["checking"] == checking
            assert result["status"] == "optimal" and result["cost"] == pytest.approx(pure["cost"])


def test_the_forest_gives_strip_its_reference(packroute: Program) -> None:
    trained = packroute.json("train", "--kind", "forest", "--examples", 800, "--trees", 10,
                             "--out", "forest.h5")
    assert trained["test_rmse"] < trained["constant_rmse"] < trained["area_bound_rmse"]
    (packroute.directory / "strip.txt").write_text("6\n20\n" + "1 12 5\n" * 6)
    assert packroute.json("strip", "strip.txt")["reference"] == pytest.approx(30, abs=4)
    assert packroute.json("strip", "strip.txt", "--model", "forest.h5")["reference"] > 18
    assert "reference" not in packroute.json("strip", "strip.txt", "--learned", "none")


def test_the_benders_model_trains_and_loads(packroute: Program) -> None:
    trained = packroute.json("train", "--kind", "benders", "--examples", 10, "--out", "cuts.h5")
    assert trained["hindsight_work_ratio"] <= min(1, trained["work_ratio"])
    assert predict_loads(packroute, "? 20 10 1 5 5\n", "--model", "cuts.h5") == ["fits"]


def test_files_of_format_1_still_open(packroute: Program) -> None:
    trained = packroute.json("train", FIXTURES / "samples-1.h5", "--epochs", 1, "--out", "new.h5")
    assert sum(trained[f"{part}_loads"] for part in ("training", "validation", "test")) == 30
    models = [word for kind in ("predictor", "forest", "benders")
              for word in ("--model", FIXTURES / f"{kind}-1.h5")]
    assert predict_loads(packroute, "? 20 10 2 5 5 6 3\n? 20 10 3 12 6 9 6 10 5\n", *models) == [
        "fits", "no"]


@pytest.mark.parametrize("arguments, reason", [
    ("generate --count 2", "--count needs --out"),
    ("generate --floor 2.4555x3", "at most three decimals"),
    ("generate --customers 5000 --items 11", "at most 50000"),
    ("sample lifo.json", "needs --out"),
    ("sample lifo.json --out lifo.json", "lifo.json"),
    ("sample lifo.json --out loads.txt", "save them as .h5"),
    ("sample lifo.json plain.json --out loads.h5", "plain.json: its loading rules are 'plain'"),
    ("sample plain.json --out nowhere/loads.h5", "cannot write it"),
    ("train --out model.h5", "needs a file of labelled loads"),
    ("train two.txt --out model.h5", "2 loads from 2"),
    ("train two.txt --out two.txt", "would overwrite"),
    ("train two.txt --kind forest --out model.h5", "takes no file"),
    ("train two.txt --built-in --out model.h5", "--built-in needs --kind"),
    ("train two.txt --hidden 8,0 --out model.h5", "--hidden"),
    ("train samples.h5 --lifo --out model.h5", "against the options"),
    ("train cut.h5 --out model.h5", "cut.h5: damaged"),
    ("pack two.txt --model cut.h5", "cut.h5: damaged"),
    ("pack two.txt --model samples.h5", "a samples file, not a model file"),
    ("pack two.txt --learned oracle", "'oracle' is no model"),
])
def test_refusals(packroute: Program, arguments: str, reason: str) -> None:
    samples = (FIXTURES / "samples-1.h5").read_bytes()
    (packroute.directory / "samples.h5").write_bytes(samples)
    (packroute.directory / "cut.h5").write_bytes(samples[:-1])
    (packroute.directory / "two.txt").write_text("fits 20 10 1 5 5\nno 20 10 2 11 6 11 6\n")
    if arguments.startswith("sample"):
        packroute("generate", "--customers", 3, "--out", "plain.json")
        packroute("generate", "--customers", 3, "--lifo", "--out", "lifo.json")
    assert reason in packroute.refusal(*arguments.split())
    assert not (packroute.directory / "model.h5").exists()
