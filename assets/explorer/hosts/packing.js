// Reads what supergat/present/explorer/packing.py writes.

const HEADER_START = 4; // after its length
/** @type {Record<string, typeof Float32Array | typeof Int32Array | typeof Int8Array>} */
const ARRAY_TYPES = { "<f4": Float32Array, "<i4": Int32Array, i1: Int8Array };

/** Undo zlib's compression.
 * @param {BodyInit} bytes */
export function inflated(bytes) {
  return new Response(new Response(bytes).body?.pipeThrough(new DecompressionStream("deflate")));
}

/** Read an array that is stored as all its numbers' first bytes, then their second ones and so on.
 * @param {Uint8Array} bytes @param {string} type @param {number} start @param {number} count */
function readArray(bytes, type, start, count) {
  const numbers = new ARRAY_TYPES[type](count);
  const size = numbers.BYTES_PER_ELEMENT;
  const target = new Uint8Array(numbers.buffer);
  for (let byte = 0; byte < size; byte++) {
    const first = start + byte * count;
    for (let place = 0; place < count; place++) target[place * size + byte] = bytes[first + place];
  }
  return numbers;
}

/** Read a record.
 * @param {BodyInit} packed */
export async function unpacked(packed) {
  const bytes = new Uint8Array(await inflated(packed).arrayBuffer());
  const headerEnd = HEADER_START + new DataView(bytes.buffer).getUint32(0, true);
  const header = new TextDecoder().decode(bytes.subarray(HEADER_START, headerEnd));
  return JSON.parse(header, (_, value) => {
    if (!value?.$array) return value;
    const [type, start, count] = value.$array;
    return readArray(bytes, type, headerEnd + start, count);
  });
}
