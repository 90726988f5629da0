"""Every recipe at the usual size, with the origin and the contents that it can learn."""

from tests.benchmarks.inputs import shrunk, write_scans
from tests.benchmarks.timing import run

FIT = "herbscan-train fit known.csv --preset gastrodia -o own.hsm"
FOR_ORIGINS_ONLY = ("naive-bayes", "plsda")


def measure(large):
    write_scans("known.csv", samples := shrunk(240, least=40), labelled=True)
    for recipe in run("herbscan-train recipes").printed.split():
        option = "--origin-recipe" if recipe in FOR_ORIGINS_ONLY else "--recipe"
        yield run(FIT, option, recipe).figure(f"herbscan-train fit {option} {recipe}", f"{samples:,} samples")
