from types import MappingProxyType

import numpy as np
import pytest

from lastro.core import fast_json


def test_the_canonical_form_is_the_one_that_stored_digests_were_made_from():
    value = {"b": [1e16, 1.5e300, 1e-7, 2.0, True], "a": MappingProxyType({"z": '1e5 "2e3', "é": None})}
    expected = r'{"a":{"z":"1e5 \"2e3","é":null},"b":[1e+16,1.5e+300,1e-7,2.0,true]}'
    assert fast_json.canonical(value) == expected.encode()


def test_a_whole_number_past_64_bits_keeps_its_digits():
    assert fast_json.loads(fast_json.dumps([2**70 + 1])) == [2**70 + 1]


def test_numpy_values_are_written_and_unknown_types_are_refused():
    assert fast_json.dumps_line([np.int64(1), np.array([0.5]), np.str_("a")]) == b'[1,[0.5],"a"]\n'
    with pytest.raises(TypeError, match="type object"):
        fast_json.dumps(object())


@pytest.mark.parametrize("text", [b"", b"NaN", b"1e999", b'"\xff"', b"{} x", b"[" * 10**6], ids=range(6))
def test_bad_text_raises_a_decode_error(text):
    with pytest.raises(fast_json.DECODE_ERRORS):
        fast_json.loads(text)
