"""The check of a schema remembers only those that passed."""

import pytest
from jsonschema import SchemaError

from lastro.lab.json_schema import check_schema


def test_a_schema_that_was_valid_is_refused_every_time_after_a_bad_change():
    schema = {"type": "string", "minLength": 1}
    check_schema(schema)
    schema["minLength"] = True
    for _ in range(2):
        with pytest.raises(SchemaError):
            check_schema(schema)
