// Reads what supergat/present/explorer/packing.py writes.

/** @param {BodyInit} bytes */
export function inflated(bytes) {
  return new Response(new Response(bytes).body?.pipeThrough(new DecompressionStream("deflate")));
}

/** @param {BodyInit} packed */
export async function unpacked(packed) {
  const bytes = new Uint8Array(await inflated(packed).arrayBuffer());
  const arrays = 4 + new DataView(bytes.buffer).getUint32(0, true);
  return JSON.parse(new TextDecoder().decode(bytes.subarray(4, arrays)), (_, value) => {
    if (!value?.$array) return value;
    const [kind, start, count] = value.$array;
    const numbers = new (kind === "<f4" ? Float32Array : kind === "<i4" ? Int32Array : Int8Array)(count);
    const [own, size] = [new Uint8Array(numbers.buffer), numbers.BYTES_PER_ELEMENT];
    for (let byte = 0, from = arrays + start; byte < size; byte++) {
      for (let n = 0; n < count; n++) own[n * size + byte] = bytes[from++];
    }
    return numbers;
  });
}
