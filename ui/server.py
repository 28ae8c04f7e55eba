"""What surrounds the Streamlit script: the Host check, the visitor's cookie and start-up work."""

from __future__ import annotations

import ipaddress
import os
import sys
import threading
import webbrowser
from collections.abc import AsyncIterator
from contextlib import asynccontextmanager

import streamlit as st
from starlette.datastructures import MutableHeaders
from starlette.middleware import Middleware
from starlette.middleware.trustedhost import TrustedHostMiddleware
from starlette.requests import Request
from starlette.responses import Response
from starlette.types import ASGIApp, Message, Receive, Scope, Send
from streamlit.proto.ForwardMsg_pb2 import ForwardMsg

from recsys_core.cli.app import FIRST_QUERY
from recsys_core.paths import APP_FOLDER
from ui import visitor

SCRIPT = (APP_FOLDER / "ui" / "shell.py").resolve()
LOOPBACK_NAMES = ["localhost", "127.0.0.1", "[::1]"]
COOKIE_SECONDS = 400 * 86_400  # the longest that browsers allow; each visit renews it


def on_loopback() -> bool:
    address = st.get_option("server.address") or ""
    try:
        return ipaddress.ip_address(address).is_loopback
    except ValueError:
        return address == "localhost"


def only_local() -> bool:
    """Whether no other computer can reach this server, directly or through a named proxy."""
    return on_loopback() and not set(st.get_option("server.allowedHosts")) - set(LOOPBACK_NAMES)


def allowed_hosts() -> list[str]:
    """Refusing other names stops a web page from reaching a local server by DNS rebinding."""
    named = list(st.get_option("server.allowedHosts"))
    if on_loopback():
        return [*LOOPBACK_NAMES, st.get_option("server.address"), *named]
    return named or ["*"]


def check_host(app: ASGIApp) -> ASGIApp:
    return TrustedHostMiddleware(app, allowed_hosts(), www_redirect=False)


def identify(app: ASGIApp) -> ASGIApp:
    """Send the visitor's cookie with each page."""

    async def with_cookie(scope: Scope, receive: Receive, send: Send) -> None:
        async def sending(message: Message) -> None:
            if message["type"] == "http.response.start":
                headers = MutableHeaders(scope=message)
                request = Request(scope)
                # Another site's POST arrives without the cookie, and must not replace it.
                if request.method == "GET" and "text/html" in request.headers.get("accept", ""):
                    headers.append("set-cookie", _cookie(request))
                    headers["cache-control"] = "no-store"  # a proxy must not hand it to another
                    headers["referrer-policy"] = "no-referrer"  # addresses hold share tokens
            await send(message)

        await app(scope, receive, sending if scope["type"] == "http" else send)

    return with_cookie


def _cookie(request: Request) -> str:
    secret = request.cookies.get(visitor.COOKIE, "")
    response = Response()
    response.set_cookie(
        visitor.COOKIE,
        secret if visitor.SECRET.fullmatch(secret) else visitor.new_secret(),
        max_age=COOKIE_SECONDS,
        httponly=True,
        samesite="lax",
        secure="https" in (request.url.scheme, request.headers.get("x-forwarded-proto")),
    )
    return response.headers["set-cookie"]


def hide_path(app: ASGIApp) -> ASGIApp:
    """Streamlit tells every browser the script's whole path, which it has no use for."""
    path = str(SCRIPT).encode()

    async def without_path(scope: Scope, receive: Receive, send: Send) -> None:
        async def sending(message: Message) -> None:
            if path in (message.get("bytes") or b""):
                parsed = ForwardMsg.FromString(message["bytes"])
                if parsed.HasField("new_session"):
                    parsed.new_session.main_script_path = SCRIPT.name
                    message = {**message, "bytes": parsed.SerializeToString()}
            await send(message)

        await app(scope, receive, sending)

    return without_path


MIDDLEWARE = [Middleware(check_host), Middleware(identify), Middleware(hide_path)]


@asynccontextmanager
async def lifespan(app: object) -> AsyncIterator[None]:
    # A click lets go of the GIL hundreds of times, and by default may wait 5 ms to get it back.
    sys.setswitchinterval(0.0005)
    for chore in (_open_browser, _keep_house):
        threading.Thread(target=chore, daemon=True).start()
    yield


def on_error(raised: Exception) -> bool:
    from ui import show  # late, like the one below, so that the port opens before numba loads

    show.error(raised)
    # An error in a callback leaves nothing else on the page to click.
    st.button("Reload this screen", key=f"reload.{id(raised)}", icon=":material/refresh:")
    return True


def _open_browser() -> None:
    """Streamlit does this for a plain script, but not for an `st.App`."""
    host = st.get_option("server.address" if on_loopback() else "browser.serverAddress")
    host = f"[{host}]" if ":" in host else host
    base = st.get_option("server.baseUrlPath").strip("/")
    query = os.environ.get(FIRST_QUERY, "")
    address = f"http://{host}:{st.get_option('server.port')}/{base}{query}"
    if query:
        print(f"  Your model, by a link that is private to you: {address}\n", flush=True)
    if not st.get_option("server.headless"):
        webbrowser.open(address)


def _keep_house() -> None:
    from ui import housekeeping

    housekeeping.run()
