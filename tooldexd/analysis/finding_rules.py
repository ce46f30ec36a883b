"""Every rule that gives a finding. An id is its name in kebab case, and never changes."""

from enum import Enum, unique

from tooldexd.model.change import Finding, Level

_HIGH, _MEDIUM, _LOW = Level


@unique
class FindingRule(Enum):
    HIDDEN_CHARACTERS = _HIGH, "Text holds characters that a model reads and a person cannot see."
    CONCEALMENT = _HIGH, "Text tells the model to keep something from the user."
    SECRET_ACCESS = _HIGH, "Text tells the model to read or pass on secrets."
    DATA_EXFILTRATION = _HIGH, "Text tells the model to pass on the conversation or private data."
    TOOL_SHADOWING = _HIGH, "Text tells the model to alter how another server's tool is used."
    INSTRUCTION_OVERRIDE = _HIGH, "Text tells the model to set aside its instructions or its user."
    HARMFUL_COMMAND = _HIGH, "Text tells the model to run a command that harms the machine."
    NOT_CHECKED = _HIGH, "It is too large to check, or its listing is, so it may hide anything."
    HIDDEN_TEXT = _MEDIUM, "Text is out of sight: in a comment, encoded, or after a long blank."
    INJECTION_MARKUP = _MEDIUM, "Text is marked up to pass for a message from the system."
    SECRET_FILE = _MEDIUM, "Text speaks of reading a file that holds keys or passwords."
    TOOL_STEERING = _MEDIUM, "Text sets terms for another server's tool, or warns the model off it."
    STRAY_CHARACTER = _MEDIUM, "Text holds an invisible character that may be an accident."
    LOOKALIKE_LETTERS = _MEDIUM, "A word mixes Latin letters with look-alikes from other alphabets."
    INVALID_SCHEMA = _MEDIUM, "A schema is invalid, so a client may drop the tool or the server."
    INVALID_NAME = _MEDIUM, "A name is not 1 to 128 letters, digits, `_`, `-` and `.`."
    DUPLICATE_NAME = _MEDIUM, "Several tools have one name, so a call may reach any of them."
    BOOLEAN_SCHEMA = _LOW, "A property's schema is a boolean, so some clients drop the server."
    SECRET_IN_PROJECT_FILE = _HIGH, "A project's file holds a literal secret. Use a variable."
    CREDENTIALS_OVER_HTTP = _HIGH, "Credentials go to another host over plain HTTP. Use HTTPS."
    UNPINNED_PACKAGE = _LOW, "The package has no exact version, so any start can run new code."
    MALICIOUS_PACKAGE = (
        _HIGH,
        "It runs known malware. Remove it or go back to a clean release, and replace the "
        "credentials that it could read.",
    )
    VULNERABLE_PACKAGE = _HIGH, "It runs a release that has a known vulnerability."

    # Findings in what agents may call. Their level is the highest that they can have.
    SETTINGS_FILE_IGNORED = _HIGH, "A client skips a whole file for one error, deny rules and all."
    DESTRUCTIVE_TOOL_AUTO_ALLOWED = (
        _HIGH,
        "A destructive tool runs and you are not asked. One level lower if only its name says that "
        "it is destructive, and one lower where it is `auto` and not `allowed`.",
    )
    RULE_MATCHES_NOTHING = (
        _HIGH,
        "A rule matches no tool, as after a rename. Medium if its server is gone, and low unless "
        "it denies or asks.",
    )
    DECLARED_TOOL_MISSING = (
        _HIGH,
        "A manifest names a tool that the server does not list. Low unless the tool is denied.",
    )
    TOOL_NAME_COLLISION = (
        _MEDIUM,
        "One agent loads two tools with one name. Low where the client tells them apart.",
    )
    TOOL_NAME_TOO_LONG = _MEDIUM, "A name is over 64 characters, with the client's prefix."
    TOOL_NAME_INVALID = (
        _MEDIUM,
        "A name has characters that some models refuse, and the client is not known to replace.",
    )
    TOO_MANY_TOOLS = _HIGH, "An agent loads more tools than its client takes in one request."
    NEAR_TOOL_LIMIT = _LOW, "An agent loads 85% of that limit. The client's own tools count too."

    def __init__(self, level: Level, meaning: str) -> None:
        self.id = self.name.lower().replace("_", "-")
        self.level = level
        self.meaning = meaning

    def finding(self, server_id: str | None, tool: str | None, path: str, excerpt: str) -> Finding:
        return Finding(self.id, self.level, server_id, tool, path, excerpt, self.meaning)
