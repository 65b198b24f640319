from testkit.soak import soak
from testkit.soak_faults import FAULTS


def test_a_short_soak_with_each_fault_once(tmp_path):
    test = soak(tmp_path, mails=90, faults=len(FAULTS), seed=1)
    assert test.failures == []
    assert test.tally["mails"] > 90 and test.tally["outages"] >= 7
