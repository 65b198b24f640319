"""What a browser does with a tag, and with old attributes such as `bgcolor`, before any style sheet."""

import re
from collections import defaultdict
from xml.etree.ElementTree import Element

from kotonia.text.html.colors import legacy_color
from kotonia.text.html.declarations import Values, parse_text

_SHEET = {
    "address article aside blockquote body center dd details dialog dir div dl dt fieldset figcaption figure"
    " footer form h1 h2 h3 h4 h5 h6 header hgroup hr html legend listing main menu nav ol optgroup option p"
    " plaintext pre search section summary ul xmp": "display:block",
    "annotation": "display:none",
    "area base datalist head link meta noembed noframes param rp script style title": "display:none",
    "button iframe img input marquee meter progress select textarea video": "display:inline-block",
    "li": "display:list-item",
    "table": "display:table; text-indent:0",
    "caption": "display:table-caption; text-align:center",
    "thead tbody tfoot": "display:table-row-group",
    "tr": "display:table-row",
    "td th": "display:table-cell",
    "th button": "text-align:center",
    "center": "text-align:-webkit-center",
    "body": "margin:8px",
    "p dl ul ol pre h1 h2 h3 h4 h5 h6": "margin:1em 0",
    "blockquote figure": "margin:1em 40px",
    "ul ol dd": "padding-left:40px",
    "listing plaintext pre xmp": "white-space:pre",
    "mphantom": "visibility:hidden",
    "nobr": "white-space:nowrap",
    "h1": "font-size:2em",
    "h2": "font-size:1.5em",
    "h3 big": "font-size:larger",
    "small sub sup h5 h6": "font-size:smaller",
    "mark": "color:#000; background-color:#ff0",
    "button input select textarea": "font:13.33px a; color:#000; text-indent:0; text-shadow:none",
    "button": "padding:1px 6px",
    "button select": "background-color:#efefef",
    "input textarea dialog": "color:#000; background-color:#fff",
    "textarea": "white-space:pre-wrap",
}
_BY_TAG: dict[str, Values] = defaultdict(dict)
for _tags, _text in _SHEET.items():
    for _tag in _tags.split():
        _BY_TAG[_tag] |= parse_text(_text, False).normal

_QUIRKY_TABLE = parse_text("font-size:medium; line-height:normal; white-space:normal; text-align:start", False)
_PAINTED = frozenset({"body", "table", "thead", "tbody", "tfoot", "tr", "td", "th", "marquee"})
_SIZED = frozenset({"table", "td", "th", "tr", "img", "svg", "iframe", "video", "marquee"})
_FONT_SIZES = ("x-small", "small", "medium", "large", "x-large", "xx-large", "xxx-large")
_SVG_ATTRIBUTES = ("display", "visibility", "opacity", "fill", "stroke", "font-size")


def browser_values(tag: str, element: Element, quirks: bool) -> Values:
    values = _BY_TAG.get(tag, {})
    if tag == "table" and quirks:
        return values | _QUIRKY_TABLE.normal
    if tag == "a" and "href" in element.attrib:
        return {"color": ((0, 0, 238, 1),)}
    closed = (tag == "dialog" or "popover" in element.attrib) and "open" not in element.attrib
    return {"display": "none"} if closed else values


def attribute_values(tag: str, element: Element, link_color: str) -> Values:
    declarations = []
    for name, value in element.attrib.items():
        if name == "hidden":
            declarations.append("content-visibility:hidden" if value == "until-found" else "display:none")
        elif name == "bgcolor" and tag in _PAINTED:
            declarations.append(f"background-color:{legacy_color(value)}")
        elif name == "background" and tag in _PAINTED and value.strip():
            declarations.append("background-image:url(x)")
        elif (tag, name) in (("font", "color"), ("body", "text")):
            declarations.append(f"color:{legacy_color(value)}")
        elif (tag, name) == ("a", "href") and link_color:
            declarations.append(f"color:{legacy_color(link_color)}")
        elif (tag, name) == ("font", "size") and (size := re.match(r"\s*([+-]?)\d{1,9}", value)):
            step = int(size[0]) + (3 if size[1] else 0)
            declarations.append(f"font-size:{_FONT_SIZES[min(7, max(1, step)) - 1]}")
        elif name in ("width", "height") and tag in _SIZED:
            if size := re.match(r"\s*(\d{1,9})(%?)", value):
                declarations.append(f"{name}:{size[1]}{size[2] or 'px'}")
        elif name == "align" and value.lower() in ("left", "center", "right"):
            if tag not in ("table", "img"):
                declarations.append(f"text-align:-webkit-{value}")
            else:
                declarations.append("margin:0 auto" if value.lower() == "center" else f"float:{value}")
        elif name == "dir" and value.isalpha():
            declarations.append(f"direction:{value}")
        elif name in _SVG_ATTRIBUTES and element.tag != tag and re.fullmatch(r"[\w#%.,() -]{1,80}", value):
            declarations.append(f"{name}:{value}")
    return parse_text(";".join(declarations), True).normal if declarations else {}
