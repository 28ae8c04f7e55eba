"""Keep users' text as text wherever Markdown or Plotly would interpret it."""

import html
import re

_MARKUP = re.compile(r"[\\`*_\[\]<>$~|&#]|:(?=\S)|^[-+=]|(?<=\d)[.)](?= )")
# Web and mail addresses, :emoji: and arrows are found after escapes are read, so only an invisible
# character inside them keeps them as typed.
_LIVE = re.compile(r"(?i):(?=//|[\w+/-]+\\?:)|www(?=\.)|@(?=\w)|-(?=-|\\>)|[<>~](?=[-=])")
_WORD_JOINER = "\u2060"


def markdown(value: object) -> str:
    """For labels, captions, headers, alerts, metrics, tabs, and radio and pill options."""
    escaped = _MARKUP.sub(r"\\\g<0>", " ".join(str(value).split()))
    return _LIVE.sub(rf"\g<0>{_WORD_JOINER}", escaped)


def plotly(value: object) -> str:
    """For ticks, legends, titles and hover text."""
    return html.escape(str(value), quote=False).replace("$", "&#36;").replace("%{", "%&#123;")
