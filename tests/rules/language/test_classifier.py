import pytest

import axkit
from axkit.rules.files.reading import parse_rules
from axkit.rules.ruleset import RuleSet
from tests.support.rule_cases import path_graph

HEAD = 'axkit rules 1\nkind: grounded\nclasses: "yes", "no"\n'


def test_an_unknown_feature_is_named_with_its_line():
    rules = RuleSet(parse_rules(HEAD + '\nR1 "yes" if near("xx") > 1', "my.dnf"))
    with pytest.raises(axkit.InputError, match=r"my.dnf, line 5: unknown feature 'xx'.*did you mean 'x'"):
        rules.predict(path_graph())
