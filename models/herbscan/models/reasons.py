"""Why an answer is withheld or needs care. Records keep the code and values, so any language can be printed later."""

from dataclasses import dataclass, field
from enum import StrEnum

from herbscan.models.product import Language


class Cause(StrEnum):
    NOT_A_NUMBER = "not_a_number"
    FLAT = "flat"
    PACKS_DISAGREE = "packs_disagree"
    ODD_PACK = "odd_pack"
    DEMO_ON_REAL_SCAN = "demo_on_real_scan"
    EMPTY_CUP = "empty_cup"
    REFLECTANCE = "reflectance"
    ABSORBANCE = "absorbance"
    OTHER_SCALE = "other_scale"
    SHIFTED_AXIS = "shifted_axis"
    NOISY = "noisy"
    TOO_WET = "too_wet"
    UNKNOWN_ORIGIN = "unknown_origin"
    UNLIKE = "unlike"
    BEYOND_RANGE = "beyond_range"
    CLOSE_ORIGINS = "close_origins"
    NOT_USABLE = "not_usable"
    NO_OWN_LIMITS = "no_own_limits"


WORDS: dict[Cause, tuple[str, str]] = {
    Cause.NOT_A_NUMBER: (
        "Scan {scan} has a gap or a value that is not a usable number at {where}. Correct it or scan again.",
        "第 {scan} 次扫描在 {where} 处缺值或数值无效。请更正或重新扫描。",
    ),
    Cause.FLAT: (
        "Scan {scan} is a flat line, so nothing was measured. Check the lamp and the cup, then scan again.",
        "第 {scan} 次扫描为一条直线，未测得信号。请检查光源和样品杯后重新扫描。",
    ),
    Cause.PACKS_DISAGREE: (
        "The scans differ {times} times as much as the method allows. Check that they are of one sample, "
        "mix it and scan again.",
        "各次扫描的差异为方法允许值的 {times} 倍。请确认为同一样品，混匀后重新扫描。",
    ),
    Cause.ODD_PACK: (
        "Scan {scan} differs from the others {times} times as much as the method allows. "
        "Mix the sample, refill the cup and scan again.",
        "第 {scan} 次扫描与其余扫描的差异为方法允许值的 {times} 倍。请混匀样品、重新装样后再扫描。",
    ),
    Cause.DEMO_ON_REAL_SCAN: (
        "This method was trained on simulated spectra and cannot judge a real instrument's scan. "
        "Train a method on your own samples.",
        "本方法由模拟光谱训练，不能判定真实仪器的扫描。请用本实验室的样品建立方法。",
    ),
    Cause.EMPTY_CUP: (
        "The cup looks empty: the product's bands are missing, most of all at {where}. Fill it and scan again.",
        "样品杯似乎是空的：未见样品的吸收带，{where} 处最明显。请装样后重新扫描。",
    ),
    Cause.REFLECTANCE: (
        "The values look like reflectance, but the method expects absorbance, log(1/R). "
        "Export absorbance, or state the signal with --signal.",
        "数据似乎是反射率，而方法需要吸光度 log(1/R)。请导出吸光度，或用 --signal 说明信号类型。",
    ),
    Cause.ABSORBANCE: (
        "The values look like absorbance, but the method was trained on reflectance. Export reflectance.",
        "数据似乎是吸光度，而方法由反射率训练。请导出反射率。",
    ),
    Cause.OTHER_SCALE: (
        "The spectrum has the right shape but is {times} times the usual size. Check its unit and the white reference.",
        "光谱形状正常，但幅度为通常的 {times} 倍。请检查数据单位和白板参比。",
    ),
    Cause.SHIFTED_AXIS: (
        "The wavelength axis looks shifted by about {shift}, clearest at {where}. "
        "Check the instrument's wavelength calibration.",
        "波长轴似乎偏移了约 {shift}，{where} 处最明显。请检查仪器的波长校准。",
    ),
    Cause.NOISY: (
        "The scan has {times} times the noise that the method allows, worst at {where}. "
        "Check the lamp and the window, take a new reference and scan again.",
        "扫描噪声为方法允许值的 {times} 倍，{where} 处最大。请检查光源和窗片，重新采集参比后再扫描。",
    ),
    Cause.TOO_WET: (
        "The sample looks too wet: its water band at {where} is stronger than the method knows. Dry it and scan again.",
        "样品似乎过湿：{where} 处的水吸收带超出方法范围。请干燥后重新扫描。",
    ),
    Cause.UNKNOWN_ORIGIN: (
        "The sample resembles the product but matches no origin that the method knows; it differs most at {where}. "
        "It may be of an unknown origin or mixed with something else. Send it to HPLC.",
        "样品与本品相似，但不符合方法中的任何产地，{where} 处差异最大。可能来自未知产地或混有他物。请送 HPLC 检测。",
    ),
    Cause.UNLIKE: (
        "The sample is unlike those that the method was trained on; it differs most at {where}. "
        "Check that it is the right product, then send it to HPLC.",
        "样品与方法的训练样品不同，{where} 处差异最大。请确认品种无误后送 HPLC 检测。",
    ),
    Cause.BEYOND_RANGE: (
        "{content} lies beyond the calibrated range, {range}. Send the sample to HPLC.",
        "{content} 超出校正范围（{range}）。请送 HPLC 检测。",
    ),
    Cause.CLOSE_ORIGINS: (
        "Two origins are close: {first} ({first_percent} %) and {second} ({second_percent} %).",
        "两个产地难以区分：{first}（{first_percent} %）与 {second}（{second_percent} %）。",
    ),
    Cause.NOT_USABLE: (
        "Withheld, because validation found the model no better than guessing: {names}.",
        "验证表明模型不优于猜测，故不予报告：{names}。",
    ),
    Cause.NO_OWN_LIMITS: (
        "No verdict: the method has example limits only. State the lab's own limits in the method's configuration.",
        "不作判定：方法中只有示例限度。请在方法配置中写明本实验室的限度。",
    ),
}


@dataclass(frozen=True, slots=True)
class Reason:
    cause: Cause
    values: dict[str, str] = field(default_factory=dict)

    def text(self, language: Language = "en") -> str:
        english, chinese = WORDS[self.cause]
        return (chinese if language == "zh" else english).format_map(self.values)
