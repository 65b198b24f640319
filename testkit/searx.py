"""Debian's searx on loopback. Its one engine is the caller's, so it never reaches the internet."""

import contextlib
import json
import os
import subprocess
import tempfile
from pathlib import Path

from testkit.parts import free_port, listening, program, wait_for

_SHARE = "/usr/share/python3-searx"
_BRAND = ("git_url", "git_branch", "issue_url", "docs_url", "public_instances", "wiki_url", "twitter_url")


@contextlib.contextmanager
def searx(engine_url):
    """Yields its URL. The engine answers `?q=…` with {"hits": [{"url", "title", "text"}]}."""
    port = free_port()
    engine = {"name": "local", "shortcut": "lo", "engine": "json_engine", "enable_http": True, "timeout": 20}
    engine |= {"search_url": engine_url + "?q={query}", "results_query": "hits", "categories": "general"}
    engine |= {"url_query": "url", "title_query": "title", "content_query": "text"}
    settings = {
        "general": {"debug": False, "instance_name": "test", "contact_url": False},
        "brand": dict.fromkeys(_BRAND, ""),
        "search": {"safe_search": 0, "autocomplete": "", "default_lang": "en"}
        | {"ban_time_on_fail": 0, "max_ban_time_on_fail": 0},
        "server": {"port": port, "bind_address": "127.0.0.1", "secret_key": os.urandom(16).hex()}
        | {"base_url": False, "image_proxy": False},
        "ui": {"static_path": f"{_SHARE}/static", "templates_path": f"{_SHARE}/templates"}
        | {"default_theme": "oscar", "default_locale": ""},
        "outgoing": {"request_timeout": 20, "useragent_suffix": "", "pool_connections": 2, "pool_maxsize": 2},
        "engines": [engine],
        "locales": {"en": "English"},
        "doi_resolvers": {"none": "http://127.0.0.1/"},
        "default_doi_resolver": "none",
    }
    with tempfile.TemporaryDirectory() as folder:
        (path := Path(folder, "settings.yml")).write_text(json.dumps(settings))
        env = {"SEARX_SETTINGS_PATH": str(path), "PATH": os.defpath}
        with (
            Path(folder, "log").open("w+") as log,
            subprocess.Popen([program("searx-run")], env=env, stdout=log, stderr=log) as process,
        ):
            try:
                wait_for(lambda: listening(port) or process.poll() is not None)
                assert process.poll() is None, Path(log.name).read_text()
                yield f"http://127.0.0.1:{port}"
            finally:
                process.terminate()
