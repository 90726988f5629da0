"""One analyst's calibration in progress."""

from collections.abc import Sequence
from dataclasses import dataclass, field, replace

from herbscan.appliance.calibrate.base_method import BaseMethod
from herbscan.appliance.calibrate.comparison import DraftComparison
from herbscan.appliance.calibrate.config_editor import ConfigEditor
from herbscan.appliance.calibrate.data import CalibrationData, DataSources
from herbscan.appliance.calibrate.foreign import ForeignData, ForeignSources
from herbscan.appliance.calibrate.jobs import DataExploration, DraftMethod, TrainingRequest
from herbscan.appliance.lab.method_stages import LabMethod
from herbscan.appliance.records.typed_text import checked_reason
from herbscan.models.common.errors import HerbscanError
from herbscan.models.language import N_, _, listed

RECIPES = {"auto": N_("Most accurate"), "pls": N_("PLS: quick and conventional"), "svm": N_("Support vector machine")}


@dataclass
class CalibrationState:
    """The analyst's choices, and the outcomes that still agree with them.

    The last exploration and draft are kept through a change of mind, and count again if the change is undone.
    """

    sources: DataSources = field(default_factory=DataSources)
    editor: ConfigEditor = field(default_factory=ConfigEditor)
    excluded: dict[str, str] = field(default_factory=dict)
    recipe: str = "auto"
    methods: Sequence[LabMethod] = ()
    is_started: bool = False
    base: BaseMethod | None = None  # none for a new product
    is_afresh: bool = False  # the analyst has chosen to do without the base's training samples
    foreign_sources: ForeignSources = field(default_factory=ForeignSources)
    last_data: CalibrationData | None = None
    last_foreign: ForeignData = field(default_factory=ForeignData)
    last_exploration: DataExploration | None = None
    last_draft: DraftMethod | None = None
    comparison: DraftComparison | None = None

    @property
    def updated(self) -> BaseMethod | None:
        """The method that is updated, and so gives its own samples and foreign materials."""
        return self.base if self.base and self.base.kept and not self.is_afresh else None

    @property
    def data(self) -> CalibrationData | None:
        last = self.last_data
        return last if last and (last.sources, last.added_to) == (self.sources, self.updated) else None

    @property
    def foreign(self) -> ForeignData | None:
        return self.last_foreign if self.last_foreign.sources == self.foreign_sources else None

    @property
    def has_unsubmitted_work(self) -> bool:
        has_choices = self.sources.has_scans or self.foreign_sources != ForeignSources() or self.last_draft is not None
        return has_choices and not self.submitted

    @property
    def exploration(self) -> DataExploration | None:
        request = self._request_or_none()
        return (
            self.last_exploration
            if request and self.last_exploration and self.last_exploration.request == request.for_exploring()
            else None
        )

    @property
    def draft(self) -> DraftMethod | None:
        draft, request = self.last_draft, self._request_or_none()
        if not (draft and request and self.foreign):
            return None
        if not self.editor.version:  # submitting it has moved the next version on
            version = draft.request.config.version
            request = replace(request, config=request.config.model_copy(update={"version": version}))
        return draft if draft.request == request else None

    @property
    def submitted(self) -> LabMethod | None:
        """The draft as the lab holds it, once it has been submitted."""
        draft = self.draft
        return next((method for method in self.methods if draft and method.sha256 == draft.method_file.sha256), None)

    @property
    def next_version(self) -> str:
        return str(1 + max((int(version) for version in self._versions() if version.isdecimal()), default=0))

    def exclude(self, sample_id: str, reason: str) -> None:
        self.excluded[sample_id] = checked_reason(reason)

    def request(self) -> TrainingRequest:
        if not (data := self.data):
            raise HerbscanError(_("There are no scans yet. Choose them in step 1."))
        excluded = {name: reason for name, reason in self.excluded.items() if name in data.rows}
        config = self.editor.config(data, self.next_version)
        labelled = (material.named for material in self.foreign_sources.in_lab)
        config = config.model_copy(update={"materials": (*config.materials, *labelled)})
        return TrainingRequest(data, config, excluded, self.recipe, self.last_foreign)

    def training_request(self) -> TrainingRequest:
        """Return the request, unless a faulty scan is still in, the version is taken or samples would be lost."""
        request, exploration = self.request(), self.last_exploration
        if not self.foreign:
            raise HerbscanError(_("The foreign materials have not been read. Correct or remove them in step 4."))
        self.foreign.require_tables(request.data.n_tables)
        self._require_original_samples(request)
        faulty = exploration.record.matching.faulty if exploration and exploration.request.data == request.data else {}
        if unresolved := [name for name in faulty if name not in request.excluded]:
            raise HerbscanError(
                _(
                    "These samples have a faulty scan: {ids}. Exclude them in step 3, or scan them again.",
                    ids=listed(unresolved, most=8),
                )
            )
        if (version := request.config.version) in self._versions():
            raise HerbscanError(
                _("The lab has a version {version} of this product already. Give this one another.", version=version)
            )
        return request

    def _require_original_samples(self, request: TrainingRequest) -> None:
        if not self.base or self.updated or self.is_afresh:
            return
        if lost := self.base.trained_ids - request.data.rows.keys():
            raise HerbscanError(
                _(
                    "The method in use was trained on {total} samples, and {count} of them are not among these scans. "
                    "Add them in step 1, or tick Start afresh there.",
                    total=len(self.base.trained_ids),
                    count=len(lost),
                )
            )

    def _versions(self) -> list[str]:
        product_key = self.editor.base.name, bool(self.data and self.data.simulated)
        known = [*(stored.method for stored in self.methods), *([self.base.method_file.method] if self.base else [])]
        return [method.version for method in known if (method.product.name, method.simulated) == product_key]

    def _request_or_none(self) -> TrainingRequest | None:
        try:
            return self.request()
        except HerbscanError:
            return None
