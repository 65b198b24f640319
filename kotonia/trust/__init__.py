"""Other people's text: its type, and the only ways for it into a prompt, a terminal or a push."""

from kotonia.trust.fence import defuse, fence
from kotonia.trust.output import defang, inert, line
from kotonia.trust.quiet import QuietToken
from kotonia.trust.untrusted import Untrusted

__all__ = ["QuietToken", "Untrusted", "defang", "defuse", "fence", "inert", "line"]
