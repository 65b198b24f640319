"""The `[web]` and `[research]` tables."""

from typing import Annotated
from urllib.parse import urlsplit

from pydantic import AfterValidator, Field, field_validator

from kotonia.home.config.base import HomePath, Table, is_loopback, web_address
from kotonia.home.config.model import ModelConfig


def _service_url(url: str) -> str:
    example = '"https://search.example" or "http://127.0.0.1:8888"'
    if web_address(url, example).query:
        raise ValueError(f"must look like {example}")
    return url.rstrip("/")


ServiceUrl = Annotated[str, AfterValidator(_service_url)]


class WebConfig(Table):
    private_hosts: tuple[str, ...] = Field(
        (), description='Names, addresses or ranges ("10.0.0.0/24") that may be fetched although not public.'
    )
    timeout_seconds: float = Field(20, gt=0, le=300, description="The limit for one page, redirects included.")
    pause_seconds: float = Field(0.2, ge=0, le=60, description="The pause between link checks on one host.")
    searxng_url: ServiceUrl | None = Field(None, description="A SearXNG to search with. Default: ddgs.")

    @field_validator("private_hosts")
    @classmethod
    def _bare_hosts(cls, hosts: tuple[str, ...]) -> tuple[str, ...]:
        if any("://" in host or host.count(":") == 1 for host in hosts):
            raise ValueError('write each host without a scheme or port, as in "127.0.0.1"')
        return tuple(host.strip(" []").rstrip(".").lower() for host in hosts)


class ResearchConfig(Table):
    pages: int = Field(4, ge=1, le=10, description="How many pages are read for each subject.")
    reader: ModelConfig | None = Field(None, description="The model for stage one. Default: `[model]`.")
    formatter: ModelConfig | None = Field(None, description="The model for stage two. Default: `[model]`.")
    gemini_model: str | None = Field(
        None, pattern=r"^[\w.-]+$", description="A Gemini model to do stage one. Questions then go to Google."
    )
    gemini_key_env: str = Field("GEMINI_API_KEY", description="The environment variable with Gemini's key.")
    gemini_key_file: HomePath | None = Field(None, description="A file with that key, in its place.")
    gemini_url: ServiceUrl = Field(
        "https://generativelanguage.googleapis.com/v1beta", description="Where the Gemini API is."
    )

    @field_validator("gemini_url")
    @classmethod
    def _key_stays_private(cls, url: str) -> str:
        if url.startswith("http:") and not is_loopback(urlsplit(url).hostname or ""):
            raise ValueError("must start with https://, or the key would travel in the clear")
        return url
