"""What `compare` and `explore` cost beyond their learners, at the usual size and at ten times that.

python -m tests.benchmarks.compare
"""

import tempfile
import time
from pathlib import Path

from herbscan.training.compare.comparison import compare
from herbscan.training.compare.plan import Plan
from herbscan.training.compare.report import comparison_report
from herbscan.training.explore.exploration import explore
from herbscan.training.explore.report import exploration_report
from tests.training.studies import study_of
from tests.training.tables import made_up_table

RECIPES = ("pls:chain=raw", "pls:chain=snv", "pls:chain=d1")


def timed(title, work, *arguments, **options):
    started = time.process_time()
    result = work(*arguments, **options)
    print(f"  {title:<28}{time.process_time() - started:6.2f} s")
    return result


def main():
    for samples in (300, 3000):
        print(f"{samples} made-up samples, processor time")
        with tempfile.TemporaryDirectory() as folder:
            study = study_of(Path(folder), made_up_table(samples), "site", ["oil", "water"])
        for split in ("folds", "spxy"):
            plan = Plan(RECIPES, without=("auto",), split=split, outliers="adjusted")
            comparison = timed(f"compare, {split}", compare, study, plan)
        timed("its PDF", comparison_report(study.product, comparison).pdf)
        timed("explore, PCA", explore, study, wanted_maps=())
        exploration = timed("explore, PCA and t-SNE", explore, study, wanted_maps=["tsne"])
        timed("its PDF", exploration_report(study.product, exploration).pdf)


if __name__ == "__main__":
    main()
