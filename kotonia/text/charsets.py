"""Bytes to text, when the charset's label is absent, wrong, unknown or too narrow."""

import codecs
import re

import webencodings

_BOMS = {codecs.BOM_UTF8: "utf-8-sig", codecs.BOM_UTF16_LE: "utf-16", codecs.BOM_UTF16_BE: "utf-16"}
# Mailers write the standard's name and use the vendor's wider set.
_WIDER = {
    "shift_jis": "cp932",
    "gbk": "gb18030",
    "euc_kr": "cp949",
    "big5": "big5hkscs",
    "iso2022_jp": "iso2022_jp_ext",
}
_ALIASES = {"cp51932": "euc-jp", "eucjp": "euc-jp", "eucjp-ms": "euc-jp", "unicode-1-1-utf-7": "utf-7"}
# Python also knows "charsets" such as punycode and unicode_escape, which a sender must not choose.
_PYTHON_ONLY = re.compile(r"(cp|ibm|latin)-?\d+|utf-?(7|32)(le|be)?|iso-2022-kr|hz-gb-2312|euc-jis-2004|uhc")
_LIKELY = [
    *("cp932", "euc_jp", "gb18030", "big5", "cp949", "cp874", "koi8_r", "cp866", "iso8859_2"),
    *(f"cp{page}" for page in range(1250, 1258)),
]
_SAMPLE = 20_000  # bytes that a guess is based on
_MAX_REPAIRS = 50_000
_SHIFTED_KANA = re.compile(rb"\x0e([\x21-\x5f]{0,500})\x0f")
_HIGH_RUN = re.compile(rb"[\x80-\xff]{4}|(?:[\x81-\x83][\x40-\xfc]){3}")
_KANA = re.compile("[ぁ-ヶ]")


def decode(data: bytes, label: str | None) -> str:
    """Never raises, and never returns a surrogate."""
    codec = _choose(data, _codec(label or ""))
    if codec == "iso2022_jp_ext":
        data = _SHIFTED_KANA.sub(lambda kana: bytes(byte | 0x80 for byte in kana[1]), data, count=_MAX_REPAIRS)
    try:
        text = _decode(data, codec)
    except (UnicodeError, RuntimeError):  # the stateful codecs can fail outside their error handler
        text = data.decode("utf-8", "replace")
    return text.encode("utf-8", "replace").decode() if codec == "utf-7" else text


def _codec(label: str) -> str | None:
    label = re.sub(r"[^a-z0-9_:.$*-]", "", label[:60].lower()).partition("*")[0]
    label = _ALIASES.get(label, label)
    if re.search("2022.?jp|cp5022", label):
        return "iso2022_jp_ext"
    try:
        if _PYTHON_ONLY.fullmatch(label):
            name = codecs.lookup(label).name
        elif "ascii" not in label and (web := webencodings.lookup(label) or webencodings.lookup(f"x-{label}")):
            name = codecs.lookup(web.codec_info.name).name
        else:
            return None
    except LookupError:
        return None
    return _WIDER.get(name, name)


def _choose(data: bytes, declared: str | None) -> str:
    for bom, codec in _BOMS.items():
        if data.startswith(bom) and not (declared or "").startswith("utf-32"):
            return codec
    if declared and declared.startswith(("utf-16", "utf-32")):
        if b"\0" in data or not _is_utf8(data):
            return declared
        declared = None
    if re.search(rb"\x1b(?:\$[B@]|\(I)", data) and (data.isascii() or declared == "iso2022_jp_ext"):
        return "iso2022_jp_ext"
    if data.isascii():
        return declared or "utf-8"
    # Valid UTF-8 is rarely an accident, except for a character or two of a double-byte charset.
    short = len(data) < 9 and declared in ("cp932", "euc_jp", "gb18030", "cp949", "big5hkscs")
    if _is_utf8(data) and not (short and _fits(data, declared)):
        return "utf-8"
    start = max(0, data.rfind(b"\n", 0, len(data) - len(data.lstrip(bytes(range(128))))))
    sample = data[start : start + _SAMPLE]
    # Latin-1 is what mailers write when they do not know, and no byte can contradict it.
    if declared and declared != "iso2022_jp_ext" and _fits(sample, declared):
        doubtful = declared == "cp1252" and len(_HIGH_RUN.findall(sample)) * 16 > _high_bytes(sample)
        return _japanese(sample) or (_guess(sample) if doubtful else declared)
    return _japanese(sample) or _guess(sample)


def _is_utf8(data: bytes) -> bool:
    return "\ufffd" not in data.replace("\ufffd".encode(), b"").decode("utf-8", "replace")


def _high_bytes(data: bytes) -> int:
    return len(data.translate(None, bytes(range(128))))


def _fits(data: bytes, codec: str | None) -> bool:
    """A few broken characters do not make a label wrong."""
    return codec is not None and _decode(data, codec).count("\ufffd") * 10 <= _high_bytes(data)


def _japanese(data: bytes) -> str | None:
    """Kana give Japanese away, even in a text too short for statistics."""
    for codec in ("cp932", "euc_jp"):
        text = _decode(data, codec)
        kana = len(_KANA.findall(text))
        if kana >= 2 and kana * 8 >= _high_bytes(data) and text.count("\ufffd") * 20 <= kana:
            return codec
    return None


def _guess(data: bytes) -> str:
    if _fits(data, "utf-8"):
        return "utf-8"
    if not _HIGH_RUN.search(data):  # accents among ASCII letters
        return "cp1252"
    import chardet

    whole_lines = data[: data.rfind(b"\n") + 1] if len(data) == _SAMPLE else data
    found = codecs.lookup(chardet.detect(whole_lines or data, include_encodings=_LIKELY)["encoding"] or "cp1252").name
    return _WIDER.get(found, found)


def _decode(data: bytes, codec: str) -> str:
    text = data.decode(codec, "replace")
    if codec in ("iso2022_jp_ext", "euc_jp") and 0 < text.count("\ufffd") < _MAX_REPAIRS:
        return data.decode(codec, "vendor-jis")
    return text


def _vendor_jis(error: UnicodeError) -> tuple[str, int]:
    """What Windows puts into ISO-2022-JP and EUC-JP (①, 髙, ㈱, half-width kana), looked up through cp932."""
    assert isinstance(error, UnicodeDecodeError)
    pair = error.object[error.start : error.start + 2]
    euc = error.encoding == "euc_jp"
    if not euc and 0xA1 <= pair[0] <= 0xDF:
        return pair[:1].decode("cp932"), error.start + 1
    row, cell = (byte - (0xA1 if euc else 0x21) for byte in pair.ljust(2, b"\0"))
    if not (0 <= row < 94 and 0 <= cell < 94):
        return "\ufffd", error.start + 1
    lead, trail = divmod(row * 94 + cell, 188)
    shifted = bytes([lead + (0x81 if lead < 31 else 0xC1), trail + (0x40 if trail < 63 else 0x41)])
    return shifted.decode("cp932", "replace")[0], error.start + 2


codecs.register_error("vendor-jis", _vendor_jis)
