from kotonia.home.memory import facts, relevant, remember


def words(text):
    return len(text) // 4 + 1


def test_comments_and_headings_are_not_facts(home):
    assert facts(home) == []
    (home.root / "memory").mkdir()
    (home.root / "memory" / "people.md").write_text(
        "# People\n<!-- - no -->\n* Ada is\n  my sister.\n・田中さんは上司\n- Bo:\n  - likes tea\n\n---\n"
        "I live in a flat\nabove a shop.\nI have a cat.\n"
    )
    assert facts(home) == [
        "Ada is my sister.",
        "田中さんは上司",
        "Bo:",
        "Bo: likes tea",
        "I live in a flat above a shop.",
        "I have a cat.",
    ]


def test_all_facts_come_if_they_fit(home):
    remember(home, "Maple Court is my landlord.")
    remember(home, "Ada is\nmy sister.")
    remember(home, "Maple Court is my landlord.")
    assert relevant(home, "unrelated", 100, words) == ["Maple Court is my landlord.", "Ada is my sister."]


def test_a_large_memory_gives_what_bears_on_the_mail(home):
    (home.root / "USER.md").write_text("- My name is Sam.")
    filler = [f"- Contact {n} is a friend from the club, 友人の{n}番です。" for n in range(5000)]
    filler[2500:2500] = ["- Maple Court is my landlord.", "- 田中さんは私の上司です。"]
    (home.root / "MEMORY.md").write_text("\n".join(filler))
    found = relevant(home, "From: Maple Court\nRent is up, my friend", 40, words)
    assert found == ["My name is Sam.", "Maple Court is my landlord."]
    assert "田中さんは私の上司です。" in relevant(home, "お疲れ様です。営業部の田中です。", 40, words)
    assert 0 < sum(map(words, relevant(home, "friend club", 40, words))) <= 40


def test_a_fact_deep_in_one_long_line_is_found(home):
    (home.root / "MEMORY.md").write_text("Nothing much happened. " * 3000 + "Quill is my dentist.")
    assert "Quill is my dentist." in relevant(home, "Dr Quill", 110, words)[-1]


def test_an_unreadable_file_costs_only_its_own_facts(home, caplog):
    remember(home, "Ada is my sister.")
    (home.root / "USER.md").write_bytes("- Sam".encode("utf-16")[:-1])
    assert facts(home) == ["Ada is my sister."]
    assert "USER.md" in caplog.text
