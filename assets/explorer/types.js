// The records of supergat/present/explorer/, and the types that several folders share.
// Arrays are flat. In a collection, the run's rows are whole graphs, and a view's `node` is one.
/** @import { GraphMap, MapSide } from "./numbers/map.js" */

/** @typedef {number[] | Float32Array | Int32Array | Int8Array} Numbers */
/** @typedef {Record<string, string>} Query A view as it stands in a link. */
/** @typedef {Map<string, any>} Records By the keys of view/keys.js. */
/** @typedef {{ x: number, y: number }} Point */

/**
 * @typedef {object} Model
 * @property {string} name
 * @property {string} title
 * @property {number[]} heads By layer.
 * @property {string[]} layerNames
 * @property {number[]} probed The layers whose φ is a fitted probe.
 * @property {number} stop Its value on the slider along a series.
 * @property {string[]} poolings The names of its pooling steps.
 * @property {Record<string, string>} missing For each ability that it lacks, why.
 * @property {boolean} ranksNodes Whether its pooling weighs nodes by scores, unlike a sum or a mean.
 * @property {boolean} hasSkip
 * @property {boolean} additive Whether it has GAT's score.
 * @property {Record<string, number[]>} epochs Its checkpoints, by seed.
 */

/**
 * @typedef {object} Run
 * @property {string} title
 * @property {Examples} examples Added by `openRun`.
 * @property {Task} task Likewise.
 * @property {CollectionWords | null} collection
 * @property {Measurement | null} measurement What is predicted, unless that is a class.
 * @property {Model[]} models
 * @property {string[]} pair The names of the two models that are shown at first.
 * @property {number[]} seeds
 * @property {number} centre The example that is shown at first.
 * @property {Record<string, string[]>} series Models that differ in λ, by the name of their series.
 * @property {[string, string]} variant The label and the help of the choice between the series.
 * @property {string[]} slider The name and the help of that λ.
 * @property {Record<string, any[]>} options
 * @property {Record<string, string>} words For those options.
 * @property {number} mostEdits
 * @property {number} flat Attention is flat if its largest share is under this times its least.
 * @property {Record<string, Theme>} themes
 * @property {string} neutral
 * @property {Record<number, string>} classColours
 * @property {string[]} classNames
 * @property {string[]} splitNames
 * @property {number} count Of all the examples.
 * @property {Numbers | null} nodes The examples that have a row below, unless all have one.
 * @property {string[]} ids
 * @property {string[] | null} names
 * @property {Numbers} labels Classes or measurements.
 * @property {Numbers} split
 * @property {Numbers} degrees A node's links, or a graph's nodes.
 * @property {{ query: Query, note: string }[]} bookmarks
 * @property {boolean} [byPart] Whether the server sends only what lies around the view.
 * @property {boolean} [writable]
 * @property {string} [note]
 * @property {string} [credit]
 */

/** @typedef {{ unit: string, node: string, marks: string }} CollectionWords */

/**
 * What is being looked at. supergat/analysis/views/ explains each field but the map's `camera`.
 * @typedef {{ run: Run, left: Model, right: Model, seed: number, layer: number,
 *   head: number | null, magnify: boolean, node: number, hops: number, colour: string,
 *   epoch: number | null, neighbours: number, likely: number, named: number[], edits: number[][],
 *   edge: number[] | null, ranking: string, paint: string, arrangement: string, strongest: number,
 *   smiles: string, pool: number, shade: string, show: string, tab: string, camera: Camera }} View
 */

/**
 * All that differs between the nodes of one graph and the graphs of a collection.
 * @typedef {object} Examples
 * @property {"node" | "graph"} kind Also the name of the view's `node` in a link.
 * @property {string} unit What a sentence calls one.
 * @property {boolean} haveNeighbours Whether there are hops, edges to select and the like.
 * @property {boolean} takeSmiles Whether a new one can be typed.
 * @property {(run: Run, text: string) => number} rowCalled The row that a link means, or -1.
 * @property {(model: Model) => boolean} isReplayed Whether a model's picture changes by epoch.
 * @property {(view: View) => string} fileName Of a download, without its ending.
 * @property {(view: View) => string[]} fileKinds The endings that a download can have.
 * @property {(view: View) => Partial<View>} onFinding What else changes when one is searched for.
 * @property {(view: View) => string[]} requiredKeys Without which there is no picture.
 * @property {(view: View) => string[]} pairKeys For the scores of pairs that are not edges.
 * @property {(view: View) => string[]} overviewKeys For the map or the gallery.
 * @property {(view: View) => string[]} tabKeys For the open tab.
 * @property {(view: View, records: Records) => string} refusal Why a file cannot show it, or "".
 * @property {(view: View, records: Records, style: Style, theme: Theme) => Picture} picture
 */

/**
 * `range` is what its colours cover, `spread` the training values' standard deviation, and
 * `tolerance` the least change in a prediction that counts as one.
 * @typedef {{ name: string, digits: number, range: number[], spread: number,
 *   tolerance: number }} Measurement
 */

/**
 * @typedef {{ labels: number[], guesses: number[][] }} Labelled Some examples, in each model.
 * @typedef {{ looks: Swatch[][], scale: ScaleKey | null, swatches: Swatch[] }} Dots Likewise.
 * @typedef {{ name: string, column: string, write: (value: number) => string }} Ranking
 */

/**
 * All that differs between classes and a measurement. A label is a class's number or a measured
 * value, and a guess is a model's prediction of one.
 * @typedef {object} Task
 * @property {boolean} hasLabels
 * @property {number} unknown The label of an example that has none.
 * @property {{ label: string, help: string }} paintControl
 * @property {string} showHelp Of the gallery's lists.
 * @property {{ name: string, total: string, least: number, digits: number }} output What a graph's
 *   contributions add up to, and the least reach of their scale.
 * @property {{ digits: number, heading: string, bias: string }} parts Of a node's output.
 * @property {(label: number) => string} labelWords In a list of facts.
 * @property {(label: number) => string} labelPhrase At the start of a sentence.
 * @property {(view: View, label: number, theme: Theme) => string} labelColour In a list.
 * @property {(guess: number) => string} guessName
 * @property {(label: number, guess: number, sure?: number) => string} guessWords With how good it is.
 * @property {(guess: number) => string} totalName Of a node's output, in a table.
 * @property {(guess: number) => string} totalWords The same in a sentence.
 * @property {(count: number) => string} changedWords Of the predictions that an edit changes.
 * @property {(label: number, guess: number) => boolean} isWrong Whether its dot gets a cross.
 * @property {(view: View, drawn: Labelled, theme: Theme, style: Style) => Dots} neighbourDots
 * @property {(map: GraphMap, theme: Theme) => Dots} mapDots
 * @property {(map: GraphMap) => string[]} describeMap
 * @property {(map: GraphMap, side: MapSide) => string} scoreWords On the map's test nodes.
 * @property {(view: View) => Record<string, Ranking>} rankings Those of Find that need labels.
 * @property {(view: View, graphs: Labelled) => { rows: number[], isRanked: boolean }} listed
 * @property {(view: View, label: number, guesses: number[], theme: Theme) =>
 *   { text: string, colour?: string }[]} tileSigns
 * @property {(view: View, graphs: Labelled, theme: Theme) =>
 *   { scales: ScaleKey[], keys: string[] }} galleryKey
 */

/**
 * What the stage shows: a panel for each model, and the words around them.
 * @typedef {object} Picture
 * @property {"neighbourhood" | "map" | "graph"} kind
 * @property {any} subject The `Neighbourhood`, `GraphMap` or `Pooled` that it shows.
 * @property {() => string[]} finding A plain sentence, and the figures behind it.
 * @property {() => string[]} notes
 * @property {() => { headings: Heading[], legend: Legend }} framing
 * @property {(frame: Frame) => any[]} panels What each panel's painter takes.
 * @property {(pick: Pick | null) => string[]} tip
 */

/**
 * @typedef {object} Style
 * @property {boolean} [bare] Without attention, as before a model has been met.
 * @property {boolean} [untitled] Without the models' names and predictions.
 * @property {boolean} [live] With steady places and scales, while a model trains.
 * @property {boolean} [allClasses] With every class in the legend.
 * @property {boolean} [glance] Without the signs that a legend of one line cannot explain.
 * @property {number} [mostNodes] That have room for a legible name.
 */

/**
 * A layer's edges stand in the order of their targets. Those into row r begin at starts[r].
 * @typedef {{ heads: number, normalised: boolean, starts: Numbers, source: Numbers,
 *   alpha: Numbers | null, formulas?: string[], fE?: Numbers | null,
 *   ends?: Record<string, Numbers>, e?: Numbers, logits?: Numbers | null,
 *   values: Record<string, Numbers> }} Layer
 * @typedef {{ nodes: Numbers | null, held: Numbers | null, layers: Layer[],
 *   predicted?: Numbers | null, sure?: Numbers | null }} Attention
 * @typedef {{ starts: Numbers, shares: Numbers, skip: Numbers | null, bias: Numbers,
 *   uniform: Numbers | null, predicted: Numbers }} Influence
 * @typedef {{ nodes: Numbers | null, percent: Numbers | null, predicted: Numbers,
 *   changed: number, influence?: Influence }} Prediction
 * @typedef {{ e: Numbers, logits: Numbers | null, terms: Record<string, Numbers> }} PairScores
 * @typedef {{ likely: number[], source: Numbers, target: Numbers,
 *   scores: Record<string, PairScores> }} Pairs
 */

/**
 * The map's records. A region is [class, x, y].
 * @typedef {{ x: Numbers, y: Numbers, regions: number[][] }} Points
 * @typedef {Points & { nodes: Numbers, radii: Numbers, extent: number[], links: Numbers,
 *   linkCount: number, connected: boolean, isPart: boolean }} Layout
 * @typedef {{ received: Numbers, source: Numbers, target: Numbers, ratio: Numbers }} MapHead
 * @typedef {{ predicted: Numbers, homophily: number[] | null, layers: MapHead[][] }} MapRecord
 */

/**
 * A collection's records. `marks` is 1 for the nodes that are known to matter.
 * @typedef {{ nodes: Numbers, firsts: Numbers, starts: Numbers, words: string[], names: Numbers,
 *   points: Numbers, marks: Numbers | null, edgeStarts: Numbers, ends: Numbers,
 *   bonds: Numbers | null, similar?: { number: number, similarity: number } }} Graphs
 * @typedef {{ score: Numbers, weight: Numbers, kept: Numbers, gated: boolean }} PoolingStep
 * @typedef {{ nodes: Numbers, steps: PoolingStep[], predicted: Numbers | null,
 *   sure: Numbers | null, contributions: { byNode: Numbers, base: Numbers } | null }} Pooling
 */

/** @typedef {{ run: Run, query: Query, records: Record<string, any>, style: Style }} Figure */

/**
 * @typedef {[number, string][]} Ramp Colours at places along a scale, as in palette.py.
 * @typedef {{ ink: string, paper: string, shades: string[], attention: Ramp, belief: Ramp,
 *   pooling: Ramp, gates: Ramp, contribution: Ramp, value: Ramp, error: Ramp }} Theme
 * @typedef {{ width: number, height: number, text: number }} Frame One panel's room, in pixels.
 * @typedef {Point & { zoom: number }} Camera
 * @typedef {{ title: string, subtitle: string }} Heading
 * @typedef {{ id: string, text: string, x: number, y: number, width: number, size: number,
 *   colour: string, align: "left" | "center" | "right", bold: boolean, halo?: string,
 *   of?: number | string }} Label
 * @typedef {{ title: string, brief: string[], magnified: string, ticks: string[],
 *   shades: string[] }} ScaleKey
 * @typedef {string[]} Swatch Its name, its fill and its border.
 * @typedef {{ scale: ScaleKey | null, otherScales?: ScaleKey[], swatches: Swatch[],
 *   keys: string[] }} Legend
 * @typedef {{ node?: number, edge?: number[], rest?: boolean }} Pick What the pointer is on.
 */

export {};
