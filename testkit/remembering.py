"""A model whose streamed answers are kept too, for benchmarks and recorded tests."""

from kotonia.model.cached import CachedModel, digest


class Remembering(CachedModel):
    def generate(self, messages, **how):
        key, write = digest(self.name, messages, [repr(how)]), super().generate
        return self._answers([messages], [key], lambda _: [list(write(messages, **how))])[0]
