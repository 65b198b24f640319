"""Link checks on a loopback web, beside a check that trusts the status code.

    python -m bench.links [SEED]

Passes if no live page is called fabricated, 95% of open pages are ok, 95% of dead ones are caught, and a
second run sends no request for a settled URL.
"""

import sys
import tempfile
from collections import Counter
from contextlib import ExitStack
from pathlib import Path

from bench import link_mix, link_sites
from kotonia.home import Home
from kotonia.web.verify import verify_urls
from testkit.websites import LOCAL, serve

RIGHT = {"open": {"ok"}, "walled": {"unverifiable"}, "dead": {"fabricated"}}


def condemned(counts):
    return counts["open", "fabricated"] + counts["walled", "fabricated"]


def measure(sites):
    with ExitStack() as stack:
        home = Home(Path(stack.enter_context(tempfile.TemporaryDirectory())))
        servers = {name: stack.enter_context(serve(site)) for name, (site, _) in sites.items()}
        cases = {
            servers[name].url + path: (f"{name} {path}", label)
            for name, (_, labels) in sites.items()
            for path, label in labels.items()
        }
        checks = verify_urls(cases, home, LOCAL)
        first = sum(len(server.requests) for server in servers.values())
        settled = [check.url for check in checks if check.status in (200, 403) or check.verdict == "fabricated"]
        verify_urls(settled, home, LOCAL)
        second = sum(len(server.requests) for server in servers.values()) - first

    ours, by_status = Counter(), Counter()
    for check in checks:
        name, label = cases[check.url]
        ours[label, check.verdict] += 1
        by_status[label, {200: "ok", 404: "fabricated", 410: "fabricated"}.get(check.status, "unverifiable")] += 1
        if check.verdict not in RIGHT[label]:
            print(f"{label} but {check.verdict}: {name} ({check.reason})")
    totals = Counter(label for _, label in cases.values())
    print(f"{len(sites)} kinds of site, {len(cases)} URLs: {dict(totals)}")
    for name, counts in (("Kotonia", ours), ("status only", by_status)):
        print(
            f"{name:12} live called fabricated {condemned(counts)}, "
            f"open ok {counts['open', 'ok']}/{totals['open']}, "
            f"dead caught {counts['dead', 'fabricated']}/{totals['dead']}, "
            f"dead called ok {counts['dead', 'ok']}"
        )
    print(f"requests: {first} in the first run, {second} in the second for {len(settled)} settled URLs")
    shares = ours["open", "ok"] / totals["open"], ours["dead", "fabricated"] / totals["dead"]
    return not condemned(ours) and not second and min(shares) >= 0.95


if __name__ == "__main__":
    seed = int(sys.argv[1]) if sys.argv[1:] else 1
    sys.exit(0 if all([measure(link_sites.SITES), measure(link_mix.sites(seed))]) else 1)
