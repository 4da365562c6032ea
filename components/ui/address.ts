export type Params = Record<string, string | undefined>;

/** A path with its query, leaving out whatever is empty. */
export function address(path: string, params: Params): string {
  const query = new URLSearchParams(Object.entries(params).filter((entry): entry is [string, string] => !!entry[1]));
  return query.size ? `${path}?${query}` : path;
}
