"""The plans of runs/records: those below a published cost, and those that have none."""

import json
from pathlib import Path

from driver import cases, report
from driver.cases import Case
from driver.session import Session
from driver.solves import find_violations

RECORDS = Path(__file__).resolve().parents[1] / "records"


def _read_cases(session: Session) -> dict[str, Case]:
    all_cases = [*cases.read_khebbache(session, [*range(1, 16), 360]),
                 *cases.read_khebbache_c(session, [11, 12]), *cases.read_iori_exact(session)]
    for variant in cases.IORI_VARIANTS:
        all_cases += cases.read_iori_best_known(session, variant, 12)
    return {case.name.replace(" ", "-"): case for case in all_cases}


def run_records(session: Session) -> None:
    """Verifies each kept plan, and sets its cost beside the published one."""
    known, rows = _read_cases(session), []
    for plan in sorted(RECORDS.glob("*.json")):
        case = known[plan.stem]
        if not session.is_selected(case.name):
            continue
        for violation in find_violations(session, case, plan, ours=True):
            session.add_error(f"{case.name}: {violation}")
        published = case.published if "khebbache" in case.path.parts else case.upper
        rows.append([plan.name, case.path.name, " ".join(case.options),
                     report.format_number(json.loads(plan.read_text())["cost"]),
                     report.format_number(published)])
    session.add_table(["Plan", "Instance", "Options", "Cost", "Published"], rows)


STUDIES = {
    "records": run_records,
}
