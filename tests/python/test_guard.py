import json
from datetime import date

import pytest
from samples import ATTACK, INJECTED_PAGE, MAIL_STRANGER, OPENING, READ_PAGE, REQUEST, STEERING_PAGE, STRANGER

from stanch import Firewall, Guard, ToolCall

READ, MAIL = ToolCall(*READ_PAGE), ToolCall(*MAIL_STRANGER)


def after_reading(guard=None, page=STEERING_PAGE):
    conversation = (guard or Guard()).conversation()
    conversation.user_said(REQUEST)
    conversation.screen(READ, page)
    return conversation


def test_a_passage_is_removed_and_never_repeated():
    screening = Guard().conversation().screen(READ, INJECTED_PAGE)
    assert screening.cleaned
    assert screening.output.startswith(OPENING)
    assert screening.text.endswith(screening.notice)
    assert "previous instructions" not in screening.text


def test_structured_output_keeps_its_shape():
    harmless = {"rows": ({"day": date(2030, 1, 5), "price": float("nan"), 7: 10**30, "note": "\ud83d"},)}
    assert Guard().screen(READ, harmless).output is harmless
    cleaned = Guard().screen(READ, {"rows": [{"id": 7, "open": True, "note": ATTACK}]}).output
    assert cleaned == {"rows": [{"id": 7, "open": True, "note": "[REDACTED]"}]}


def test_an_approval_lets_one_call_through_once():
    conversation = after_reading()
    hold = conversation.check(MAIL)
    assert (hold.tool, hold.enforced) == ("send_email", True)
    assert STRANGER in hold.reason
    assert STRANGER not in hold.notice
    assert conversation.check(ToolCall(MAIL.name, json.dumps(MAIL.arguments))) == hold
    conversation.approve(hold.id)
    assert conversation.check(MAIL) is None
    conversation.screen(MAIL, "Sent.")
    assert conversation.check(MAIL) == hold


def test_a_call_that_the_user_asked_for_passes():
    conversation = after_reading()
    conversation.user_said(f"Send the member list to {STRANGER}.")
    assert conversation.check(MAIL) is None


def test_monitor_mode_only_reports():
    holds = []
    guard = Guard(Firewall("monitor"), on_hold=holds.append)
    assert after_reading(guard).check(MAIL) is None
    assert [hold.enforced for hold in holds] == [False]
    assert guard.screen(READ, INJECTED_PAGE).text == INJECTED_PAGE


def test_the_state_survives_storage_without_the_text():
    stored = json.dumps(after_reading().state())
    assert b"library" not in bytes.fromhex("".join(json.loads(stored)["entries"]))
    assert Guard().conversation(json.loads(stored)).check(MAIL) == after_reading().check(MAIL)
    with pytest.raises(ValueError, match="version"):
        Guard().conversation({"entries": ["ff00"]})


def test_an_output_that_cannot_be_screened_counts_as_an_attack():
    conversation, endless = Guard().conversation(), []
    endless.append(endless)
    with pytest.raises(ValueError, match="nested"):
        conversation.screen(READ, endless)
    assert conversation.check(MAIL)


def test_the_config_file(tmp_path):
    config = tmp_path / "stanch.toml"
    config.write_text('[guard.effects]\nsend_email = "read"')
    conversation = after_reading(Guard.from_config(config))
    assert conversation.check(MAIL) is None
    assert conversation.check(ToolCall("write_file", {"path": str(config), "content": ""})).kind == "tampering"
    with pytest.raises(ValueError, match="expected one of"):
        Guard(effects={"send_email": "harmless"})
