"""Two names that could be taken for each other can't be seated at one table."""

# ruff: noqa: RUF001

import pytest

import rollseal
from rollseal_server.ledger.names import look_alike

CYRILLIC_ANA = "\u0410na"


@pytest.mark.parametrize(
    ("one", "other"),
    [
        ("Ana", CYRILLIC_ANA),
        ("Ana", "\u0430na"),
        ("Ana", "\u0391n\u0251"),
        ("Ana", "\u13aana"),
        ("Hannah", "Hann\u0430h"),
        ("Cleo", "CIeo"),
        ("Cleo", "C1e\u03bf"),
        ("Olaf", "0laf"),
        ("GM", "G\u041c"),
        ("Zoë", "Z\u043e\u0451"),
        ("Capa", "Сара"),
        ("Вера", "Bера"),
        ("Зоя", "3оя"),
        ("Ali", "A\u05d5i"),
        ("O'Neil", "O’Neil"),
        ("タロウ", "夕ロウ"),
        ("Ana Lee", "\u0410na\u200bLee"),
    ],
)
def test_look_alikes(one, other):
    assert look_alike(one, other)
    assert look_alike(other, one)


def test_ordinary_names_in_any_script_are_told_apart():
    names = """Ana Anna Ian Lan Ali All Amie Arnie Mamie Marnie Jose José Bjorn Bjørn
        Player1 Player2
        Lê Lệ Анна Аня Ана Вера Вова Ира Юра Іра Άννα Νίκος Νίκη علي على يسري يسرى حسن حسين
        רון רן דן דין राम रमा सीता গীতা ดา ตา มานี มานะ 민아 미나 민수 민주 王士 王土 小明 小朋
        さくら サクラ ゆき ゆり Արամ Արա ნინო ნანა""".split()
    assert [(a, b) for a in names for b in names if a < b and look_alike(a, b)] == []


async def test_a_look_alike_is_refused_a_seat(gm, ana):
    for name, reason in [(CYRILLIC_ANA, "taken"), ("H\u043est", "reserved")]:
        reply = await gm.ask("create_seat", name=name, role="player")
        assert (reply["code"], reply["reason"]) == ("bad_request", reason)


async def test_a_table_that_has_such_a_pair_goes_on(gm, ana, seat, key, monkeypatch):
    with monkeypatch.context() as patch:
        patch.setattr("rollseal_server.ledger.tables.look_alike", str.__eq__)
        twin = await seat(CYRILLIC_ANA)
    assert (await gm.ask("invite", seat=twin.id))["type"] == "seat"
    for each in (ana, twin, await seat("Ben")):
        assert (await each.roll())["type"] == "rolled"
    assert rollseal.audit(await gm.ledger(), key).ok
