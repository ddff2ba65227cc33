// The records that the explorer has loaded. Those that were used longest ago make room.
/** @import { Records } from "../types.js" */
/** @import { Host } from "./explorer.js" */

const MOST_RECORDS = 120;

/** Keep the records of a host.
 * @param {Host} host */
export function createLoader(host) {
  /** @type {Records} */
  const records = new Map();
  /** @type {Map<string, Promise<void>>} In the order of their last use. */
  const requests = new Map();

  /** Ask the host for a record. A request that fails is forgotten, so that it can be repeated.
   * @param {string} key */
  async function request(key) {
    try {
      records.set(key, await host.load(key));
    } catch (error) {
      requests.delete(key);
      throw error;
    }
  }

  /** Load a record, unless it has been asked for already.
   * @param {string} key */
  function loadOne(key) {
    const promise = requests.get(key) ?? request(key);
    requests.delete(key);
    requests.set(key, promise);
    return promise;
  }

  return {
    records,
    /** Load those of these records that the host has.
     * @param {string[]} keys */
    load: (keys) => Promise.all(keys.filter(host.has).map(loadOne)),
    /** Return whether all of these records are loaded.
     * @param {string[]} keys */
    hasAll: (keys) => keys.every((key) => records.has(key)),
    /** Forget all but the most recently used records. */
    trim() {
      for (const key of [...requests.keys()].slice(0, -MOST_RECORDS)) {
        requests.delete(key);
        records.delete(key);
      }
    },
  };
}
