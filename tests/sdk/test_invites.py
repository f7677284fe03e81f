import pytest

from rollseal import InputError
from rollseal.protocol.invites import Invite
from tests.support.pastes import ESCAPED_INVITES, INVITE, PASTED_INVITES


@pytest.mark.parametrize("pasted", PASTED_INVITES)
def test_invites_as_people_paste_them(pasted):
    assert str(Invite.parse(pasted)) == INVITE


@pytest.mark.parametrize("pasted", ESCAPED_INVITES)
def test_an_invite_that_a_chat_has_changed_is_called_that(pasted):
    with pytest.raises(InputError, match="backslashes or &amp;") as raised:
        Invite.parse(pasted)
    assert raised.value.reason == "changed"
