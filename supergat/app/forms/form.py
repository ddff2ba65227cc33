"""Forms that submit what they show.

Streamlit's number box keeps its old value when it rejects a new one, and reads 0,5 as 5. So numbers
are typed as text and read here, at the moment of the click.
"""

from collections.abc import Callable
from dataclasses import dataclass, field
from typing import Any

import streamlit as st

from supergat.app import text
from supergat.app.jobs import read_only
from supergat.core.errors import SettingError, SuperGATError
from supergat.core.settings import Setting

Values = dict[str, Any]


@dataclass
class Form:
    """A group of fields. Each follows its starting value until the viewer changes it."""

    name: str
    afresh: bool = False  # drop all changes
    marks_changes: bool = False
    _readers: dict[str, Callable[[Any], Any]] = field(default_factory=dict)

    @property
    def _starts(self) -> Values:
        """Each field's starting value, as of the last redraw."""
        return st.session_state.setdefault(f"{self.name}-starts", {})

    def _key(self, field_name: str) -> str:
        return f"{self.name}-{field_name}"

    def keep_all(self) -> None:
        """Count all that the fields hold as the viewer's changes."""
        self._starts.clear()

    def add(
        self,
        widget: Callable[..., Any],
        name: str,
        label: str,
        start: Any,
        read: Callable[[Any], Any] = lambda value: value,
        **options: Any,
    ) -> None:
        """Draw a field, with any error right under it. `read` turns its content into its value."""
        key = self._key(name)
        held = st.session_state
        follows = self.afresh or key not in held or held[key] == self._starts.get(name)
        if follows and held.get(key) != start:  # writing it every time would wipe out typing
            held[key] = start
        self._starts[name] = start
        self._readers[name] = read
        label = text.literal(label)
        if self.marks_changes and held[key] != start:
            was = f", was {text.literal(start)}" if widget is st.text_input else ""
            label += f" :orange-background[edited{was}]"
        with st.container(gap="xxsmall"):
            try:
                read(widget(label, key=key, persist_state="session", **options))
            except SettingError as error:
                text.problem(error.words)

    def setting(self, setting: Setting, start: Any) -> None:
        """Draw the field that suits a setting: a switch, a picker or a box to type in."""
        name = setting.name
        label = setting.label
        words = text.literal(setting.help)
        options = setting.options
        if setting.kind is bool:
            self.add(st.toggle, name, label, start, help=words)
        elif options:
            choices: Values = {"options": options, "format_func": options.__getitem__}
            self.add(st.selectbox, name, label, start, help=words, **choices)
        else:
            words += text.literal(f" {setting.requirement.capitalize()}.")
            self.add(st.text_input, name, label, setting.typed(start), setting.read, help=words)

    def values(self) -> Values:
        """Return the fields' values as they stand now, even if typed after the last redraw."""
        held = st.session_state
        return {name: read(held[self._key(name)]) for name, read in self._readers.items()}

    def button(self, label: str, submit: Callable[[Values], None], **options: Any) -> None:
        """Draw a button that submits all fields, including those that are added after it."""
        refusal = f"{self.name}-refusal"

        def clicked() -> None:
            try:
                submit(self.values())
            except SuperGATError as error:
                words = error.words if isinstance(error, SettingError) else error
                st.session_state[refusal] = f"Nothing was done. {words}"

        options["disabled"] = options.get("disabled") or read_only()
        with st.container(gap="xxsmall"):
            st.button(label, type="primary", on_click=clicked, **options)
            words = st.session_state.pop(refusal, "")
            if words:
                text.problem(words)
