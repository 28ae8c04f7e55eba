"""The uploads that belong to this browser, as the Data screen lists them."""

from __future__ import annotations

import time

import streamlit as st

from recsys_core import limits
from recsys_core.samples import DEFAULT_SAMPLE
from recsys_core.store import Upload, Uploads
from ui import address, state, text, visitor
from ui.workspace import DATA


def storage_note() -> str:
    days = limits.expiry_days()
    kept = "until you delete them" if days is None else f"for {days:g} days and then deleted"
    return f"Uploads open only in this browser unless you share them. They are kept {kept}."


def mine() -> list[Upload]:
    return [upload for upload in Uploads().all() if visitor.current() in upload.owners]


def my_data_sets() -> None:
    """Draws nothing for a visitor who has none."""
    uploads = mine()
    if not uploads:
        return
    st.subheader("My data sets", anchor=False)
    for upload in uploads:
        with st.container(border=True, horizontal=True, vertical_alignment="center"):
            _row(upload)
    used, quota = map(limits.size_in_words, (Uploads().size(), limits.quota()))
    st.caption(f"The server has used {used} of its {quota} for uploads.")


def recovery_link(upload: Upload) -> None:
    st.caption(
        "Keep this recovery link somewhere private. It makes any browser an owner of this data "
        "set, should this one lose its cookies."
    )
    link = address.absolute(address.HOME, {address.RECOVER: upload.recovery})
    st.code(link, language=None, wrap_lines=True)


def _row(upload: Upload) -> None:
    is_open = st.query_params.get(DATA) == upload.id
    facts = [upload.summary, limits.size_in_words(Uploads().size(upload.id))]
    facts.append(f"added {_day(upload.created)}")
    if upload.expires:
        facts.append(f"**will be deleted on {_day(upload.expires)}**")
    if upload.shares:
        facts.append(f"shared by {len(upload.shares)} link{'s' * (len(upload.shares) > 1)}")
    with st.container(gap=None):
        st.markdown(f"**{text.markdown(upload.name)}**" + " :green-badge[Open]" * is_open)
        st.caption(" · ".join(facts))
    if not is_open and st.button("Open", f"open.{upload.id}"):
        state.open_upload(upload)
    if st.button("Manage", f"manage.{upload.id}", icon=":material/settings:"):
        _manage(upload.id)


@st.dialog("Manage data set")
def _manage(upload_id: str) -> None:
    store = Uploads()
    upload = next((upload for upload in mine() if upload.id == upload_id), None)
    if upload is None:
        st.rerun()
    with (
        st.form("rename", border=False),
        st.container(horizontal=True, vertical_alignment="bottom"),
    ):
        name = st.text_input("Name", upload.name)
        if st.form_submit_button("Rename"):
            store.rename(upload, name)
            st.rerun()

    recovery_link(upload)
    effect = "The old link stops working, and other browsers that used it lose their access."
    if st.button("Replace recovery link", help=effect):
        store.reset_recovery(upload, visitor.current())
        st.rerun(scope="fragment")

    st.divider(gap="xsmall")
    # An imported model may rest on more data than is here, so it could not be trained again.
    if not upload.imported and (models := store.models(upload).methods()):
        st.button(
            f"Delete its trained models ({len(models)})",
            on_click=store.models(upload).clear,
            help="This frees their room. A model is trained again when it is next needed.",
        )
    sure = st.checkbox("Delete this data set for good, with its models and share links")
    if st.button("Delete", icon=":material/delete:", type="primary", disabled=not sure):
        store.delete(upload.id)
        state.forget(upload)
        if st.query_params.get(DATA) == upload.id:
            state.open_sample(DEFAULT_SAMPLE)
        st.rerun()


def _day(seconds: float) -> str:
    return time.strftime("%d %b %Y", time.gmtime(seconds))
