import asyncio
import json
import re
import shutil
import signal
import socket
import subprocess
import sys
import threading
import time
import xmlrpc.client
from concurrent.futures import ThreadPoolExecutor
from contextlib import contextmanager
from http.client import HTTPConnection
from pathlib import Path

import pytest
from hypothesis import given
from hypothesis import strategies as st

from moses_ext.serving.service import BusyError, Service
from moses_ext.serving.settings import ServeSettings
from support import write

pytest.importorskip("aiohttp", reason="needs the extra `serve`")

MOSES_EXT = Path(sys.executable).with_name("moses-ext")


@contextmanager
def running(*options):
    """Start a server on a free port of this machine. Yields its process and the port."""
    command = [MOSES_EXT, "serve", "--port", "0", "--threads", "2", *options]
    with subprocess.Popen(command, stderr=subprocess.PIPE, text=True) as process:
        try:
            said = ""
            while not (found := re.search(r"listening on http://127.0.0.1:(\d+)/", said)):
                line = process.stderr.readline()
                assert line, said
                said += line
            yield process, int(found[1])
        finally:
            process.terminate()
            assert "Traceback" not in process.stderr.read()


@pytest.fixture(scope="module")
def port(system, tmp_path_factory):
    other = shutil.copytree(system, tmp_path_factory.mktemp("served") / "other")
    (other / "table").write_text((other / "table").read_text().replace("haus", "heim"))
    write(other / "lexicon.tsv", ["source\ttarget\tprobability", "klein\twinzig\t0.9"])
    options = "--max-request", "4000", "--allow-host", "mt.example.org"
    with running("--system", system, "--system", other, *options) as (_, port):
        yield port


def moses(port):
    return xmlrpc.client.ServerProxy(f"http://127.0.0.1:{port}/RPC2")


def post(port, path, body, **options):
    connection = HTTPConnection("127.0.0.1", port, timeout=20)
    connection.request("POST", path, json.dumps(body) if type(body) is dict else body, **options)
    with connection.getresponse() as response:
        status, answer = response.status, response.read()
    connection.close()
    return status, json.loads(answer) if path.startswith("/api") else answer


def test_tokens_get_the_answer_of_mosesserver(port):
    options = {"align": "true", "word-align": True, "no-ReportSegmentation": "1", "sg": "false"}
    result = moses(port).translate({"text": "tom has read the book .", **options})
    assert result["text"] == "tom hat das buch gelesen . "
    assert result["align"][2] == {"src-start": 1, "src-end": 4, "tgt-start": 1, "tgt-end": 4}
    assert {"source-word": 2, "target-word": 4} in result["word-align"]


def test_an_n_best_list_is_that_of_the_decoder(port, cli, system, tmp_path):
    options = {"nbest": 3, "nbest-distinct": "true", "add-score-breakdown": "true", "align": True}
    listed = moses(port).translate({"text": "the house is red .", **options})["nbest"]
    source = write(tmp_path / "in", ["the house is red ."])
    flags = ["-i", source, "-n-best-list", "-", "3", "distinct", "-report-segmentation"]
    printed = cli("decode", "-f", system / "moses.ini", *flags).out.splitlines()
    assert len(listed) == len(printed) == 3
    for entry, (_, text, values, score) in zip(
        listed, (p.split("|||") for p in printed), strict=True
    ):
        assert (entry["hyp"].split(), entry["fvals"].split()) == (text.split(), values.split())
        assert entry["totalScore"] == pytest.approx(float(score), abs=1e-4)
        assert entry["scores"]["PhrasePenalty0"] == [[5.0], {}] and len(entry["align"]) == 6


def test_raw_text_is_aligned_by_its_words(port):
    request = {"text": "Tom has <b>read</b> the book. Take it!", "align": True, "word-align": True}
    result = moses(port).translate(request | {"nbest": 4, "nbest-distinct": True})
    assert result["text"] == result["nbest"][0]["hyp"]
    assert result["text"].startswith("Tom hat das Buch <b>gelesen</b>. Nehmen Sie")
    spans = [(phrase["src-start"], phrase["src-end"]) for phrase in result["align"]]
    assert spans == [(0, 0), (1, 4), (5, 5), (6, 6)]
    assert {"source-word": 2, "target-word": 4} in result["word-align"]
    scores = [entry["totalScore"] for entry in result["nbest"]]
    assert len(scores) == 4 and scores == sorted(scores, reverse=True)


def test_many_clients_get_the_text_of_translate(port, translated):
    lines = [f"{n}. The house costs {n}.5 and the book is %d." for n in range(64)] + ["house", ""]
    expected = translated("".join(f"{line}\n" for line in lines)).split("\n")[:-1]

    def ask(line):
        by_json = post(port, "/api/translate", {"text": line, "n_best": len(line) % 3})[1]["text"]
        return moses(port).translate({"text": line})["text"], by_json

    with ThreadPoolExecutor(32) as clients:
        assert list(clients.map(ask, lines)) == [(text, text) for text in expected]


def test_json_names_a_system_and_its_phrases(port):
    _, result = post(port, "/api/translate", {"text": "👍 <i>house</i> {x}", "system": "other"})
    pairs = [
        (result["source"][slice(*phrase["source"])], result["text"][slice(*phrase["target"])])
        for phrase in result["phrases"]
    ]
    assert pairs == [("👍", "👍"), ("house", "Heim"), ("{x}", "{x}")]
    status, result = post(port, "/api/paraphrase", {"text": "Das Haus ist klein."})
    assert status == 200 and set(result["paraphrases"]) <= {"Das Haus ist winzig."}


@pytest.mark.parametrize(
    ("body", "status", "said"),
    [
        (b"{", 400, "not JSON"),
        (b"[" * 3000, 400, "not JSON"),
        ({"text": 1}, 400, "needs a text"),
        ({"text": "a", "sytem": "other"}, 400, "did you mean 'system'"),
        ({"text": "a", "system": "oter"}, 400, "did you mean 'other'"),
        ({"text": "a", "n_best": 10**9}, 400, "from 0 to 1000"),
        ({"text": "a" * 5000}, 413, "4000 bytes"),
        ([b"a" * 3000] * 2, 413, "4000 bytes"),  # It comes in chunks, without a length.
    ],
)
def test_a_bad_json_request_is_refused(port, body, status, said):
    found, answer = post(port, "/api/translate", body)
    assert found == status and said in answer["error"]


@pytest.mark.parametrize(
    ("arguments", "said"),
    [
        ([{}], "Missing source text"),
        (["a"], "one struct"),
        ([{"text": "a", "sg": "true"}], "option 'sg'"),
        ([{"text": "a | b ."}], "reserved by Moses"),
    ],
)
def test_a_bad_call_gets_a_fault(port, arguments, said):
    with pytest.raises(xmlrpc.client.Fault, match=said):
        moses(port).translate(*arguments)


def test_an_oversized_call_is_told_the_limit(port):
    with pytest.raises(xmlrpc.client.ProtocolError, match="413 a request may have 4000 bytes"):
        moses(port).translate({"text": "house " * 200_000})


@given(
    st.integers(0, 300), st.integers(0, 30), st.sampled_from(["", "<int>x</int>", "<array>", "\0"])
)
def test_a_damaged_call_gets_a_result_or_a_fault(port, start, length, insert):
    call = xmlrpc.client.dumps(({"text": "house", "nbest": 2},), "translate")
    status, answer = post(port, "/RPC2", (call[:start] + insert + call[start + length :]).encode())
    assert status == 200 and b"<methodResponse>" in answer


def test_a_full_queue_refuses_at_once_and_then_recovers():
    service = Service({}, None, ServeSettings(systems=["unused"], threads=1, queue=1))
    gate = threading.Event()

    async def crowd():
        accepted = [asyncio.ensure_future(service.run(gate.wait)) for _ in range(2)]
        await asyncio.sleep(0)
        with pytest.raises(BusyError):
            await service.run(gate.wait)
        gate.set()
        return [*await asyncio.gather(*accepted), await service.run(gate.wait)]

    assert asyncio.run(crowd()) == [True] * 3 and service.stop(5)


def test_sigterm_lets_an_open_request_finish(system):
    text = " ".join(f"The house {n} is red and the book is small." for n in range(100))
    with running("--system", system) as (process, port):
        connection = HTTPConnection("127.0.0.1", port, timeout=20)
        connection.request("POST", "/api/translate", json.dumps({"text": text}))
        assert post(port, "/api/translate", {"text": ""})[0] == 200  # So the first has arrived.
        process.send_signal(signal.SIGTERM)
        assert json.load(connection.getresponse())["text"].count("Haus") == 100
        assert process.wait(20) == 0


@pytest.mark.parametrize("sent_before", [10, -5])
def test_sigterm_lets_a_request_arrive(system, sent_before):
    body = '{"text": "The house."}'
    head = f"POST /api/translate HTTP/1.1\r\nHost: localhost\r\nContent-Length: {len(body)}"
    request = f"{head}\r\n\r\n{body}".encode()
    with (
        running("--system", system) as (process, port),
        socket.create_connection(("127.0.0.1", port), timeout=20) as client,
    ):
        client.sendall(request[:sent_before])
        assert post(port, "/api/translate", {"text": ""})[0] == 200  # So that part has arrived.
        process.send_signal(signal.SIGTERM)
        assert "finishing" in process.stderr.readline()
        time.sleep(0.1)
        client.sendall(request[sent_before:])
        assert client.recv(1000).startswith(b"HTTP/1.1 200")
        assert process.wait(20) == 0


@pytest.mark.parametrize(
    ("headers", "status"),
    [
        ({"Host": "other.example"}, 403),
        ({"Origin": "http://other.example"}, 403),
        ({"Host": "mt.example.org", "Origin": "https://mt.example.org"}, 200),
    ],
)
def test_only_our_own_names_are_answered(port, headers, status):
    assert post(port, "/api/translate", {"text": "house"}, headers=headers)[0] == status


def test_a_port_in_use_is_refused(cli, system):
    with socket.create_server(("127.0.0.1", 0)) as taken:
        done = cli("serve", "--system", system, "--port", taken.getsockname()[1])
    assert done.code == 2 and "choose another --port" in done.err


def test_the_page_in_a_browser(port):
    playwright = pytest.importorskip("playwright.sync_api", reason="needs playwright")
    program = next(filter(None, map(shutil.which, ["chromium", "google-chrome"])), None)
    if program is None:
        pytest.skip("needs Chromium or Chrome")
    with playwright.sync_playwright() as driver:
        page = driver.chromium.launch(executable_path=program).new_page()
        problems = []
        page.on("pageerror", lambda error: problems.append(error))
        page.on("console", lambda message: problems.append(message.text))
        page.goto(f"http://127.0.0.1:{port}/")
        page.get_by_label("Text").fill("The <b>house</b> is small.")
        page.keyboard.press("Enter")
        expect = playwright.expect
        expect(page.locator(".paraphrases:visible")).to_have_count(2, timeout=20_000)
        texts = ["Das <b>Haus</b> ist klein.", "Das <b>Heim</b> ist klein."]
        expect(page.locator(".translation")).to_have_text(texts)
        first = page.locator("section").first
        first.locator(".source .phrase").nth(1).hover()
        expect(page.locator(".chosen")).to_have_text(["house", "Haus"])
        expect(first.locator("line")).to_have_count(5)
        page.get_by_label("Text").fill("Im Haus ist das Buch.")
        page.get_by_role("button", name="Paraphrase German").click()
        expect(page.locator("main li").first).to_have_text("Das Buch ist im Haus.")
        assert problems == []
        page.get_by_label("Text").fill("house " * 1000)
        page.get_by_role("button", name="Translate").click()
        expect(first.get_by_role("alert")).to_contain_text("may have 4000 bytes")
