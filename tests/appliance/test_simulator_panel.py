from herbscan.appliance.bench.flow import Phase


def choose(operator, box, text):
    box.setCurrentText(text)
    box.activated.emit(box.currentIndex())
    operator.reach(Phase.READY)


def test_a_share_is_offered_for_a_foreign_material_only(open_window):
    window, operator = open_window("sim:?sample=canna&percent=12.5")
    operator.reach(Phase.READY)
    sample, share = (window.bench.simulator.choices[name] for name in ("sample", "percent"))
    assert (share.isVisible(), share.currentText()) == (True, "12.5 %")
    choose(operator, sample, "Dextrin")
    choose(operator, share, "20 %")
    assert window.session.setup.urls == ["sim:?sample=dextrin&percent=20"]
    choose(operator, sample, "Wet")
    assert (share.isVisible(), window.session.setup.urls) == (False, ["sim:?sample=wet"])
