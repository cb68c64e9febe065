"""Downloads, from a server on loopback."""

import os
import re
import threading
import time
from collections import Counter
from http.server import BaseHTTPRequestHandler, HTTPServer

import pytest

from sortyard_loaders.download import download_studies
from sortyard_loaders.errors import LoadError


class Mirror(BaseHTTPRequestHandler):
    def do_GET(self):
        self.server.requests[self.path] += 1
        content = (self.server.folder / self.path.lstrip("/")).read_bytes()
        faults = self.server.faults.get(self.path)
        fault = faults.pop() if faults else None
        if fault == "unavailable":
            self.send_error(503)
            return
        self.send_response(200)
        if self.path.endswith(".tar.gz"):  # As Apache's AddEncoding does.
            self.send_header("Content-Encoding", "x-gzip")
        # Without a stated length, only the content can show that a download was cut.
        if fault in (None, "dropped"):
            self.send_header("Content-Length", str(len(content)))
        self.end_headers()
        bodies = {None: content, "login page": b"<html>Sign in</html>", "empty": b""}
        self.wfile.write(bodies.get(fault, content[:-20]))

    def log_message(self, *_):
        pass


@pytest.fixture
def server(sample_files, monkeypatch):
    with HTTPServer(("127.0.0.1", 0), Mirror) as server:
        server.folder, server.requests, server.faults = sample_files, Counter(), {}
        url = f"http://127.0.0.1:{server.server_port}"
        monkeypatch.setenv("SORTYARD_LEGO_URL", f"{url}/lego")
        monkeypatch.setenv("SORTYARD_MOVIES_URL", f"{url}/movies/MovieSummaries.tar.gz")
        monkeypatch.setenv("no_proxy", "127.0.0.1")
        monkeypatch.setattr(time, "sleep", lambda seconds: None)
        thread = threading.Thread(target=server.serve_forever, args=(0.01,))
        thread.start()
        yield server
        server.shutdown()
        thread.join()


def contents(folder):
    return {p.relative_to(folder): p.read_bytes() for p in folder.rglob("*") if p.is_file()}


def age(folder, hours):
    then = time.time() - hours * 3600
    for path in folder.rglob("*.gz"):
        os.utime(path, (then, then))


def test_lego_is_fetched_once_a_day_and_movies_once(server, sample_files, tmp_path):
    assert download_studies(tmp_path) == {"lego": tmp_path / "lego", "movies": tmp_path / "movies"}
    assert contents(tmp_path) == contents(sample_files)
    age(tmp_path, hours=23)
    download_studies(tmp_path)
    assert set(server.requests.values()) == {1}
    age(tmp_path, hours=25)
    download_studies(tmp_path)
    assert server.requests.pop("/movies/MovieSummaries.tar.gz") == 1
    assert set(server.requests.values()) == {2}


@pytest.mark.parametrize("fault", ["unavailable", "dropped", "cut", "login page", "empty"])
def test_a_passing_fault_is_tried_again(server, sample_files, tmp_path, fault):
    server.faults["/lego/sets.csv.gz"] = [fault, fault]
    download_studies(tmp_path)
    assert contents(tmp_path) == contents(sample_files)


def test_a_lasting_fault_falls_back_on_the_whole_cache_and_says_so(server, sample_files, tmp_path):
    download_studies(tmp_path)
    (tmp_path / "lego" / "colors.csv.gz").write_bytes(b"yesterday's")
    age(tmp_path, hours=25)
    before, said = contents(tmp_path), []
    server.faults["/lego/sets.csv.gz"] = ["cut"] * 3
    download_studies(tmp_path, say=said.append)
    assert contents(tmp_path) == before
    assert re.search(r"sets\.csv\.gz could not be.*cut short.*Using the LEGO tables", said[0])

    download_studies(tmp_path)
    assert contents(tmp_path) == contents(sample_files)


def test_a_lasting_fault_without_a_cache_stops(server, tmp_path):
    server.faults["/lego/sets.csv.gz"] = ["cut"] * 3
    with pytest.raises(LoadError, match=r"sets\.csv\.gz could not be downloaded.*cut short"):
        download_studies(tmp_path)
    assert not contents(tmp_path)


def test_a_daily_job_fetches_the_whole_set_and_logs_no_bars(server, tmp_path, capfd):
    download_studies(tmp_path)
    nearly_a_day_ago = time.time() - 24 * 3600 + 60
    os.utime(tmp_path / "lego" / "colors.csv.gz", (nearly_a_day_ago, nearly_a_day_ago))
    download_studies(tmp_path)
    assert {count for path, count in server.requests.items() if "/lego/" in path} == {2}
    assert capfd.readouterr() == ("", "")
