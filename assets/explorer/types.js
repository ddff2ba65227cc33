// The records of supergat/present/explorer/records.py, and what is made of them. Arrays are flat.

/** @typedef {number[] | Float32Array | Int32Array | Int8Array} Numbers */
/** @typedef {Record<string, string>} Query A view as in a link. */
/** @typedef {{ ink: string, paper: string, shades: string[], pooling: string[], gates: string[] }} Theme */
/** @typedef {{ width: number, height: number, text: number, theme?: Theme }} Frame One panel's room, in pixels. */
/** @typedef {{ x: number, y: number, zoom: number }} Camera */
/** @typedef {{ bare?: boolean, untitled?: boolean, live?: boolean, allClasses?: boolean }} Style */

/**
 * @typedef {{ name: string, title: string, heads: number[], layerNames: string[], probed: number[], stop: number,
 *   poolings: string[], missing: Record<string, string>, additive: boolean, epochs: Record<string, number[]> }} Model
 * @typedef {{ title: string, models: Model[], pair: string[], seeds: number[], centre: number,
 *   series: Record<string, string[]>, slider: string[], collection: { unit: string, node: string, marks: string } | null,
 *   options: Record<string, any[]>, words: Record<string, string>, mostEdits: number, flat: number, neutral: string,
 *   themes: Record<string, Theme>, classColours: Record<number, string>, classNames: string[], splitNames: string[],
 *   count: number, nodes: Numbers | null, ids: string[], names: string[] | null, labels: Numbers, split: Numbers,
 *   degrees: Numbers, bookmarks: { query: Query, note: string }[], byPart?: boolean, writable?: boolean,
 *   note?: string, credit?: string }} Run
 * @typedef {{ run: Run, left: Model, right: Model, seed: number, layer: number, head: number | null, magnify: boolean,
 *   node: number, hops: number, colour: string, epoch: number | null, neighbours: number, likely: number,
 *   named: number[], edits: number[][], edge: number[] | null, ranking: string, paint: string, arrangement: string,
 *   strongest: number, pool: number, show: string, tab: string }} View
 *
 * In a collection, the run's rows are whole graphs, and a view's `node` is one of those.
 */

/**
 * A layer's edges stand in the order of their targets. Those into row r begin at starts[r].
 * @typedef {{ heads: number, normalised: boolean, starts: Numbers, source: Numbers, alpha: Numbers | null,
 *   formulas?: string[], fE?: Numbers | null, ends?: Record<string, Numbers>, e?: Numbers,
 *   logits?: Numbers | null, values: Record<string, Numbers> }} Layer
 * @typedef {{ nodes: Numbers | null, held: Numbers | null, layers: Layer[], predicted: Numbers | null,
 *   sure: Numbers | null }} Attention
 * @typedef {{ nodes: Numbers | null, percent: Numbers, predicted: Numbers, changed: number, influence?: {
 *   starts: Numbers, shares: Numbers, bias: Numbers, uniform: Numbers, predicted: Numbers } }} Prediction
 * @typedef {{ likely: number[], source: Numbers, target: Numbers,
 *   scores: Record<string, { e: Numbers, logits: Numbers | null, terms: Record<string, Numbers> }> }} Pairs
 * @typedef {{ x: Numbers, y: Numbers, regions: number[][] }} Points
 * @typedef {Points & { nodes: Numbers, radii: Numbers, extent: number[], links: Numbers, linkCount: number,
 *   connected: boolean, isPart: boolean }} Layout
 * @typedef {{ predicted: Numbers, homophily: number[] | null,
 *   layers: { received: Numbers, source: Numbers, target: Numbers, ratio: Numbers }[][] }} MapRecord
 * @typedef {{ nodes: Numbers, firsts: Numbers, starts: Numbers, words: string[], names: Numbers, points: Numbers,
 *   marks: Numbers | null, edgeStarts: Numbers, ends: Numbers, bonds: Numbers | null }} Graphs
 * @typedef {{ nodes: Numbers, steps: { score: Numbers, weight: Numbers, kept: Numbers, gated: boolean }[],
 *   predicted: Numbers | null, sure: Numbers | null }} Pooling
 * @typedef {Map<string, any>} Records By the keys of records.js.
 * @typedef {{ run: Run, query: Query, records: Record<string, any>, style: Style }} Figure
 */

/**
 * @typedef {{ id: string, text: string, x: number, y: number, width: number, size: number, colour: string,
 *   align: "left" | "center" | "right", bold: boolean, halo?: string, of?: number | string }} Label
 * @typedef {{ title: string, magnified: string, ticks: string[], shades: string[] }} ScaleKey
 * @typedef {{ scale: ScaleKey | null, second?: ScaleKey, swatches: string[][], keys: string[] }} Legend
 * A swatch is [name, fill, border].
 * @typedef {{ node?: number, edge?: number[], rest?: boolean }} Pick What a click or the pointer is on.
 */

export {};
