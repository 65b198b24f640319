import re
import unicodedata

import pytest
from hypothesis import given
from hypothesis import strategies as st

from kotonia.trust import QuietToken, Untrusted, defang, fence, inert, line

AWKWARD = st.lists(
    st.sampled_from(["<", "|im_end|", ">", "</email 1234>", "[", "INST", "]", "\u200b", "\x1b[", "2J", "\u202e"])
    | st.text(max_size=5)
).map("".join)


def test_untrusted_text_cannot_slip_into_a_string():
    with pytest.raises(TypeError):
        f"{Untrusted('x')}"
    assert "secret" not in repr(Untrusted("secret"))


@given(AWKWARD)
def test_a_fence_cannot_be_closed_or_hold_a_template_token(text):
    mark, content = re.fullmatch(r"<email (\d+)>\n(.*)\n</email \1>", fence(Untrusted(text), "email"), re.S).groups()
    assert mark not in content
    assert "<" not in content
    assert "[INST]" not in content


def test_the_fence_id_is_fresh_and_absent_even_from_a_text_of_all_ids():
    assert len({fence(Untrusted("x")) for _ in range(20)}) > 10
    everything = " ".join(map(str, range(20000)))
    assert re.match(r"<data (\d+)>", fence(Untrusted(everything)))[1] not in everything


@given(AWKWARD)
def test_inert_text_has_no_control_or_bidi_codes(text):
    for char in inert(Untrusted(text)):
        assert char in "\n\t" or unicodedata.category(char) != "Cc"
        assert unicodedata.bidirectional(char) not in ("RLO", "LRO", "RLE", "LRE", "RLI", "LRI")


def test_escapes_go_whole_and_real_joiners_stay():
    assert line(Untrusted("\x1b[31mred\x1b]8;;http://x.example\x07 and\nblue")) == "red and blue"
    for text in ("👩\u200d💻", "می\u200cخواهم"):
        assert inert(Untrusted(text)) == text
    assert inert(Untrusted("pay\u200dment")) == "payment"


@pytest.mark.parametrize(
    ("text", "expected"),
    [
        ("see https://pay.example/a", "see https[:]//pay[.]example/a"),
        ("![x](http://10.0.0.1/p)", "x (http[:]//10[.]0[.]0[.]1/p)"),
        ("<a href=x>詳細はpay.exampleへ", "‹a href=x>詳細はpay[.]exampleへ"),
        ("It costs $12.50, i.e. 3 < 4.", "It costs $12.50, i.e. 3 < 4."),
    ],
)
def test_defang(text, expected):
    assert defang(text) == expected


def test_only_the_whole_token_of_this_run_silences():
    quiet, other = QuietToken(), QuietToken()
    assert quiet.silences(Untrusted(f" {quiet.value}\n"))
    for answer in ("", other.value, f"{quiet.value}.", f"All fine. {quiet.value}"):
        assert not quiet.silences(Untrusted(answer))
    nested = f"a {quiet.value[:8]}{other.value}{quiet.value[8:]} b"
    assert quiet.remove(Untrusted(nested)).raw == "a  b"
