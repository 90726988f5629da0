"""The tests whose SQL differs most, once more on a real server."""

from contextlib import closing

import pytest

from herbscan.appliance.lab.store import Lab
from tests.appliance import test_approvals, test_issuing, test_review, test_worklist

scan, stricter = test_review.scan, test_approvals.stricter

test_search = test_review.test_searches_and_pages
test_queue = test_review.test_the_queue_has_exceptions_first_and_empties_as_they_are_signed
test_amendment = test_review.test_an_amendment_keeps_the_old_value_relinks_and_ends_the_signature
test_reports = test_issuing.test_a_reprint_is_stored_and_a_correction_is_a_new_version
test_rollback = test_approvals.test_a_rollback_is_one_step_and_no_way_round_approval
test_worklists = test_worklist.test_the_worklist_fills_blanks_and_is_ticked_off_by_real_answers
test_collecting = test_worklist.test_a_collected_set_is_a_standard_table_without_practice


@pytest.fixture
def lab(postgres):
    with closing(Lab(postgres.new_database())) as opened:
        yield opened
