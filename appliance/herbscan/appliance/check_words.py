"""The fixed words of the gates, the control chart and the qualification record, in English and Chinese.

A gate's code with `_do` after it is the next action.
"""

_QUALIFY = ("Qualify the instrument.", "请进行仪器性能确认。")
_CHECK = ("Scan the check sample.", "请扫描核查样品。")
_NEVER_QUALIFIED = ("The instrument has not been qualified yet.", "仪器尚未进行性能确认。")
_NEVER_CHECKED = ("No check sample has been scanned yet.", "尚未扫描核查样品。")

CHECK_WORDS: dict[str, tuple[str, str]] = {
    "gates": ("Instrument checks", "仪器检查"),
    "warm_up": ("Warm-up", "预热"),
    "qualification": ("Qualification", "性能确认"),
    "check_sample": ("Check sample", "核查样品"),
    "reference": ("Reference", "参比"),
    "no_gate": ("Not applied to a simulator, emulator or replay.", "模拟器、仿真器或回放不适用。"),
    "gate_off": ("Switched off by the lab.", "实验室已关闭此项检查。"),
    "by_own_software": ("Left to the instrument's own software.", "由仪器自带软件负责。"),
    "no_method_to_check": ("Not applied until the lab has a method of its own.", "实验室建立自己的方法之前不适用。"),
    "lamp_warm": ("Lamp on since {since}.", "光源自 {since} 起点亮。"),
    "no_warm_up": ("This instrument needs none.", "本仪器无需预热。"),
    "lamp_unknown": (
        "The instrument has not answered lately, so its lamp may have been off.",
        "仪器近期无应答记录，光源可能曾被关闭。",
    ),
    "lamp_unknown_do": ("See that it is on, and connect again.", "请确认仪器已开启，然后重新连接。"),
    "lamp_cold": ("The lamp is warming up, since {since}.", "光源自 {since} 起预热中。"),
    "lamp_cold_do": ("Wait {left} min.", "请等待 {left} 分钟。"),
    "reference_age": ("{age} min old at the first pack.", "第一次装样时已采集 {age} 分钟。"),
    "qualified": (
        "Passed on {day} (no. {number}), valid until {until}.",
        "{day} 通过（编号 {number}），有效期至 {until}。",
    ),
    "qualified_outside": (
        "Passed outside herbscan, as stated on {day} (no. {number}), valid until {until}.",
        "据 {day} 的声明已在本软件之外通过（编号 {number}），有效期至 {until}。",
    ),
    "never_qualified": _NEVER_QUALIFIED,
    "never_qualified_do": (
        "Qualify it before {until}; results say so until then.",
        "请在 {until} 之前完成；此前的结果均会注明。",
    ),
    "never_qualified_late": _NEVER_QUALIFIED,
    "never_qualified_late_do": _QUALIFY,
    "qualification_failed": (
        "The qualification of {day} (no. {number}) failed.",
        "{day} 的性能确认（编号 {number}）未通过。",
    ),
    "qualification_failed_do": ("Cure the fault, then qualify again.", "请排除故障后重新确认。"),
    "qualification_due": ("The qualification of {day} is no longer valid.", "{day} 的性能确认已失效。"),
    "qualification_due_do": _QUALIFY,
    "serviced_since": ("The instrument was serviced or moved on {day}.", "仪器于 {day} 经过维修或搬动。"),
    "serviced_since_do": _QUALIFY,
    "never_checked": _NEVER_CHECKED,
    "never_checked_do": (
        "Start before {until}; results say so until then.",
        "请在 {until} 之前开始；此前的结果均会注明。",
    ),
    "never_checked_late": _NEVER_CHECKED,
    "never_checked_late_do": _CHECK,
    "check_due": ("The daily check is due.", "需进行每日核查。"),
    "check_due_do": _CHECK,
    "check_alarm": ("The check of {time} raised an alarm for {names}.", "{time} 的核查中 {names} 触发报警。"),
    "check_alarm_do": ("Tell QA, who records the cause.", "请通知 QA 记录原因。"),
    "check_in_control": ("In control at {time}.", "{time} 处于受控状态。"),
    "check_warning": ("Beyond a warning line at {time}, with no alarm.", "{time} 超出警告线，未触发报警。"),
    "check_provisional": (
        "Within provisional lines at {time}; baseline {done} of {needed}.",
        "{time} 在暂定控制线之内；基线 {done}/{needed}。",
    ),
    "in_control": ("In control", "受控"),
    "warning": ("Warning", "警告"),
    "alarm": ("Alarm", "报警"),
    "beyond_warning": ("beyond a warning line", "超出警告线"),
    "beyond_action": ("beyond an action line", "超出行动线"),
    "two_of_three": ("two of three beyond a warning line", "连续三点中两点超出警告线"),
    "long_run": ("a long run on one side", "连续多点位于中心线同侧"),
    "unchecked": ("CHECKS PENDING", "检查未完成"),
    "unchecked_note": ("The instrument is still being set up.", "仪器仍在启用阶段。"),
    "repacked": (
        "Scan {odd} did not agree with the others and was replaced by scan {new}; both are on record.",
        "第 {odd} 次扫描与其余扫描不一致，已由第 {new} 次扫描替代；两者均已保存。",
    ),
    "few_scans": (
        "The answer rests on {scans} of the {usual} scans that the method expects.",
        "本结果仅依据 {scans} 次扫描，而方法要求 {usual} 次。",
    ),
    "averaged": ("{taken}, of which {counted} count", "{taken}（计入 {counted} 次）"),
    "replaced": ("replaced", "已替代"),
    "qualification_title": ("Qualification record", "性能确认记录"),
    "record_number": ("Record no.", "记录编号"),
    "practice_note": ("Practice only: this qualifies no real instrument.", "仅供练习，不构成任何真实仪器的性能确认。"),
    "passed": ("Passed", "通过"),
    "failed": ("Failed", "未通过"),
    "all_within": ("All {count} figures are within the lab's tolerances.", "全部 {count} 项指标均在实验室的允差之内。"),
    "some_beyond": (
        "Beyond the lab's tolerances: {beyond} of {count} figures.",
        "{count} 项指标中有 {beyond} 项超出实验室的允差。",
    ),
    "stated_outside": ("Tested outside herbscan, as stated: {note}", "据声明已在本软件之外测试：{note}"),
    "test": ("Test", "项目"),
    "where": ("At", "位置"),
    "found": ("Found", "实测"),
    "tolerance": ("Tolerance", "允差"),
    "not_found": ("not found", "未检出"),
    "band": ("Band position", "波长准确度"),
    "slope": ("Linearity, slope", "光度线性，斜率"),
    "intercept": ("Linearity, intercept", "光度线性，截距"),
    "bright_noise_mean": ("High-flux noise, mean", "高通量噪声，均值"),
    "bright_noise_worst": ("High-flux noise, worst", "高通量噪声，最大值"),
    "dim_noise_mean": ("Low-flux noise, mean", "低通量噪声，均值"),
    "dim_noise_worst": ("Low-flux noise, worst", "低通量噪声，最大值"),
    "range": ("Range", "波长范围"),
    "wavelength_standard": ("Wavelength standard", "波长标准物质"),
    "grey_standards": ("Grey standards", "灰度标准板"),
    "standard_until": ("{serial}, valid until {day}", "{serial}，有效期至 {day}"),
    "visible_untested": ("No band below 700 nm was tested.", "未测试 700 nm 以下的波长准确度。"),
    "bands_untested": (
        "Outside the instrument's range, and not tested: {bands} nm.",
        "超出仪器范围，未测试：{bands} nm。",
    ),
    "qualification_how": (
        "A band's position is its centre of gravity above half its height. Linearity is the line of observed against "
        "certified absorbance. Noise is the RMS, in each 100 nm, of one scan against another of the white tile (high "
        "flux) or of the darkest grey (low flux). The tolerances are the lab's own settings; this record is no "
        "statement of compliance with a pharmacopoeia or standard.",
        "谱带位置取半高以上部分的重心。线性为实测吸光度对标准值的回归直线。噪声为白板（高通量）或最暗灰度板（低通量）"
        "两次扫描之差在每 100 nm 内的均方根。允差由实验室自行设定；本记录不表示符合任何药典或标准。",
    ),
    "end_of_record": ("End of this record", "本记录结束"),
}
