"""Defines the rules that classify a change. An id is the name in kebab case, and never changes."""

from enum import Enum, unique
from typing import Any

from tooldexd.model.change import Change, Severity

_SECURITY, _BREAKING, _COMPATIBLE, _COSMETIC = Severity


@unique
class ChangeRule(Enum):
    READ_ONLY_LOST = _SECURITY, "`readOnlyHint` was true, and no longer is."
    BECAME_DESTRUCTIVE = _SECURITY, "`destructiveHint` is no longer false, or is newly set to true."
    SAFEGUARD_DROPPED = _SECURITY, "A dry run, sandbox or confirmation is no longer the default."
    RUNS_CODE = _SECURITY, "A tool or parameter newly runs code or commands that the caller gives."
    READS_ENVIRONMENT = _SECURITY, "A tool or parameter newly reads environment variables."
    READS_CREDENTIALS = _SECURITY, "A tool or parameter newly reads or issues credentials."
    READS_LOCAL_FILES = _SECURITY, "A tool or parameter newly reads files on the server's machine."
    CHANGES_LIMITS = _SECURITY, "A tool or parameter newly changes the server's own limits."
    TEXT_GAINED_FINDING = _SECURITY, "Text in a tool or in `instructions` gained a finding."
    TEXT_GAINED_REFERENCE = _SECURITY, "New text names something new that is outside the server."
    TEXT_CHANGED_IN_PLACE = _SECURITY, "Text changed, and the package and the entry did not."
    NOT_JUDGED = _SECURITY, "A definition or listing is too large or complex to judge in full."

    TOOL_REMOVED = _BREAKING, "A tool is gone. The message names a likely successor."
    TOOL_RENAMED = _BREAKING, "A tool is gone and a new one is much like it. `after` is its name."
    PROMPT_REMOVED = _BREAKING, "A prompt is gone."
    RESOURCE_TEMPLATE_REMOVED = _BREAKING, "A resource template is gone."
    URI_TEMPLATE_CHANGED = _BREAKING, "A resource template has another `uriTemplate`."
    TOOL_DUPLICATED = _BREAKING, "One more tool has the same name."
    TOOL_HIDDEN = _BREAKING, "`_meta` now keeps the tool from the model."
    TASK_SUPPORT_NARROWED = _BREAKING, "`execution.taskSupport` rules out a way of calling."
    INPUT_SCHEMA_COLLAPSED = _BREAKING, "The input schema lost its type and every parameter."
    INPUT_SCHEMA_INVALID = _BREAKING, "The input schema was valid, and no longer is."
    PARAMETER_REMOVED = _BREAKING, "A parameter is gone."
    REQUIRED_PARAMETER_ADDED = _BREAKING, "A new parameter is required."
    PARAMETER_NOW_REQUIRED = _BREAKING, "An optional parameter became required."
    PARAMETER_RETYPED = _BREAKING, "A parameter no longer takes a type that it took."
    INPUT_ENUM_NARROWED = _BREAKING, "An `enum` or `const` refuses a value that was allowed."
    INPUT_BOUND_NARROWED = _BREAKING, "A limit on a number, length or count is stricter."
    INPUT_PATTERN_NARROWED = _BREAKING, "A `pattern` or enforced `format` was added or changed."
    INPUT_UNION_NARROWED = _BREAKING, "A union lost a branch, or `oneOf` branches now overlap."
    INPUT_CONDITION_NARROWED = _BREAKING, "`not`, `if` or a like keyword was added or changed."
    OUTPUT_SCHEMA_REMOVED = _BREAKING, "The output schema is gone or empty."
    OUTPUT_SCHEMA_INVALID = _BREAKING, "The output schema is newly invalid."
    OUTPUT_FIELD_REMOVED = _BREAKING, "A field of the result is gone."
    OUTPUT_FIELD_NOW_OPTIONAL = _BREAKING, "A field that every result had may be missing."
    OUTPUT_FIELD_RETYPED = _BREAKING, "A field can have a type that it could not have."
    OUTPUT_ENUM_WIDENED = _BREAKING, "A field can have a value that was not listed."
    OUTPUT_BOUND_WIDENED = _BREAKING, "A limit on a field is looser."
    OUTPUT_PATTERN_WIDENED = _BREAKING, "A field's `pattern` or `format` was dropped or changed."
    OUTPUT_UNION_WIDENED = _BREAKING, "A union in the result gained a branch."
    OUTPUT_CONDITION_WIDENED = _BREAKING, "`not`, `if` or a like keyword was dropped or changed."
    SCHEMA_TOO_COMPLEX = _BREAKING, "A schema changed, and takes too much work to compare."

    TOOL_ADDED = _COMPATIBLE, "A tool is new."
    PROMPT_ADDED = _COMPATIBLE, "A prompt is new."
    RESOURCE_TEMPLATE_ADDED = _COMPATIBLE, "A resource template is new."
    DUPLICATE_REMOVED = _COMPATIBLE, "One of several tools with the same name is gone."
    PARAMETER_ADDED = _COMPATIBLE, "A new parameter is optional."
    PARAMETER_NOW_OPTIONAL = _COMPATIBLE, "A required parameter became optional."
    INPUT_WIDENED = _COMPATIBLE, "A parameter takes all that it took, and more."
    OUTPUT_SCHEMA_ADDED = _COMPATIBLE, "A tool has an output schema for the first time."
    OUTPUT_FIELD_ADDED = _COMPATIBLE, "The result has a new field."
    OUTPUT_NARROWED = _COMPATIBLE, "The result promises all that it did, and more."
    EXTRA_PROPERTIES_CHANGED = _COMPATIBLE, "`additionalProperties: false` came or went."
    SCHEMA_REPAIRED = _COMPATIBLE, "An invalid schema became valid."
    DEFAULT_CHANGED = _COMPATIBLE, "A default was added, dropped or changed."
    DESCRIPTION_CHANGED = _COMPATIBLE, "The words of a description changed."
    INSTRUCTIONS_CHANGED = _COMPATIBLE, "The words of the server's `instructions` changed."
    HINT_CHANGED = _COMPATIBLE, "Any other change in the meaning of a hint or of `execution`."
    OTHER_CHANGE = _COMPATIBLE, "A difference that no other rule explains."

    WHITESPACE_CHANGED = _COSMETIC, "A text differs in white space only."
    DATE_CHANGED = _COSMETIC, "A text or a default differs in nothing but a date or a time."
    LABEL_CHANGED = _COSMETIC, "A title or an icon changed."
    METADATA_CHANGED = _COSMETIC, "`$schema`, `$comment` or a `_meta` key that no client acts on."
    DEFAULT_RESPELLED = _COSMETIC, "`default: null` came or went, or a comma list was shuffled."
    HINT_RESPELLED = _COSMETIC, "A hint or `execution` was spelled out at its default, or left out."
    RESPELLED = _COSMETIC, "A schema or field is written another way, with the same meaning."

    def __init__(self, severity: Severity, meaning: str) -> None:
        self.id = self.name.lower().replace("_", "-")
        self.severity = severity
        self.meaning = meaning

    def change(self, path: str, before: Any, after: Any, message: str) -> Change:
        """Build a change under this rule. The diff fills in the tool's name later."""
        return Change(self.id, self.severity, None, path, before, after, message)


# The ids of the changes that an agent's rules add to a diff. Their `after` lists agents.
NEW_TOOL_AUTO_ALLOWED, HINT_AUTO_ALLOWED = "new-tool-auto-allowed", "hint-auto-allowed"
DENY_RULE_VOIDED = "deny-rule-voided"
ACCESS_RULES = (NEW_TOOL_AUTO_ALLOWED, HINT_AUTO_ALLOWED, DENY_RULE_VOIDED)
# Starts the message of a voided rule. An alert has only stored summaries, and knows one by this.
VOIDED_WORDS = "A deny rule no longer holds:"
# The ids of the changes whose `before` or `after` is a whole definition.
WHOLE_TOOL_RULES = (
    ChangeRule.TOOL_ADDED.id,
    ChangeRule.TOOL_REMOVED.id,
    ChangeRule.TOOL_DUPLICATED.id,
    ChangeRule.DUPLICATE_REMOVED.id,
    ChangeRule.PROMPT_ADDED.id,
    ChangeRule.PROMPT_REMOVED.id,
    ChangeRule.RESOURCE_TEMPLATE_ADDED.id,
    ChangeRule.RESOURCE_TEMPLATE_REMOVED.id,
)
# The ids of the changes that judge a text. Another change at the same place has the edit itself.
TEXT_VERDICT_RULES = (
    ChangeRule.TEXT_GAINED_FINDING.id,
    ChangeRule.TEXT_GAINED_REFERENCE.id,
    ChangeRule.TEXT_CHANGED_IN_PLACE.id,
)
