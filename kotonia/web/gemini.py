"""Gemini with Google Search grounding: one question, one answer, and its claims of having searched."""

import re
from dataclasses import dataclass
from typing import Any
from urllib.parse import urlsplit

import httpx

from kotonia import progress
from kotonia.errors import ConfigError, WebError
from kotonia.home.config.base import read_secret
from kotonia.home.config.web import ResearchConfig
from kotonia.trust import Untrusted

_REDIRECT_HOST = "vertexaisearch.cloud.google.com"
TIMEOUT = 120


@dataclass(frozen=True)
class Grounded:
    text: Untrusted
    queries: tuple[Untrusted, ...]
    record: dict[str, Untrusted]  # each URL in the grounding record, with the sentences that rest on it
    tokens: int


def ask(config: ResearchConfig, prompt: str) -> Grounded:
    try:
        response = httpx.post(
            f"{config.gemini_url}/models/{config.gemini_model}:generateContent",
            headers={"x-goog-api-key": _key(config)},
            json={"contents": [{"parts": [{"text": prompt}]}], "tools": [{"google_search": {}}]},
            timeout=TIMEOUT,
            trust_env=False,
        )
    except (httpx.HTTPError, httpx.InvalidURL, UnicodeError):  # the error could quote the key
        raise WebError("Gemini cannot be reached; check the connection and the key") from None
    finally:
        progress.beat()
    if response.status_code != 200:
        raise WebError(_refusal(response))
    try:
        return _parse(response.json())
    except (ValueError, LookupError, TypeError, AttributeError):
        raise WebError("Gemini's answer is not in the documented form") from None


def is_redirect(url: str, config: ResearchConfig) -> bool:
    """Whether this has the form of the links that only a real search hands out."""
    hosts = "|".join(re.escape(host) for host in (_REDIRECT_HOST, urlsplit(config.gemini_url).netloc))
    return bool(re.fullmatch(rf"https?://(?:{hosts})/grounding-api-redirect/[\w=%-]+", url, re.ASCII))


def _key(config: ResearchConfig) -> str:
    file = config.gemini_key_file
    try:
        return (read_secret("Gemini's key", env=None if file else config.gemini_key_env, file=file) or "").strip()
    except ConfigError as error:
        raise WebError(str(error).rstrip(".")) from None


def _refusal(response: httpx.Response) -> str:
    status = response.status_code
    if status in (401, 403) or "API_KEY_INVALID" in response.text:
        return "Gemini refused the key; check it in Google AI Studio"
    if status == 429:
        return "Gemini's quota is used up; wait, or raise it"
    if status == 404:
        return "Gemini has no such model; check research.gemini_model"
    return f"Gemini answered HTTP {status}"


def _parse(answer: dict[str, Any]) -> Grounded:
    candidate = (answer.get("candidates") or [{}])[0]
    parts = candidate.get("content", {}).get("parts", [])
    text = "".join(part.get("text", "") for part in parts if not part.get("thought"))
    metadata = candidate.get("groundingMetadata") or {}
    record = {}
    for index, chunk in enumerate(metadata.get("groundingChunks", [])):
        if url := chunk.get("web", {}).get("uri"):
            sentences = [
                support["segment"].get("text", "")
                for support in metadata.get("groundingSupports", [])
                if index in support.get("groundingChunkIndices", [])
            ]
            record[str(url)] = Untrusted("\n".join(sentences))
    queries = tuple(Untrusted(str(query)) for query in metadata.get("webSearchQueries", []))
    tokens = int(answer.get("usageMetadata", {}).get("totalTokenCount", 0))
    return Grounded(Untrusted(text), queries, record, tokens)
