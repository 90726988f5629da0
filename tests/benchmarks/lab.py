"""Every command that works on a lab, once each and in the order of a day's work, in a lab with accounts."""

import json
import os
from pathlib import Path

from herbscan.models.method_file import load_method
from tests.appliance.staff import PASSWORD
from tests.benchmarks.inputs import draws, sizes, write_scans
from tests.benchmarks.labs import BIG_LOT, BIG_LOT_SAMPLES, fill_lab
from tests.benchmarks.timing import call, run

LOT_REPORT = f"herbscan report --lot {BIG_LOT} -o lot.pdf"
DAY = (
    (
        "op",
        "herbscan doctor --bundle support.zip",
        "herbscan instrument",
        "herbscan worklist worklist.csv",
        "herbscan scan W-1 --yes",
        "herbscan scan {signed_sample} --rescan Damp --instrument sim:?origin=DJ --yes",
        "herbscan collect C-1 --set spring --yes",
        "herbscan sets spring --simulated -o set.csv",
    ),
    (
        "qa",
        "herbscan results",
        "herbscan results --json",
        f"herbscan results --lot {BIG_LOT} --last 20",
        "herbscan show 1",
        "herbscan queue",
        "herbscan hold {unsigned} --reason Query",
        "herbscan release {unsigned} --reason Answered",
        "herbscan sign {unsigned}",
        "herbscan count {rescan} --reason Dried",
        "herbscan amend 1 --supplier Other --reason Mistyped",
        "herbscan report 2 -o one.pdf",
        LOT_REPORT,
        "herbscan report --reprint R2 -o lot.pdf",
        "herbscan reports",
        "herbscan hplc list --practice -o request.xlsx",
        "herbscan hplc import hplc.csv --practice --yes",
        f"herbscan hplc lot {BIG_LOT} --practice",
        "herbscan hplc chart --practice",
        "herbscan suppliers --practice",
        "herbscan lims folder . --practice",
        "herbscan lims send --practice",
        "herbscan lims list --practice",
        "herbscan recompute --all",
        "herbscan limits practice_gates=on warm_up_min=0 --reason Practice",
        "herbscan check --yes",
        "herbscan qualify --instrument sim:?fault=shifted_axis --yes -o out.pdf",
        "herbscan override --reason Urgent",
        "herbscan impact --practice",
        "herbscan impact {failure} --practice --hold",
        "herbscan impact {failure} --practice --rest --decide accept --reason Small",
    ),
    ("admin", "herbscan methods submit first.hsm", "herbscan methods submit second.hsm"),
    (
        "qa",
        "herbscan methods",
        "herbscan methods compare {first}",
        "herbscan methods approve {first}",
        "herbscan methods approve {second}",
        "herbscan methods use {second}",
        "herbscan methods rollback {first} --reason Worse",
        "herbscan methods retire {first} --reason Old",
        "herbscan trail --sample S-1",
        "herbscan trail --last 0 --json",
        "herbscan trail --by admin -o trail.pdf",
        "herbscan verify",
    ),
    (
        "admin",
        "herbscan letterhead --name Simulated",
        "herbscan users add new",
        "herbscan users list",
        "herbscan users change new --role qa",
        "herbscan users disable new",
        "herbscan users enable new",
        "herbscan users unlock new",
        "herbscan users reset new",
        "herbscan users language en",
        "herbscan users idle-lock 30",
        "herbscan backup lab.hsbackup",
        "herbscan restore lab.hsbackup",
        "herbscan users password",
    ),
)
COMMANDS = tuple(line for _user, *lines in DAY for line in lines)
LOGGED_IN = """
from herbscan.appliance.lab.store import Lab
from herbscan.appliance.reports.issuing import issue, of_lot, of_results
lab = Lab({folder!r})
lab.access.log_in("qa", {password!r})
"""
REPORT_S, LOT_REPORT_S = 0.3, 5


def measure(large):
    methods = _train_two_methods()
    for count in sizes(200, large, least=50):
        folder, size = f"lab{count}", f"{count:,} results"
        results = fill_lab(folder, count)
        _write_sheets(results)
        yield from _reports(folder, size)
        signed = next(result for result in results[2:] if result.signed)
        unsigned = [str(result.id) for result in results if not result.signed and not result.flags]
        blanks = {"signed_sample": signed.sample_id, "rescan": count + 2, "unsigned": " ".join(unsigned), **methods}
        for user, *lines in DAY:
            for line in lines:
                if "{failure}" in line and "failure" not in blanks:
                    listed = _run_as(user, "herbscan impact --practice --json", folder).printed
                    blanks["failure"] = json.loads(listed)[0]["failure_id"]
                done = _run_as(user, line.format(**blanks), f"{folder}-restored" if " restore " in line else folder)
                yield done.figure(line, size, at_most=LOT_REPORT_S if line == LOT_REPORT else None)


def _run_as(user, line, folder):
    login = {"HERBSCAN_USER": user, "HERBSCAN_PASSWORD": PASSWORD, "HERBSCAN_NEW_PASSWORD": f"not {PASSWORD}"}
    return run(line, "--lab", folder, env=os.environ | login)


def _train_two_methods():
    hashes = {}
    for name in "first", "second":
        write_scans(f"{name}.csv", 60, labelled=True)
        run(f"herbscan-train fit {name}.csv --preset gastrodia --recipe pls -o {name}.hsm")
        hashes[name] = load_method(f"{name}.hsm").sha256
    return hashes


def _write_sheets(results):
    """As many samples to come as there have been, and HPLC values that agree with the answers to one in two."""
    coming = [f"W-{result.id},{result.lot}-next,{result.supplier}" for result in results]
    Path("worklist.csv").write_text("\n".join(["sample_id,lot,supplier", *coming]), encoding="utf-8")
    rng, assays = draws("hplc"), []
    for row in (result.row() for result in results[::2]):
        if row["GA"] and row["HA"]:
            assays.append(f"{row['sample_id']},{row['GA'] * rng.normal(1, 0.02):.3f},{row['HA']:.3f}")
    Path("hplc.csv").write_text("\n".join(["sample_id,GA (mg/g),HA (mg/g)", *assays]), encoding="utf-8")


def _reports(folder, size):
    """Without starting and logging in, as for someone at the window; each is its process's first report."""
    setup = LOGGED_IN.format(folder=folder, password=PASSWORD)
    one = call("issue(lab, of_results(lab, [3]), 'zh')", setup)
    yield one.figure("Issuing a report of one result", size, at_most=REPORT_S)
    lot = call(f"issue(lab, of_lot(lab, {BIG_LOT!r}), 'zh')", setup)
    yield lot.figure(f"Issuing a report of a lot of {BIG_LOT_SAMPLES}", size, at_most=LOT_REPORT_S)
