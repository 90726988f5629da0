"""The fixed words of a result and its report, in English and Chinese."""

from herbscan.appliance.check_words import CHECK_WORDS
from herbscan.models.product import Language

WORDS: dict[str, tuple[str, str]] = CHECK_WORDS | {
    "pass": ("Pass", "合格"),
    "confirm": ("Confirm by HPLC", "需HPLC确认"),
    "fail": ("Fail", "不合格"),
    "measured": ("Measured", "已测定"),
    "recognised": ("Recognised", "已识别"),
    "unknown": ("No verdict", "无法判定"),
    "invalid": ("Invalid", "无效"),
    "incomplete": ("Incomplete", "未完成"),
    "why_pass": ("Each 95 % interval lies inside its limit.", "各项 95 % 区间均在限度之内。"),
    "why_confirm": (
        "{names}: the 95 % interval crosses the limit. Send the sample to HPLC.",
        "{names}：95 % 区间跨越限度。请送 HPLC 检测。",
    ),
    "why_fail": (
        "{names}: the whole 95 % interval lies outside the limit. Set the sample aside and tell QA.",
        "{names}：95 % 区间完全在限度之外。请隔离样品并通知 QA。",
    ),
    "why_no_limits": (
        "The method knows this kind of sample. It has no limits, so there is no verdict.",
        "样品在方法适用范围内。方法未设限度，故不作判定。",
    ),
    "why_withheld": (
        "A content that has a limit is withheld. Send the sample to HPLC.",
        "设有限度的含量未予报告。请送 HPLC 检测。",
    ),
    "why_incomplete": (
        "Scans on record: {scans} of {planned}. Scan the sample again.",
        "已完成并保存 {scans}/{planned} 次扫描。请重新扫描样品。",
    ),
    "cancelled": ("The scan was cancelled.", "扫描已取消。"),
    "consistent": ("consistent with the scan", "与扫描结果一致"),
    "inconsistent": ("not consistent with the scan", "与扫描结果不一致"),
    "inconclusive": ("the scan is inconclusive", "扫描结果无法确定"),
    "not_covered": ("not covered by this method", "不在本方法范围内"),
    "rounded_sums": (
        "Sums are calculated before rounding, so they can differ from the parts as shown.",
        "合计按未修约值计算，可能与所示各项之和略有差异。",
    ),
    "example_limits": ("The limits are examples, for practice only.", "所用限度仅为示例，供练习使用。"),
    "dried": ("dried basis", "按干燥品计"),
    "as is": ("as is", "按原样计"),
    "unstated": ("basis not stated", "计量基准未注明"),
    "wavelength": ("Wavelength (nm)", "波长 (nm)"),
    "wavenumber": ("Wavenumber (cm⁻¹)", "波数 (cm⁻¹)"),
    "raman_shift": ("Raman shift (cm⁻¹)", "拉曼位移 (cm⁻¹)"),
    "unstated_axis": ("Axis (unit not stated)", "横轴（单位未注明）"),
    "features": ("Feature number", "特征序号"),
    "absorbance": ("Absorbance", "吸光度"),
    "signal": ("Signal", "信号"),
    "normal_band": ("Normal for the method", "方法的正常范围"),
    "title": ("Test report", "检测报告"),
    "no_lab_name": ("Laboratory not named", "未设置实验室名称"),
    "result": ("Result", "结果"),
    "result_number": ("Result no.", "结果编号"),
    "sample": ("Sample", "样品编号"),
    "tested": ("Tested", "检测时间"),
    "issued": ("Issued", "报告时间"),
    "method": ("Method", "方法"),
    "method_version": ("{name}, version {version}", "{name}，版本 {version}"),
    "method_hash": ("Method SHA-256", "方法 SHA-256"),
    "reference_procedure": ("Calibrated against", "参比方法"),
    "instrument": ("Instrument", "仪器"),
    "scans": ("Scans", "扫描次数"),
    "scan": ("Scan", "扫描"),
    "attempt": ("{scans}; attempt {attempt} of {attempts}", "{scans}；第 {attempt} 次检测，共 {attempts} 次"),
    "origin": ("Origin", "产地"),
    "found_origin": ("Origin found", "判别产地"),
    "probability": ("probability", "概率"),
    "declared_origin": ("Declared origin", "申报产地"),
    "domain_score": ("Domain score", "适用域得分"),
    "domain_rule": ("above 1 is outside the method", "大于 1 即超出方法范围"),
    "contents": ("Contents", "含量"),
    "content": ("Content", "项目"),
    "unit": ("Unit", "单位"),
    "interval": ("95 % interval", "95 % 区间"),
    "limit": ("Limit", "限度"),
    "verdict": ("Verdict", "判定"),
    "spectrum": ("Spectrum", "光谱"),
    "simulated": ("SIMULATED", "模拟"),
    "simulated_note": (
        "Simulated spectra or method: this says nothing about a real sample.",
        "光谱或方法为模拟所得，本页不代表任何真实样品。",
    ),
    "draft": ("DRAFT", "草稿"),
    "draft_note": ("Not reviewed or signed.", "未经审核和签署。"),
    "decision_rule": (
        "Decision rule: pass if each 95 % interval lies wholly inside its limit, fail if one lies wholly outside, "
        "otherwise confirm by HPLC. Unrounded values decide.",
        "判定规则：各项 95 % 区间完全在限度之内为合格，任一项完全在限度之外为不合格，其余需 HPLC 确认。"
        "判定使用未修约值。",
    ),
    "scope": (
        "Results are predicted from spectra, not measured by HPLC or another reference procedure. They relate only "
        "to the sample as received, and are no statement that a lot meets a pharmacopoeia or standard.",
        "结果由光谱预测，并非 HPLC 或其他参比方法实测。结果仅与收到的样品有关，不表示该批次符合药典或标准。",
    ),
    "declared_note": (
        "The declared origin was supplied with the sample and takes no part in the prediction.",
        "申报产地随样品提供，不参与预测。",
    ),
    "tested_by": ("Tested by, date", "检测人、日期"),
    "reviewed_by": ("Reviewed by, date", "审核人、日期"),
    "end": ("End of this result", "本结果结束"),
}


def word(key: str, language: Language = "en", **values: object) -> str:
    english, chinese = WORDS[key]
    text = chinese if language == "zh" else english
    return text.format_map(values) if values else text
