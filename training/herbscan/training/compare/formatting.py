"""Formats a comparison as sentences and table cells, for both the terminal and the PDF."""

from collections.abc import Sequence

from herbscan.models.language import N_, _, sentences
from herbscan.training.compare.record import Comparison, RecipeResult, TargetResults
from herbscan.training.compare.significance import MIN_UNITS
from herbscan.training.output.pages import ReportCell, marked
from herbscan.training.output.text import figure_text, first_few, number_text, share_text
from herbscan.training.statistics import ALPHA
from herbscan.training.validation.performance_checks import ORIGIN_MEAN_MARGIN

TextTable = tuple[list[str], list[list[ReportCell]]]

SPLITS = {
    "folds": N_("Nested {rounds}-fold cross-validation"),
    "monte-carlo": N_("Monte Carlo cross-validation, {rounds} rounds"),
    "random": N_("{count} test samples, drawn at random"),
    "spxy": N_("{count} test samples, by SPXY"),
    "kennard-stone": N_("{count} test samples, by Kennard–Stone"),
    "duplex": N_("{count} test samples, by DUPLEX"),
    "column": N_("{count} test samples, named in a column"),
    "groups": N_("{count} test samples, of the named groups"),
}
RANK_TEXTS = {"best": N_("best"), "level": N_("within noise"), "worse": N_("worse"), "undecided": N_("cannot tell")}
RANK_MARKS = {"best": "*", "level": "=", "worse": "", "undecided": "?"}
ORIGIN_METRICS = {
    "accuracy": N_("Accuracy"),
    "precision": N_("Precision"),
    "recall": N_("Recall (sensitivity)"),
    "f1": "F1",
    "specificity": N_("Specificity"),
    "auc": "AUC",
    "kappa": "Kappa",
}


def split_text(record: Comparison) -> str:
    return _(SPLITS[record.split], rounds=record.rounds, count=len(record.test_ids))


def error_text(target: TargetResults, error: float | None) -> str:
    """Format an error in its familiar form: an accuracy for the origin, or an RMSE."""
    return share_text(None if error is None else 1 - error) if target.kind == "origin" else figure_text(error)


def p_text(p_value: float | None) -> str:
    return "–" if p_value is None else "<0.001" if p_value < 0.001 else f"{p_value:.3f}"


def _rank_cell(text: str, result: RecipeResult) -> ReportCell:
    return marked(text, result.standing in ("best", "worse"), "best" if result.standing == "best" else "faint")


def metrics_table(record: Comparison, target: TargetResults) -> TextTable:
    """Tabulate every recipe's metrics and rank on one target."""
    rows: list[dict[str, ReportCell]] = []
    for result in target.results:
        figures, inner = result.figures, result.figures_cv
        if target.kind == "origin":
            cells = {_("CV accuracy"): number_text(inner["accuracy"], ".3f")} if inner else {}
            cells |= {_(heading): number_text(figures[key], ".3f") for key, heading in ORIGIN_METRICS.items()}
        else:
            cells = _content_cells(inner, "CV") if inner else {}
            cells |= _content_cells(figures, "P" if record.test_ids else "CV")
        ranking = {"p": p_text(result.p_value), _("Standing"): _rank_cell(_(RANK_TEXTS[result.standing]), result)}
        rows.append({_("Recipe"): marked(result.recipe, result.standing == "best", "best"), **cells, **ranking})
    return list(rows[0]), [list(row.values()) for row in rows]


def _content_cells(figures: dict[str, float | None], suffix: str) -> dict[str, str]:
    return {
        f"RMSE{suffix}": figure_text(figures["rmse"]),
        f"R²{suffix.lower()}": number_text(figures["r2"], ".3f"),
        f"MRE{suffix}": share_text(figures["mean_relative_error"]),
    }


def overview_table(contents: Sequence[TargetResults]) -> TextTable:
    """Tabulate the RMSE of every recipe on every content."""
    rows: list[list[ReportCell]] = [
        [
            results[0].recipe,
            *(
                _rank_cell(RANK_MARKS[result.standing] + figure_text(result.figures["rmse"]), result)
                for result in results
            ),
        ]
        for results in zip(*(target.results for target in contents), strict=True)
    ]
    rows.append([_("(guessing the mean)"), *(figure_text(target.guess_error) for target in contents)])
    if contents[0].origin_mean_error is not None:
        rows.append([_("(its origin's mean)"), *(figure_text(target.origin_mean_error) for target in contents)])
    return [_("Recipe"), *(target.name for target in contents)], rows


def overview_key() -> str:
    return _("RMSE. * best; = within noise of the best; ? cannot tell; unmarked: worse by more than noise.")


def conclusion(target: TargetResults) -> str:
    """Say which recipe is best on a target, and which others are within noise of it."""
    best, others = target.best_result.figures, [result for result in target.results if result.standing != "best"]
    guess, within_noise = (
        error_text(target, target.guess_error),
        [result.recipe for result in others if result.standing == "level"],
    )
    if target.kind == "origin":
        lead = _(
            "Best: {recipe}, {share} right (guessing: {guess}).",
            recipe=target.best,
            share=share_text(best["accuracy"]),
            guess=guess,
        )
    else:
        lead = _(
            "Best: {recipe}, RMSE {rmse} (guessing: {guess}).",
            recipe=target.best,
            rmse=figure_text(best["rmse"]),
            guess=guess,
        )
    if not others:
        significance = ""
    elif target.units < MIN_UNITS:
        significance = _(
            "Too few groups or samples were held out ({count}) to tell a difference from noise; that takes {fewest}.",
            count=target.units,
            fewest=MIN_UNITS,
        )
    elif len(within_noise) == len(others):
        significance = _("Its lead over every other recipe is within noise.")
    elif not within_noise:
        significance = _("Every other recipe is worse by more than noise.")
    elif len(within_noise) > 3:
        significance = _(
            "Worse by more than noise: {worse} of the {count} others.",
            worse=len(others) - len(within_noise),
            count=len(others),
        )
    else:
        significance = _("Within noise of it: {recipes}. The rest are worse.", recipes="; ".join(within_noise))
    return sentences(lead, significance, caveat(target))


def caveat(target: TargetResults) -> str:
    """Say why even the best recipe may be of no use, or return ""."""
    best = target.best_result.figures
    error = 1 - (best["accuracy"] or 0) if target.kind == "origin" else best["rmse"] or 0
    if error >= target.guess_error - 1e-12:
        return _("No recipe is better than guessing.")
    if (r2 := best.get("r2")) is not None and r2 <= 0:
        return _("Even its R² is not above zero: no recipe tells these samples apart.")
    if target.origin_mean_error is not None and error > ORIGIN_MEAN_MARGIN * target.origin_mean_error:
        return _(
            "The mean of a sample's origin does about as well ({rmse}): the models may only recognise the origin.",
            rmse=figure_text(target.origin_mean_error),
        )
    return ""


def method_text(record: Comparison) -> str:
    if record.groups:
        return _(
            "Differences are tested group by group, at {alpha:.0%} for all pairs of recipes on all targets together.",
            alpha=ALPHA,
        )
    return _(
        "Differences are tested sample by sample, at {alpha:.0%} for all pairs of recipes on all targets together.",
        alpha=ALPHA,
    )


def remarks(record: Comparison) -> list[str]:
    """List the findings and other cautions that a reader of the comparison needs."""
    lines = [finding.text() for finding in record.findings]
    if record.split in ("spxy", "kennard-stone"):
        lines.append(
            _(
                "This split trains on the most unusual samples and tests on those between them, so new samples may "
                "do worse than these figures."
            )
        )
    if record.outliers:
        lines.append(
            _(
                "Stahel–Donoho outliers kept out of training, but never out of testing ({count}): {ids}.",
                count=len(record.outliers),
                ids=first_few(record.outliers),
            )
        )
    for cause in dict.fromkeys(record.skipped.values()):
        recipes = first_few([recipe for recipe, reason in record.skipped.items() if reason == cause], "; ")
        lines.append(_("Not run: {recipes}. {cause}", recipes=recipes, cause=cause))
    return lines
