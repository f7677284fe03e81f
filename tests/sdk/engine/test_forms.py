import pytest

import rollseal
from rollseal.engine.forms import read_typed
from rollseal.engine.manifest import manifest_of
from rollseal.engine.registry import revisions
from tests.support import vectors


@pytest.mark.parametrize("case", vectors("typed")["fields"], ids=lambda case: case["typed"])
def test_fields_as_people_type_them(case):
    fields = manifest_of(revisions(case["kind"])[0]).fields
    [field] = [each for each in fields if case["name"] in each.names]
    if case["read"] == "refused":
        with pytest.raises(rollseal.CheckError, match="Put commas between them"):
            read_typed(field, case["typed"])
    else:
        assert read_typed(field, case["typed"]) == case["read"]


def test_a_sources_own_spellings_are_recorded_as_ours():
    fields = {"characteristic": 1, "skill": 1, "modifiers": ["Child's play"]}
    check = rollseal.roll(rollseal.VictoryPool(**fields, difficulty="Very easy")).check
    assert (check.difficulty, check.modifiers) == ("very-easy", ("childs-play",))
