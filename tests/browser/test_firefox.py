"""Two whole paths in the system's Firefox, which Playwright can't drive and Marionette can."""

import asyncio
import shutil

import pytest
from marionette_driver import By, Wait
from marionette_driver.errors import NoSuchElementException, StaleElementException
from marionette_driver.marionette import Marionette

import rollseal
from tests.browser.test_copies import kept  # noqa: F401
from tests.support import missing
from tests.support.forge import payload
from tests.support.processes import free_port

pytestmark = [pytest.mark.asyncio(loop_scope="session"), pytest.mark.slow]


@pytest.fixture
def firefox(tmp_path):
    found = shutil.which("firefox-esr") or shutil.which("firefox")
    if not found:
        missing("Firefox is not installed. On Debian: apt-get install firefox-esr.")
    log = str(tmp_path / "firefox.log")
    driver = Marionette(bin=found, headless=True, port=free_port(), gecko_log=log)
    driver.start_session()
    yield driver
    driver.cleanup()


def find(firefox, path):
    changing = NoSuchElementException, StaleElementException
    return Wait(firefox, timeout=30, ignored_exceptions=changing).until(
        lambda _: firefox.find_element(By.XPATH, path), message=path
    )


def sit_roll_and_choose(firefox, invite):
    firefox.navigate(invite)
    find(firefox, "//option[@value='victory-pool']").click()
    skill = find(firefox, "//*[@class='rs-stack'][not(@hidden)]/*/label[span='Skill']/input")
    skill.clear()
    skill.send_keys("7")
    find(firefox, "//button[.='Roll']").click()
    find(
        firefox, "//*[@aria-label='Your latest roll']//button[starts-with(., 'Reroll die 1')]"
    ).click()
    find(firefox, "//li[@data-seq=4][contains(., 'Reroll after #3')]")


def verify(firefox, seq):
    find(firefox, f"//li[@data-seq={seq}][contains(., 'Cut by Ana')]//button[.='Verify']").click()
    find(firefox, "//*[@class='rs-verdict'][@data-state='valid']")
    find(firefox, "//*[@data-check='signature'][@data-result='passed']")
    return find(firefox, "//*[@data-section='steering']").text


async def test_a_player_sits_rolls_chooses_cuts_and_verifies(site, table, firefox):
    await asyncio.to_thread(sit_roll_and_choose, firefox, await table.seat("Ana"))
    async with rollseal.connect(table.invite) as gm:
        rolled = await gm.roll("1d20", cut=True)
    assert "You cut this roll" in await asyncio.to_thread(verify, firefox, rolled.seq)

    ledger = await table.gm.ledger()
    assert payload(ledger[3])["roll"]["steps"][1]["choice"] == {"type": "reroll", "die": 0}
    assert rollseal.audit(ledger, site.key).ok


def settle_from_a_copy(firefox, path, seq, link):
    firefox.navigate(path.as_uri())
    find(firefox, "//*[@id='audit'][contains(., 'signed, and in their place')]")
    find(firefox, f"//li[@data-seq={seq}][contains(., 'Cut by Ana')]")
    find(firefox, "//label[span='Verifier']").click()
    find(firefox, "//textarea").send_keys(link)
    find(firefox, "//form/button[.='Verify']").click()
    find(firefox, "//*[@class='rs-verdict'][@data-state='superseded']")
    find(firefox, "//*[@data-check='signature'][@data-result='passed']")
    return find(firefox, "//*[@data-section='steering']").text


async def test_a_saved_copy_settles_a_dispute_with_the_server_off(kept, firefox):  # noqa: F811
    said = await asyncio.to_thread(settle_from_a_copy, firefox, kept.copy, kept.cut, kept.link)
    assert "Ana" in said
