import pytest
from streamlit.testing.v1 import AppTest

import recsys_core as rc


def screen():
    import streamlit as st

    import recsys_core as rc
    from ui import url

    url.warn_here()
    st.session_state.seen = {
        "n": st.slider("N", **url.number("n", 10, 1, 50).widget),
        "r": st.number_input("R", **url.number("r", 0.5, -1.0, 1.0).widget),
        "metric": st.selectbox("Metric", **url.choice("metric", ["cos", "r"]).widget),
        "tags": st.multiselect("Tags", **url.choices("tags", ["a,b", "c"], ["c"]).widget),
        "on": st.toggle("On", **url.flag("on").widget),
        "q": st.text_input("Q", **url.text("q").widget),
        "who": url.reader("who", "Alice").value,
        "books": url.items("books").value,
        "rated": url.ratings("rated").value,
        "draft": url.method("draft", rc.Popular()).value,
    }
    if st.button("Set"):
        url.ratings("rated").set({"Film 1": 4.5})
        url.method("draft", rc.Popular()).set(rc.MF(factors=3, regularization=1 / 3))
        st.rerun()


def opened(**query):
    at = AppTest.from_function(screen, default_timeout=60)
    at.query_params.update({"data": "five-films", **query})
    assert not at.run().exception
    return at


def test_loading_writes_nothing_to_the_address():
    assert opened().query_params == {"data": "five-films"}


def test_the_address_brings_every_selection_back():
    at = opened()
    at.slider("n").set_value(7)
    at.number_input("r").set_value(-0.25)
    at.selectbox("metric").select("r")
    at.multiselect("tags").set_value([])
    at.toggle("on").set_value(True)
    at.text_input("q").set_value("a&b=é").run()
    at.button[0].click().run()

    assert opened(**at.query_params).session_state.seen == {
        **{"n": 7, "r": -0.25, "metric": "r", "tags": [], "on": True, "q": "a&b=é"},
        **{"who": "Alice", "books": [], "rated": {"Film 1": 4.5}},
        "draft": rc.MF(factors=3, regularization=1 / 3),
    }
    assert "n" not in at.slider("n").set_value(10).run().query_params


@pytest.mark.parametrize(
    ("name", "spelt"),
    [
        *[("n", bad) for bad in ("0", "51", "2.5", "", "9" * 5000)],
        *[("r", bad) for bad in ("nan", "inf", "x")],
        *[("metric", "other"), ("tags", ["c", "z"]), ("on", "maybe"), ("q", "x" * 201)],
        *[("who", "Mallory"), ("books", ["Film 1", "Film 9"])],
        *[("rated", bad) for bad in ('{"Film 1":', "[1]", "null", '{"Film 1":NaN}', "[" * 5000)],
        *[("rated", bad) for bad in ('{"Film 1":99}', '{"Film 9":3}', '{"Film 1":"3"}')],
        *[("draft", bad) for bad in ("magic", "mf,factors:999999", "mf,colour:red", "mf,factors")],
    ],
    ids=lambda value: str(value)[:20],
)
def test_a_bad_value_says_so_and_is_not_used(name, spelt):
    at = opened(**{name: spelt})
    [warning] = at.warning
    assert f"“{name}” cannot be used" in warning.value
    assert len(warning.value) < 400
    assert at.session_state.seen == opened().session_state.seen
