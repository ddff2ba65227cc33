// A file of its own as the explorer's host. supergat/present/explorer/page.py writes it.
/** @import { Query } from "../types.js" */
/** @import { Host } from "../session/explorer.js" */
import { inflated, unpacked } from "./packing.js";

/** Return the bytes of a text in base64.
 * @param {string} text */
function decoded(text) {
  const letters = atob(text);
  const bytes = new Uint8Array(letters.length);
  for (let place = 0; place < bytes.length; place++) bytes[place] = letters.charCodeAt(place);
  return bytes;
}

/** Return an address from which a script that the file holds can be loaded.
 * @param {string} text The script, compressed and in base64. */
export async function scriptUrl(text) {
  const code = await inflated(decoded(text)).blob();
  return URL.createObjectURL(new Blob([code], { type: "text/javascript;charset=utf-8" }));
}

/** Keep the view after the # of the file's address.
 * @param {Query} first @returns {Pick<Host, "read" | "write">} */
function addressBar(first) {
  return {
    read() {
      const fragment = location.hash.slice(1);
      return fragment ? Object.fromEntries(new URLSearchParams(fragment)) : first;
    },
    write(query, replace) {
      history[replace ? "replaceState" : "pushState"](null, "", `#${new URLSearchParams(query)}`);
    },
  };
}

/** Keep a trail of views, for a notebook's frame, which has no address of its own.
 * @param {Query} first @param {() => void} onBack
 * @returns {Pick<Host, "read" | "write" | "back">} */
function trail(first, onBack) {
  const queries = [first];
  return {
    read: () => queries[queries.length - 1],
    write(query, replace) {
      if (replace) queries.pop();
      queries.push(query);
    },
    back() {
      if (queries.length === 1) return;
      queries.pop();
      onBack();
    },
  };
}

/** Return the file as a host.
 * @param {Record<string, string>} contents Its records by key, in base64.
 * @param {Query} first The view on which it opens. @param {() => void} onBack @returns {Host} */
export function fileHost(contents, first, onBack) {
  const isInNotebook = location.protocol === "about:";
  return {
    isApp: false,
    has: (key) => key in contents,
    load: (key) => unpacked(decoded(contents[key])),
    ...(isInNotebook ? trail(first, onBack) : addressBar(first)),
  };
}
