#!/usr/bin/env python3
"""Runs a study and prints its tables as Markdown. Without a study, lists them.

Finished runs stream to standard error and are saved, so that a study resumes where it stopped.
The exit status is 1 if a run failed, a plan was invalid or a result contradicts a reference.
"""

import argparse
import importlib
import pkgutil
import sys
from pathlib import Path

from driver.session import Session, Study

RUNS = Path(__file__).resolve().parent


def find_studies() -> dict[str, Study]:
    """Each module of studies/ names its studies in STUDIES."""
    studies: dict[str, Study] = {}
    for module in pkgutil.iter_modules([str(RUNS / "studies")]):
        studies.update(importlib.import_module(f"studies.{module.name}").STUDIES)
    return dict(sorted(studies.items()))


def parse_seeds(text: str) -> list[int]:
    if not all(word.isdecimal() for word in text.split(",")):
        raise argparse.ArgumentTypeError(f"expected seeds such as 1,2,3, not {text!r}")
    return list(dict.fromkeys(map(int, text.split(","))))


def parse_options(studies: dict[str, Study]) -> argparse.Namespace:
    listing = "".join(f"\n  {name:<18}{(study.__doc__ or '').splitlines()[0]}"
                      for name, study in studies.items())
    parser = argparse.ArgumentParser(description=__doc__, epilog="studies:" + listing,
                                     formatter_class=argparse.RawDescriptionHelpFormatter)
    add = parser.add_argument
    add("study", nargs="?", choices=studies, metavar="STUDY")
    add("--data", type=Path, metavar="DIR", help="holds khebbache/, solomon/ and the other sets")
    add("--baseline", type=Path, metavar="DIR", help="holds the baseline's solve.py and check.py")
    add("--day-generator", type=Path, metavar="FILE",
        help="a script that prints a day as JSON, given an order count and a seed")
    add("--python", default=sys.executable, metavar="PY", help="the baseline's interpreter")
    add("--jobs", type=int, default=1, metavar="N", help="runs at once, as far as cores allow")
    add("--only", default="", metavar="PATTERN", help="a regular expression for instance names")
    add("--limit", type=float, default=float("inf"), metavar="S", help="caps each time limit")
    add("--seeds", type=parse_seeds, default=[1, 2, 3], metavar="LIST",
        help="the solver's seeds in the scaling studies (default 1,2,3)")
    add("--fresh", action="store_true", help="measure again what is already saved")
    add("--program", type=Path, default=RUNS.parent / "build" / "packroute", metavar="FILE")
    add("--simulated-program", type=Path, metavar="FILE",
        help="a build with PACKROUTE_SIMULATED; by default one is made in build/smpi")
    add("--out", type=Path, default=RUNS / "out", metavar="DIR", help="for rows, plans and tables")
    options = parser.parse_args()
    if not options.study:
        parser.print_help()
        parser.exit()
    if not options.program.is_file():
        parser.error(f"{options.program} does not exist: build it, or give --program")
    if options.jobs < 1:
        parser.error("--jobs must be at least 1")
    return options


def main() -> int:
    studies = find_studies()
    options = parse_options(studies)
    session = Session(options)
    try:
        studies[options.study](session)
    except KeyboardInterrupt:
        print("\nInterrupted. The same command resumes the study.", file=sys.stderr)
        return 130
    except FileNotFoundError as error:
        print(f"{error.filename}: no such file", file=sys.stderr)
        return 2
    return session.write_report()


if __name__ == "__main__":
    sys.exit(main())
