"""Cells as one web page that needs no script and no network. Maths becomes MathML, which browsers set themselves."""

import re
from collections.abc import Sequence
from functools import lru_cache
from html import escape, unescape
from typing import Any
from xml.etree.ElementTree import Element

from latex2mathml.converter import convert_to_element
from markdown_it import MarkdownIt
from mdit_py_plugins.amsmath import amsmath_plugin
from mdit_py_plugins.dollarmath import dollarmath_plugin

from mcmcbook.exercises.notebooks import Cell

_PAGE = """<!DOCTYPE html>
<html lang="en">
<meta charset="utf-8">
<meta name="viewport" content="width=device-width, initial-scale=1">
<meta http-equiv="Content-Security-Policy" content="default-src 'none'; style-src 'unsafe-inline'; img-src data:">
<title>{title}</title>
<style>
body {{ font: 1rem/1.5 system-ui, sans-serif; max-width: 46rem; margin: 2rem auto; padding: 0 1rem }}
h3 {{ border-top: 1px solid #ccc; margin-top: 2.5rem; padding-top: 1.5rem }}
pre, .plain {{ white-space: pre-wrap; overflow-wrap: anywhere }}
pre {{ background: #f4f4f4; padding: .6rem }}
th, td {{ padding: .1rem .6rem }}
img {{ max-width: 100% }}
math[display=block] {{ margin: .6rem 0; padding: .2rem 0; overflow-x: auto }}
mtd[columnalign=right] {{ text-align: right; text-align: -webkit-right; padding-right: 0 }}
mtd[columnalign=left] {{ text-align: left; padding-left: 0 }}
</style>
<main>
{body}
</main>
</html>
"""
# The attributes that only lay maths out. Others can hold a link or a style.
_LAYOUT = re.compile(
    r"display(style)?|math(variant|size)|stretchy|fence|form|accent(under)?|(min|max)size|[lr]space|width|notation"
    r"|linethickness|scriptlevel|movablelimits|(column|row)(align|spacing|lines)"
)


def as_page(title: str, cells: Sequence[Cell]) -> bytes:
    return _PAGE.format(title=escape(title), body="\n".join(map(_html, cells))).encode(errors="replace")


def _html(cell: Cell) -> str:
    if cell["cell_type"] == "markdown":
        return _markdown(cell["source"])
    if cell["cell_type"] == "raw":
        return f'<p class="plain">{escape(cell["source"])}</p>'
    images = [item for output in cell["outputs"] for item in output["data"].items()]
    listing = f"<pre><code>{escape(cell['source'])}</code></pre>" if cell["source"] else ""
    return listing + "".join(f'<img alt="A picture" src="data:{kind};base64,{data}">' for kind, data in images)


@lru_cache(maxsize=200)  # every page has the same questions
def _markdown(source: str) -> str:
    return _PARSER.render(source)


def _formula(renderer: Any, tokens: Any, index: int, *_: Any) -> str:
    """A formula in MathML, or as it was typed if it cannot be set."""
    latex, display = tokens[index].content, "inline" if tokens[index].type == "math_inline" else "block"
    # A macro could expand without end.
    if len(latex) < 5_000 and not re.search(r"\\(def|(re)?new|Declare)", latex):
        try:
            known = re.sub(r"(?<=\\begin\{)aligned|(?<=\\end\{)aligned", "align*", latex)
            return _mathml(convert_to_element(known, display=display))
        except Exception:  # the converter has an exception for each kind of slip, with no common base
            pass
    return f"<code>{escape(latex)}</code>"


def _mathml(element: Element) -> str:
    """The converter's own output leaves text unescaped, so that \\text{<script>} would be a script."""
    attributes = "".join(f' {name}="{escape(value)}"' for name, value in element.items() if _LAYOUT.fullmatch(name))
    inside = escape(unescape(element.text or "")) + "".join(map(_mathml, element))
    return f"<{element.tag}{attributes}>{inside}</{element.tag}>"


_PARSER = MarkdownIt("js-default").use(dollarmath_plugin, allow_labels=False, double_inline=True).use(amsmath_plugin)
for _kind in ("math_inline", "math_inline_double", "math_block", "amsmath"):
    _PARSER.add_render_rule(_kind, _formula)
