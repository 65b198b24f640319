from bench.soak import soak


def test_a_short_soak(tmp_path):
    test = soak(tmp_path, mails=140, faults=6, seed=1)
    assert test.failures == []
    assert test.tally["mails"] == 140 and test.tally["pushes"] > 0
