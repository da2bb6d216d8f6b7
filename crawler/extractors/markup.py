"""HTML as plain text, a line for each block."""

import re
from collections.abc import Callable, Iterator
from functools import cache
from typing import NamedTuple

from lxml import etree

from kb.errors import KBError

Element = etree._Element

_BLOCKS = frozenset(
    re.split(
        r"\s+",
        """address article aside blockquote body br caption center dd details dialog div dl dt
        fieldset figcaption figure footer form h1 h2 h3 h4 h5 h6 header hr legend li main menu nav
        ol p pre section summary table tbody td tfoot th thead tr ul""",
    )
)
# Not <head>: after a stray tag, the parser can leave a page's whole body inside it.
_UNSEEN = frozenset(
    ("script", "style", "title", "template", "noscript", "iframe", "svg", "select", "textarea")
) | {"button", "rt", "rp"}
# Not <form>, which wraps the whole of an ASP.NET page, nor <header>, which may hold the title.
_FURNITURE = frozenset(("nav", "aside", "footer", "menu", "dialog"))
_FURNITURE_ROLES = frozenset(("navigation", "complementary", "contentinfo", "search", "tablist"))
_HEADINGS = frozenset(("h1", "h2", "h3", "h4", "h5", "h6"))

_HIDING_STYLE = re.compile(r"display\s*:\s*none|visibility\s*:\s*hidden", re.IGNORECASE)
_PRE_STYLE = re.compile(r"white-space\s*:\s*pre", re.IGNORECASE)
# The parser drops whatever follows these, though a browser shows it.
_DOCUMENT_END = re.compile(r"</(?:body|html)\s{0,9}>", re.IGNORECASE)
_SPACES = re.compile(r"[ \t\r\n\f]+")
_WIDE = re.compile(r"[\u2014\u2018-\u2026\u2e80-\u9fff\uf900-\ufaff\uff00-\uffef]")
_BLANKS = " \t\u00a0\u3000\u200b\ufeff"
_WORD = re.compile(r"\w")
#: Words that a line of links may have besides them, as in 上一篇：… or 当前位置：… > 正文.
_LABEL_LENGTH = 8
_TAB_WORDS = re.compile(r"[主客][体觀观體]|是指|本罪|[条條]文|徒刑|拘役")
# A line that reads as part of the text though a keyword link makes up most of it:
# 1、<a>盗窃罪</a>的主体, 《<a>刑法</a>》第二百六十四条, （一）<a>入户抢劫</a>的.
_IN_TEXT = re.compile(
    r"[。；;：:，,][”）)]?$|[主客][体觀观體]|是指|第.{1,9}[条條]|^[（(]?[\d一二三四五六七八九十]{1,2}[、．)）]"
    r"|罪的?(?:概念|定[义義]|[构構]成|[认認]定|[处處][罚罰]|量刑|立案|司法解[释釋])"
)
_ELEMENT_LABEL = re.compile(r"[主客][体觀观體](?:要件|方面|特[征徵])?[：:]?$")
_LINK_LABEL = re.compile(
    r"[^：:]{0,8}(?:篇|位置|推[荐薦]|[阅閱][读讀]|相[关關]|[热熱][门門]|[标標][签籤])[^：:]{0,4}[：:]"
)


class _Line(NamedTuple):
    text: str
    linked: list[str]
    #: The heading tag that it stands in, if any.
    heading: str | None


class _Within(NamedTuple):
    """What holds for all text inside an element."""

    link: bool = False
    pre: bool = False
    heading: str | None = None


def html_text(html: str) -> str:
    """The visible text of a page or fragment. Inline tags leave no mark."""
    return "\n".join(line.text for line in _lines(parse_html(html), content_only=False))


def page_text(html: str) -> str:
    """A charge page's text without its furniture, under its title (``h1``, else ``title``).

    Tabs that are closed until clicked are read too.
    """
    root = parse_html(html)
    lines = list(_lines(root, content_only=True))
    # Some sites keep h1 for their logo, so one that names no charge yields to <title>.
    titles = [line.text for line in lines if line.heading == "h1"]
    titles.append(_SPACES.sub(_collapse, root.findtext(".//title") or "").strip())
    title = next((text for text in titles if "罪" in text), titles[0])
    links = [False, *map(_is_link_list, lines), False]
    texts: list[str] = []
    for line, before, linked, after in zip(lines, links, links[1:], links[2:], strict=False):
        # One link alone under an element's heading is that element: 客体, then 公共安全.
        if not linked or (texts and not before and not after and _ELEMENT_LABEL.search(texts[-1])):
            texts.append(line.text)
    if title and texts[:1] != [title]:
        texts.insert(0, title)
    return "\n".join(texts)


def parse_html(html: str) -> Element:
    """The whole page or an error, where lxml by itself would stop short without a word."""
    # As bytes with the encoding named, so that an XML declaration or a <meta> cannot overrule it.
    parser = etree.HTMLParser(encoding="utf-8", huge_tree=True)
    data = _DOCUMENT_END.sub("", html.lstrip("\ufeff").replace("\0", "")).encode("utf-8", "replace")
    root = etree.HTML(data, parser)
    if root is None:
        return etree.Element("html")
    if fatal := parser.error_log.filter_from_fatals():
        raise KBError(f"the HTML cannot be read past line {fatal[0].line}: {why(fatal[0].message)}")
    return root


def why(message: str) -> str:
    """libxml2's message, without its advice to programmers."""
    if deep := re.match(r"Excessive depth in document: (\d+)", message):
        return f"it is nested deeper than the limit of {deep[1]} levels"
    return re.sub(r", (?:use|try) XML_PARSE_HUGE(?: option)?", "", message).strip()


def _lines(root: Element, *, content_only: bool) -> Iterator[_Line]:
    """The lines that have text."""
    parts: list[str] = []
    linked: list[str] = []
    heading = None
    for piece in _pieces(root, content_only):
        if piece:
            part, within = piece
            parts.append(part)
            heading = heading or within.heading
            if within.link:
                linked.append(part)
        elif parts:
            text = "".join(parts)
            if text.strip() and (text := _SPACES.sub(_collapse, text).strip().strip(_BLANKS)):
                yield _Line(text, linked, heading)
            parts, linked, heading = [], [], None


def _pieces(root: Element, content_only: bool) -> Iterator[tuple[str, _Within] | None]:
    """The texts in order, and ``None`` where a line ends.

    Walks without recursion: unclosed tags nest old pages a thousand deep.
    """
    tabs = cache(lambda: _about_a_charge(root)) if content_only else None
    within = _Within()
    # For each open element: whether it is a block, and what held outside it.
    opened: list[tuple[bool, _Within]] = []
    walk = etree.iterwalk(root, events=("start", "end", "comment", "pi"))
    for event, node in walk:
        block = False
        if event == "start":
            outside, tag, text = within, node.tag, None
            if _is_left_out(node, tabs):
                walk.skip_subtree()
            else:
                block, text, within = tag in _BLOCKS, node.text, _inside(node, tag, within)
            opened.append((block, outside))
        else:
            text = node.tail
            if event == "end":
                block, within = opened.pop()
        if block:
            yield None
        if text and within.pre:
            *whole, text = text.split("\n")
            for line in whole:
                yield from ((line, within), None)
        if text:
            yield text, within
    yield None


def _inside(node: Element, tag: str, outside: _Within) -> _Within:
    link = tag == "a" and node.get("href") is not None
    pre = tag == "pre" or bool((style := node.get("style")) and _PRE_STYLE.search(style))
    if not (link or pre or tag in _HEADINGS):
        return outside
    heading = tag if tag in _HEADINGS else outside.heading
    return _Within(link or outside.link, pre or outside.pre, heading)


def _is_left_out(node: Element, tabs: Callable[[], set[Element]] | None) -> bool:
    """With ``tabs``, the elements that may be closed tabs, only a page's content is wanted."""
    tag = node.tag
    if tag in _UNSEEN or (tabs and tag in _FURNITURE):
        return True
    if not (attributes := node.keys()):
        return False
    if tabs and node.get("role") in _FURNITURE_ROLES:
        return True
    hidden = "hidden" in attributes or _HIDING_STYLE.search(node.get("style", ""))
    # A whole page that is hidden is waiting for its script to show it.
    if not hidden or tag in ("html", "body"):
        return False
    return not (tabs and tag in ("div", "section", "article", "li", "dd") and node in tabs())


def _about_a_charge(root: Element) -> set[Element]:
    """The elements that hold prose about a charge, as a watermark or pop-up does not."""
    found: set[Element] = set()
    for node in root.iter():
        for text, holder in ((node.text, node), (node.tail, node.getparent())):
            if text and _TAB_WORDS.search(text):
                while holder is not None and holder not in found:
                    found.add(holder)
                    holder = holder.getparent()
    return found


def _collapse(spaces: re.Match[str]) -> str:
    """One space, or none for a line break in the source beside Chinese text."""
    text, (start, end) = spaces.string, spaces.span()
    beside = text[start - 1 : start] + text[end : end + 1]
    return "" if "\n" in spaces[0] and _WIDE.search(beside) else " "


def _is_link_list(line: _Line) -> bool:
    """Whether a line is links with at most a label. A sentence with keyword links is not."""
    if not line.linked or line.heading == "h1":
        return False
    text = line.text
    linked = len(_WORD.findall("".join(line.linked)))
    plain = len(_WORD.findall(text)) - linked
    if plain == 0:
        if text[-1] in "。；;" and text[-1] not in line.linked[-1]:
            return False  # a sentence of one keyword
        return linked > 0 and not (line.heading and _IN_TEXT.search(text))
    if _LINK_LABEL.match(text):
        return True
    return not _IN_TEXT.search(text) and (plain <= _LABEL_LENGTH or linked > 2 * plain)
