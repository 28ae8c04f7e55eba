"""Downloads, from a loopback server that holds made-up files in the published formats."""

import hashlib
import io
import socket
import threading
import zipfile
from dataclasses import replace
from functools import partial
from http.server import HTTPServer, SimpleHTTPRequestHandler

import pytest

import recsys_core as rc
from recsys_core.samples import SAMPLES
from recsys_core.samples.download import Download

GOODBOOKS = {
    "books.csv": b"book_id,goodreads_book_id,authors,original_publication_year,title\n"
    b'1,2,"Frank Herbert, A Translator",1965.0,"Dune (Dune, #1)"\n'
    b"2,1,Jane Austen,1815.0,Emma\n"
    b"3,7,Homer,,The Odyssey\n",
    "tags.csv": b"tag_id,tag_name\n0,to-read\n1,sci-fi\n2,science-fiction\n3,classics\n4,horror\n",
    "book_tags.csv": b"goodreads_book_id,tag_id,count\n"
    b"2,0,900\n2,1,30\n2,2,30\n2,3,40\n2,4,5\n1,3,8\n7,0,3\n",
    "ratings.csv": b"user_id,book_id,rating\n1,1,5\n1,2,3\n2,1,4\n2,3,2\n",
}


def movielens_files():
    packed = io.BytesIO()
    with zipfile.ZipFile(packed, "w") as archive:
        archive.writestr("ml-1m/ratings.dat", "1::7::5::978307200\n2::7::3::978307260\n")
        films = "7::Café: A Story (1995)::Comedy|Drama\n8::Unseen (2000)::Horror\n"
        archive.writestr("ml-1m/movies.dat", films.encode("latin-1"))
    return {"ml-1m.zip": packed.getvalue()}


@pytest.fixture(autouse=True)
def home(tmp_path, monkeypatch):
    monkeypatch.setenv("RECSYS_HOME", str(tmp_path / "home"))
    monkeypatch.setenv("no_proxy", "127.0.0.1")


@pytest.fixture
def site(tmp_path):
    (tmp_path / "site").mkdir()
    return tmp_path / "site"


@pytest.fixture
def publish(site):
    """Serve these files, and return the sample with its addresses and checksums moved to them."""
    server = HTTPServer(("127.0.0.1", 0), partial(SimpleHTTPRequestHandler, directory=site))
    threading.Thread(target=server.serve_forever, args=[0.01]).start()

    def publish(key, files):
        moved = []
        for name in (file.name for file in SAMPLES[key].downloads):
            (site / name).write_bytes(files[name])
            checksum = "sha256:" + hashlib.sha256(files[name]).hexdigest()
            url = f"http://127.0.0.1:{server.server_port}/{name}"
            moved.append(Download(url, checksum, len(files[name])))
        return replace(SAMPLES[key], downloads=tuple(moved))

    yield publish
    server.shutdown()
    server.server_close()


def test_goodbooks_gets_genres_from_tags_and_series_from_titles(publish):
    steps = []
    data = publish("goodbooks", GOODBOOKS).load(steps.append)
    assert data.n_ratings == 4
    dune = data.items.loc["1", ["author", "year", "series", "genres"]]
    assert list(dune) == ["Frank Herbert", 1965, "Dune", "Science fiction|Classics"]
    assert list(data.items.loc["2", ["title", "genres"]]) == ["Emma", "Classics"]
    fractions = [step.fraction for step in steps]
    assert len(steps) == 5 and fractions == sorted(fractions)


def test_movielens_keeps_accents_dates_and_unrated_films(publish):
    data = publish("movielens", movielens_files()).load()
    assert list(data.items["title"]) == ["Café: A Story (1995)", "Unseen (2000)"]
    assert list(data.items["year"]) == [1995, 2000]
    assert data.to_frame().astype(str).iloc[1].tolist() == ["2", "7", "3.0", "2001-01-01 00:01:00"]


def test_files_are_fetched_once_and_again_only_if_damaged(publish, site):
    sample = publish("goodbooks", GOODBOOKS)
    assert sample.needs_download
    first = sample.load()
    assert not sample.needs_download
    (site / "books.csv").unlink()
    (sample.folder / "ratings.csv").write_bytes(GOODBOOKS["ratings.csv"][:-6])
    assert sample.load().fingerprint == first.fingerprint


def test_a_git_blob_id_is_checked_as_git_computes_it():
    file = Download("", "git:ce013625030ba8dba906f756967f9e9ca394464a", 6)  # git hash-object
    assert file.matches(b"hello\n") and not file.matches(b"hullo\n")


def test_a_changed_or_missing_file_is_refused_and_nothing_is_kept(publish, site):
    sample = publish("movielens", movielens_files())
    (site / "ml-1m.zip").write_text("Please sign in to the Wi-Fi")
    with pytest.raises(rc.DataError, match="checksum differs"):
        sample.load()
    (site / "ml-1m.zip").unlink()
    with pytest.raises(rc.DataError, match="HTTP 404"):
        sample.load()
    assert not any(sample.folder.iterdir())


def test_cancelling_leaves_no_part_of_a_file(publish):
    def cancel(step):
        raise rc.Cancelled

    sample = publish("movielens", movielens_files())
    with pytest.raises(rc.Cancelled):
        sample.load(cancel)
    assert not any(sample.folder.iterdir())


def test_offline_it_says_so():
    with socket.socket() as deaf:  # holds a port without listening on it
        deaf.bind(("127.0.0.1", 0))
        file = Download(f"http://127.0.0.1:{deaf.getsockname()[1]}/ml-1m.zip", "sha256:0", 1)
        with pytest.raises(rc.DataError, match="offline"):
            replace(SAMPLES["movielens"], downloads=(file,)).load()
