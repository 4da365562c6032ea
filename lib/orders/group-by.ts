/** Node 20 has no `Map.groupBy`. An item whose key is null is left out. */
export function groupBy<Item>(items: Iterable<Item>, keyOfItem: (item: Item) => string | null): Map<string, Item[]> {
  const groups = new Map<string, Item[]>();
  for (const item of items) {
    const key = keyOfItem(item);
    if (key !== null && !groups.get(key)?.push(item)) groups.set(key, [item]);
  }
  return groups;
}
