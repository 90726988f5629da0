from concurrent.futures import ThreadPoolExecutor
from contextlib import closing

import pytest

from herbscan.appliance.lab import access
from herbscan.appliance.lab.access import MAX_FAILURES, account_row
from herbscan.appliance.lab.errors import AccessError
from herbscan.appliance.lab.roles import Right, Role
from herbscan.appliance.lab.store import Lab
from herbscan.appliance.lab.stored_settings import Settings
from herbscan.appliance.lab.users import Users
from tests.appliance.staff import PASSWORD, sql


@pytest.fixture
def users(lab):
    return Users(lab.database, lab.access)


def fail(lab, name, times):
    for _ in range(times):
        with pytest.raises(AccessError):
            lab.access.log_in(name, "a wrong guess")


def test_a_new_lab_asks_nothing_and_signs_nothing(lab, measure):
    assert {lab.access.require(right) for right in Right} == {None}
    measure("good")
    assert sql(lab, "SELECT DISTINCT author FROM audit") == [(None,)]
    with pytest.raises(AccessError, match="needs a personal account"):
        lab.access.confirm(PASSWORD)


def test_from_the_first_account_on_even_a_bench_that_was_open_needs_a_login(lab, users):
    with closing(Lab(lab.folder)) as other:
        assert not other.access.has_accounts
        with pytest.raises(AccessError, match="first account must be an administrator"):
            users.add("manager", "", Role.QA, PASSWORD)
        users.add("manager", "管理员", Role.ADMINISTRATOR, PASSWORD)
        for action in lambda: other.save_settings(Settings(instrument="x:")), lambda: other.access.require(Right.READ):
            with pytest.raises(AccessError, match="Log in first"):
                action()
    assert sql(lab, "SELECT DISTINCT author FROM audit") == [("manager",)]


@pytest.mark.parametrize(
    ("name", "allowed", "refused"),
    [
        ("op", Right.SCAN, [Right.REVIEW, Right.CHANGE_LIMITS, Right.EXPORT, Right.BACK_UP, Right.MANAGE_USERS]),
        ("qa", Right.REVIEW, [Right.MANAGE_USERS]),
        ("admin", Right.MANAGE_USERS, [Right.REVIEW, Right.APPROVE_METHODS, Right.OVERRIDE_GATES]),
    ],
)
def test_each_role_has_its_rights(lab, log_in, name, allowed, refused):
    log_in(name)
    assert lab.access.require(allowed).name == name
    for right in refused:
        with pytest.raises(AccessError, match=f"not open to {name}"):
            lab.access.require(right)


def test_an_operator_cannot_give_the_lab_another_instrument(lab, log_in):
    log_in("qa")
    lab.save_settings(Settings(instrument="folder:exports"))
    log_in("op")
    with pytest.raises(AccessError, match="settings is not open to op"):
        lab.save_settings(Settings(instrument="sim:"))
    assert lab.settings().instrument == "folder:exports"


def test_a_change_of_role_or_a_disabling_counts_at_once_at_other_benches(lab, log_in, users):
    log_in("admin")
    with closing(Lab(lab.folder)) as other:
        other.access.log_in("qa", PASSWORD)
        users.change("qa", role=Role.OPERATOR)
        with pytest.raises(AccessError, match="not open"):
            other.access.require(Right.REVIEW)
        users.change("qa", active=False)
        for action in lambda: other.access.require(Right.SCAN), lambda: other.access.log_in("qa", PASSWORD):
            with pytest.raises(AccessError, match="disabled"):
                action()
    with pytest.raises(AccessError, match="ever used twice"):
        users.add("QA", "", Role.QA, PASSWORD)


def test_nobody_raises_or_shuts_out_themselves(log_in, users):
    log_in("admin")
    for change in {"role": Role.QA}, {"active": False}:
        with pytest.raises(AccessError, match="another administrator"):
            users.change("admin", **change)


def test_wrong_passwords_lock_an_account_for_a_while(clock, lab, log_in):
    fail(lab, "op", MAX_FAILURES - 1)
    log_in("op")
    fail(lab, "op", MAX_FAILURES - 1)
    log_in("op")
    fail(lab, "op", MAX_FAILURES)
    clock.wait(minutes=14)
    with closing(Lab(lab.folder)) as restarted, pytest.raises(AccessError, match="locked until 2030-03-04 08:15"):
        restarted.access.log_in("op", PASSWORD)
    clock.wait(minutes=1)
    assert log_in("op").name == "op"


def test_an_administrator_unlocks_and_wrong_signatures_count_too(lab, log_in, users):
    log_in("qa")
    for _ in range(MAX_FAILURES):
        with pytest.raises(AccessError):
            lab.access.confirm("a wrong guess")
    with pytest.raises(AccessError, match="locked"):
        lab.access.confirm(PASSWORD)
    log_in("admin")
    assert users.account("qa").state_text() == "Locked"
    users.unlock("qa")
    assert log_in("qa").role == Role.QA


def test_the_lab_holds_no_password_even_one_typed_as_the_name(lab, log_in):
    with pytest.raises(AccessError, match="user name or the password is wrong"):
        lab.access.log_in(PASSWORD, "")
    assert sql(lab, "SELECT DISTINCT substr(password_hash, 1, 10) FROM accounts") == [("$argon2id$",)]
    assert not [path for path in lab.folder.iterdir() if PASSWORD.encode() in path.read_bytes()]


def test_a_password_that_an_administrator_knows_is_good_for_nothing_but_its_change(lab, log_in, users):
    log_in("admin")
    users.add("检验员", "检验员", Role.QA, "given to her")
    lab.access.log_in("检验员", "given to her")
    with pytest.raises(AccessError, match="password of their own"):
        lab.access.require(Right.REVIEW)
    for weak in "short", "aaaaaaaaaa", "given to her":
        with pytest.raises(AccessError, match="Choose another"):
            users.change_own_password("given to her", weak)
    users.change_own_password("given to her", "天麻素 and 2 more")
    assert lab.access.require(Right.REVIEW).full_name == "检验员"


def test_case_and_full_width_letters_do_not_matter_in_a_name(lab, log_in):
    assert lab.access.log_in(" ＱＡ2 ", PASSWORD).name == "qa2"


@pytest.mark.parametrize("name", ["", "two words", "<b>", "x" * 41, "a\0b", "--lab"])
def test_a_name_that_could_not_be_typed_back_is_refused(users, name):
    with pytest.raises(AccessError, match="user name has"):
        users.add(name, "", Role.ADMINISTRATOR, PASSWORD)


@pytest.mark.parametrize("next_user", [None, "qa"])
def test_a_slow_check_of_rights_does_not_bring_back_a_user_who_has_left(lab, log_in, monkeypatch, next_user):
    def change_user():
        lab.access.log_out()
        if next_user:
            lab.access.log_in(next_user, PASSWORD)

    def read_meanwhile(*arguments):
        monkeypatch.setattr(access, "account_row", account_row)
        with ThreadPoolExecutor(1) as other_thread:
            other_thread.submit(change_user).result()
        return account_row(*arguments)

    log_in("op")
    monkeypatch.setattr(access, "account_row", read_meanwhile)
    assert lab.access.require(Right.SCAN).name == "op"
    assert (lab.access.user and lab.access.user.name) == next_user
