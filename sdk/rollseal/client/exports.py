"""The whole ledger as the server gives it, unjudged: a bad one is evidence for an audit."""

from collections.abc import AsyncIterator, Awaitable, Callable, Sequence

from rollseal.client.link import Link, withheld
from rollseal.ledger.records import Head
from rollseal.ledger.signatures import without_opening
from rollseal.protocol.replies import HistoryReply, SpreadsheetReply
from rollseal.protocol.requests import HistoryRequest, SpreadsheetRequest

_Page = tuple[Sequence[str], int, Head]
"""A page's lines, the last entry that they cover, and the ledger's latest."""


def receipts(link: Link, opened: bool) -> AsyncIterator[str]:
    async def fetch(after: int) -> _Page:
        page = await link.request(HistoryRequest(next(link.ids), after), HistoryReply)
        shown = page.receipts if opened else [without_opening(each) for each in page.receipts]
        return shown, after + len(shown), page.head

    return _to_the_end(fetch)


def spreadsheet(link: Link, opened: bool) -> AsyncIterator[str]:
    async def fetch(after: int) -> _Page:
        request = SpreadsheetRequest(next(link.ids), after, opened)
        page = await link.request(request, SpreadsheetReply)
        return page.lines, page.through, page.head

    return _to_the_end(fetch)


async def _to_the_end(fetch: Callable[[int], Awaitable[_Page]]) -> AsyncIterator[str]:
    after, end = 0, 1
    while after < end:
        lines, through, head = await fetch(after)
        end = end if after else head.seq
        if through <= after:
            raise withheld(after + 1)
        for line in lines:
            yield line
        after = through
