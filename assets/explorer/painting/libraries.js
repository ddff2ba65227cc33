// vis-network and plotly, each loaded when it is first needed.

/** @type {Map<string, Promise<any>>} */
const loading = new Map();

export const libraries = {
  /** Return where a library's code is. A shared file replaces this, as it has its own.
   * @param {string} file */
  url: async (file) => `vendor/${file}`,
};

/** Run a library's script, and return the global that it defines.
 * @param {string} file @param {string} globalName */
async function load(file, globalName) {
  const src = await libraries.url(file);
  await new Promise((onload, onerror) => {
    document.head.append(Object.assign(document.createElement("script"), { src, onload, onerror }));
  });
  return /** @type {any} */ (globalThis)[globalName];
}

/** Return a library, which is loaded only once.
 * @param {string} file @param {string} globalName */
function library(file, globalName) {
  const promise = loading.get(file) ?? load(file, globalName);
  loading.set(file, promise);
  return promise;
}

/** Return vis-network. */
export function visNetwork() {
  return library("vis-network.js", "vis");
}

/** Return plotly. */
export function plotly() {
  return library("plotly.js", "Plotly");
}
