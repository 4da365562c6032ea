import type { Mask } from "../../access/masking";

/** Null stays null: the body was purged or erased. */
export function textOf(bytes: Uint8Array | null): string | null {
  return bytes && Buffer.from(bytes).toString();
}

export function maskedBody(bytes: Uint8Array | null, mask: Mask): string | null {
  const text = textOf(bytes);
  return text && mask.body(text);
}
