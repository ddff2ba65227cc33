// vis-network and plotly, each loaded when it is first needed.

/** @type {Map<string, Promise<any>>} */
const loaded = new Map();
/** Where a library's code is. A shared file has its own. */
export const libraries = { url: async (/** @type {string} */ name) => `vendor/${name}` };

/** @param {string} file @param {string} name What it calls itself. */
function library(file, name) {
  const loading =
    loaded.get(file) ??
    libraries.url(file).then(
      (src) =>
        new Promise((resolve, onerror) => {
          const onload = () => resolve(/** @type {any} */ (globalThis)[name]);
          document.head.append(Object.assign(document.createElement("script"), { src, onload, onerror }));
        }),
    );
  loaded.set(file, loading);
  return loading;
}

export const visNetwork = () => library("vis-network.js", "vis");
export const plotly = () => library("plotly.js", "Plotly");
