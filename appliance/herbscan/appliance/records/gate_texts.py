"""The message for each code of a gate finding, and the next action where there is one.

Stored results hold these codes.
"""

from herbscan.models.language import N_

TEXTS = {
    "no_gate": N_("Not applied to a simulator, emulator or replay."),
    "gate_off": N_("Switched off by the lab."),
    "by_own_software": N_("Left to the instrument's own software."),
    "no_method_to_check": N_("Not applied until the lab has a method of its own."),
    "no_spectra": N_("Not applied to measurements that are not spectra."),
    "lamp_warm": N_("Lamp on since {since}."),
    "no_warm_up": N_("This instrument needs none."),
    "lamp_unknown": N_("The instrument has not answered lately, so its lamp may have been off."),
    "lamp_cold": N_("The lamp is warming up, since {since}."),
    "reference_age": N_("{age} min old at the first pack."),
    "qualified": N_("Passed on {day} (no. {number}), valid until {until}."),
    "qualified_outside": N_("Passed outside herbscan, as stated on {day} (no. {number}), valid until {until}."),
    "never_qualified": N_("The instrument has not been qualified yet."),
    "never_qualified_late": N_("The instrument has not been qualified yet."),
    "qualification_failed": N_("The qualification of {day} (no. {number}) failed."),
    "qualification_due": N_("The qualification of {day} is no longer valid."),
    "serviced_since": N_("The instrument was serviced or moved on {day}."),
    "never_checked": N_("No check sample has been scanned yet."),
    "never_checked_late": N_("No check sample has been scanned yet."),
    "check_due": N_("The daily check is due."),
    "check_alarm": N_("The check of {time} raised an alarm for {names}."),
    "check_in_control": N_("In control at {time}."),
    "check_warning": N_("Beyond a warning line at {time}, with no alarm."),
    "check_provisional": N_("Within provisional lines at {time}; baseline {done} of {needed}."),
}
ACTIONS = {
    "lamp_unknown": N_("See that it is on, and connect again."),
    "lamp_cold": N_("Wait {left} min."),
    "never_qualified": N_("Qualify it before {until}; results say so until then."),
    "never_qualified_late": N_("Qualify the instrument."),
    "qualification_failed": N_("Cure the fault, then qualify again."),
    "qualification_due": N_("Qualify the instrument."),
    "serviced_since": N_("Qualify the instrument."),
    "never_checked": N_("Start before {until}; results say so until then."),
    "never_checked_late": N_("Scan the check sample."),
    "check_due": N_("Scan the check sample."),
    "check_alarm": N_("Tell QA, who records the cause."),
}
