export { loadFacets } from "./facets";
export { EMAIL, findNeighbours, findOnceHeld } from "./guests";
export { findHotels, type Hotel, MOST_HOTELS } from "./hotels";
export { findKeysNamed, type KeyOutline, OUTLINE, referenceIn } from "./keys";
export { cursorOf } from "./listing-order";
export { countListed, findListed } from "./listings";
export {
  allowedOrders,
  type Candidates,
  findBelongings,
  findMatches,
  idBounds,
  idLimits,
  idsFrom,
  idsWithText,
  type ListedFilter,
  type Match,
  type Matches,
  type OrderFilter,
} from "./order-search";
export { type DeskSearch, maySearchByGuest, type Search, searchFor, searchOf } from "./search";
export { readings, squeezed, storedSpellings, withoutLabel } from "./spellings";
export { watchedNamedBy } from "./watched";
