from collections import Counter

import pytest

import recsys_core as rc
from recsys_core.recommender import lists
from tests.tables import from_rows, two_camps


@pytest.fixture(scope="module")
def recommender():
    return rc.train(two_camps(), rc.SVD(factors=4))


def by_user(table):
    return table.groupby("user").item.apply(list).to_dict()


@pytest.mark.parametrize(
    ("rules", "passes"),
    [
        (rc.Rules(include={"genres": ["odd"]}), lambda k: k % 2),
        (
            rc.Rules(exclude={"author": "Author 3", "year": (1950, 1959)}),
            lambda k: k % 8 != 3 and k > 9,
        ),
        (rc.Rules(include={"year": 1955}), lambda k: k == 5),
        (rc.Rules(only=["i1", "i2", "i3", "sold-out"], never=["i2"]), lambda k: k in (1, 3)),
        (rc.Rules(only=[]), lambda k: False),
    ],
)
def test_filters_keep_the_models_order(recommender, rules, passes):
    whole = recommender.recommend(n=40)
    expected = whole[[bool(passes(int(item[1:]))) for item in whole.item]].groupby("user").head(5)
    assert by_user(recommender.recommend(n=5, rules=rules)) == by_user(expected)


@pytest.mark.parametrize("shortlist", [200, 9])
def test_a_cap_skips_down_the_whole_ranking(recommender, shortlist, monkeypatch):
    monkeypatch.setattr(lists, "SHORTLIST", shortlist)
    expected = {}
    for user, ranked in by_user(recommender.recommend(n=40)).items():
        authors, expected[user] = Counter(), []
        for item in ranked:
            authors[author := int(item[1:]) % 8] += 1
            expected[user] += [item] * (authors[author] <= 1)
    capped = recommender.recommend(n=9, rules=rc.Rules(cap={"author": 1}))
    assert by_user(capped) == expected
    assert capped.note.str.contains("the cap holds back").all()


def test_the_dial_runs_from_popular_to_niche(recommender):
    audience = two_camps().to_frame().item.value_counts()
    means = [
        audience[recommender.recommend(n=3, rules=rc.Rules(niche=niche)).item].mean()
        for niche in (-1, 0, 1)
    ]
    assert means[0] > means[1] > means[2]


def test_a_short_list_says_why():
    data = from_rows([("a", "x", 5), ("b", "x", 4), ("b", "y", 4), ("b", "z", 1)])
    recommender, rules = rc.train(data, rc.Popular()), rc.Rules(never=["z"])
    assert recommender.recommend("a", rules=rules).note.tolist() == [
        "Only 1 of 10: of 3 items, the rules leave out 1, this person already has 1."
    ]
    assert recommender.shortfall("b") == "Only 0 of 10: of 3 items, this person already has 3."


@pytest.mark.parametrize(
    ("rules", "message"),
    [
        ({"include": {"colour": ["red"]}}, "no column 'colour'"),
        ({"exclude": {"genres": ["Evn"]}}, "No item has 'evn'"),
        ({"include": {"year": ["old"]}}, "numeric"),
        ({"never": ["9.78E+12"]}, "None of the listed ids"),
        ({"cap": {"author": 0}}, "cap must be"),
        ({"niche": 2}, "niche must be"),
    ],
)
def test_a_rule_that_cannot_apply_is_refused(recommender, rules, message):
    with pytest.raises(rc.SettingsError, match=message):
        recommender.recommend("u0", rules=rc.Rules(**rules))


def test_standing_names_the_cause(recommender):
    ranked = recommender.recommend("u0", n=40).item.tolist()
    owned = two_camps().to_frame().query("user == 'u0'").iloc[0]
    assert f"rated it {owned.rating:g}" in recommender.standing("u0", owned["item"])
    assert "number 2 on their list" in recommender.standing("u0", ranked[1])
    assert "number 12 for them" in recommender.standing("u0", ranked[11])
    assert "no evidence" in recommender.standing("u0", "new")
    assert "rules" in recommender.standing("u0", ranked[0], rules=rc.Rules(never=ranked[:1]))
