/** A further payment's reference is its order's, an underscore and a suffix. Any other is its own order's. */
export function orderReferenceOf(reference: string): string {
  return /^([A-Z0-9]{20})_[A-Z0-9]{1,16}$/.exec(reference)?.[1] ?? reference;
}

/** An order's reference also stands for those of its further payments. */
export function isUnder(wanted: string | undefined, reference: string): boolean {
  return wanted === undefined || wanted === reference || wanted === orderReferenceOf(reference);
}
