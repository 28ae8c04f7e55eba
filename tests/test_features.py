import numpy as np
import pandas as pd
import pytest

from recsys_core.features import MAX_TOPICS, Features


def table(**columns):
    features = Features.of(pd.DataFrame(columns))
    return pd.DataFrame(features.matrix.toarray(), columns=features.names)


@pytest.mark.parametrize("mark", ["|", ";", ", "])
def test_lists_become_flags_whatever_their_case(mark):
    found = table(genres=[f"Crime{mark}Comedy", "crime", None, f"Crime{mark}Crime"])
    assert found.to_dict("list") == {"Crime": [1, 1, 0, 1], "Comedy": [1, 0, 0, 0]}


def test_weights_stay_flags_count_and_large_numbers_become_ranks():
    found = table(romance=[0.9, np.nan, 3], signed=["Yes", "no", None], year=[1900, np.nan, 2000])
    assert found.to_dict("list") == {
        "romance": [0.9, 0, 3],
        "signed": [1, 0, 0],
        "Recent": [-0.5, 0, 0.5],
    }


def test_names_ids_and_rating_totals_are_not_features():
    names = ["title", "work_id", "movieId", "isbn13", "average_rating", "ratings_5", "image_url"]
    assert table(**{name: [1.0, 2.0] for name in [*names, "humid"]}).columns.tolist() == ["humid"]


def test_a_surname_first_author_is_one_author():
    found = table(author=["Austen, Jane", "Austen, Jane", "Smiley, Jane"])
    assert found.columns.tolist() == ["Austen, Jane", "Smiley, Jane"]


def test_topics_are_bounded_and_keep_every_genre():
    items = pd.DataFrame(
        {"author": [f"A{k // 2}" for k in range(400)], "genres": [f"G{k % 9}" for k in range(400)]}
    )
    features = Features.of(items)
    assert features.matrix.shape == (400, 209) and features.topics.shape == (400, MAX_TOPICS)
    assert features.topic_names[:9] == tuple(f"G{k}" for k in range(9))
    assert (features.encode(items.iloc[[7]]) != features.matrix[[7]]).nnz == 0
