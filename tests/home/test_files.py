import pytest

from kotonia.errors import ConfigError
from kotonia.home.config import load_config, parse_config
from kotonia.home.files import read_text
from kotonia.home.memory import facts, remember

TEXT = "# メモ\n\n- 田中さんは私の上司です。\n"
SAVED = [("utf-8", ""), ("utf-8", "\ufeff"), ("cp932", ""), ("euc_jp", ""), ("utf-32-le", "\ufeff")]
SAVED += [(codec, mark) for codec in ("utf-16-le", "utf-16-be") for mark in ("", "\ufeff")]


@pytest.mark.parametrize("end", ["\n", "\r\n"])
@pytest.mark.parametrize(("codec", "mark"), SAVED)
def test_a_file_is_read_and_extended_in_its_own_encoding(home, codec, mark, end):
    path = home.root / "MEMORY.md"
    path.write_bytes(before := (mark + TEXT).replace("\n", end).encode(codec))
    assert read_text(path) == TEXT
    remember(home, "佐藤さんは大家です。")
    saved = "utf-16" if mark and "16" in codec else codec  # with a mark, either byte order is the same encoding
    assert path.read_bytes().decode(saved) == f"{before.decode(saved)}- 佐藤さんは大家です。{end}"


def test_a_fact_that_the_encoding_cannot_hold_turns_the_file_into_utf8(home):
    (home.root / "MEMORY.md").write_bytes(TEXT.encode("cp932"))
    remember(home, "Zoë pays €5.")
    assert facts(home) == ["田中さんは私の上司です。", "Zoë pays €5."]


@pytest.mark.parametrize(
    ("data", "text"),
    [
        ("- Zoë’s £5".encode("cp1252"), "- Zoë’s £5"),
        ("- 請求".encode("cp932"), "- 請求"),
        ("・請求書\n・学校".encode("cp932"), "・請求書\n・学校"),
        (TEXT.encode("iso2022_jp"), TEXT),
        ("- 請求書\n".encode("euc_jp"), "- 請求書\n"),
        ("- 学校\n".encode("shift_jis"), "- 学校\n"),
        (b"- a long first line\r- b\r", "- a long first line\n- b\n"),
    ],
)
def test_other_ways_to_save(tmp_path, data, text):
    (path := tmp_path / "file").write_bytes(data)
    assert read_text(path) == text


def test_a_broken_file_is_refused(tmp_path):
    (path := tmp_path / "file").write_bytes(TEXT.encode("utf-16")[:-1])
    with pytest.raises(ConfigError, match="Save it again as UTF-8"):
        read_text(path)


def test_config_typed_with_a_japanese_keyboard(home):
    home.config.write_bytes(
        "＃\nlanguage　＝　”ja”\nlook_back_days = ３\n［model］\npath = '模型　１.gguf'  # it’s\n".encode("cp932")
    )
    config = load_config(home)
    assert (config.language, config.look_back_days, config.model.path.name) == ("ja", 3, "模型　１.gguf")
    assert parse_config("language\xa0= “ja”", home).language == "ja"
