// The menu that lists a run's bookmarks and, in the app, saves them.
/** @import { View } from "../types.js" */
/** @import { Session } from "../session/explorer.js" */
/** @import { Control } from "./choices.js" */
import { button, fill, make, problemLine } from "../painting/dom.js";
import { isSameView, nearest, queryOf } from "../view/query.js";
import { menu } from "./menu.js";

const LONGEST_NOTE = 120;

/** Make the menu of bookmarks.
 * @param {Session} session @returns {Control} */
export function createBookmarks(session) {
  const { run, host } = session;
  const note = make("input", { ariaLabel: "Note", placeholder: "Note", maxLength: LONGEST_NOTE });
  const removeButton = button("Remove", () => save(null));
  const problem = problemLine();
  const form = make(
    "form",
    { hidden: !run.writable },
    note,
    make("button", {}, "Save bookmark"),
    removeButton,
    problem,
  );
  form.onsubmit = (event) => {
    event.preventDefault();
    save(note.value);
  };
  const list = make("div", "sg-list");
  const { element, opener, close } = menu("Bookmarks", form, list);

  opener.className = "sg-bookmarks";
  note.autofocus = Boolean(run.writable); // when the menu opens

  /** Bookmark the view with a note, or with null remove its bookmark.
   * @param {string | null} words */
  async function save(words) {
    if (!host.bookmark) return;
    try {
      run.bookmarks = await host.bookmark(queryOf(session.view()), words);
    } catch (error) {
      problem.textContent = /** @type {Error} */ (error).message;
      return;
    }
    close();
    note.blur();
    update(session.view());
  }

  /** Make the button that opens a bookmark.
   * @param {{ view: View, note: string }} bookmark */
  function entry(bookmark) {
    return button(bookmark.note, () => {
      close();
      session.change(bookmark.view);
    });
  }

  /** List the bookmarks, and show the note of this view's.
   * @param {View} view */
  function update(view) {
    const bookmarks = run.bookmarks.map((saved) => ({
      note: saved.note,
      view: nearest(run, saved.query).view,
    }));
    const here = bookmarks.find((bookmark) => isSameView(bookmark.view, view));
    // A picture that arrives late must not wipe out what is being typed.
    if (document.activeElement !== note) note.value = here?.note ?? "";
    removeButton.disabled = !here;
    problem.textContent = "";
    opener.textContent = here ? "Bookmarked" : "Bookmarks";
    element.hidden = !run.writable && !bookmarks.length;
    fill(list, ...bookmarks.map(entry));
  }
  return { element, update };
}
