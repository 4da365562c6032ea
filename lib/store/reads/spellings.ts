/** Pasted text without the spaces, quotes and invisible characters that come along with it. */
export function unwrap(pasted: string): string {
  return pasted.replace(/\p{Cf}/gu, "").replace(/^[\s"'`“”‘’<]+|[\s"'`“”‘’>,;.]+$/g, "");
}

/** The few exact values that pasted text may stand for, so that an ordinary index can find it. */
export function spellings(pasted: string): string[] {
  const bare = unwrap(pasted);
  return [...new Set([pasted, bare, bare.toLowerCase(), bare.toUpperCase()])];
}
