"""The models of instrument whose stored names are words, and so are translated."""

from herbscan.models.language import N_, _

MODEL_LABELS = {
    model: model
    for model in (
        N_("Replay"),
        N_("Watched folder"),
        N_("herbscan simulator"),
        N_("ASD FieldSpec or LabSpec"),
        N_("ASD emulator"),
        N_("NIRscan Nano emulator"),
        N_("InnoSpectra NIR emulator"),
    )
}


def model_label(model: str) -> str:
    return _(model) if model in MODEL_LABELS else model
