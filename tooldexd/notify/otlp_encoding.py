"""Encodes log records as the request of OTLP, and decodes the collector's reply."""

from collections.abc import Mapping
from contextlib import suppress
from datetime import datetime

from google.protobuf import json_format
from google.protobuf.message import DecodeError
from opentelemetry.proto.collector.logs.v1 import logs_service_pb2 as service
from opentelemetry.proto.common.v1 import common_pb2 as common
from opentelemetry.proto.logs.v1 import logs_pb2 as logs

from tooldexd import __version__
from tooldexd.model.log_record import Attribute, LogBatch, LogRecord
from tooldexd.model.when import utc_now

JSON, PROTOBUF = "application/json", "application/x-protobuf"


def encode(batch: LogBatch, resource: Mapping[str, Attribute], media_type: str) -> bytes:
    request = service.ExportLogsServiceRequest()
    of_machine = request.resource_logs.add()
    of_machine.resource.attributes.extend(_attributes(resource))
    scope = common.InstrumentationScope(name="tooldexd", version=__version__)
    of_machine.scope_logs.add(scope=scope, log_records=map(_record, batch.records))
    if media_type == JSON:
        # OTLP departs from protobuf's usual JSON in this.
        return json_format.MessageToJson(request, use_integers_for_enums=True, indent=None).encode()
    return request.SerializeToString()


def rejected_count(reply: bytes, media_type: str) -> int:
    """Return how many records a successful reply says were not taken."""
    parsed = service.ExportLogsServiceResponse()
    with suppress(DecodeError, json_format.ParseError, UnicodeDecodeError):
        if media_type == JSON:
            json_format.Parse(reply, parsed, ignore_unknown_fields=True)
        else:
            parsed.ParseFromString(reply)
    return parsed.partial_success.rejected_log_records


def _record(record: LogRecord) -> logs.LogRecord:
    own = {"log.record.uid": record.id, "tooldexd.event.kind": record.kind}
    return logs.LogRecord(
        time_unix_nano=_nanoseconds(record.at),
        observed_time_unix_nano=_nanoseconds(utc_now()),
        severity_number=logs.SeverityNumber.Value(f"SEVERITY_NUMBER_{record.level}"),
        severity_text=record.level,
        event_name=f"tooldexd.{record.kind}",
        body=_value(record.body),
        attributes=_attributes({**own, **record.attributes}),
    )


def _nanoseconds(moment: datetime) -> int:
    return round(moment.timestamp() * 1000) * 1_000_000


def _attributes(values: Mapping[str, Attribute]) -> list[common.KeyValue]:
    return [common.KeyValue(key=name, value=_value(value)) for name, value in values.items()]


def _value(value: Attribute) -> common.AnyValue:
    match value:
        case int():
            return common.AnyValue(int_value=value)
        case str():
            return common.AnyValue(string_value=value)
        case _:
            return common.AnyValue(array_value=common.ArrayValue(values=map(_value, value)))
