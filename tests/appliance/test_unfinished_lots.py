from herbscan.appliance.lab.deliveries import register_lot
from herbscan.appliance.lab.lot_status import LotDisposition
from herbscan.appliance.lab.lots import sign_lot
from herbscan.appliance.lab.reviewing import hold
from herbscan.appliance.lab.unfinished_lots import unscanned_lots, unsigned_lots
from tests.appliance.goods_in import any_goods_fixture  # noqa: F401
from tests.appliance.staff import PASSWORD


def test_a_namesake_completes_no_lot_and_a_hold_brings_a_released_one_back(any_goods):
    def suppliers():
        return [[lot.supplier for lot in lots] for lots in (unsigned_lots(lab), unscanned_lots(lab, simulated=False))]

    lab = any_goods.as_user("qa")
    for supplier in "East", "West":
        register_lot(lab, "7", "tea", 1, supplier=supplier)
    result = any_goods.scan("T1", lot="7", supplier="East")
    assert suppliers() == [["West", "East"], ["West"]]
    sign_lot(lab, any_goods.lot("7", "tea", "East"), LotDisposition.RELEASED, PASSWORD)
    assert suppliers() == [["West"], ["West"]]
    hold(lab, [result.id], "The seal was broken")
    assert suppliers()[0] == ["West", "East"]
