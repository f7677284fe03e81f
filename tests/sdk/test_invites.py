import pytest

from rollseal.protocol.invites import Invite
from tests.support.pastes import INVITE, PASTED_INVITES


@pytest.mark.parametrize("pasted", PASTED_INVITES)
def test_invites_as_people_paste_them(pasted):
    assert str(Invite.parse(pasted)) == INVITE
