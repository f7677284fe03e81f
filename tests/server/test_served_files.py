"""The pages load in few files, which are compressed, and kept for as long as they hold."""

import gzip
import re
import shutil
from contextlib import closing
from http.client import HTTPConnection

import pytest

from rollseal_server.http import WEB, files
from rollseal_server.http.bundles import joined
from tests.support.processes import ServerProcess, free_port


@pytest.fixture(scope="module")
def get(tmp_path_factory):
    def get(path, **headers):
        with closing(HTTPConnection("127.0.0.1", server.port)) as connection:
            named = {name.replace("_", "-"): value for name, value in headers.items()}
            connection.request("GET", path, headers=named)
            response = connection.getresponse()
            return response.status, response.headers, response.read()

    data = tmp_path_factory.mktemp("site")
    with ServerProcess(data, "--public-url", "http://127.0.0.1/dice", port=free_port()) as server:
        yield get


def links_in(html):
    return set(re.findall(r'(?:href|src)="([^"]+)"', html.decode()))


@pytest.mark.parametrize("page", ["/", "/verify"])
@pytest.mark.parametrize("prefix", ["", "/dice"])
def test_a_page_is_asked_for_at_each_visit_and_its_four_files_never_again(get, prefix, page):
    _, headers, html = get(prefix + page)
    assert headers["Cache-Control"] == "no-cache"
    assert "unsafe" not in headers["Content-Security-Policy"]
    assert len(links_in(html)) == 4
    for link in links_in(html):
        status, headers, body = get(f"{prefix}/{link}")
        assert (status, headers["Cache-Control"]) == (200, "max-age=31536000, immutable")
        assert not re.search(rb"(?m)^import ", body)


def test_a_name_with_another_hash_is_not_found_and_that_is_not_kept(get):
    status, headers, _ = get(f"/page/table.{'0' * 16}.mjs")
    assert (status, headers["Cache-Control"]) == (404, "no-cache")


@pytest.mark.parametrize(
    ("accepted", "is_compressed"),
    [
        ("gzip, deflate, br", True),
        ("br;q=1.0, GZIP;q=0.8", True),
        ("gzip; q=0, br", False),
        ("gzip;q=0.000", False),
        ("identity", False),
    ],
)
def test_a_file_is_compressed_for_those_who_can_read_that(get, accepted, is_compressed):
    _, headers, body = get("/client/rollseal.mjs", Accept_Encoding=accepted)
    assert headers["Content-Encoding"] == ("gzip" if is_compressed else None)
    assert headers["Vary"] == "Accept-Encoding"
    written = (WEB / "client/rollseal.mjs").read_text("utf-8")
    assert (gzip.decompress(body) if is_compressed else body).decode() == written


@pytest.mark.parametrize("path", ["/", "/client/elements.mjs", "/page/copy"])
def test_a_file_with_a_fixed_name_is_sent_again_only_if_it_has_changed(get, path):
    _, headers, body = get(path)
    assert (headers["Cache-Control"], headers["Access-Control-Allow-Origin"]) == ("no-cache", "*")
    assert get(path, If_None_Match=f'"old", {headers["ETag"]}')[::2] == (304, b"")
    assert get(path, If_None_Match='W/"old"')[::2] == (200, body)


def test_a_change_to_any_module_renames_the_script_and_nothing_else(tmp_path):
    edited = shutil.copytree(WEB, tmp_path / "web")
    with (edited / "client/sha256.mjs").open("a") as module:
        module.write("const added = 1;\n")
    before, after = (files.served(web)["/"] for web in (WEB, edited))
    [renamed] = links_in(after.content) - links_in(before.content)
    assert re.fullmatch(r"page/table\.[0-9a-f]{16}\.mjs", renamed)
    assert before.hash != after.hash


def test_joining_drops_only_the_doc_comments_that_stand_alone(tmp_path):
    kept = '/** @type {Node} */ (a).remove(); /* b */\nconst c = "/** d */";\n'
    (tmp_path / "a.mjs").write_text(f"/**\n * Gone: a * b.\n */\n{kept}  /** Gone. */\n")
    assert joined(tmp_path / "a.mjs") == f"const $0 = (() => {{\n{kept}return {{  }};\n}})();\n"
