"""A model behind an OpenAI-compatible server that returns logprobs: llama-server, vLLM or Ollama."""

import json
import logging
import math
from collections.abc import Iterator, Sequence
from contextlib import contextmanager
from dataclasses import asdict
from typing import Any

import httpx

from kotonia import progress
from kotonia.errors import ModelError, ModelUnavailableError
from kotonia.home.config.base import read_secret
from kotonia.home.config.model import ModelConfig
from kotonia.model.protocol import Message

log = logging.getLogger(__name__)

_TOP = 20  # the most that vLLM and Ollama return
_RARE = -8.0  # the log-probability of an option that is not among them, at most
_PROBE = Message("user", "Is ice cold? Answer Yes or No.")


class ServerModel:
    def __init__(self, config: ModelConfig) -> None:
        key = read_secret("the model server's key", env=config.api_key_env, file=config.api_key_file)
        url = httpx.URL(config.url or "")
        self._where = f"The model server at {url.netloc.decode()}"
        self._client = httpx.Client(
            base_url=url.copy_with(path="/v1") if url.path == "/" else url,
            headers={"Authorization": f"Bearer {key}"} if key else {},
            timeout=httpx.Timeout(240, connect=10),
            trust_env=False,  # a proxy variable must not send mail elsewhere
            limits=httpx.Limits(max_keepalive_connections=0),  # llama-server hangs up after a streamed answer
        )
        self.context = config.context
        self.tokens = 0
        try:
            with self._request("GET", "models") as response:
                self.name: str = config.name or json.loads(response.read())["data"][0]["id"]
            self.score([_PROBE], ["Yes", "No"])
        except ModelError:
            self.close()
            raise
        log.info("%s runs %s.", self._where, self.name)

    def count(self, text: str) -> int:
        """An estimate, since the API cannot tokenize: a token is about 3.5 letters, or one other character."""
        letters = sum(char.isascii() and not char.isdigit() for char in text)
        return math.ceil(letters / 3.5) + len(text) - letters

    def prepare(self, prefix: Sequence[Message]) -> None:
        """The server has its own cache."""

    def score(self, messages: Sequence[Message], options: Sequence[str]) -> list[float]:
        body = self._body(messages, max_tokens=1, temperature=0, logprobs=True, top_logprobs=_TOP)
        with self._request("POST", "chat/completions", body) as response:
            answer = json.loads(response.read())
            self._spend(answer)
            if not (positions := (answer["choices"][0].get("logprobs") or {}).get("content")):
                raise ModelError(f"{self._where} returns no logprobs. Use llama-server, vLLM or Ollama 0.12.11+.")
            top = [(entry["token"].strip(), float(entry["logprob"])) for entry in positions[0]["top_logprobs"]]
        found = [max((p for token, p in top if _begins(option.strip(), token)), default=None) for option in options]
        if len(options) == 2 and found == [None, None]:  # of a longer list, the model may well choose none
            raise ModelError(f"{self._where} gave none of the expected answers. Switch the model's thinking off.")
        unlisted = min(_RARE, *(p - 1 for _, p in top))
        return [unlisted if p is None else p for p in found]

    def generate(
        self,
        messages: Sequence[Message],
        *,
        max_tokens: int,
        schema: dict[str, Any] | None = None,
        temperature: float = 0.0,
    ) -> Iterator[str]:
        body = self._body(messages, max_tokens=max_tokens, temperature=temperature, stream=True)
        if schema:
            body["response_format"] = {
                "type": "json_schema",
                "json_schema": {"name": "answer", "schema": schema},
            }
        echo = messages[-1].content if messages[-1].role == "assistant" else ""
        with self._request("POST", "chat/completions", body) as response:
            for line in response.iter_lines():
                if line.startswith("data:") and line[5:].strip() != "[DONE]":
                    progress.beat()
                    self.tokens += 1
                    for choice in json.loads(line[5:])["choices"]:
                        if text := choice["delta"].get("content"):
                            yield text.removeprefix(echo)  # llama-server repeats the start of the answer
                            echo = ""

    def close(self) -> None:
        self._client.close()

    def _body(self, messages: Sequence[Message], **settings: object) -> dict[str, Any]:
        body = {"model": self.name, "messages": [asdict(message) for message in messages], **settings}
        body["chat_template_kwargs"] = {"enable_thinking": False}
        if messages[-1].role == "assistant":
            body |= {"continue_final_message": True, "add_generation_prompt": False}
        return body

    def _spend(self, answer: dict[str, Any]) -> None:
        usage = answer.get("usage") or {}
        cached = (usage.get("prompt_tokens_details") or {}).get("cached_tokens") or 0
        self.tokens += usage.get("total_tokens", 1) - cached
        progress.beat()

    @contextmanager
    def _request(self, method: str, path: str, body: dict[str, Any] | None = None) -> Iterator[httpx.Response]:
        """The server's own words are left out of errors, since they can quote the mail."""
        try:
            with self._client.stream(method, path, json=body) as response:
                status = f"{self._where} answered HTTP {response.status_code}."
                if response.status_code in (400, 413, 422, 500):
                    raise ModelError(f"{status} See its log, and give it a context of {self.context} tokens.")
                if not response.is_success:
                    raise ModelUnavailableError(f"{status} Check model.url, model.name and the key.")
                yield response
        except httpx.HTTPError as error:
            cause = error if isinstance(error, httpx.NetworkError) else type(error).__name__
            raise ModelUnavailableError(f"{self._where} does not answer ({cause}). Start it.") from error
        except (ValueError, LookupError, TypeError, AttributeError) as error:
            raise ModelError(f"{self._where} does not speak the OpenAI API. Check model.url.") from error


def _begins(option: str, token: str) -> bool:
    """Whether a token is the option, or enough of its start to stand for it."""
    return token == option or (len(token.encode()) >= 3 and option.startswith(token))
