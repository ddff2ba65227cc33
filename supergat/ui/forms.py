"""Forms that submit what they show.

Streamlit's number box keeps its old value when it rejects a new one, and reads 0,5 as 5. So numbers
are typed as text and read here, at the moment of the click.
"""

from collections.abc import Callable
from dataclasses import dataclass, field
from typing import Any

import streamlit as st

from supergat.errors import SettingError, SuperGATError
from supergat.settings import Setting
from supergat.ui import text
from supergat.ui.jobs import read_only

Values = dict[str, Any]


@dataclass
class Form:
    name: str  # a new name starts again from the defaults
    _fields: dict[str, tuple[str, Callable[[Any], Any]]] = field(default_factory=dict)

    def add(
        self,
        widget: Callable[..., Any],
        name: str,
        label: str,
        *arguments: Any,
        read: Callable[[Any], Any] = lambda value: value,
        start: object = "",
        **options: Any,
    ) -> Any:
        """A widget, with any error right under it. Returns its value, or None if that is bad.
        A new `start` resets it."""
        key = f"{self.name}-{name}-{start}"
        self._fields[name] = (key, read)
        options |= {"key": key, "persist_state": "session"}
        with st.container(gap="xxsmall"):
            shown = widget(text.literal(label), *arguments, **options)
            try:
                return read(shown)
            except SettingError as error:
                text.problem(error.words)
                return None

    def setting(self, setting: Setting, default: Any, slider: bool = False) -> Any:
        name, label = setting.name, setting.label
        words = text.literal(setting.help)
        if setting.kind is bool:
            return self.add(st.toggle, name, label, default, help=words)
        if options := setting.options:
            choices = (options, list(options).index(default), options.__getitem__)
            return self.add(st.selectbox, name, label, *choices, help=words)
        if slider:
            numbers = map(setting.kind, (setting.low, setting.high, default, setting.step))
            return self.add(st.slider, name, label, *numbers, format="%g", help=words)
        words += text.literal(f" {setting.requirement.capitalize()}.")
        return self.add(
            st.text_input,
            name,
            label,
            f"{default:.12g}",
            read=setting.read,
            start=default,
            help=words,
        )

    def values(self) -> Values:
        """As they stand now, even if typed after the last redraw."""
        return {name: read(st.session_state[key]) for name, (key, read) in self._fields.items()}

    def button(self, label: str, submit: Callable[[Values], None], **options: Any) -> None:
        """Controls that are added after the button count too."""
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
            if words := st.session_state.pop(refusal, ""):
                text.problem(words)
