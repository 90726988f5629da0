"""What a person should look at before trusting a method. A finding keeps its code and values, for any language."""

from collections.abc import Iterable, Sequence
from enum import StrEnum
from typing import Self

from pydantic import Field

from herbscan.models.frozen import Frozen
from herbscan.models.product import Language

MOST_NAMED = 6


class Kind(StrEnum):
    """In the order in which they are reported, gravest first."""

    TRAINING_SAMPLES = "training_samples"
    NOT_USABLE = "not_usable"
    ORIGIN_NOT_USABLE = "origin_not_usable"
    SEP_EXCEEDED = "sep_exceeded"
    BIASED = "biased"
    ORIGIN_WORSE = "origin_worse"
    FALSE_PASSES = "false_passes"
    COVERAGE = "coverage"
    MANY_FLAGGED = "many_flagged"
    TRAINING_IDS = "training_ids"
    CONFOUNDED = "confounded"
    CONFOUNDED_UNGROUPED = "confounded_ungrouped"
    MISTYPED = "mistyped"
    SWAPPED = "swapped"
    SAME_SPECTRUM = "same_spectrum"
    SAME_REFERENCES = "same_references"
    ORIGIN_MEAN = "origin_mean"
    POOR_RECALL = "poor_recall"
    SKEWED = "skewed"
    WEAK = "weak"
    INVALID = "invalid"
    UNKNOWN_ORIGINS = "unknown_origins"
    UNTESTED = "untested"
    ORIGIN_UNTESTED = "origin_untested"
    SMALL_SET = "small_set"
    FEW_SAMPLES = "few_samples"
    FEW_OF_ORIGIN = "few_of_origin"
    LIMIT_UNTESTED = "limit_untested"


_CONFOUNDED = (
    "Origin is confounded with {column}: that column alone gives away the origin of {percent} % of the samples, so "
    "the model may recognise the batch or date and not the origin. Scan each origin across several of them",
    "产地与“{column}”列混杂：仅凭该列即可推知 {percent} % 样品的产地，模型识别的可能是批次或日期而非产地。"
    "请将各产地的样品分散在多个批次或日期扫描",
)

WORDS: dict[str, tuple[str, str]] = {
    Kind.TRAINING_SAMPLES: (
        "{count} of the {total} samples have spectra that the method was trained on: {names}. These figures flatter "
        "it. Validate on samples that had no part in training.",
        "{total} 个样品中有 {count} 个的光谱曾用于训练本方法：{names}。所得指标偏于乐观，请改用未参与训练的样品验证。",
    ),
    Kind.NOT_USABLE: (
        "Not usable, being no better than guessing the mean: {names}. The bench withholds such a content and gives "
        "no verdict on it.",
        "以下含量的预测不优于直接取平均值，不可用：{names}。检测时不予报告，也不作判定。",
    ),
    Kind.ORIGIN_NOT_USABLE: (
        "The origin model is not usable: its accuracy, {percent} %, is no better than chance. The bench withholds it.",
        "产地模型不可用：正确率 {percent} %，不优于随机猜测。检测时不予报告。",
    ),
    Kind.SEP_EXCEEDED: (
        "SEP exceeds its limit, so errors are larger than in training: {names}. Check the reference values and the "
        "instrument, or train again with such samples.",
        "SEP 超出限值，误差大于训练时的水平：{names}。请核对参考值和仪器，或加入此类样品重新训练。",
    ),
    Kind.BIASED: (
        "The bias is significant (positive reads high): {names}. Look for a change in the instrument, the samples or "
        "the reference procedure.",
        "偏差显著（正值表示预测偏高）：{names}。请检查仪器、样品或参考方法是否有变化。",
    ),
    Kind.ORIGIN_WORSE: (
        "Origin is right for {percent} % of these samples, against {trained} % in cross-validation. Check their "
        "labels, or train again with such samples.",
        "这些样品的产地正确率为 {percent} %，而交叉验证时为 {trained} %。请核对产地标签，或加入此类样品重新训练。",
    ),
    Kind.FALSE_PASSES: (
        "Samples beyond a limit were passed: {names}. Confirm passes near that limit by the reference procedure.",
        "有超出限度的样品被判为合格：{names}。接近限度的合格结果请用参考方法确认。",
    ),
    Kind.COVERAGE: (
        "Too few reference values lie inside the 95 % interval: {names}. Verdicts are less sure than they look.",
        "落在 95 % 区间内的参考值过少：{names}。判定的把握低于标称水平。",
    ),
    Kind.MANY_FLAGGED: (
        "{percent} % of the samples lie outside the method's domain and would get no answer. If they are good "
        "samples, train with more like them.",
        "{percent} % 的样品在方法适用范围之外，检测时不会给出结果。若它们是正常样品，请增加此类样品重新训练。",
    ),
    Kind.TRAINING_IDS: (
        "{count} of the {total} samples have the ID of a training sample: {names}. If they are the same material "
        "scanned again, these figures flatter the method.",
        "{total} 个样品中有 {count} 个与训练样品编号相同：{names}。若为同一样品的再次扫描，所得指标偏于乐观。",
    ),
    Kind.CONFOUNDED: (_CONFOUNDED[0] + ".", _CONFOUNDED[1] + "。"),
    Kind.CONFOUNDED_UNGROUPED: (
        _CONFOUNDED[0] + ", and keep each whole in validation with --group.",
        _CONFOUNDED[1] + "，并用 --group 按整批验证。",
    ),
    Kind.MISTYPED: (
        "{content} has reference values that look mistyped or misplaced (as typed → as predicted): {names}. They "
        "count in every figure here. Check them against the lab's records.",
        "{content} 的部分参考值疑似录入有误（录入值 → 预测值）：{names}。它们已计入各项指标，请与原始记录核对。",
    ),
    Kind.SWAPPED: (
        "The reference values of {content} look swapped between samples: {names}. Check them against the lab's "
        "records.",
        "{content} 的参考值疑似在样品间互换：{names}。请与原始记录核对。",
    ),
    Kind.SAME_SPECTRUM: (
        "The same spectrum stands under several IDs: {names}. No copy was used to predict another, but each counts "
        "as a sample. Check which ID is right.",
        "同一光谱出现在多个编号下：{names}。副本之间未互相用于预测，但各计为一个样品。请核实正确的编号。",
    ),
    Kind.SAME_REFERENCES: (
        "{count} samples share all their reference values with another sample. If they are portions of one batch, "
        "these figures flatter the method: name the batch column with --group.",
        "{count} 个样品的全部参考值与其他样品相同。若它们取自同一批次，所得指标偏于乐观：请用 --group 指定批次列。",
    ),
    Kind.ORIGIN_MEAN: (
        "Predicted no better than by guessing its origin's mean (the model's RMSE / that guess's): {names}. The "
        "model may only recognise the origin, and miss a poor lot.",
        "以下含量的预测不优于直接取产地平均值（模型的 RMSE / 产地平均值的 RMSE）：{names}。"
        "模型可能只识别了产地，会漏掉劣质批次。",
    ),
    Kind.POOR_RECALL: (
        "These origins are more often missed than found (right / samples): {names}. Do not rely on the model for them.",
        "以下产地判错多于判对（判对数 / 样品数）：{names}。请勿依赖模型对它们的判定。",
    ),
    Kind.SKEWED: (
        "The slope differs from 1, so the error depends on the level: {names}. Take care at the ends of the range.",
        "斜率显著偏离 1，误差随含量高低而变：{names}。量程两端的结果请谨慎使用。",
    ),
    Kind.WEAK: (
        "Too weak even for rough screening, with RPD under 2: {names}. Expect wide intervals and many samples to "
        "confirm.",
        "RPD 低于 2，尚不足以用于粗筛：{names}。区间会较宽，需确认的样品会较多。",
    ),
    Kind.INVALID: (
        "Left out of every figure, because the bench refuses their scans ({count} of {total} samples): {names}.",
        "以下样品的扫描无效，未计入任何指标（{total} 个中的 {count} 个）：{names}。",
    ),
    Kind.UNKNOWN_ORIGINS: (
        "Origins that the method does not know: {names}. It flagged {flagged} of these {count} samples and would "
        "give the rest a wrong origin. They are left out of the origin figures.",
        "方法中没有以下产地：{names}。这 {count} 个样品中有 {flagged} 个被标记，其余会被判为错误的产地。"
        "它们未计入产地指标。",
    ),
    Kind.UNTESTED: (
        "Not tested, for lack of reference values: {names}. Add their columns, or give a sheet with --reference.",
        "以下含量缺少参考值，未经检验：{names}。请添加相应的列，或用 --reference 提供参考值表。",
    ),
    Kind.ORIGIN_UNTESTED: (
        "Origin was not tested: no sample is labelled with one that the method knows. Name the column with --origin.",
        "产地未经检验：没有样品标有方法已知的产地。请用 --origin 指定产地列。",
    ),
    Kind.SMALL_SET: (
        "There are too few samples ({count}) to tell how often good ones are flagged. Use at least {fewest}.",
        "样品过少（{count} 个），无法估计正常样品被标记的比例。至少需要 {fewest} 个。",
    ),
    Kind.FEW_SAMPLES: (
        "There are too few samples for reliable figures: {names}. SEP needs at least {fewest}.",
        "样品过少，指标不可靠：{names}。计算 SEP 至少需要 {fewest} 个。",
    ),
    Kind.FEW_OF_ORIGIN: (
        "There are too few samples to judge these origins: {names}. Collect at least {fewest} of each.",
        "以下产地的样品过少，无法评价：{names}。每个产地至少需要 {fewest} 个。",
    ),
    Kind.LIMIT_UNTESTED: (
        "Not validated at its limit, since no answered sample lay beyond it: {names}. Add samples that should fail.",
        "以下含量未在限度处得到验证，因为给出结果的样品均未超出限度：{names}。请加入应判不合格的样品。",
    ),
}


class Finding(Frozen):
    kind: str
    message: str  # in English
    values: dict[str, str] = Field(default_factory=dict)
    contents: tuple[str, ...] = ()
    samples: tuple[str, ...] = ()

    @classmethod
    def of(cls, kind: Kind, *, contents: Iterable[str] = (), samples: Iterable[str] = (), **values: object) -> Self:
        texts = {name: str(value) for name, value in values.items()}
        message = WORDS[kind][0].format_map(texts)
        return cls(kind=kind.value, message=message, values=texts, contents=tuple(contents), samples=tuple(samples))

    def text(self, language: Language) -> str:
        try:
            return WORDS[self.kind][1].format_map(self.values) if language == "zh" else self.message
        except KeyError:  # worded by another release: in English rather than not at all
            return self.message


def gravest_first(findings: Iterable[Finding]) -> tuple[Finding, ...]:
    return tuple(sorted(findings, key=lambda finding: list(Kind).index(Kind(finding.kind))))


def first_few(names: Sequence[str], joint: str = ", ") -> str:
    """Without words, so that it fits a sentence in any language."""
    return joint.join(names[:MOST_NAMED]) + (f" … (+{len(names) - MOST_NAMED})" if names[MOST_NAMED:] else "")


def percent(share: float) -> str:
    return f"{100 * share:.0f}"
