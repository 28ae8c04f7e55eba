"""The real server, as plain HTTP sees it."""

import argparse
import tomllib

import psutil
import pytest

from recsys_core.cli import app, main
from recsys_core.paths import APP_FOLDER
from ui import server as surroundings
from ui import visitor

PAGE = {"Accept": "text/html"}


def visitor_cookie(response):
    cookies = response.headers.get_all("set-cookie", [])
    return next((cookie for cookie in cookies if cookie.startswith(visitor.COOKIE)), None)


def test_it_listens_on_loopback_only(server):
    sockets = psutil.Process(server.process.pid).net_connections()
    assert {s.laddr.ip for s in sockets if s.status == psutil.CONN_LISTEN} == {"127.0.0.1"}


def test_plain_streamlit_run_gets_the_same_safe_settings():
    config = tomllib.loads((APP_FOLDER / ".streamlit" / "config.toml").read_text())
    assert config["server"]["address"] == "127.0.0.1"
    assert config["browser"]["gatherUsageStats"] is False


@pytest.mark.parametrize("path", ["/", "/train", "/_stcore/health"])
def test_a_foreign_host_name_is_refused(server, path):
    for name in ("localhost", "127.0.0.1", "[::1]"):
        assert server.get(path, Host=f"{name}:{server.port}").status == 200
    for name in ("other.example", "localhost.other.example"):
        assert server.get(path, Host=name).status == 400


@pytest.mark.parametrize(
    ("address", "named", "accepted", "only_local"),
    [
        ("127.0.0.1", [], False, True),
        ("127.0.0.1", ["lab.example"], True, False),
        ("0.0.0.0", ["lab.example"], True, False),
        ("0.0.0.0", ["other.example"], False, False),
        ("0.0.0.0", [], True, False),
    ],
)
def test_the_operator_names_the_hosts(monkeypatch, address, named, accepted, only_local):
    options = {"server.address": address, "server.allowedHosts": named}
    monkeypatch.setattr("streamlit.get_option", options.get)
    assert bool({"lab.example", "*"} & set(surroundings.allowed_hosts())) == accepted
    assert surroundings.only_local() == only_local


def test_a_page_sets_a_private_cookie_and_later_renews_it(server):
    first = visitor_cookie(server.get("/train", **PAGE))
    pair = first.partition(";")[0]
    assert "HttpOnly" in first
    assert "Secure" not in first
    assert visitor_cookie(server.get("/", **PAGE, Cookie=pair)).startswith(pair)
    assert not visitor_cookie(server.get("/", **PAGE)).startswith(pair)
    assert "guessable" not in visitor_cookie(
        server.get("/", **PAGE, Cookie=f"{visitor.COOKIE}=guessable")
    )
    assert "Secure" in visitor_cookie(server.get("/", **PAGE, **{"X-Forwarded-Proto": "https"}))
    assert visitor_cookie(server.get("/_stcore/health")) is None
    assert visitor_cookie(server.get("/", "POST", **PAGE)) is None


def test_serving_everyone_needs_no_look_up_of_the_outside_address():
    parser = argparse.ArgumentParser()
    app.add_arguments(parser)
    command = app.command(parser.parse_args(["--host", "0.0.0.0", "--allow-host", "lab.example"]))
    assert "--browser.serverAddress=lab.example" in command


def test_a_bad_limit_is_refused_before_the_server_starts(monkeypatch, capsys):
    monkeypatch.setenv("RECSYS_QUOTA_GB", "1")  # so that the command's change is undone
    monkeypatch.setattr(app, "command", None)
    assert main(["app", "--quota", "lots"]) == 1
    assert "must be a number" in capsys.readouterr().err
