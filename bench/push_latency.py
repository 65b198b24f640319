"""A 300-token mail put into real Dovecot reaches a subscriber of a real ntfy server within 30 s.

The daemon and the model are real, and the checklist is the starter one. A first mail fills the caches and
is not timed. Each timed mail finds the daemon idle, so its time includes loading the model.
"""

import json
import sys
import tempfile
import time
from pathlib import Path

import httpx

from kotonia.daemon import lock
from kotonia.home import Home
from testkit.daemons import daemon
from testkit.dovecot import dovecot
from testkit.factories import eml
from testkit.parts import wait_for
from testkit.push import ntfy

TARGET = 30
COMPANIES = ["Harbour", "Northfield", "Ashgrove"]
BILL = """Dear Sam,

Your {0} Water bill for the quarter is ready. The amount to pay is $84.20, and it is due in fourteen
days. We do not hold a direct debit for your account, so please make the payment yourself before
then.

This bill is based on a meter reading that our engineer took last week. Your household used a little
more water than in the same period last year, which is common after a dry autumn. The charge covers
fresh water, the removal of waste water, and the fixed fee for keeping the pipes in your street in
good repair.

You can pay through your online account, by bank transfer, or at any post office with the slip that
comes with the printed bill. Please quote your account number with every payment so that we can find
it quickly. A transfer can take three working days to reach us. If the payment is late, we may add a
fee to your next bill.

If you are finding it hard to pay, talk to us as early as you can. We can spread the cost over
several months, and some households qualify for a lower tariff. If you think that the reading is
wrong, send us a photograph of your meter and we will check it within a week. Cold weather is on its
way, so remember to protect outside taps and to find your stop valve before you need it.

Kind regards,
Customer Accounts, {0} Water
"""


def main():
    with tempfile.TemporaryDirectory() as folder, dovecot() as server, ntfy(Path(folder)) as phone:
        home = Home(Path(folder, "home"))
        home.create()
        home.config.write_text(f'[[notify.channels]]\nurl = "{phone.url}"\n' + server.account_toml())
        subscription = httpx.stream("GET", f"{phone.url}/json", timeout=None, trust_env=False)
        with daemon(home), subscription as stream:
            events, times = map(json.loads, stream.iter_lines()), []
            for company in COMPANIES:
                wait_for(lambda: "IDLE" in server.commands())
                time.sleep(5)
                wait_for(lambda: lock.running(home).next_run)
                subject, start = f"Your {company} Water bill", time.monotonic()
                server.deliver(eml(subject, BILL.format(company), f"bills@{company.lower()}.example"))
                while subject not in next(events).get("title", ""):  # ntfy sends a keep-alive every 45 s
                    assert time.monotonic() - start < 300, "no push came"
                times.append(time.monotonic() - start)
                print(f"{times[-1]:.1f} s" + " (not counted)" * (len(times) == 1), flush=True)
    return int(max(times[1:]) > TARGET)


if __name__ == "__main__":
    sys.exit(main())
