"""How a content is named for people."""

import pytest

from herbscan.models.language import set_language
from herbscan.models.product import Content, Product
from herbscan.models.training_records.findings import Finding, FindingKind


@pytest.mark.parametrize(
    ("name", "english", "chinese"),
    [("GA+HA", "GA+HA", "GA+HA"), ("pH", "pH", "pH"), ("total", "Label", "名称"), ("水分", "Label", "名称")],
)
def test_a_symbol_stays_and_a_word_gives_way_to_its_label(name, english, chinese):
    content = Content(name=name, label="Label", label_zh="名称")
    set_language("zh")
    assert content.short_title() == chinese
    set_language("en")
    assert content.short_title() == english


def test_a_finding_names_its_contents_as_the_tables_do():
    product = Product(name="tea", contents=(Content(name="total", label="Sum"), Content(name="GA", label="Gastrodin")))
    finding = Finding.of(FindingKind.COVERAGE, contents=["GA", "total"], names="GA (80 %), total (70 %)")
    assert "GA (80 %), Sum (70 %)" in finding.text(product)
