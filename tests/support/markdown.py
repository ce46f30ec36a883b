"""Renders Markdown as GitHub does, to see what became markup."""

import re

from markdown_it import MarkdownIt

HOSTILE = (
    "x` | ``` **bold** [a](https://a.example) ![b](https://b.example/p.png) <img src=x> @octocat "
    "www.c.example #12 :tada: \\| <!-- \n# Title\n::error::no\n##[error]no\n\x1b[2J\u202e=1+1"
)


def rendered(text):
    return MarkdownIt("gfm-like", {"html": True}).render(text)


def assert_inert(text):
    """Check that nothing of HOSTILE is outside code."""
    html = rendered(text)
    assert "octocat" in html
    prose = re.sub(r"<code[^>]*>.*?</code>", "", html, flags=re.DOTALL)
    assert not re.search(r"<(a|img|em|!--)\b|@|#12|:tada:|>bold<|>Title<|[\x1b\u202e]", prose), (
        prose
    )
