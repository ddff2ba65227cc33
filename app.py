"""SuperGAT Explorer: streamlit run app.py"""

import streamlit as st

from supergat.app import server


def main() -> None:
    """Draw the page that the viewer has chosen."""
    from supergat.app import shell  # with pandas, which the server should not wait for

    shell.run(
        [
            st.Page("pages/compare.py", title="Compare", default=True),
            st.Page("pages/attention.py", title="Attention"),
            st.Page("pages/neighbourhood.py", title="Neighbourhood"),
            st.Page("pages/experiments.py", title="Experiments"),
            st.Page("pages/data.py", title="Data"),
            st.Page("pages/runs.py", title="Runs"),
            st.Page("pages/tour.py", title="Tour"),
        ]
    )


# With a plain script, a deep link on a fresh server would run its page without this file.
app = st.App(main, routes=server.routes(), lifespan=server.lifespan)

if __name__ == "__main__" and st.runtime.exists():  # Streamlit's AppTest runs the file as a script
    main()
