"""Inputs with which the fuzzer once got a traceback or a crash."""

import pytest


def swap(old, new):
    return lambda data: data.replace(old, new, 1)


def zip_field(offset, value):
    """Change a field in the first entry of a zip file's directory."""

    def change(data):
        at = data.index(b"PK\x01\x02") + offset
        return data[:at] + bytes([value]) + data[at + 1 :]

    return change


FINDINGS = {
    "bracket-in-a-key": ("config", swap(b"tuning:", b"(tuning:"), "unknown key"),
    "zip-compression": ("detector", zip_field(10, 99), "is not a whole"),
    "zip-encryption": ("rae-model", zip_field(8, 1), "is not a whole"),
}


@pytest.mark.parametrize("name", FINDINGS)
def test_it_now_gives_a_message(read_with, name):
    reader, change, message = FINDINGS[name]
    code, said = read_with(reader, change)
    assert code == 2
    assert message in said
