"""A comparison's sentences and table cells, alike on the terminal and in the PDF."""

from collections.abc import Sequence

from herbscan.models.language import N_, _, sentences
from herbscan.training.compare.noise import ALPHA, FEWEST_UNITS
from herbscan.training.compare.record import Comparison, Result, TargetResults
from herbscan.training.output.pages import Cell, marked
from herbscan.training.output.text import figure_text, first_few, share_text, styled
from herbscan.training.validation.shortfalls import ORIGIN_MEAN_MARGIN

Table = tuple[list[str], list[list[Cell]]]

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
STANDINGS = {"best": N_("best"), "level": N_("within noise"), "worse": N_("worse"), "undecided": N_("cannot tell")}
MARKS = {"best": "*", "level": "=", "worse": "", "undecided": "?"}
ORIGIN_FIGURES = {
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
    """As people know it: an accuracy, or an RMSE."""
    return share_text(None if error is None else 1 - error) if target.kind == "origin" else figure_text(error)


def p_text(p_value: float | None) -> str:
    return "–" if p_value is None else "<0.001" if p_value < 0.001 else f"{p_value:.3f}"


def _toned(text: str, result: Result) -> Cell:
    return marked(text, result.standing in ("best", "worse"), "best" if result.standing == "best" else "faint")


def figures_table(record: Comparison, target: TargetResults) -> Table:
    rows: list[dict[str, Cell]] = []
    for result in target.results:
        figures, inner = result.figures, result.figures_cv
        if target.kind == "origin":
            cells = {_("CV accuracy"): styled(inner["accuracy"], ".3f")} if inner else {}
            cells |= {_(heading): styled(figures[key], ".3f") for key, heading in ORIGIN_FIGURES.items()}
        else:
            cells = _content_cells(inner, "CV") if inner else {}
            cells |= _content_cells(figures, "P" if record.test_ids else "CV")
        verdict = {"p": p_text(result.p_value), _("Standing"): _toned(_(STANDINGS[result.standing]), result)}
        rows.append({_("Recipe"): marked(result.recipe, result.standing == "best", "best"), **cells, **verdict})
    return list(rows[0]), [list(row.values()) for row in rows]


def _content_cells(figures: dict[str, float | None], ending: str) -> dict[str, str]:
    return {
        f"RMSE{ending}": figure_text(figures["rmse"]),
        f"R²{ending.lower()}": styled(figures["r2"], ".3f"),
        f"MRE{ending}": share_text(figures["mean_relative_error"]),
    }


def overview_table(contents: Sequence[TargetResults]) -> Table:
    """The RMSE of every recipe on every content."""
    rows: list[list[Cell]] = [
        [own[0].recipe, *(_toned(MARKS[one.standing] + figure_text(one.figures["rmse"]), one) for one in own)]
        for own in zip(*(target.results for target in contents), strict=True)
    ]
    rows.append([_("(guessing the mean)"), *(figure_text(one.guess_error) for one in contents)])
    if contents[0].origin_mean_error is not None:
        rows.append([_("(its origin's mean)"), *(figure_text(one.origin_mean_error) for one in contents)])
    return [_("Recipe"), *(target.name for target in contents)], rows


def overview_key() -> str:
    return _("RMSE. * best; = within noise of the best; ? cannot tell; unmarked: worse by more than noise.")


def conclusion(target: TargetResults) -> str:
    best, others = target.best_result.figures, [result for result in target.results if result.standing != "best"]
    guess, level = error_text(target, target.guess_error), [one.recipe for one in others if one.standing == "level"]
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
        verdict = ""
    elif target.units < FEWEST_UNITS:
        verdict = _(
            "Too few groups or samples were held out ({count}) to tell a difference from noise; that takes {fewest}.",
            count=target.units,
            fewest=FEWEST_UNITS,
        )
    elif len(level) == len(others):
        verdict = _("Its lead over every other recipe is within noise.")
    elif not level:
        verdict = _("Every other recipe is worse by more than noise.")
    elif len(level) > 3:
        verdict = _(
            "Worse by more than noise: {worse} of the {count} others.",
            worse=len(others) - len(level),
            count=len(others),
        )
    else:
        verdict = _("Within noise of it: {recipes}. The rest are worse.", recipes="; ".join(level))
    return sentences(lead, verdict, doubt(target))


def doubt(target: TargetResults) -> str:
    """Why even the best recipe may be of no use."""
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
    found = [finding.text() for finding in record.findings]
    if record.split in ("spxy", "kennard-stone"):
        found.append(
            _(
                "This split trains on the most unusual samples and tests on those between them, so new samples may "
                "do worse than these figures."
            )
        )
    if record.outliers:
        found.append(
            _(
                "Stahel–Donoho outliers kept out of training, but never out of testing ({count}): {ids}.",
                count=len(record.outliers),
                ids=first_few(record.outliers),
            )
        )
    for cause in dict.fromkeys(record.skipped.values()):
        recipes = first_few([recipe for recipe, own in record.skipped.items() if own == cause], "; ")
        found.append(_("Not run: {recipes}. {cause}", recipes=recipes, cause=cause))
    return found
