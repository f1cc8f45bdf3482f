"""Holds JSON documents against a schema, with the jsonschema package.

Each message on standard input is a line with its length in bytes, and then the bytes. The first is the schema. Each
later one gets one line in answer: its first fault, or nothing.
"""

import json
import sys
from collections.abc import Iterator

import jsonschema


def messages() -> Iterator[bytes]:
    while length := sys.stdin.buffer.readline():
        yield sys.stdin.buffer.read(int(length))


def fault_in(message: bytes, validator: jsonschema.Draft202012Validator) -> str:
    try:
        document = json.loads(message.decode("utf-8"))
    except ValueError as error:
        return f"not JSON: {error}"
    fault = jsonschema.exceptions.best_match(validator.iter_errors(document))
    return "" if fault is None else f"{fault.json_path}: {fault.message[-300:]!a}"


def main() -> None:
    incoming = messages()
    schema = json.loads(next(incoming))
    jsonschema.Draft202012Validator.check_schema(schema)
    validator = jsonschema.Draft202012Validator(schema)
    for message in incoming:
        print(fault_in(message, validator), flush=True)


if __name__ == "__main__":
    main()
