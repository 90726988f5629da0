"""The report's tables of contents' figures."""

from herbscan.models.product import Product
from herbscan.training.validation.record import Validation
from herbscan.training.validation.report.wording import Cell, Section, Wording, marked, share_text
from herbscan.training.validation.statistics import figure_text

Row = dict[str, Cell]


def _table(key: str, rows: list[Row], say: Wording) -> Section | None:
    if not rows:
        return None
    filled = [heading for heading in rows[0] if any(row[heading] != "–" for row in rows)]
    cells = [[row[heading] for heading in filled] for row in rows]
    return say.section("table", key, note=say(f"{key}_note"), headings=filled, rows=cells)


def errors(product: Product, record: Validation, say: Wording) -> Section | None:
    rmse, sep = ("RMSECV", "SECV") if record.folds else ("RMSEP", "SEP")
    rows: list[Row] = [
        {
            say("content"): marked(say.with_unit(named), not content.usable),
            "n": f"{figures.samples:,}",
            rmse: figure_text(figures.rmsep),
            sep: marked(figure_text(figures.sep), content.sep_limit and figures.sep > content.sep_limit),
            say("sep_limit"): figure_text(content.sep_limit),
            say("bias"): marked(figure_text(figures.bias, signed=True), figures.is_biased),
            say("bias_limit"): "±" + figure_text(figures.bias_limit),
            say("slope"): marked(figure_text(figures.slope), figures.is_skewed),
            say("intercept"): figure_text(figures.intercept),
            "R²": f"{figures.r2:.3f}",
            "RPD": "–" if figures.rpd is None else f"{figures.rpd:.1f}",
            say("outliers"): str(figures.outliers),
            say("without"): figure_text(figures.rmsep_without_outliers if figures.outliers else None),
        }
        for named, content in zip(product.contents, record.contents.values(), strict=True)
        if (figures := content.statistics)
    ]
    return _table("errors", rows, say)


def intervals(product: Product, record: Validation, say: Wording) -> Section | None:
    rows: list[Row] = [
        {
            say("content"): marked(say.with_unit(named), not content.usable),
            say("inside"): share_text(content.coverage),
            say("width"): figure_text(content.median_width),
            say("answered"): figure_text(content.rmsep_answered),
            say("own"): figure_text(content.rmse_cv),
            say("pls"): figure_text(content.pls_rmse_cv),
            say("origin_mean"): figure_text(content.origin_mean_rmse_cv),
        }
        for named, content in zip(product.contents, record.contents.values(), strict=True)
    ]
    return _table("intervals", rows, say)


def limits(product: Product, record: Validation, say: Wording) -> Section | None:
    rows: list[Row] = []
    for named, content in zip(product.contents, record.contents.values(), strict=True):
        if check := content.limit:
            bounds = [f"{sign} {at:g}" for sign, at in (("≥", check.low), ("≤", check.high)) if at is not None]
            false_passes = str(check.false_passes) if check.samples_outside else say("not_validated")
            rows.append(
                {
                    say("content"): say.with_unit(named),
                    say("limit"): ", ".join(bounds) + (say("example") if check.example else ""),
                    say("beyond"): str(check.samples_outside),
                    say("pass"): str(check.passed),
                    say("confirm"): str(check.to_confirm),
                    say("fail"): str(check.failed),
                    say("false_passes"): marked(false_passes, false_passes != "0"),
                    say("false_fails"): str(check.false_fails),
                    say("near"): str(check.samples_near),
                    say("bias_near"): figure_text(check.bias_near, signed=True),
                }
            )
    return _table("limits", rows, say)
