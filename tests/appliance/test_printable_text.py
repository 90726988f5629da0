"""Whatever text a lab has stored prints, and a long document is one PDF with its pages numbered through."""

import json
import os
import re
import subprocess

import pytest
from pypdfium2 import PdfDocument

from herbscan.appliance.audit.printout import trail_report
from herbscan.appliance.lab.trail_query import TrailFilter
from herbscan.appliance.reports.issuing import lot_subject, preview
from herbscan.models.common.pdf import Document
from herbscan.models.common.program import TYPESETTER_VARIABLE
from herbscan.models.common.typesetter import MAX_SHEETS_AT_ONCE
from tests.support import run


def page_texts(pdf):
    return [page.get_textpage().get_text_bounded() for page in PdfDocument(pdf)]


@pytest.fixture
def typeset(tmp_path):
    def typeset(body, **data):
        (tmp_path / "test.typ").write_text(f'#show: page-style.with(title: "Test")\n{body}')
        return Document(tmp_path / "test.typ", data).pdf()

    return typeset


def test_a_supplier_with_an_emoji_is_on_the_lots_report_and_the_trail(lab, measure):
    measure("good", lot="L1", supplier="供应商😀\U0003134a")
    for document in preview(lab, lot_subject(lab, "L1"), "both"), trail_report(lab, TrailFilter(), "en"):
        assert re.search(
            r"供应商(😀|\[U\+1F600\])(\U0003134a|\[U\+3134A\])", "".join("".join(page_texts(document.pdf())).split())
        )


def test_no_character_stops_a_document(typeset):
    odd = [
        "\ue000",
        "\ufeff",
        "\uffff",
        "\x00",
        "\x1b",
        "\udc80",
        "👩\u200d🔬",
        "1\ufe0f\u20e3",
        "天\u0e31",
        "\U000e0041",
    ]
    [page] = page_texts(typeset("#for own in data.texts { par(strong(own)) }", texts=[f"天麻{own}é" for own in odd]))
    assert (page.count("天麻"), page.count("é")) == (len(odd), len(odd))
    assert "[U+FFFF]" in page


def test_an_id_in_two_scripts_has_no_gap(typeset):
    text = subprocess.check_output(["pdftotext", "-", "-"], input=typeset("#data.id", id="天麻TM0412号")).decode()
    assert "天麻TM0412号" in text


def test_a_long_document_is_one_archival_pdf_with_its_pages_numbered_through(typeset):
    body = "#for sheet in data.sheets { page[Sheet #sheet #if sheet == 3 { pagebreak() + [more] }] }"
    count = MAX_SHEETS_AT_ONCE + 1
    pdf = typeset(body, sheets=list(range(count)))
    pages = page_texts(pdf)
    assert [re.search(r"Page \d+ of \d+", page)[0] for page in pages] == [
        f"Page {number} of {count + 1}" for number in range(1, count + 2)
    ]
    assert re.findall(r"Sheet (\d+)", "".join(pages)) == list(map(str, range(count)))
    assert b"<pdfaid:part>2<" in subprocess.check_output(["pdfinfo", "-meta", "-"], input=pdf)


def test_the_program_acts_as_the_typesetter_as_a_bundle_needs():
    request = json.dumps({"source": "Text", "data": {}, "required": ""})
    done = run("herbscan", input=request, env=os.environ | {TYPESETTER_VARIABLE: "1"}, errors="replace")
    assert done.stdout.startswith("%PDF")
