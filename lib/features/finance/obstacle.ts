/** Something that stands in the way of closing a month. */
export interface Obstacle {
  /** A sentence. */
  text: string;
  count: number;
  href: string;
}
